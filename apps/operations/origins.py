"""Browsers send cookies with another site's socket too, so every socket must come from one of this site's pages."""

from django.conf import settings
from django.http.request import split_domain_port, validate_host

from apps.operations.protocol import Scope, header


def is_own_socket(scope: Scope) -> bool:
    """Browsers always name an origin. A program that names none has only the cookies that it was given."""
    origin, host = header(scope, b"origin").lower(), header(scope, b"host").lower()
    is_secure = scope["scheme"] == "wss"
    if settings.SECURE_SSL_REDIRECT and not is_secure:
        return False
    if origin in ("", settings.PUBLIC_URL):
        return True
    # A stranger can point a name of their own at this address, and then Origin and Host agree.
    is_ours = validate_host(split_domain_port(host)[0], settings.ALLOWED_HOSTS)
    return is_ours and origin == f"{'https' if is_secure else 'http'}://{host}"
