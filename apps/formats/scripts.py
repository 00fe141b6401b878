"""An example as lines of plain language, and back again: a title, its setting, and a sentence for each step."""

import re
from collections.abc import Iterable, Iterator

from apps.formats import sentences
from apps.formats.app import Step
from apps.formats.files import Json
from apps.wording import _, in_english

_NUMBERING = re.compile(r"^(?:(?:\d+[.)]|[-*•])\s+|\d+[、．）]\s*)")
_PLACE = re.compile(r"%\((\w+)\)s")
_NAMES = ("who", "other")
_QUOTED = '[^“”"]*'
_VALUES = {"sentence": ".+", "count": r"\d{1,12}(?:\.\d+)?"} | dict.fromkeys(_NAMES, r'[^\s“”"]+?')
# A document cannot be rebuilt from its words, so such a line is understood only while it is left alone.
_VALUES |= dict.fromkeys(("replies", "delivers"), "(?!)") | {"failsWith": "[45][0-9][0-9]"}
_WEEK = 604_800_000
# Marks that people type for one another.
_ALIKE = ("'’", '“”"「」', ",，", ":：", "(（", ")）")
_FULL_STOPS = ".。"


class NotUnderstood(Exception):
    """The line, which is none of the sentences that steps make."""


def script_of(example: Json) -> list[str]:
    lines = [example["title"], *sentences.setting(example), *map(sentences.step_sentence, example["steps"])]
    return [" ".join(line.splitlines()) for line in lines]


def _literal(text: str, *, after_name: bool) -> str:
    """Chinese needs no spaces, but only a space can show where a name ends."""
    gap = r"\s+" if text.translate(dict.fromkeys(map(ord, "“”‹›"))).isascii() else r"\s*"
    alike = {mark: rf"\s*[{marks}]" if "（" in marks else f"[{marks}]" for marks in _ALIKE for mark in marks}
    pattern = "".join(gap if mark == " " else alike.get(mark, re.escape(mark)) for mark in text)
    return rf"(?=\s){pattern}" if after_name and text.startswith(" ") else pattern


def _bare(sentence: str) -> str:
    return sentence[:-1] if sentence.endswith(tuple(_FULL_STOPS)) else sentence


def _read(template: str, text: str) -> dict[str, str] | None:
    """Any kind of quotation mark will do, and any case. A quoted text holds no double quotation marks itself."""
    pieces = _PLACE.split(_bare(template))
    pattern = "".join(
        f"(?P<{piece}>{_VALUES.get(piece, _QUOTED)})"
        if at % 2
        else _literal(piece, after_name=at > 0 and pieces[at - 1] == "who")
        for at, piece in enumerate(pieces)
    )
    found = re.fullmatch(pattern, text, re.IGNORECASE)
    return found.groupdict() if found else None


def _wait(duration: str) -> Step | None:
    for size, one, many in [*sentences.time_units(), (_WEEK, _("1 week"), _("%(count)s weeks"))]:
        if found := _read(many, duration) or _read(one.replace("1", "%(count)s"), duration):
            return {"wait": round(float(found["count"]) * size)}
    return None


def _step(text: str) -> Step | None:
    if found := _read(sentences.waiting(), text):
        return _wait(found["duration"].strip())
    extras: Step = {}
    for key, (template, place) in reversed(sentences.step_endings().items()):
        if found := _read(template, text):
            text, extras[key] = found["sentence"], found[place]
    for verb, template in sentences.step_templates().items():
        if found := _read(template, text):
            said = {key: re.sub(r"‹([^‹›]+)›", r"${\1}", value) for key, value in (found | extras).items()}
            if verb == "failsWith":
                return said | {verb: int(said[verb])}
            return said if verb in said else said | {verb: True}
    return None


def _lines(text: str) -> Iterator[str]:
    return filter(None, (_NUMBERING.sub("", line.strip()) for line in text.splitlines()))


def _not_names() -> set[str]:
    said = _("I you he she it we they everyone everybody nobody noone someone somebody anyone anybody both all others")
    return set(said.casefold().split())


def _with_known_names(step: Step, names: dict[str, str]) -> Step | None:
    """A name is spelt as it first was, so that “ann” is Ann. None if a word such as “nobody” stands for one."""
    people = {key: step[key].casefold() for key in ("who", "on") if key in step}
    if _not_names() & {*people.values()}:
        return None
    return step | {key: names.setdefault(name, step[key]) for key, name in people.items()}


def _spaced(line: str, names: Iterable[str]) -> str:
    """With a space after its opening name, where that is known or is plainly in another script than the rest."""
    known = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    return re.sub(rf"^(?>{known}|[A-Za-z0-9]+)(?=[\u4e00-\u9fff])", r"\g<0> ", line)


def _part(line: str, known: dict[str, Step], names: dict[str, str]) -> Json:
    """What the line adds to an example, if it is understood in the reader's language or in English."""
    if part := _in_one_language(line, known, names) or _in_one_language(_spaced(line, names.values()), known, names):
        return part
    with in_english():
        return _in_one_language(line, known, names)


def _in_one_language(line: str, known: dict[str, Step], names: dict[str, str]) -> Json:
    bare = _bare(line)
    for role, said in sentences.standings().items():
        if (found := _read(said, bare)) and (person := _with_known_names(found, names)):
            return {"people": {person["who"]: role}}
    if found := _read(sentences.starting_time(), bare):
        return {"now": f"{found['time'].replace(' ', 'T')}Z"}
    step = known.get(line) or _step(bare)
    return {"steps": [named]} if step and (named := _with_known_names(step, names)) else None


def read_script(text: str, original: Json = None) -> Json:
    """A line that has not changed gives the original's own step, whatever odd characters that holds."""
    steps, names = (original or {}).get("steps", []), {"owner": "Owner"}
    names |= {step["who"].casefold(): step["who"] for step in steps if "who" in step and not step["who"].isascii()}
    known = {" ".join(sentences.step_sentence(step).splitlines()): step for step in steps}
    title, *lines = [*_lines(text)] or [_("nothing")]
    # With no title, the first step serves as one.
    lines = [title, *lines] if title != (original or {}).get("title") and _part(title, known, {}) else lines
    example: Json = {"title": title, "steps": []}
    for line in lines:
        if (part := _part(line, known, names)) is None:
            raise NotUnderstood(line)
        people = {"people": example.get("people", {}) | part["people"]} if "people" in part else {}
        example |= part | people | {"steps": example["steps"] + part.get("steps", [])}
    if not example["steps"]:
        raise NotUnderstood(title)
    return example
