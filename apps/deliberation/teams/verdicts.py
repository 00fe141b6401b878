"""The editor's answer, and the checker's. A passage that the checker quotes must be in the document."""

import re
from collections.abc import Sequence
from typing import TypedDict

from apps.deliberation.teams.answers import Refused, marked, unwrapped
from apps.wording import english

SHORTEST_DOCUMENT, LONGEST_DOCUMENT = 200, 40_000

_NUMBERED = re.compile(r"[\s#\[(*Cc]{0,5}([0-9]{1,3})[\])*.:：]*\s*(.*)")
_QUOTED = re.compile(r'[-–—\s]{0,4}["“「](.+?)["”」](?=[\s.,;:，。]|$)[\s.,;:，。|–—-]*(.*)')
_WORDS = {"met": True, "pass": True, "unmet": False, "not_met": False, "fail": False}


class Verdict(TypedDict):
    criterion: str
    met: bool
    quote: str
    reason: str


def read_document(answer: str) -> str:
    """Raises `Refused`."""
    text = unwrapped(answer)
    if len(text) < SHORTEST_DOCUMENT:
        raise Refused(english("This is too short to be the document. Send all of it, and not a note about it."))
    if len(text) > LONGEST_DOCUMENT:
        raise Refused(english("The document is over %(n)s characters. Shorten it.", n=LONGEST_DOCUMENT))
    return text


def read_verdicts(answer: str, criteria: Sequence[str], document: str) -> list[Verdict]:
    """Raises `Refused`."""
    found: dict[int, Verdict] = {}
    for line in unwrapped(answer).split("\n"):
        if (said := marked(line[:2000], _WORDS)) and (numbered := _NUMBERED.match(said.rest)):
            number, met, quoted = int(numbered[1]), _WORDS[said.word], _QUOTED.match(numbered[2])
            quote, reason = quoted.groups() if quoted and met else ("", numbered[2])
            if 1 <= number <= len(criteria):
                found[number] = Verdict(criterion=criteria[number - 1], met=met, quote=quote, reason=reason)
    letters = _letters(document)
    missing = [at for at in range(1, len(criteria) + 1) if at not in found]
    misquoted = [at for at, each in found.items() if each["met"] and not _holds(letters, each["quote"])]
    unexplained = [at for at, each in found.items() if not each["met"] and not each["reason"]]
    problems = []
    if missing:
        problems.append(english("These criteria have no “!met” or “!unmet” line: %(n)s.", n=_listed(missing)))
    if misquoted:
        problems.append(
            english("These “!met” lines quote no exact words of the document: %(n)s.", n=_listed(misquoted))
        )
    if unexplained:
        problems.append(english("These “!unmet” lines do not say what to change: %(n)s.", n=_listed(unexplained)))
    if problems:
        raise Refused(" ".join([*problems, english("Correct them, and send every line again.")]))
    return [found[number] for number in sorted(found)]


def _listed(numbers: list[int]) -> str:
    return ", ".join(map(str, numbers))


def _letters(text: str) -> str:
    """So that Markdown's marks, spacing and kinds of quote make no difference."""
    return "".join(filter(str.isalnum, text.casefold()))


def _holds(letters: str, quote: str) -> bool:
    parts = [found for part in re.split(r"\.\.\.|…", quote) if (found := _letters(part))]
    return bool(parts) and all(part in letters for part in parts)
