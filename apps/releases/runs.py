"""Which waiting runs outlive a switch: those that would not notice it."""

from collections.abc import Iterable, Iterator

from apps.formats.checks import rules_of
from apps.formats.evolution import Type
from apps.formats.files import Json
from apps.formats.flow import reach
from apps.formats.text import texts_in
from apps.hives.programs import Compiled
from apps.runtime.program import Program
from apps.runtime.storage import Run


def _collection(program: Program, name: str) -> Json:
    access = program.bundle["access"].get(name, {})
    return program.bundle["collections"].get(name), [access.get(key) for key in ("read", "change", "add")]


def _differs(dance: str, old: Compiled, new: Compiled) -> bool:
    """In itself, or in a Bee, type or collection that it uses."""
    before, after = old.program, new.program
    if (definition := before.dances[dance]) != after.dances.get(dance):
        return True
    steps = definition["steps"].values()
    bees = {step["alias"] for step in steps if step.get("kind") == "bee"}
    if any(before.bundle["modules"][bee] != after.bundle["modules"].get(bee) for bee in bees):
        return True
    collections = {step["collection"] for step in steps if step.get("kind") == "store"}
    rules = [rule for name in collections for rule in rules_of(before.bundle["access"][name])]
    collections |= {rule["via"] for rule in rules if isinstance(rule, dict) and "via" in rule}
    if any(_collection(before, name) != _collection(after, name) for name in collections):
        return True
    was, now = old.app.schemas, new.app.schemas
    types = {*texts_in(definition), *(old.app.collections[name] for name in collections)} & was.keys()
    return any(name not in now or not Type(name, was).is_same(Type(name, now)) for name in types)


def changed_dances(old: Compiled, new: Compiled) -> set[str]:
    """The old release's server Dances that differ in the new one, or have a child that does."""
    dances = old.program.dances
    differing = {name for name in dances if _differs(name, old, new)}
    calls = {name: [step.get("alias") for step in each["steps"].values()] for name, each in dances.items()}
    return {name for name in dances if reach(calls, [name]) & differing}


def _instances(frame: Json) -> Iterator[str]:
    """A run holds the children that it waits for, and each of them may have set off runs of its own."""
    yield frame["id"]
    for branch in frame["branches"]:
        for child in (branch.get("brood") or {}).get("running", []):
            yield from _instances(child)


def doomed(runs: Iterable[Run], changed: set[str]) -> list[Run]:
    """The runs of those Dances, and the runs that end when they do. The next turn of a schedule is not a run."""
    by_id = {run.state["id"]: run for run in runs if "schedule" not in run.state}
    holders = {instance: name for name, run in by_id.items() for instance in _instances(run.state["root"])}
    offspring: dict[str, list[str]] = {}
    for name, run in by_id.items():
        offspring.setdefault(holders.get(run.state.get("parent", ""), ""), []).append(name)
    ending = reach(offspring, [name for name, run in by_id.items() if run.state["dance"] in changed])
    return sorted((by_id[name] for name in ending), key=lambda run: run.number)


def honey_for(program: Program, dances: set[str]) -> set[str]:
    """The types that start or wake any of these Dances."""
    starting = {honey for honey, names in program.starts.items() if dances.intersection(names)}
    return starting | {honey for honey, waits in program.waits.items() if any(each.dance in dances for each in waits)}
