"""A guest's own page, which is also where a browser becomes a guest who began elsewhere."""

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_http_methods, require_POST

from apps.accounts.guests import admits_guests, forget, remember
from apps.accounts.models import User
from apps.identity.devices import active_keys
from apps.identity.forms import OfferForm
from apps.identity.modules import allows_import_map
from apps.lending import guests
from apps.lending.forms import GuestCodeForm
from apps.projects.changes import Refused, TooOften


def _guest(request: HttpRequest) -> User | None:
    return request.user if isinstance(request.user, User) and request.user.is_guest else None


@sensitive_post_parameters("code")
@require_http_methods(["GET", "POST"])
@admits_guests
@allows_import_map
def guest(request: HttpRequest) -> HttpResponse:
    form, status = GuestCodeForm(request.POST if request.method == "POST" else None), 400
    if form.is_valid():
        try:
            found = guests.guest_for(request, form.cleaned_data["code"])
        except Refused as refusal:
            form.add_error("code", str(refusal))
            status = 429 if isinstance(refusal, TooOften) else 400
        else:
            messages.success(request, _("This browser now goes on as %(guest)s.") % {"guest": found.username})
            remember(response := redirect("guest"), found)
            return response
    person = _guest(request)
    context = {"form": form, "keys": active_keys(person) if person else []}
    return render(request, "lending/guest.html", context, status=status if form.errors else 200)


@require_POST
@admits_guests
def add_key(request: HttpRequest) -> HttpResponse:
    """For the script that makes a guest's key by itself."""
    if (person := _guest(request)) is None:
        raise Http404
    if not (form := OfferForm(request.POST)).is_valid():
        return JsonResponse({"message": form.errors.as_text()}, status=400)
    try:
        return JsonResponse({"id": guests.add_key(request, person, **form.cleaned_data).id}, status=201)
    except Refused as refusal:
        return JsonResponse({"message": str(refusal)}, status=409)


@require_POST
def leave(request: HttpRequest) -> HttpResponse:
    messages.success(request, _("This browser has forgotten the guest. Their work stays in its projects."))
    forget(response := redirect("bee"))
    return response
