"""The cast that a model makes for a brief."""

import json
from collections.abc import Collection
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, Field, StringConstraints

from apps.deliberation.reading import InvalidPackage, shaped
from apps.deliberation.teams.answers import Refused, slug, unwrapped
from apps.deliberation.teams.shelf import FALLBACK
from apps.formats.text import encodable
from apps.llm.reader import read_answer
from apps.wording import english

CASTER, EDITOR, CHECKER, RELAY = "caster", "editor", "checker", "relay"
FEWEST, MOST = 2, 5
MOST_SKILLS = 3
ADJUSTABLE = ("objective", "deliverables", "method", "criteria")

_RESERVED = (CASTER, EDITOR, CHECKER, RELAY, "all", "everyone", "team")
_SYNONYMS = {
    "roles": "experts",
    "work_objective": "objective",
    "methodology": "method",
    "success_criteria": "criteria",
    "focus_areas": "focus",
    "assigned_skills": "skills",
}


def _listed(value: object) -> object:
    return [line for line in value.splitlines() if line.strip()] if isinstance(value, str) else value


def _one_line(value: object) -> object:
    if isinstance(value, list) and all(isinstance(each, str) for each in value):
        value = " ".join(value)
    return " ".join(encodable(value.replace("\0", "")).split()) if isinstance(value, str) else value


Name = Annotated[str, StringConstraints(min_length=1, max_length=120), BeforeValidator(_one_line)]
Sentence = Annotated[str, StringConstraints(min_length=1, max_length=1000), BeforeValidator(_one_line)]
Sentences = Annotated[list[Sentence], Field(min_length=1, max_length=8), BeforeValidator(_listed)]
Names = Annotated[list[Name], Field(max_length=12), BeforeValidator(_listed)]


class Expert(BaseModel, frozen=True, defer_build=True):
    id: str = ""
    name: Name
    objective: Sentence
    deliverables: Sentences
    method: Sentences
    criteria: Sentences
    skills: Names = []
    focus: Names = []
    """Terms that mark its field. Another expert's use of one is relayed to it."""


class Cast(BaseModel, frozen=True, defer_build=True):
    title: Name
    criteria: Sentences
    experts: list[Expert]


def read_cast(answer: str, skills: Collection[str]) -> Cast:
    """Raises `Refused`. Ids and Skills come back as the team knows them."""
    written = _object_in(unwrapped(answer))
    if isinstance(experts := written.get("experts"), list):
        if not FEWEST <= len(experts) <= MOST:
            raise Refused(english("A team has 2 to 5 experts, and this has %(n)s. Cast it again.", n=len(experts)))
        written["experts"] = [_plain_keys(each) if isinstance(each, dict) else each for each in experts]
    try:
        cast = shaped(Cast, written, "cast.json")
    except InvalidPackage as error:
        raise Refused(str(error)) from None
    settled: dict[str, Expert] = {}
    for number, expert in enumerate(cast.experts, 1):
        seat = slug(expert.id) or slug(expert.name) or "expert"
        while seat in settled or seat in _RESERVED:
            seat = f"{seat[:36]}-{number}"
        settled[seat] = expert.model_copy(update={"id": seat, "skills": _skills_of(expert, skills)})
    return cast.model_copy(update={"experts": list(settled.values())})


def adjusted(expert: Expert, changes: dict[str, Any]) -> Expert:
    """Raises `Refused`."""
    if not changes or not set(changes) <= set(ADJUSTABLE):
        raise Refused(english("Give a new objective, deliverables, method or success criteria."))
    try:
        return shaped(Expert, expert.model_dump() | changes, "")
    except InvalidPackage as error:
        raise Refused(str(error)) from None


def _object_in(text: str) -> dict[str, Any]:
    start, end = text.find("{"), text.rfind("}")
    if start < 0:
        raise Refused(english("The answer has no cast in it. Reply with the JSON object that the card shows."))
    reading = read_answer(f"```json\n// file: cast.json\n{text[start : end + 1] if end > start else text[start:]}\n```")
    if "cast.json" not in reading.files:
        raise Refused(" ".join(problem.message for problem in reading.problems))
    return _plain_keys(json.loads(reading.files["cast.json"]))


def _plain_keys(written: dict[str, Any]) -> dict[str, Any]:
    plain = {slug(key).replace("-", "_"): value for key, value in written.items() if value is not None}
    return {_SYNONYMS.get(key, key): value for key, value in plain.items()}


def _skills_of(expert: Expert, shelf: Collection[str]) -> list[str]:
    known = {slug(name): name for name in shelf}
    if unknown := next((name for name in expert.skills if slug(name) not in known), None):
        names = ", ".join(shelf)
        raise Refused(english("There is no Skill “%(name)s”. Choose from these: %(names)s.", name=unknown, names=names))
    chosen = list(dict.fromkeys(known[slug(name)] for name in expert.skills))[:MOST_SKILLS]
    return chosen or ([FALLBACK] if FALLBACK in shelf else [])
