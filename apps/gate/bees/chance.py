"""Tells what a Bee's outcome owes to chance from what it does not. Only the rest can be right or wrong."""

from apps.gate.bees.subject import Case, Outcome, Subject
from apps.runtime.values import same

_DRAWS = 12


def may_use_chance(subject: Subject) -> bool:
    return "random" in subject.source


def cut_to(outcome: Outcome, steady: Outcome) -> Outcome:
    """The outcome without the fields that chance decides."""
    output, kept = outcome.get("output"), steady.get("output")
    if not steady.get("partly") or not isinstance(output, dict):
        return outcome
    return {"output": {key: item for key, item in output.items() if key in (kept or ())}, "partly": True}


def steady_outcome(subject: Subject, case: Case) -> Outcome | None:
    """What is the same whatever the random numbers are, marked `partly` if some fields are not. None if nothing is."""
    seeds = range(_DRAWS if may_use_chance(subject) else 1)
    first, *others = (each.outcome for each in subject.trials([case._replace(seed=seed) for seed in seeds]))
    if all(same(first, other) for other in others):
        return first
    outputs = [each.get("output") for each in (first, *others)]
    if not all(isinstance(each, dict) for each in outputs):
        return None
    fields = first["output"].items()
    return {
        "output": {key: item for key, item in fields if all(same(item, (each or {}).get(key)) for each in outputs)},
        "partly": True,
    }
