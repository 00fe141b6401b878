"""The gate's one report, for someone who reads no code: what was tried, what was caught, what is still unchecked."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from apps.gate.results import Check
from apps.wording import _
from apps.wording.stored import translated


@dataclass(frozen=True)
class Report:
    tried: list[str]
    caught: list[str]
    noteworthy: list[str]
    """What is allowed, and may still not be what the owner wants."""
    unchecked: list[str]

    def sections(self) -> list[tuple[str, list[str]]]:
        return [
            (_("What was tried"), self.tried),
            (_("What was caught"), self.caught or [_("Nothing.")]),
            *([(_("What you should know"), self.noteworthy)] if self.noteworthy else []),
            (_("What is still unchecked"), self.unchecked),
        ]


def _each_once(sentences: Iterable[str]) -> list[str]:
    return [translated(each) for each in dict.fromkeys(sentences)]


def caught_by(checks: Iterable[Check]) -> list[str]:
    failed = [check for check in checks if not check.passed]
    return _each_once(said for each in failed for said in each.findings or each.message.splitlines()[:1])


def _tried(checks: list[Check]) -> Iterator[str]:
    counts = Counter[str]()
    for check in checks:
        counts.update({name: value for name, value in check.facts.items() if isinstance(value, int)})
        counts.update({check.kind: 1} if check.kind == "example" else {})
    counts.update(scenarios=sum(check.kind == "scenario" and not check.facts for check in checks))
    sentences = {
        "example": _("Examples acted out from start to end: %(example)s."),
        "tests": _(
            "Tests of its logic: %(tests)s, which take %(taken)s of the %(branches)s ways through its decisions."
        )
        if counts["branches"]
        else _("Tests of its logic: %(tests)s."),
        "inputs": _("Made-up inputs given to its logic: %(inputs)s."),
        "mutants": _(
            "Mistakes planted in its logic, to test the tests: %(mutants)s, of which they noticed %(noticed)s."
        ),
        "compared": _("Inputs on which its logic was compared with another version: %(compared)s."),
        "scenarios": _("Written scenarios of single actions: %(scenarios)s."),
        "dance_inputs": _("Made-up requests sent to its actions: %(dance_inputs)s."),
        "dance_mutants": _(
            "Mistakes planted in its actions, to test the examples: %(dance_mutants)s, of which they noticed "
            "%(dance_noticed)s."
        ),
        "agreed": _("Things that you approved in earlier previews, done again with the same result: %(agreed)s."),
        "attempts": _("Attempts by a stranger to see or change what is not theirs: %(attempts)s."),
        "steps": _("Random presses and typing by a crowd of people: %(steps)s."),
    }
    return (sentence % counts for name, sentence in sentences.items() if counts[name])


def _not_reached(checks: list[Check]) -> Iterator[str]:
    kinds, failed = {check.kind for check in checks}, {check.kind for check in checks if not check.passed}
    if "format" in failed:
        yield _("Nothing can be run until its files are corrected.")
    if failed & {"tests", "properties", "reference"}:
        yield _("How good the tests are is measured once the logic passes them.")
    if "example" in kinds and failed & {"example", "scenario"}:
        yield _("The stranger, the crowd and the planted mistakes come once every example is true.")
    if "example" in kinds:
        yield _("Only you can tell whether it is the app that you meant, and whether it looks right.")
    elif "tests" in kinds:
        yield _("The tests were taken at their word: nothing checks that they ask for the right thing.")


def report_on(checks: list[Check]) -> Report:
    """In the reader's language, from checks that are in English."""
    return Report(
        list(_tried(checks)) or [_("Its files were read, and compared with the format.")],
        caught_by(checks),
        _each_once(said for check in checks if check.passed for said in check.findings),
        [*_not_reached(checks), *_each_once(gap for check in checks for gap in check.gaps)],
    )
