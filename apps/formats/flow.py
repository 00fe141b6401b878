"""A Dance as a graph: which steps can follow which, and the faults that show in its shape alone."""

from collections.abc import Iterable, Iterator, Mapping
from graphlib import CycleError, TopologicalSorter

from apps.formats.app import Step, awaited, successors
from apps.formats.files import Json
from apps.wording import _


def targets(step: Step) -> list[str]:
    return successors(step) + ([step["onFail"]] if "onFail" in step else [])


def reach(edges: Mapping[str, Iterable[str]], starts: Iterable[str]) -> set[str]:
    seen: set[str] = set()
    todo = list(starts)
    while todo:
        if (node := todo.pop()) not in seen:
            seen.add(node)
            todo += edges.get(node, [])
    return seen


def find_cycle(edges: Mapping[str, Iterable[str]]) -> list[str]:
    try:
        TopologicalSorter(edges).prepare()
    except CycleError as error:
        return list(reversed(error.args[1]))
    return []


def children(dances: Mapping[str, Json]) -> dict[str, list[str]]:
    return {
        name: [step["alias"] for step in dance["steps"] if step.get("alias") in dances]
        for name, dance in dances.items()
    }


def clean_up_step(dance: Json) -> str | None:
    return next((step["id"] for step in dance["steps"] if awaited(step) == ["__Terminate__"]), None)


def _waits_itself(step: Step) -> bool:
    return "triggeredBy" in step or step.get("alias") == "clock.wait"


def _may_wait(step: Step, dances: Mapping[str, Json]) -> bool:
    inside = reach(children(dances), [step["alias"]]) if step.get("alias") in dances else set()
    return _waits_itself(step) or any(_waits_itself(each) for name in inside for each in dances[name]["steps"])


def earlier_steps(dance: Json) -> dict[str, set[str]]:
    """For each step, those that may have run before it. Any step may come before the clean-up."""
    before: dict[str, set[str]] = {step["id"]: set() for step in dance["steps"]}
    for step in dance["steps"]:
        for target in targets(step):
            before[target].add(step["id"])
    if clean_up := clean_up_step(dance):
        before[clean_up] |= before.keys() - {clean_up}
    return {name: reach(before, direct) for name, direct in before.items()}


def flow_faults(dance: Json, dances: Mapping[str, Json]) -> Iterator[str]:
    steps: list[Step] = dance["steps"]
    ids = [step["id"] for step in steps]
    for name in sorted({name for name in ids if ids.count(name) > 1}):
        yield _("Two steps have the id “%(step)s”. Give each its own.", step=name)
    edges = {step["id"]: targets(step) for step in steps}
    for name, following in edges.items():
        for target in following:
            if target not in edges:
                yield _(
                    "Step “%(step)s” leads to “%(target)s”, which does not exist. Name an existing step, or leave the "
                    "target out to end the Dance.",
                    step=name,
                    target=target,
                )
    reached = reach(edges, [ids[0], *filter(None, [clean_up_step(dance)])])
    for name in ids:
        if name not in reached:
            yield _(
                "Step “%(step)s” is unreachable. Steps do not run in list order: name it in another step's "
                "“onSuccess”, or remove it.",
                step=name,
            )
    if loop := find_cycle({step["id"]: targets(step) for step in steps if not _may_wait(step, dances)}):
        yield _(
            "The steps %(steps)s form a loop with no wait. Put a wait in it, or do the repeating inside a Bee.",
            steps=" → ".join(loop),
        )
