"""Every failure has one shape: a code for programs, a sentence for people, and what is wrong with each field."""

from collections.abc import Iterator
from typing import Any

from django.core.exceptions import RequestDataTooBig, SuspiciousOperation
from django.http import Http404
from django.utils.translation import gettext_lazy as _
from rest_framework import exceptions, serializers
from rest_framework.response import Response

from apps.api.authentication import BeyondKey
from apps.identity import requests as signed
from apps.projects.changes import Refused, TooOften
from apps.projects.models import Project
from apps.records.changes import Misfit, Stale
from apps.records.files import BadFile

_MISSING = _("There is nothing at this address that you may see. Check the address, and whose token you sent.")

# The first that fits is used. One with no sentence here brings its own.
_FAILURES: list[tuple[type[Exception] | tuple[type[Exception], ...], int, str, Any]] = [
    ((exceptions.ValidationError, Misfit, BadFile), 400, "invalid", None),
    (exceptions.ParseError, 400, "unreadable", None),
    (RequestDataTooBig, 413, "too_large", _("That is more than one request may hold. Send less at a time.")),
    (SuspiciousOperation, 400, "unreadable", _("The request has too many fields or files. Send fewer.")),
    (
        exceptions.NotAuthenticated,
        401,
        "not_signed_in",
        _("This needs a token. Make one on your account page, and send it."),
    ),
    (exceptions.AuthenticationFailed, 401, "bad_token", None),
    (signed.UnknownKey, 401, "unknown_key", None),
    (signed.WaitingKey, 401, "key_waiting", None),
    (signed.RevokedKey, 401, "revoked_key", None),
    (signed.WrongClock, 401, "wrong_clock", None),
    (signed.Replayed, 401, "replayed", None),
    (signed.NotSigned, 401, "bad_signature", None),
    (BeyondKey, 403, "beyond_key", None),
    (exceptions.PermissionDenied, 403, "csrf", None),
    ((Http404, exceptions.NotFound, Project.DoesNotExist), 404, "not_found", _MISSING),
    (exceptions.MethodNotAllowed, 405, "wrong_method", _("This address does not take that method. Use one in Allow.")),
    (TooOften, 429, "too_often", None),
    (Stale, 409, "stale", None),
    (Refused, 409, "refused", None),
    (
        exceptions.UnsupportedMediaType,
        415,
        "wrong_type",
        _("The body is not of a type that this takes. Set Content-Type as the reference says."),
    ),
]


class Error(serializers.Serializer[Any]):
    """Why a request failed. Nothing was changed."""

    # Two more come from outside the API: from the server's entrance, and from its view for failures.
    code = serializers.ChoiceField(
        sorted({code for _kind, _status, code, _said in _FAILURES} | {"not_public", "unavailable"})
    )
    message = serializers.CharField(help_text="What happened and what to do, in the language of `Accept-Language`.")
    fields = serializers.DictField(  # type: ignore[assignment]
        child=serializers.ListField(child=serializers.CharField()), help_text="What is wrong with each, by name."
    )


def _sentences(detail: Any) -> Iterator[str]:
    if isinstance(detail, dict | list):
        for each in detail.values() if isinstance(detail, dict) else detail:
            yield from _sentences(each)
    else:
        yield str(detail)


def _explained(error: Exception) -> tuple[str, dict[str, list[str]]]:
    detail = {"file": list(error.args)} if isinstance(error, BadFile) else getattr(error, "detail", str(error))
    if not isinstance(detail, dict):
        return " ".join(_sentences(detail)), {}
    fields = {name: list(_sentences(each)) for name, each in detail.items()}
    general = [*fields.pop("non_field_errors", []), *fields.pop("__all__", [])]
    return " ".join([*general, *(f"{name}: {' '.join(said)}" for name, said in fields.items())]), fields


def respond_to_error(error: Exception, context: object) -> Response | None:
    """None for a fault of Waggle's own, which Django then logs."""
    for kind, status, code, said in _FAILURES:
        if isinstance(error, kind):
            message, fields = (str(said), {}) if said else _explained(error)
            headers = {"WWW-Authenticate": getattr(error, "challenge", "Bearer")} if status == 401 else {}
            return Response({"code": code, "message": message, "fields": fields}, status, headers=headers)
    return None
