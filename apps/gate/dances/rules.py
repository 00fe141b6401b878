"""What must be true of every run of every Dance, whatever it is sent."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from apps.formats.app import App, Step, awaited, successors
from apps.formats.files import Json
from apps.formats.flow import clean_up_step
from apps.gate.dances.rehearsal import steps_by_place
from apps.gate.dances.trials import Outcome
from apps.runtime.storage import Commit
from apps.wording import _

# The kernel keeps this many entries of a segment's trace.
_WHOLE_TRACE = 500
# The kernel's words for a value that is of the right kind but past a limit that a type or the format states.
_STATED_LIMIT = re.compile(
    r"(?:or more|or less|cannot be empty|characters|in the expected way|the same thing twice|levels"
    r"|needs at least \d+|can hold at most \d+|must be one of: .*|over 64 KB|over 2 MB|at most \d+ children)\.$",
    re.DOTALL,
)
_BROKEN_CODE = ("crashed", "limit")


class Breach(NamedTuple):
    dance: str
    step: str | None
    rule: str
    """What went wrong and the cure, in words that do not depend on the input."""
    evidence: str = ""


class Rules:
    def __init__(self, app: App) -> None:
        self._dances = app.dances
        self._steps = steps_by_place(app)
        self._tidies_up = any("rollback" in step for step in self._steps.values()) or any(
            map(clean_up_step, app.dances.values())
        )

    def breaches(self, outcome: Outcome) -> Iterator[Breach]:
        for trace in outcome.traces:
            if trace["dance"] not in self._dances:
                # The Hive cut off a chain of Honey, and names the type that it dropped.
                last = next(each for each in reversed(outcome.traces) if each["dance"] in self._dances)
                yield Breach(last["dance"], None, _("It never comes to rest. Put a wait in the loop."), trace["detail"])
            else:
                yield from self._faults(trace)
                yield from self._strays(trace)
        if outcome.restless:
            yield Breach(
                outcome.traces[-1]["dance"], None, _("It loops without any time passing. Make it wait longer.")
            )
        for commit in outcome.commits:
            yield from _stuck_runs(commit)
            yield from self._leftovers(commit)

    def _step(self, entry: Json) -> Step:
        return self._steps[entry["dance"], entry["step"]]

    def _faults(self, trace: Json) -> Iterator[Breach]:
        """A Dance may turn a missing or ill-fitting value into a refusal of its own. It cannot excuse broken code."""
        for detail, code in {
            each["detail"]: each["code"] for each in [*trace["steps"], trace] if "detail" in each
        }.items():
            failed = [entry for entry in trace["steps"] if entry.get("detail") == detail]
            handled = any(self._step(entry).keys() & {"onFail", "refuse"} for entry in failed)
            if (code != "crashed" and _STATED_LIMIT.search(detail)) or (handled and code not in _BROKEN_CODE):
                continue
            source = max(failed, key=lambda entry: entry["depth"], default=trace)
            if code in _BROKEN_CODE:
                rule = _("It crashes or runs too long on an input that fits its type. Refuse that input, or handle it.")
            else:
                rule = _(
                    "A value is missing or of the wrong type on an input that a browser can send. "
                    "Tighten the input's type, end the placeholder in “?”, or give the step a “refuse”."
                )
            yield Breach(source["dance"], source.get("step"), rule, detail)

    def _strays(self, trace: Json) -> Iterator[Breach]:
        entries = trace["steps"]
        if len(entries) >= _WHOLE_TRACE or any(each.get("code") == "limit" for each in [*entries, trace]):
            return
        for at, entry in enumerate(entries):
            if "step" not in entry or entry.get("waits") or not (wanted := self._must_follow(entry)):
                continue
            later = (each for each in entries[at + 1 :] if "step" in each and each["depth"] <= entry["depth"])
            following = [each["step"] if each["dance"] == entry["dance"] else None for each in later]
            # Rollbacks and clean-ups may come between a failure and the step that handles it.
            if wanted.isdisjoint(following if "code" in entry else following[:1]):
                rule = _("What followed it is not one of its targets. This is a fault in Waggle: please report it.")
                yield Breach(entry["dance"], entry["step"], rule, " → ".join(filter(None, following)))

    def _must_follow(self, entry: Json) -> set[str]:
        """Empty where the branch may end instead, or stand at a join."""
        step = self._step(entry)
        if "code" in entry:
            targets = {step["onFail"], *([step["id"]] if "retry" in step else [])} if "onFail" in step else set()
        elif isinstance(step.get("onSuccess"), dict) and "otherwise" not in step["onSuccess"]:
            targets = set()
        else:
            targets = set() if "__Terminate__" in awaited(step) else set(successors(step))
        return set() if any(self._steps[entry["dance"], each].get("join") for each in targets) else targets

    def _leftovers(self, commit: Commit) -> Iterator[Breach]:
        """After a wait, a failure may rightly set off rollbacks and clean-ups."""
        undone = [
            each["status"] == "failed" and (each["op"] == "start" or not self._tidies_up) for each in commit.traces
        ]
        told = any(body["kind"] in ("honey", "notification") for _to, body in commit.messages)
        if undone and all(undone) and (commit.changes or told):
            rule = _("It failed, yet left something changed. This is a fault in Waggle: please report it.")
            yield Breach(commit.traces[0]["dance"], None, rule)


def _stuck_runs(commit: Commit) -> Iterator[Breach]:
    for run in commit.runs.values():
        if run and run.due is None and not run.state["waits"]:
            yield Breach(
                run.state["dance"], None, _("It neither ends nor waits for anything. Check its forks and joins.")
            )
