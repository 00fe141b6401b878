"""A better version of a Bee must do what the one that it replaces did, and a cure for slowness must be faster."""

from apps.gate.bees.differential import Comparison, matches_reference
from apps.gate.bees.subject import Subject, in_words
from apps.gate.bees.survey import Survey
from apps.gate.results import Check
from apps.wording import _

# Below this, a better method can lose to a worse one by what it costs to set up.
_TELLING_COST = 1_000_000


def check_rival(survey: Survey, rival: Subject, *, is_slow: bool) -> list[Check]:
    """Only a failure is reported. Where the rival breaks down, the Bee is free to do better."""
    comparison = Comparison(survey, rival, matches_reference)
    messages = [
        _(
            "For %(input)s your version gives %(found)s, but the one that it replaces gives %(expected)s.",
            input=case,
            found=in_words(ours),
            expected=in_words(theirs),
        )
        for case, ours, theirs in comparison.differences()
    ]
    if is_slow and comparison.both:
        ours, theirs = max(comparison.both, key=lambda pair: pair[1].cost)
        if theirs.cost >= _TELLING_COST and ours.cost > theirs.cost * 0.9:
            messages.append(
                _(
                    "It is no faster. For %(input)s it takes %(now)s instructions, and it took %(before)s.",
                    input=theirs.case,
                    now=ours.cost,
                    before=theirs.cost,
                )
            )
    return [Check("differential", survey.subject.name, False, "\n".join(messages))] if messages else []
