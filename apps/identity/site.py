from django.conf import settings
from django.http import HttpRequest

from apps.signing.statements import site_at


def site_of(request: HttpRequest) -> str:
    """What a signature must name. A public site has one name, whatever Host header a caller or a proxy sends."""
    return site_at(settings.PUBLIC_URL or f"{request.scheme}://{request.get_host()}")
