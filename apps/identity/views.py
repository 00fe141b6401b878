from functools import partial

from allauth.account.decorators import reauthentication_required
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from apps.accounts.models import User
from apps.cells.models import Answer, Card
from apps.identity import devices, pairings
from apps.identity.answers import BadSignature, submit_signed
from apps.identity.forms import CodeForm, NameForm, OfferForm
from apps.identity.modules import allows_import_map
from apps.identity.site import site_of
from apps.projects.access import signed_in
from apps.projects.changes import Refused
from apps.swarm import views as swarm
from apps.swarm.answers import submit_answer

_MOST_REVOKED_SHOWN = 10


@require_safe
@login_required
@allows_import_map
def list_devices(request: HttpRequest) -> HttpResponse:
    person = signed_in(request)
    revoked = devices.keys_of(person).exclude(revoked=None).order_by("-revoked")[:_MOST_REVOKED_SHOWN]
    context = {"keys": devices.active_keys(person), "revoked": revoked}
    return render(request, "identity/devices.html", context)


@require_http_methods(["GET", "POST"])
@login_required
@reauthentication_required  # type: ignore[untyped-decorator]
def add_terminal(request: HttpRequest) -> HttpResponse:
    """First the code, then what it would let in."""
    form = CodeForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        try:
            return _settle(request, form.cleaned_data["code"])
        except Refused as refusal:
            form.add_error("code", str(refusal))
    context = {"form": form, "url": request.build_absolute_uri("/")[:-1]}
    return render(request, "identity/code.html", context, status=400 if form.errors else 200)


def _settle(request: HttpRequest, code: str) -> HttpResponse:
    pairing, choice = pairings.look_up(request, code), request.POST.get("choice")
    form = NameForm(request.POST if choice == "add" else None, initial={"name": pairing.name})
    if choice == "decline":
        pairings.decline(pairing)
        messages.success(request, _("Nothing was added, and that code no longer works."))
    elif form.is_valid():
        key = pairings.confirm(pairing, by=signed_in(request), name=form.cleaned_data["name"])
        messages.success(request, _("“%(name)s” is added. You can go back to the terminal.") % {"name": key.name})
    else:
        context = {"form": form, "pairing": pairing, "is_near": pairing.network == pairings.network_at(request)}
        return render(request, "identity/confirm.html", context)
    return redirect("account_devices")


@require_http_methods(["GET", "POST"])
@login_required
@reauthentication_required  # type: ignore[untyped-decorator]
@allows_import_map
def add_browser(request: HttpRequest) -> HttpResponse:
    """The page's script makes or restores the key, and fills in its public half and its proof."""
    form = OfferForm(request.POST if request.method == "POST" else None)
    back = request.GET.get("next", "")
    back = back if back.startswith("/") and url_has_allowed_host_and_scheme(back, None) else reverse("account_devices")
    if form.is_valid():
        try:
            key = devices.proven_key(site_of(request), form.cleaned_data["public_key"], form.cleaned_data["proof"])
            devices.register_key(signed_in(request), key, name=form.cleaned_data["name"])
        except Refused as refusal:
            form.add_error(None, str(refusal))
        else:
            messages.success(request, _("This browser now signs the answers that you hand in."))
            return redirect(back)
    return render(request, "identity/browser.html", {"form": form, "back": back}, status=400 if form.errors else 200)


@require_http_methods(["GET", "POST"])
@login_required
def rename(request: HttpRequest, key_id: str) -> HttpResponse:
    key = get_object_or_404(devices.active_keys(signed_in(request)), id=key_id)
    form = NameForm(request.POST if request.method == "POST" else None, initial={"name": key.name})
    if form.is_valid():
        devices.rename_key(signed_in(request), key_id, form.cleaned_data["name"])
        return redirect("account_devices")
    return render(request, "identity/rename.html", {"form": form}, status=400 if form.errors else 200)


@require_http_methods(["GET", "POST"])
@login_required
@reauthentication_required  # type: ignore[untyped-decorator]
def starting(request: HttpRequest, key_id: str) -> HttpResponse:
    key = get_object_or_404(devices.active_keys(signed_in(request)), id=key_id)
    if request.method == "GET":
        return render(request, "identity/starting.html", {"key": key})
    may_start = request.POST.get("choice") == "allow"
    devices.let_start(signed_in(request), key_id, may_start=may_start)
    said = _("“%(name)s” may now start private projects.") if may_start else _("“%(name)s” may not start projects.")
    messages.success(request, said % {"name": key.name})
    return redirect("account_devices")


@require_POST
@login_required
def revoke(request: HttpRequest, key_id: str) -> HttpResponse:
    if not devices.revoke_key(signed_in(request), key_id):
        raise Http404
    messages.success(request, _("The key is revoked. Neither that device nor a backup of it can act as you any more."))
    return redirect("account_devices")


def hand_in(request: HttpRequest, *, card: Card, by: User, text: str, model: str) -> Answer:
    """From a page, whose form may also hold a signature. No paste is refused for the sake of one."""
    signature = request.POST.get("signature", "")
    try:
        return submit_signed(card=card, by=by, text=text, model=model, signature=signature, site=site_of(request))
    except BadSignature:
        answer = submit_answer(card=card, by=by, text=text, model=model)
        messages.warning(request, _("This browser could not sign your answer, so it was handed in unsigned."))
        return answer


@allows_import_map
def bee(request: HttpRequest, slug: str) -> HttpResponse:
    return swarm.bee(request, slug, partial(hand_in, request))
