"""How drf-spectacular reads an endpoint."""

from typing import Any

from django.conf import settings
from drf_spectacular.extensions import OpenApiAuthenticationExtension
from drf_spectacular.openapi import AutoSchema

from apps.api.authentication import takes_keys
from apps.api.errors import Error
from apps.formats.files import Json

FAILURES = {
    400: "The request cannot be used as it is.",
    401: "It needs a token, a signature or a session, or the one that was sent is no good.",
    403: "A session made a change without its CSRF token, or a device's key may not do this.",
    404: "It is missing, or not yours to see.",
    409: "It cannot be done as things stand.",
    413: "The body is too large.",
    415: "The body is of the wrong type.",
    429: "It has been tried too often. Wait, and try again.",
}
_OF_READING = (400, 401, 403, 404, 429)


class TokenScheme(OpenApiAuthenticationExtension):  # type: ignore[no-untyped-call]
    target_class, name = "apps.api.authentication.Token", "token"

    def get_security_definition(self, auto_schema: AutoSchema) -> Json:
        return {"type": "http", "scheme": "bearer", "description": "An API token from your account page."}


class KeyScheme(OpenApiAuthenticationExtension):  # type: ignore[no-untyped-call]
    target_class, name = "apps.api.authentication.Signed", "key"

    def get_security_requirement(self, auto_schema: AutoSchema) -> Json:
        return {self.name: []} if takes_keys(auto_schema.view, auto_schema.method) else []

    def get_security_definition(self, auto_schema: AutoSchema) -> Json:
        about = (
            "A request signed by a device from `waggle key add`: `Waggle-Key key=ID, time=MILLISECONDS, nonce=HEX, "
            "signature=BASE64URL`. The hybrid Ed25519 and ML-DSA-65 signature covers the site's host, the method, "
            "path and query, the body's SHA-256, the time and the nonce, as Waggle's docs/identity.md sets out. It "
            "works once, within two minutes. With `wrong_clock`, WWW-Authenticate gives the site's time."
        )
        return {"type": "apiKey", "in": "header", "name": "Authorization", "description": about}


class SessionScheme(OpenApiAuthenticationExtension):  # type: ignore[no-untyped-call]
    target_class, name = "apps.api.authentication.Session", "session"

    def get_security_definition(self, auto_schema: AutoSchema) -> Json:
        about = "A browser's session. A change also needs the X-CSRFToken header."
        return {"type": "apiKey", "in": "cookie", "name": settings.SESSION_COOKIE_NAME, "description": about}


class OperationSchema(AutoSchema):
    """A docstring's first paragraph is the summary, and the name of the endpoint's module is the tag."""

    def _paragraphs(self) -> list[str]:
        return [" ".join(each.split()) for each in super().get_description().split("\n\n")]

    def get_summary(self) -> str:
        return self._paragraphs()[0].removesuffix(".")

    def get_description(self) -> str:  # type: ignore[override]
        keys = " A device's key will do." if takes_keys(self.view, self.method) else ""
        return "\n\n".join([*self._paragraphs()[1:], f"Who may: {self.view.who}{keys}"])  # type: ignore[attr-defined]

    def get_tags(self) -> list[str]:
        return [type(self.view).__module__.rpartition(".")[2]]

    def _get_response_bodies(self, direction: Any = "response") -> Json:
        content = {"application/json": {"schema": self.resolve_serializer(Error(), direction).ref}}
        failures = {
            str(status): {"description": said, "content": content}
            for status, said in FAILURES.items()
            if status in _OF_READING or self.method != "GET"
        }
        return super()._get_response_bodies(direction) | failures


def close_requests(result: Json, **_context: object) -> Json:
    """Says what `operation` enforces: a body has no fields but its own."""
    for name, shape in result["components"]["schemas"].items():
        if name.endswith("Request"):
            shape["additionalProperties"] = False
    return result
