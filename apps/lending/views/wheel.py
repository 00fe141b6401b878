from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_safe

from apps.lending.wheel import own_wheel


@require_safe
def download(request: HttpRequest, digest: str, name: str) -> HttpResponse:
    """A command that was copied before the site was updated still works."""
    wheel = own_wheel()
    if (digest, name) != (wheel.digest, wheel.name):
        return redirect("wheel", wheel.digest, wheel.name)
    headers = {"Cache-Control": "public, max-age=31536000, immutable"}
    return HttpResponse(wheel.content, content_type="application/zip", headers=headers)
