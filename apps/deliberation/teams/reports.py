"""An expert's answer: messages for the relay, calls of tools, its work, and how far it has come."""

import json
import re
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any

from apps.deliberation.reading import InvalidPackage, json_object
from apps.deliberation.teams.answers import Refused, marked, slug, unwrapped
from apps.deliberation.teams.casting import Expert
from apps.deliberation.teams.relay import IMPORTANCE, LONGEST, Message
from apps.wording import english

MOST_WORK, MOST_MESSAGES, MOST_CALLS, MOST_INPUT = 12_000, 8, 3, 8000

_WRITABLE = IMPORTANCE.keys() - {"human_intervention", "completion"}
_WORDS = {*IMPORTANCE, "tool", "work", "progress", "done"}
_ADDRESS = re.compile(r"[\s,，*`]*(?:@([\w-]+)|\^\[?([0-9]{1,6})\]?)[*`:：,，]*")
_CITE = re.compile(r"\^\[?([0-9]{1,6})")


@dataclass
class Report:
    messages: list[Message] = field(default_factory=list)
    calls: list[tuple[str, dict[str, Any]]] = field(default_factory=list)
    work: str = ""
    """Empty if the earlier work stands."""
    progress: int | None = None


def read_report(answer: str, experts: Collection[Expert], earlier_work: str) -> Report:
    """Raises `Refused`."""
    report, prose, has_marker = Report(), list[str](), False
    lines = unwrapped(answer).split("\n")[::-1]
    while lines:
        line = lines.pop()
        word, rest = marked(line, _WORDS) or ("", "")
        if not word:
            prose.append(line)
        elif word == "work":
            prose, has_marker = [*(prose if has_marker else []), rest], True
        elif word in ("done", "completion"):
            report.progress = 100
        elif word == "progress" and (number := re.search("[0-9]{1,3}", rest)):
            report.progress = min(int(number[0]), 100)
        elif word == "tool":
            report.calls.append(_call(rest, lines))
        elif word in _WRITABLE and (message := _message(word, rest, experts)).text:
            report.messages.append(message)
        if len(report.messages) > MOST_MESSAGES or len(report.calls) > MOST_CALLS:
            raise Refused(english("A turn can send 8 messages and call 3 tools. Keep those that matter most."))
    work = "\n".join(prose).strip()
    # Unmarked prose beside a longer draft is a remark, and must not replace it.
    is_work = len(work) * (10 if has_marker else 2) >= len(earlier_work)
    report.work = work if is_work and (has_marker or not report.calls) else ""
    if len(report.work) > MOST_WORK:
        raise Refused(english("The work is over %(n)s characters. Shorten it, and send it again.", n=MOST_WORK))
    if not (report.work or earlier_work or report.calls):
        raise Refused(english("The answer has no work in it. Add a line “!work”, with your deliverables under it."))
    return report


def _message(kind: str, rest: str, experts: Collection[Expert]) -> Message:
    """A name that is nobody's sends the message to everyone, so that it is not lost."""
    seats = {slug(each.name): each.id for each in experts} | {each.id: each.id for each in experts}
    cites, names = tuple(dict.fromkeys(map(int, _CITE.findall(rest[:LONGEST])))), list[str]()
    while len(names) < 20 and (found := _ADDRESS.match(rest)):
        names.append(found[1])
        rest = rest[found.end() :]
    to = [seats.get(slug(name), "") for name in names if name]
    return Message(kind, rest.strip()[:LONGEST], tuple(dict.fromkeys(to)) if all(to) else (), cites)


def _call(rest: str, lines: list[str]) -> tuple[str, dict[str, Any]]:
    """Its JSON may run on over the next of `lines`, which are in reverse, and are taken."""
    name, brace, given = rest.partition("{")
    name, text = name.strip(" `*:(")[:80], "\n".join([brace + given, *reversed(lines)])[:MOST_INPUT]
    try:
        start = text.index("{")
        value, end = json.JSONDecoder(strict=False).raw_decode(text, start)
        given_input = json_object(name, json.dumps(value))
    except (ValueError, RecursionError, InvalidPackage):
        problem = english(
            "The input for the tool “%(name)s” cannot be read. Give one JSON object of up to %(n)s characters.",
            name=name,
            n=MOST_INPUT,
        )
        raise Refused(problem) from None
    del lines[len(lines) - text.count("\n", 0, end) :]
    return name, given_input
