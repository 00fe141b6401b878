"""Runs two versions of a Bee on the same inputs: the Bee beside its reference, or beside the one that it replaces."""

import math
from collections.abc import Callable
from dataclasses import replace

from apps.formats.files import Json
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
        return {"output": {key: item for key, item in ours.items() if key in theirs}}
    return outcome


def _differences(
    survey: Survey, other: Subject, agree: Callable[[Outcome, Outcome], bool]
) -> tuple[int, list[tuple[Case, Outcome, Outcome]]]:
    """How many cases both could take, and a small case for each kind of difference, with both outcomes."""
    subject, cases = survey.subject, [each.case for each in survey.trials]
    misfits = other.misfits("input", [case.payload for case in cases])
    cases = sorted(
        (case for case, misfit in zip(cases, misfits, strict=False) if not misfit),
        key=lambda case: size_of(case.payload),
    )
    both = list(zip(subject.trials(cases), other.trials(cases), strict=False))

    def kind(ours: Outcome, theirs: Outcome) -> tuple[str, ...] | None:
        return None if agree(ours, theirs) else tuple(each.get("error") or next(iter(each)) for each in (ours, theirs))

    def smallest(case: Case, wanted: tuple[str, ...]) -> Case:
        limit = subject.spent + other.spent + BUDGET // 4

        def still(payload: Json) -> bool:
            if (
                subject.spent + other.spent >= limit
                or subject.misfit("input", payload)
                or other.misfit("input", payload)
            ):
                return False
            return kind(subject.run(tried := replace(case, payload=payload)), other.run(tried)) == wanted

        return replace(case, payload=shrink(case.payload, still, 150))

    first = {kind(ours.outcome, theirs.outcome): ours.case for ours, theirs in reversed(both)}
    small = [smallest(case, each) for each, case in list(first.items())[: _MOST_DIFFERENCES + 1] if each]
    return len(both), [(case, subject.run(case), other.run(case)) for case in small[:_MOST_DIFFERENCES]]


def check_reference(survey: Survey, reference: Subject) -> Check:
    """A reference may be slow or partial, so where it gives no answer it has no opinion."""
    subject = survey.subject
    count, found = _differences(survey, reference, lambda ours, theirs: "fault" in theirs or _close(ours, theirs))
    messages = [
        _(
            "For %(input)s the Bee gives %(found)s, but the reference gives %(expected)s.",
            input=case,
            found=in_words(ours),
            expected=in_words(theirs),
        )
        for case, ours, theirs in found
    ]
    findings = [
        _(
            "%(doing)s, but a second version that was written to check it %(other)s.",
            doing=subject.doing(case, ours),
            other=reference.plainly(theirs),
        )
        for case, ours, theirs in found
    ]
    message = "\n".join(messages) or _("It agrees with its reference on %(n)s inputs.", n=count)
    return Check("reference", subject.name, not found, message, findings, facts={"compared": count})


def check_against(survey: Survey, earlier: Subject) -> Check:
    """A difference may be just what was asked for, so it fails nothing. The owner reads it before publishing."""
    subject = survey.subject
    count, found = _differences(survey, earlier, lambda ours, theirs: same(_shared(ours, theirs), theirs))
    findings = [
        _("%(doing)s. The earlier version %(before)s.", doing=subject.doing(case, ours), before=earlier.plainly(theirs))
        for case, ours, theirs in found
    ]
    apart = (
        []
        if count
        else [
            _(
                "The part %(bee)s takes other things now, so it was not compared with its earlier version.",
                bee=subject.title,
            )
        ]
    )
    message = "\n".join(findings or apart) or _("It agrees with the earlier version on %(n)s inputs.", n=count)
    return Check("differential", subject.name, True, message, findings, apart, {"compared": count})
