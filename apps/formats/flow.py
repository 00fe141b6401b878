"""A Dance as a graph: which steps can follow which, and the faults that show in its shape alone."""

from collections.abc import Iterable, Iterator, Mapping
from graphlib import CycleError, TopologicalSorter

from apps.formats.app import App, Step, awaited, forks, successors
from apps.formats.capabilities import CALLS
from apps.formats.files import Json
from apps.wording import _


def targets(step: Step) -> list[str]:
    return successors(step) + forks(step) + ([step["onFail"]] if "onFail" in step else [])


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


def _waits_itself(step: Step, app: App) -> bool:
    alias = step.get("alias")
    return bool(app.received_by(step)) or alias == "clock.wait" or (alias in CALLS and CALLS[alias].waits)


def _may_wait(step: Step, app: App) -> bool:
    follows = step.get("alias") in app.dances and step.get("multiplicity", {}).get("wait", True)
    inside = reach(children(app.dances), [step["alias"]]) if follows else set()
    steps = [step, *(each for name in inside for each in app.dances[name]["steps"])]
    return any(_waits_itself(each, app) for each in steps)


def later_steps(dance: Json, step: Step) -> set[str]:
    return reach({each["id"]: targets(each) for each in dance["steps"]}, targets(step))


def main_steps(dance: Json) -> set[str]:
    """Those that the entry leads to, which leaves out clean-ups and rollbacks."""
    edges = {step["id"]: targets(step) for step in dance["steps"] if awaited(step) != ["__Terminate__"]}
    return reach(edges, [dance["steps"][0]["id"]]) & edges.keys()


def earlier_steps(dance: Json) -> dict[str, set[str]]:
    """For each step, those that may have run before it. Any may come before a clean-up, or in another branch."""
    before: dict[str, set[str]] = {step["id"]: set() for step in dance["steps"]}
    forked = {name for step in dance["steps"] if "fork" in step for name in later_steps(dance, step)}
    for step in dance["steps"]:
        for target in [*targets(step), *filter(None, [step.get("rollback")])]:
            before[target].add(step["id"])
        if step["id"] in forked:
            before[step["id"]] |= forked - {step["id"]}
    if clean_up := clean_up_step(dance):
        before[clean_up] |= before.keys() - {clean_up}
    return {name: reach(before, direct) for name, direct in before.items()}


def flow_faults(dance: Json, app: App) -> Iterator[str]:
    steps: list[Step] = dance["steps"]
    ids = [step["id"] for step in steps]
    for name in sorted({name for name in ids if ids.count(name) > 1}):
        yield _("Two steps have the id “%(step)s”. Give each its own.", step=name)
    edges = {step["id"]: [*targets(step), *filter(None, [step.get("rollback")])] for step in steps}
    if dance.get("retry", {}).get("step", ids[0]) not in edges:
        yield _("“retry” starts again at “%(step)s”, which does not exist. Name a step.", step=dance["retry"]["step"])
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
    if loop := find_cycle({step["id"]: targets(step) for step in steps if not _may_wait(step, app)}):
        yield _(
            "The steps %(steps)s form a loop with no wait. Put a wait in it, or do the repeating inside a Bee.",
            steps=" → ".join(loop),
        )
