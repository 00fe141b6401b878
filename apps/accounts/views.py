from allauth.account.utils import perform_login
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_GET

from apps.accounts.owner import owner_for


@require_GET
def owner_sign_in(request: HttpRequest, token: str) -> HttpResponse:
    if owner := owner_for(token):
        response: HttpResponse = perform_login(request, owner)
        return response
    if not request.user.is_authenticated:
        messages.error(request, _("That sign-in link was used or has expired. Start Waggle again to get a new one."))
    return redirect("home")


@login_required
def account(request: HttpRequest) -> HttpResponse:
    return render(request, "account/home.html")
