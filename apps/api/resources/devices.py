"""Devices sign their requests and answers with keys of their own. One is confirmed only on the account's pages."""

from typing import Any

from django.http import Http404
from django.urls import path, reverse
from rest_framework import serializers as s

from apps.api.authentication import Signed
from apps.api.endpoints import Endpoint, PublicEndpoint, Shape, operation
from apps.api.forms import shape_of, valid
from apps.api.shapes import Link, Person
from apps.identity import devices, pairings
from apps.identity.forms import OfferForm
from apps.identity.models import Key


class Pairing(Shape):
    code = s.CharField(help_text="Show it to the person, who types it at `link`.")
    link = Link()
    expires = s.DateTimeField()


class Device(Shape):
    id = s.CharField(help_text="Its key's.")
    name = s.CharField()
    person = Person(source="user")
    created = s.DateTimeField()
    is_guest = s.BooleanField(source="user.is_guest", help_text="Whether its person has no account yet.")
    may_start = s.BooleanField(help_text="Whether its person has let it start projects, on the account's pages.")


class Pairings(PublicEndpoint):
    @operation(body=shape_of("NewPairing", OfferForm.base_fields), gives=Pairing, status=201)
    def post(self, **given: Any) -> dict[str, object]:
        """Ask for a key to be added to an account.

        Until someone has typed the code and confirmed it, a request that the key signs fails with `key_waiting`. If
        they decline, or ten minutes pass, it fails with `unknown_key`.
        """
        pairing = pairings.offer_key(self.request, **valid(OfferForm(given)).cleaned_data)
        code = f"{pairing.code[:4]}-{pairing.code[4:]}"
        return {"code": code, "link": reverse("account_add_terminal"), "expires": pairing.expires}


class OwnDevice(Endpoint):
    who = "Whoever signs the request. A token or a session is no device."
    authentication_classes = [Signed]

    def key(self) -> Key:
        assert isinstance(self.request.auth, Key)
        return self.request.auth

    @operation(gives=Device, keys=True)
    def get(self) -> Key:
        """See which device this is, and whose."""
        return self.key()

    @operation(keys=True)
    def delete(self) -> None:
        """Revoke this device's key."""
        if not devices.revoke_key(self.person, self.key().id):
            raise Http404


urls = [
    path("pairings/", Pairings.as_view(), name="api_pairings"),
    path("me/device/", OwnDevice.as_view(), name="api_device"),
]
