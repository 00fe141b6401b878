"""The constitution's evaluation: a package answers held-out cases, before and after a patch."""

from collections.abc import Sequence
from typing import NamedTuple

from apps.deliberation.council import MOST_TEXT, Council
from apps.deliberation.lineage import Score
from apps.deliberation.package import Package
from apps.deliberation.patches import Patch, PatchRefused, wording_of
from apps.wording import _

MOST_CASES = 50


class Case(NamedTuple):
    question: str
    answer: str


class Standard(NamedTuple):
    cases: int
    """With none, the constitution asks for no evaluation, and a person alone decides."""
    require_all: bool = False
    min_improvement: float = 0

    def is_met(self, before: dict[str, Score], after: dict[str, Score]) -> bool:
        if not self.cases:
            return True
        right, was = after["right"].value, before["right"].value
        return right - was >= self.min_improvement and (right == self.cases or not self.require_all)


def standard_of(package: Package) -> Standard:
    """One that Waggle cannot carry out passes nothing."""
    evaluation, acceptance = package.constitution.evaluation, package.constitution.acceptance or {}
    if not evaluation and not acceptance:
        return Standard(0)
    match evaluation, acceptance:
        case {"metric": "exact_match", "held_out_cases": int(cases)}, dict() if 1 <= cases <= MOST_CASES:
            rest = dict(acceptance)
            needs_all, least = rest.pop("require_all", False), rest.pop("min_improvement", 0)
            if not rest and isinstance(needs_all, bool) and isinstance(least, int | float):
                return Standard(cases, needs_all, least)
    problem = _("Waggle cannot carry out this constitution's evaluation. Write it as “self-improving” does.")
    raise PatchRefused("unknown_evaluation", problem)


def read_cases(text: str, candidate: Package, patch: Patch) -> list[Case]:
    """Each line is `question => answer`."""
    lines = [line.rpartition("=>") for line in text.splitlines() if line.strip()]
    cases, wanted = (
        [Case(question.strip(), answer.strip()) for question, _arrow, answer in lines],
        standard_of(candidate).cases,
    )
    if not len(cases) == len(dict(cases)) == wanted or not all(
        all(each) and len(each.question) <= MOST_TEXT for each in cases
    ):
        problem = _("Give %(n)d different cases, one on each line, such as: What is 6 times 7? => 42", n=wanted)
        raise PatchRefused("bad_cases", problem)
    wording = _plain(wording_of(candidate, patch))
    if any(_plain(each.question) in wording for each in cases):
        raise PatchRefused("contamination", _("The patched package quotes one of these cases. Choose another case."))
    return cases


def _plain(text: str) -> str:
    """As a topic is spelt."""
    return "-".join(text.casefold().split())


def scores_of(package: Package, cases: Sequence[Case], trials: Sequence[Council]) -> dict[str, Score]:
    size = sum(len(each.body) for each in package.documents.values())
    scores = {"characters": Score(value=size, direction="minimize")}
    if not cases:
        return scores
    topics = [(each.ending and each.ending.topic) or "" for each in trials]
    right = sum(_plain(topic) == _plain(case.answer) for topic, case in zip(topics, cases, strict=True))
    turns = Score(value=sum(each.turns for each in trials), direction="minimize")
    return {"right": Score(value=right, direction="maximize"), "turns": turns, **scores}
