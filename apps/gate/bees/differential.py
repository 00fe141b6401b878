"""Runs two versions of a Bee on the same inputs: the Bee beside its reference, or beside the one that it replaces."""

import math
from collections.abc import Callable

from apps.formats.files import Json
from apps.gate.bees.chance import cut_to, steady_outcome
from apps.gate.bees.subject import BUDGET, Case, Outcome, Subject, in_words
from apps.gate.bees.survey import Survey
from apps.gate.results import Check
from apps.gate.shrinking import shrink, size_of
from apps.runtime.values import is_number, same
from apps.wording import _

_MOST_DIFFERENCES = 3


def _close(first: Json, second: Json) -> bool:
    """Two ways of working out a fraction round differently."""
    if isinstance(first, dict) and isinstance(second, dict):
        return first.keys() == second.keys() and all(_close(item, second[key]) for key, item in first.items())
    if isinstance(first, list) and isinstance(second, list):
        return len(first) == len(second) and all(map(_close, first, second))
    if is_number(first) and is_number(second) and float in (type(first), type(second)):
        return math.isclose(first, second, rel_tol=1e-9, abs_tol=1e-12)
    return same(first, second)


def _shared(outcome: Outcome, other: Outcome) -> Outcome:
    """A field that only the newer version gives is an addition, and changes nothing."""
    ours, theirs = outcome.get("output"), other.get("output")
    if isinstance(ours, dict) and isinstance(theirs, dict):
        return outcome | {"output": {key: item for key, item in ours.items() if key in theirs}}
    return outcome


def matches_reference(ours: Outcome, theirs: Outcome) -> bool:
    """A reference may be slow or partial, so where it gives no answer it has no opinion."""
    return "fault" in theirs or _close(ours, theirs)


def _steady_outcomes(subject: Subject, other: Subject, case: Case) -> tuple[Outcome, Outcome] | None:
    """Of both, without what chance decides in either."""
    ours, theirs = steady_outcome(subject, case), steady_outcome(other, case)
    return None if ours is None or theirs is None else (cut_to(ours, theirs), cut_to(theirs, ours))


def _disagreement(case: Case, ours: Outcome, theirs: Outcome) -> str:
    return _(
        "For %(input)s the Bee gives %(found)s, but the reference gives %(expected)s.",
        input=case,
        found=in_words(ours),
        expected=in_words(theirs),
    )


def disagreement_on(subject: Subject, reference: Subject, case: Case) -> str | None:
    both = _steady_outcomes(subject, reference, case)
    if both is None or matches_reference(*both):
        return None
    return _disagreement(case, subject.run(case), reference.run(case))


class Comparison:
    def __init__(self, survey: Survey, other: Subject, agree: Callable[[Outcome, Outcome], bool]) -> None:
        self._ours, self._theirs, self._agree = survey.subject, other, agree
        cases = sorted((each.case for each in survey.trials), key=lambda case: size_of(case.payload))
        misfits = other.misfits("input", [case.payload for case in cases])
        cases = [case for case, misfit in zip(cases, misfits, strict=False) if not misfit]
        self.both = list(zip(self._ours.trials(cases), other.trials(cases), strict=False))
        self._limit = self._ours.spent + other.spent + BUDGET

    def _kind(self, case: Case) -> tuple[str, ...] | None:
        """Of the difference on this case, if there is one that is not down to chance."""
        if self._ours.spent + self._theirs.spent >= self._limit:
            return None
        both = _steady_outcomes(self._ours, self._theirs, case)
        return None if both is None or self._agree(*both) else _kinds(*both)

    def _smallest(self, case: Case, kind: tuple[str, ...]) -> Case:
        def still(payload: Json) -> bool:
            fits = not self._ours.misfit("input", payload) and not self._theirs.misfit("input", payload)
            return fits and self._kind(case._replace(payload=payload)) == kind

        return case._replace(payload=shrink(case.payload, still, 150))

    def differences(self) -> list[tuple[Case, Outcome, Outcome]]:
        """A small case for each kind of difference, with both outcomes."""
        found: dict[tuple[str, ...], Case] = {}
        for ours, theirs in self.both:
            is_new = _kinds(ours.outcome, theirs.outcome) not in found and len(found) < _MOST_DIFFERENCES
            if is_new and not self._agree(ours.outcome, theirs.outcome) and (kind := self._kind(ours.case)):
                found.setdefault(kind, ours.case)
        small = [self._smallest(case, kind) for kind, case in found.items()]
        return [(case, self._ours.run(case), self._theirs.run(case)) for case in small]


def _kinds(*outcomes: Outcome) -> tuple[str, ...]:
    return tuple(each.get("error") or next(iter(each)) for each in outcomes)


def check_reference(survey: Survey, reference: Subject) -> Check:
    subject = survey.subject
    comparison = Comparison(survey, reference, matches_reference)
    count, found = sum("fault" not in theirs.outcome for _ours, theirs in comparison.both), comparison.differences()
    gaps = [] if count else [_("The second version of the part %(bee)s never gave an answer.", bee=subject.title)]
    messages = [_disagreement(*each) for each in found]
    findings = [
        _(
            "%(doing)s, but a second version that was written to check it %(other)s.",
            doing=subject.doing(case, ours),
            other=reference.plainly(theirs),
        )
        for case, ours, theirs in found
    ]
    message = "\n".join(messages) or _("It agrees with its reference on %(n)s inputs.", n=count)
    return Check("reference", subject.name, not found, message, findings, gaps, {"compared": count})


def check_against(survey: Survey, earlier: Subject) -> Check:
    """A difference may be just what was asked for, so it fails nothing. The owner reads it before publishing."""
    subject = survey.subject
    comparison = Comparison(survey, earlier, lambda ours, theirs: same(_shared(ours, theirs), theirs))
    count, found = len(comparison.both), comparison.differences()
    findings = [
        _("%(doing)s. The earlier version %(before)s.", doing=subject.doing(case, ours), before=earlier.plainly(theirs))
        for case, ours, theirs in found
    ]
    apart = [] if count else [_("The part %(bee)s takes other things now, so it was not compared.", bee=subject.title)]
    message = "\n".join(findings or apart) or _("It agrees with the earlier version on %(n)s inputs.", n=count)
    return Check("differential", subject.name, True, message, findings, apart, {"compared": count})
