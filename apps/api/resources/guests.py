"""A device can volunteer in public projects with no account. Its work can be given an account later."""

from typing import Any

from django.urls import path, reverse
from django.utils import timezone
from rest_framework import serializers as s

from apps.accounts.models import User
from apps.api.authentication import Signed
from apps.api.endpoints import Endpoint, PublicEndpoint, Shape, operation
from apps.api.forms import shape_of, valid
from apps.api.shapes import Link, Person
from apps.identity.forms import OfferForm
from apps.lending import guests


class GuestCode(Shape):
    code = s.CharField(help_text="Show it to the person, who types it at `link`. It works once.")
    link = Link()
    expires = s.DateTimeField()


class Guests(PublicEndpoint):
    @operation(body=shape_of("NewGuest", OfferForm.base_fields), gives=Person, status=201)
    def post(self, **given: Any) -> User:
        """Start as a guest, by registering a key.

        The key then signs a volunteer's requests: it can claim work in public projects, answer, guard, and read its own
        nectar. Sent again, the same key gives the same guest. A 409 means that the site is closed to sign-ups or has no
        public project. A guest who has done nothing after a week is deleted.
        """
        return guests.start_with_key(self.request, **valid(OfferForm(given)).cleaned_data)


class GuestCodes(Endpoint):
    who = "A guest who signs the request."
    authentication_classes = [Signed]

    @operation(gives=GuestCode, status=201, keys=True)
    def post(self) -> dict[str, object]:
        """Get a code that makes a browser this guest.

        Signing up in that browser then turns the guest into an account, with its nectar, its reputation and this key.
        """
        code = guests.code_for(self.request, self.person)
        return {"code": code, "link": reverse("guest"), "expires": timezone.now() + guests.CODE_LIFETIME}


urls = [
    path("guests/", Guests.as_view(), name="api_guests"),
    path("me/guest/code/", GuestCodes.as_view(), name="api_guest_code"),
]
