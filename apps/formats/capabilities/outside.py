"""Requests to the outside services that a plan names, and signed messages from them."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from apps.formats.capabilities.base import Call, Capability, Verb
from apps.formats.files import Json, Problem
from apps.formats.honey import STRING
from apps.formats.schemas import KEY, TEXT, WORDS, group, map_of, text_or
from apps.formats.templates import parse
from apps.wording import _

if TYPE_CHECKING:
    from apps.formats.app import App

FETCH = "http.fetch"
SIGNERS = {"stripe": "Stripe", "github": "GitHub", "shopify": "Shopify", "standard": "Standard Webhooks"}

_MOST = {"maxProperties": 10}
_ANYTHING = {"type": ["object", "array", "string", "number", "boolean", "null"]}
_DOCUMENT = {"type": ["object", "array", "string"]}
# Plain http works only for a host that the operator lists.
_HOST = re.compile(
    r"(http://)?([a-z0-9][a-z0-9-]{0,62}\.){0,9}[a-z0-9][a-z0-9-]{0,62}(:[1-9][0-9]{0,3}|:[1-5][0-9]{4})?"
)
_HEADER = re.compile(r"[A-Za-z][A-Za-z0-9_-]{0,63}")
# These choose who gets a request and how it is framed. A range could fetch an echoed secret in pieces.
_KEPT_HEADERS = re.compile(
    r"(?i)host|connection|upgrade|te|trailer|expect|range|cookie|forwarded|idempotency-key|accept-(encoding|charset)"
    r"|(content|transfer|proxy|x-forwarded)-.*"
)
_SECRET = text_or(
    group({}, {"header": WORDS, "query": KEY}) | {"minProperties": 1, "maxProperties": 1},
    {"enum": ["bearer", "basic"]},
)


def is_free_header(name: str) -> bool:
    return bool(_HEADER.fullmatch(name)) and not _KEPT_HEADERS.fullmatch(name)


def _in_pieces(given: Json) -> Json:
    """The path in pieces, with each placeholder in a list of its own. So its value is told from the written text,
    and one that has no value leaves an empty list.
    """
    if not isinstance(path := given.get("path"), str):
        return given
    pieces = re.split(r"(\$\{[^{}]*\})", path)
    return given | {"path": [[piece] if at % 2 else piece for at, piece in enumerate(pieces)]}


def _example_steps(app: "App", field: str) -> Iterator[tuple[str, Json]]:
    for name, example in app.all("example").items():
        yield from ((f"examples/{name}.json", step) for step in example["steps"] if field in step)


def _undeclared(app: "App", permission: str, listed: str, field: str) -> Iterator[Problem]:
    if not (known := app.plan.get(listed)):
        cause = _("The permission “%(name)s” needs “%(field)s”. Add that, or remove it.", name=permission, field=listed)
        yield Problem("plan.json", cause)
        return
    for path, step in _example_steps(app, field):
        if step[field] not in known:
            yield Problem(path, _one_of(field, known))


def _one_of(field: str, known: Json) -> str:
    return _("“%(field)s” must be written out as one of: %(known)s.", field=field, known=", ".join(known))


def _is_literal(value: Json) -> bool:
    return isinstance(value, str) and parse(value)[0] == "value"


class Http(Capability):
    permission = "http"
    title = "Outside services"
    calls = {
        FETCH: Call(
            "server",
            {
                "type": "object",
                "required": ["service", "path"],
                "properties": {
                    "service": STRING,
                    "path": {"type": ["string", "array"]},
                    "method": {"type": "string", "enum": ["GET", "POST", "PUT", "PATCH", "DELETE"]},
                    "query": {"type": "object"},
                    "json": _ANYTHING,
                    "form": {"type": "object"},
                    "headers": {"type": "object", "additionalProperties": STRING},
                    "returnTo": {"type": "array", "items": STRING, "maxItems": 4},
                    "reply": STRING,
                },
            },
            waits=True,
            typed_by="reply",
            prepared=_in_pieces,
        )
    }
    verbs = {
        "replies": Verb(("service",), ("path",)),
        "failsWith": Verb(("service",), ("path",)),
        "wasSent": Verb(("service",), ("path",), is_check=True),
    }
    step_fields = {
        "service": KEY,
        "path": TEXT,
        "replies": _DOCUMENT,
        "failsWith": {"type": "integer", "minimum": 400, "maximum": 599},
        "wasSent": WORDS,
    }
    plan_fields = {"services": map_of(group({"description": WORDS, "host": WORDS}, {"secret": _SECRET}), KEY) | _MOST}

    def sentences(self, app: "App") -> list[str]:
        plain = _("The app may send what it holds to %(host)s, and read the replies. Its reason: %(reason)s")
        keyed = _(
            "The app may send what it holds to %(host)s, and do there whatever your secret key allows. Its reason: "
            "%(reason)s"
        )
        return [
            (keyed if "secret" in each else plain) % {"host": each["host"], "reason": each["description"]}
            for each in app.plan.get("services", {}).values()
        ]

    def step_templates(self) -> dict[str, str]:
        return {
            "replies": _("From now on, the service “%(service)s” replies %(replies)s"),
            "failsWith": _("From now on, the service “%(service)s” fails with the error %(failsWith)s"),
            "wasSent": _("The service “%(service)s” has been sent “%(wasSent)s”"),
        }

    def plan_problems(self, app: "App") -> Iterator[Problem]:
        yield from _undeclared(app, self.permission, "services", "service")
        for name, service in app.plan.get("services", {}).items():
            if not _HOST.fullmatch(service["host"]):
                cause = _(
                    "The “host” of “%(name)s” must be one name in small letters, such as api.example.com, with no "
                    "https:// and no path.",
                    name=name,
                )
                yield Problem("plan.json", cause)
            secret = service.get("secret")
            if isinstance(secret, dict) and not is_free_header(secret.get("header", "X")):
                yield Problem("plan.json", _kept_header(secret["header"]))

    def design_problems(self, app: "App") -> Iterator[Problem]:
        for name, dance in app.dances.items():
            for step in (step for step in dance["steps"] if step.get("alias") == FETCH):
                for cause in _fetch_faults(app, step["with"]):
                    said = _("Step “%(step)s”: %(cause)s", step=step["id"], cause=cause)
                    yield Problem(f"dances/{name}.dance.json", said)

    def compiled(self, app: "App", side: str) -> Json:
        return {"services": app.plan.get("services", {}), "schemas": app.schemas} if side == "server" else {}


def _kept_header(name: str) -> str:
    return _("An app cannot set the header “%(name)s”. Remove it: Waggle adds what is needed.", name=name[:80])


def _fetch_faults(app: "App", given: Json) -> Iterator[str]:
    if not _is_literal(given["service"]) or given["service"] not in app.plan["services"]:
        yield _one_of("service", app.plan["services"])
    if not isinstance(given["path"], str) or not given["path"].startswith("/"):
        yield _("“path” must be written out and begin with “/”, as in /v1/books/${input.id}. The plan has the host.")
    if "reply" in given and (not _is_literal(given["reply"]) or given["reply"] not in app.all("honey")):
        yield _("“reply” must be the name of one of this app's Honey types. Add one with the fields that you need.")
    bodies = given.keys() & {"json", "form"}
    if len(bodies) > 1 or (bodies and given.get("method") == "GET"):
        yield _("A request has “json” or “form”, and a GET has neither. Keep one, or use “query”.")
    if "returnTo" in given and not bodies:
        yield _("“returnTo” names fields to add to “json” or “form”. Add one of those.")
    if isinstance(headers := given.get("headers", {}), dict):
        yield from (
            _kept_header(name) for name in headers if not is_free_header(name) or name.lower() == "authorization"
        )
    else:
        yield _("“headers” must be written out as an object.")


class Webhooks(Capability):
    permission = "webhooks"
    title = "Webhooks"
    verbs = {"delivers": Verb(("webhook",))}
    step_fields = {"webhook": KEY, "delivers": {"type": "object"}}
    plan_fields = {"webhooks": map_of(group({"description": WORDS, "signedBy": {"enum": list(SIGNERS)}}), KEY) | _MOST}
    config_fields = {"webhooks": map_of(TEXT, KEY)}

    def sentences(self, app: "App") -> list[str]:
        template = _(
            "A message to “%(name)s” that is signed with your %(signer)s secret may start actions, which can read and "
            "change anything. Its reason: %(reason)s"
        )
        return [
            template % {"name": name, "signer": SIGNERS[each["signedBy"]], "reason": each["description"]}
            for name, each in app.plan.get("webhooks", {}).items()
        ]

    def step_templates(self) -> dict[str, str]:
        return {"delivers": _("A signed message reaches “%(webhook)s”, saying %(delivers)s")}

    def plan_problems(self, app: "App") -> Iterator[Problem]:
        return _undeclared(app, self.permission, "webhooks", "webhook")

    def design_problems(self, app: "App") -> Iterator[Problem]:
        types = app.config.get("webhooks", {})
        if types.keys() != app.plan["webhooks"].keys():
            cause = _(
                "“webhooks” must give a Honey type for exactly: %(names)s.", names=", ".join(app.plan["webhooks"])
            )
            yield Problem("app.json", cause)
        for honey in dict.fromkeys(types.values()):
            yield from _taker_problems(app, honey)

    def compiled(self, app: "App", side: str) -> Json:
        types = app.config.get("webhooks", {})
        hooks = {name: each | {"honey": types.get(name)} for name, each in app.plan.get("webhooks", {}).items()}
        return {"webhooks": hooks, "schemas": app.schemas} if side == "server" else {}


def _taker_problems(app: "App", honey: str) -> Iterator[Problem]:
    is_taken = False
    for name, dance in app.dances.items():
        starts = dance.get("input") == honey
        waits = [step for step in dance["steps"] if honey in app.received_by(step)]
        is_taken |= dance.get("runsOn") != "browser" and (starts or bool(waits))
        if (starts and "startedBy" in dance) or any("from" in step for step in waits):
            cause = _(
                "%(type)s comes from a webhook, but anyone could forge it here. Remove “startedBy” or “from”.",
                type=honey,
            )
            yield Problem(f"dances/{name}.dance.json", cause)
    if not is_taken or honey not in app.all("honey"):
        cause = _("No server Dance takes the webhook's %(type)s. Write that Honey, and make it an “input”.", type=honey)
        yield Problem("app.json", cause)
