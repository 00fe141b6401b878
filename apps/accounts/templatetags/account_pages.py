from allauth.account.adapter import get_adapter
from django import template
from django.conf import settings
from django.http import HttpRequest
from django.urls import reverse
from django.utils.translation import gettext as _

from apps.accounts.guests import guest_of
from apps.accounts.models import User
from apps.accounts.second_factors import passkeys_work_at

register = template.Library()
register.filter("can_use_passkeys", passkeys_work_at)
register.filter("guest", guest_of)


@register.filter
def may_sign_up(request: HttpRequest) -> bool:
    return bool(get_adapter(request).is_open_for_signup(request))


@register.simple_tag
def has_mail() -> bool:
    return settings.HAS_MAIL


@register.simple_tag
def account_tabs(request: HttpRequest) -> list[tuple[str, str, bool]]:
    """Each tab's label and address, and whether this page is under it."""
    has_password = isinstance(request.user, User) and request.user.has_usable_password()
    tabs = [
        (_("Account"), "account", True),
        (_("Email"), "account_email", settings.HAS_MAIL),
        (_("Email from apps"), "emailing_apps", settings.HAS_MAIL),
        (_("Password"), "account_change_password" if has_password else "account_set_password", True),
        (_("Two-step sign-in"), "mfa_index", True),
        ("GitHub", "socialaccount_connections", settings.HAS_GITHUB),
        (_("Devices"), "account_devices", True),
        (_("API tokens"), "account_tokens", True),
        (_("Preferences"), "preferences", True),
        (_("Commits"), "byline", True),
        (_("Your data"), "personal_data", True),
    ]
    links = {reverse(name): label for label, name, is_shown in tabs if is_shown}
    current = max(filter(request.path.startswith, links), key=len, default=None)
    return [(label, url, url == current) for url, label in links.items()]
