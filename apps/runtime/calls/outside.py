"""`http.fetch` and webhooks, as far as they need no network: the request to make, and the Honey that comes in."""

import re
from collections.abc import Iterable, Iterator
from urllib.parse import quote, urlencode

from apps.formats.capabilities.outside import FETCH, is_free_header
from apps.formats.files import Json
from apps.formats.trimming import Unfit, payload_of
from apps.runtime.calls.base import Calling
from apps.runtime.envelope import Envelope
from apps.runtime.refusal import Refusal
from apps.runtime.storage import Errand
from apps.wording import english

_LONGEST_TARGET = 4000
_HEADER_VALUE = re.compile(r"[ -~]{0,1000}")


def fetch(calling: Calling, given: Json) -> Json:
    """The host comes from the plan. Nothing that a Dance computes can change it."""
    service = calling.program.bundle["permissions"]["http"]["services"].get(given["service"])
    if service is None:
        raise Refusal("forbidden", english("This app has no permission to do that."))
    request = {key: given[key] for key in ("service", "json", "form", "returnTo", "reply") if key in given}
    request |= {
        "host": service["host"],
        "method": given.get("method", "POST" if given.keys() & {"json", "form"} else "GET"),
        "target": _target(given["path"], given.get("query", {})),
        "headers": given.get("headers", {}),
    }
    if not all(is_free_header(name) and _HEADER_VALUE.fullmatch(text) for name, text in request["headers"].items()):
        raise _unsendable()
    calling.deeds.append(Errand(FETCH, request, calling.call))
    return {}


HANDLERS = {FETCH: fetch}


def _unsendable() -> Refusal:
    return Refusal("unsendable", english("That is empty, too long or has signs that cannot be sent. Try another."))


def _text(value: Json) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def _flattened(name: str, value: Json) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _flattened(f"{name}[{key}]", item)
    elif value is not None:
        yield name, _text(value)


def form_text(fields: Json) -> str:
    """Nested values are named `items[0][price]`."""
    return urlencode([pair for each in fields.items() for pair in _flattened(*each)], quote_via=quote, errors="replace")


def _target(pieces: Json, query: Json) -> str:
    if not isinstance(pieces, list):
        raise _unsendable()
    written = ""
    for piece in pieces:
        if not isinstance(piece, list):
            written += quote(_text(piece), safe="/?&=:@,;+!$'()*%", errors="replace")
            continue
        value = "".join(_text(each) for each in piece if each is not None)
        # A value that is empty or only dots would name another resource, such as the whole list.
        if not value and "?" not in written:
            raise _unsendable()
        written += quote(value, safe="", errors="replace")
    target = written + (("&" if "?" in written else "?") + asked if (asked := form_text(query)) else "")
    has_dots = {".", ".."} & set(target.partition("?")[0].split("/"))
    if not target.startswith("/") or has_dots or len(target) > _LONGEST_TARGET:
        raise _unsendable()
    return target


def failed(code: str, message: str, detail: str) -> Json:
    return {"error": {"code": code, "message": message, "detail": detail}}


def unreachable(detail: str) -> Json:
    return failed("unreachable", english("A service that this app uses did not answer. Try again later."), detail)


def unreadable(detail: str) -> Json:
    message = english("A service that this app uses sent something that it cannot read. Tell the app's owner.")
    return failed("unreadable", message, detail)


def outcome_of(request: Json, status: int, document: Json, schemas: Json) -> Json:
    """What the step hears. The body of an error is never passed on: it often quotes the request."""
    detail = english("%(host)s answered with the status %(status)s.", host=request["host"], status=status)
    if status in (401, 403):
        detail += " " + english("The key may be wrong, or have too few rights.")
    if status in (404, 410):
        return failed("not_found", english("That was not found."), detail)
    if status in (408, 429) or status >= 500:
        return unreachable(detail)
    if status >= 300:
        return failed("refused", english("A service that this app uses refused that. Tell the app's owner."), detail)
    try:
        return {"result": payload_of(document, request["reply"], schemas) if "reply" in request else {}}
    except Unfit:
        return unreadable(english("The reply is over 64 KB. Give its type fewer fields, or its lists “maxItems”."))


def is_about(step: Json, request: Json) -> bool:
    """Whether a step of an example speaks of this request."""
    return bool(step.get("service") == request["service"] and request["target"].startswith(step.get("path", "")))


def canned_outcome(steps: Iterable[Json], request: Json, schemas: Json) -> Json:
    """From the first of these steps of examples that says how the service answers."""
    for step in steps:
        if step.keys() & {"replies", "failsWith"} and is_about(step, request):
            return outcome_of(request, int(step.get("failsWith", 200)), step.get("replies"), schemas)
    detail = english(
        "No “replies” step says how “%(service)s” answers %(path)s.",
        service=request["service"],
        path=request["target"].partition("?")[0],
    )
    return unreachable(detail)


def delivery(permitted: Json, name: str, document: Json) -> Envelope:
    """A webhook's message, as Honey from the app itself. Raises Unfit."""
    honey = permitted["webhooks"][name]["honey"]
    return Envelope({"type": honey, "payload": payload_of(document, honey, permitted["schemas"])}, None)
