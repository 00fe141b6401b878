"""Carries out `http.fetch`. Only a live app reaches the network, and only a host in the plan that was published."""

import json

import httpx2
from django.conf import settings
from django.core.cache import cache
from django.urls import reverse

from apps.formats.files import Json, digest, parse_json
from apps.formats.honey import forms, types_of
from apps.hives.errands import Runner, TryAgain, before_waiting, failure
from apps.hives.models import Errand, Hive
from apps.hives.programs import compiled
from apps.llm.addresses import entry_for
from apps.llm.guard import PrivateAddress, TooLarge
from apps.outside.connections import SERVICE, Connection, connections_in, key_for, note_use
from apps.outside.exchange import Astray, Exchange, Reply
from apps.outside.models import Contact
from apps.outside.secrecy import masked
from apps.runtime.calls.outside import canned_outcome, form_text, is_about, outcome_of, unreachable, unreadable
from apps.wording import english

_MAY_BE_REPEATED = ("GET", "PUT", "DELETE")
_LONGEST_HOST = 200
_TURNS_KEPT_SECONDS = 7 * 24 * 3600


def _run(errand: Errand) -> Json:
    connection = connections_in(errand.hive, SERVICE).get(errand.input["service"])
    if connection is None or connection.terms["host"] != errand.input["host"]:
        return failure("forbidden", english("This app has no permission to do that."))
    if errand.hive.kind == Hive.Kind.PREVIEW:
        return _from_the_examples(errand)
    key = key_for(errand.project, connection) if connection.takes_key else ""
    if connection.takes_key and not key:
        return failure("no_secret", english("This app is waiting for a key from its owner. Tell them."))
    outcome, may_pass = _ask(errand, connection, key or "")
    outcome = {part: _without_key(part, said, key or "") for part, said in outcome.items()}
    note_use(errand.project, connection, outcome.get("error", {}).get("detail", ""))
    if may_pass:
        raise TryAgain(outcome)
    return outcome


RUNNER = Runner(_run, quota="fetches_an_hour")


def _without_key(part: str, said: Json, key: str) -> Json:
    return masked(said, key) if part == "result" else said | {"detail": masked(said["detail"], key)}


def _from_the_examples(errand: Errand) -> Json:
    """The replies take turns, so that a second order gets another id."""
    app = compiled(errand.project_id, errand.hive.release_id).app
    steps = [step for example in app.all("example").values() for step in example["steps"]]
    replies = [step for step in steps if "replies" in step and is_about(step, errand.input)]
    if replies:
        turn = f"preview-reply:{errand.hive_id}:{digest(replies)}"
        cache.add(turn, -1, _TURNS_KEPT_SECONDS)
        steps = [replies[cache.incr(turn) % len(replies)]]
    return canned_outcome(steps, errand.input, app.schemas)


def _ask(errand: Errand, connection: Connection, key: str) -> tuple[Json, bool]:
    """The outcome, and whether another try is both safe and of any use."""
    request, host = errand.input, errand.input["host"]
    url = httpx2.URL((host if host.startswith("http://") else f"https://{host}") + request["target"])
    if url.scheme == "http" and not settings.SERVICE_HOSTS.lists(url.host, url.port or 80):
        return _off_limits(entry_for(url.host, url.port or 80)), False
    home = _address_of_app(errand) if request.get("returnTo") else ""
    if home is None:
        return unreachable(english("Waggle does not know its own address. Whoever runs it can set WAGGLE_URL.")), False
    headers = httpx2.Headers({"User-Agent": "Waggle", "Accept": "application/json, */*;q=0.5"})
    headers.update(request["headers"])
    if not (may_be_repeated := request["method"] in _MAY_BE_REPEATED):
        headers["Idempotency-Key"] = errand.key
    body, way = _body(request, home, headers), connection.terms.get("secret")
    exchange = Exchange(request["method"], url, headers, body, "reply" in request, way, key)
    before_waiting()
    # The text of a library's error may quote the request, so none is passed on.
    try:
        reply = exchange.run(settings.SERVICE_HOSTS)
    except PrivateAddress as entry:
        return _off_limits(str(entry)), False
    except Astray as place:
        detail = english(
            "%(host)s redirected too often, or to a host that you have not approved: %(place)s",
            host=host,
            place=masked(str(place), key)[:_LONGEST_HOST],
        )
        return unreachable(detail), False
    except TooLarge:
        return unreadable(english("The reply is over 2 MB. Ask the service for less at a time.")), False
    except (httpx2.ConnectError, httpx2.ConnectTimeout):
        detail = english("%(host)s could not be found or reached, or its certificate is not valid.", host=host)
        return unreachable(detail), may_be_repeated or not exchange.was_answered
    # Whatever escaped would be tried again, even a payment.
    except (httpx2.HTTPError, httpx2.InvalidURL, OSError, ValueError):
        return unreachable(english("%(host)s broke off, or took over 20 seconds.", host=host)), may_be_repeated
    outcome = _outcome(errand, reply)
    return outcome, may_be_repeated and outcome.get("error", {}).get("code") == "unreachable"


def _off_limits(entry: str) -> Json:
    detail = english(
        "The service is on a private network, or does not use https. To allow it, whoever runs Waggle can start it "
        "with WAGGLE_SERVICE_HOSTS=%(entry)s",
        entry=entry,
    )
    return unreachable(detail)


def _address_of_app(errand: Errand) -> str | None:
    site = settings.PUBLIC_URL or Contact.objects.exclude(site="").values_list("site", flat=True).last()
    return site + reverse("live", args=[errand.project.slug]) if site else None


def _body(request: Json, home: str, headers: httpx2.Headers) -> bytes | None:
    added = dict.fromkeys(request.get("returnTo", []), home)
    if "json" in request:
        headers["Content-Type"], document = "application/json", request["json"]
        return json.dumps(document | added if isinstance(document, dict) else document).encode()
    if "form" in request:
        headers["Content-Type"] = "application/x-www-form-urlencoded"
        return form_text(request["form"] | added).encode()
    return None


def _outcome(errand: Errand, reply: Reply) -> Json:
    request, schemas = errand.input, compiled(errand.project_id, errand.hive.release_id).app.schemas
    document = None
    if "reply" in request and httpx2.codes.is_success(reply.status):
        is_text = all(list(types_of(form)) == ["string"] for form in forms(schemas[request["reply"]], schemas))
        try:
            document = reply.body.decode(reply.encoding, "replace") if is_text else parse_json(reply.body)
        except (ValueError, LookupError):
            return unreadable(english("The reply of %(host)s is not JSON.", host=request["host"]))
    return outcome_of(request, reply.status, document, schemas)
