from django.http import HttpRequest, HttpResponse
from django.utils.deprecation import MiddlewareMixin

POLICY = (
    "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'; img-src 'self' data:; object-src 'none'; "
    "base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
)
_HEADERS = {
    "Content-Security-Policy": POLICY,
    # An app's frame has no origin, so "self" never includes it. Only the page around it may ask for the microphone.
    "Permissions-Policy": "microphone=(self), camera=(), display-capture=(), geolocation=(), payment=(), usb=()",
    # Static files are answered before this is added, and they are all that the frame loads.
    "Cross-Origin-Resource-Policy": "same-origin",
}


class BrowserPolicies(MiddlewareMixin):
    """Every page loads only from this site and runs no inline script, unless it states a policy of its own."""

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        for name, value in _HEADERS.items():
            response.headers.setdefault(name, value)
        return response
