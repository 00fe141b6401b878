"""An example as lines of plain language, and back again: a title, its setting, and a sentence for each step."""

import re
from collections.abc import Iterator

from apps.formats import sentences
from apps.formats.app import Step
from apps.formats.files import Json
from apps.wording import _

_NUMBERING = re.compile(r"^(\d+[.)]|[-*•])\s+")
_PLACE = re.compile(r"%\((\w+)\)s")
_NAMES = ("who", "other")
_QUOTED = '[^“”"]*'
_UNITS = {"second": 1000, "minute": 60_000, "hour": 3_600_000, "day": 86_400_000, "week": 604_800_000}


class NotUnderstood(Exception):
    """The line, which is none of the sentences that steps make."""


def script_of(example: Json) -> list[str]:
    lines = [example["title"], *sentences.setting(example), *map(sentences.step_sentence, example["steps"])]
    return [" ".join(line.splitlines()) for line in lines]


def _read(template: str, text: str) -> dict[str, str] | None:
    """Any kind of quotation mark will do, and any case. A quoted text holds no double quotation marks itself."""
    pieces = _PLACE.split(template.removesuffix("."))
    pattern = "".join(
        (
            rf"(?P<{piece}>[^\s“”\"]+?)"
            if piece in _NAMES
            else rf"(?P<{piece}>{'.+' if piece == 'sentence' else _QUOTED})"
        )
        if at % 2
        else re.sub("['’]", "['’]", re.sub("[“”]", '[“”"]', re.escape(piece))).replace(r"\ ", r"\s+")
        for at, piece in enumerate(pieces)
    )
    found = re.fullmatch(pattern, text, re.IGNORECASE)
    return found.groupdict() if found else None


def _step(text: str) -> Step | None:
    if (found := _read(sentences.waiting(), text)) and (
        span := re.fullmatch(r"(\d+(?:\.\d+)?) (\w+?)s?", found["duration"])
    ):
        return {"wait": round(float(span[1]) * _UNITS[span[2]])} if span[2] in _UNITS else None
    extras: Step = {}
    for key, (template, place) in reversed(sentences.step_endings().items()):
        if found := _read(template, text):
            text, extras[key] = found["sentence"], found[place]
    for verb, template in sentences.step_templates().items():
        if found := _read(template, text):
            said = {key: re.sub(r"‹([^‹›]+)›", r"${\1}", value) for key, value in (found | extras).items()}
            return said if verb in said else said | {verb: True}
    return None


def _lines(text: str) -> Iterator[str]:
    return filter(None, (_NUMBERING.sub("", line.strip()) for line in text.splitlines()))


def read_script(text: str, original: Json = None) -> Json:
    """A line that has not changed gives the original's own step, whatever odd characters that holds."""
    title, *lines = [*_lines(text)] or [""]
    known = {" ".join(sentences.step_sentence(step).splitlines()): step for step in (original or {}).get("steps", [])}
    example: Json = {"title": title, "steps": []}
    for line in lines:
        bare = line.removesuffix(".")
        roles = {found["who"]: role for role, said in sentences.standings().items() if (found := _read(said, bare))}
        if step := known.get(line) or (None if roles else _step(bare)):
            example["steps"].append(step)
        elif roles:
            example["people"] = example.get("people", {}) | roles
        elif found := _read(sentences.starting_time(), bare):
            example["now"] = f"{found['time'].replace(' ', 'T')}Z"
        else:
            raise NotUnderstood(line)
    if not example["steps"]:
        raise NotUnderstood(title or _("nothing"))
    return example
