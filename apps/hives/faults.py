"""Where a live app has gone wrong. Only places in its own code are kept, never a message, which may quote its data."""

import re
from collections.abc import Iterator

from apps.formats.files import Json
from apps.hives import incidents
from apps.hives.models import Hive, Incident

_CODES = ("crashed", "limit", "no_value", "invalid")
_ERROR = re.compile(r"(TypeError|RangeError|ReferenceError|SyntaxError|URIError):")
BROWSER_PLACES = ("screen", "action")


def _error_class(detail: str) -> str:
    return match[1] if (match := _ERROR.match(detail)) else ""


def faults_in(trace: Json) -> Iterator[Json]:
    """A failure that the Dance went on from, or that its sender caused, is none."""
    failed = [entry for entry in trace["steps"] if "detail" in entry and entry["code"] in _CODES]
    for entry in failed[-1:] if trace["status"] == "failed" and "detail" in trace else ():
        yield {key: entry[key] for key in ("dance", "step", "code")} | {"error": _error_class(entry["detail"])}


def note_faults(hive: Hive, traces: list[Json]) -> None:
    found = {(each["dance"], each["step"]): each for trace in traces for each in faults_in(trace)}
    for (dance, step), fault in found.items():
        subject = f"{hive.release_id} {step[:40]} {dance}"[:100]
        incidents.note(hive, Incident.Kind.FAULT, subject, fault | {"release": hive.release_id})


def note_browser_fault(hive: Hive, place: str, detail: str) -> None:
    """Any tab may say this, so only a known place and a known class of error are kept."""
    fault = {"browser": place, "error": _error_class(detail), "release": hive.release_id}
    incidents.note(hive, Incident.Kind.FAULT, f"{hive.release_id} ({place})", fault)


def faults_of(hive: Hive) -> list[Incident]:
    """Of the release that it is running, the latest first."""
    same = Incident.objects.filter(hive=hive, kind=Incident.Kind.FAULT, subject__startswith=f"{hive.release_id} ")
    return list(same.order_by("-at")[:5])
