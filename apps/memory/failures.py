"""Says what kind of failure a check reports, in one line that is safe to keep."""

import re
from typing import NamedTuple

from apps.beehub.artifacts import digest
from apps.cells.models import Cell
from apps.formats.files import Json
from apps.formats.text import legible, shortened
from apps.memory.models import MOST_CHARACTERS, Experience

Failure = Experience.Failure

# `golden` is not here, because its message quotes what the owner typed into a preview.
_OF_A_CHECK = {
    "format": Failure.FORMAT,
    **dict.fromkeys(["tests", "properties", "reference", "objection", "mutation"], Failure.WRONG),
    **dict.fromkeys(["example", "scenario"], Failure.EXAMPLE),
    **dict.fromkeys(["crowd", "invariants"], Failure.CRASH),
    "intruder": Failure.ACCESS,
}
_PAST_A_LIMIT = re.compile("It ran past the limit|It nested too deeply")
# What is said to a Tester may quote a hidden test. So only these sentences are kept, each for a phrase of the gate's.
_TESTERS_SLIPS = {
    "Every test expects an error": "Every test expected an error, and none a result.",
    "A Bee that does nothing": "No test had a result that differed from its input.",
    "No test or property expects": "An error that the contract lists had no test or property.",
    "has the wrong type in": "A test's input or result did not fit its Honey type. Even a refused input must fit.",
    "needs exactly one of": "A test did not have exactly one of “output”, “like” and “error”.",
    "which the contract does not list": "A test expected an error that the contract does not list.",
    "contradicts the test": "A property contradicted one of the tests.",
    "Correct one of them": "The reference disagreed with one of the tests.",
    "It cannot be loaded": "The properties or the reference could not be loaded as a module.",
    "This is not valid JSON": "The tests were not valid JSON.",
}
_WEAK = "The tests missed too many planted mistakes. Test each rule of the contract on both sides of its boundary."
_PARTICULARS = re.compile(r"“[^”]*”|\"[^\"]*\"|\S*[/_]\S*|\b[A-Z]\w*(?:Bee|Honey|Dance)\b|\d+")


class Fault(NamedTuple):
    failure: Failure
    problem: str
    target: str
    """A file's path, or a Bee's or Dance's name."""

    @property
    def gist(self) -> str:
        """A slip in the format is the same slip whatever names it is made with."""
        if self.failure == Failure.FORMAT:
            return digest([self.failure, _PARTICULARS.sub("", self.problem)])
        is_general = self.failure in (Failure.BAD_TEST, Failure.WEAK_TESTS)
        return digest([self.failure, "" if is_general else self.target, re.sub(r"\d+", "", self.problem)])

    @property
    def mistake(self) -> str:
        """What faults from one mistake share. It often fails every example, or a Bee's tests and its properties."""
        if self.failure in (Failure.FORMAT, Failure.BAD_TEST):
            return self.gist
        return "" if self.failure == Failure.EXAMPLE else self.target


def line(text: str) -> str:
    return shortened(" ".join(legible(text[: 4 * MOST_CHARACTERS]).split()), MOST_CHARACTERS)


def fault_in(check: Json, kind: str) -> Fault | None:
    """For a failed check, which a cell of this kind has to mend."""
    said, target = check["message"].partition("\n")[0], check["target"]
    if kind == Cell.Kind.TESTS:
        if check["kind"] == "mutation":
            return Fault(Failure.WEAK_TESTS, _WEAK, target)
        slips = (slip for phrase, slip in _TESTERS_SLIPS.items() if phrase in said)
        return next((Fault(Failure.BAD_TEST, slip, target) for slip in slips), None)
    if (failure := _OF_A_CHECK.get(check["kind"])) is None:
        return None
    if _PAST_A_LIMIT.search(said):
        failure = Failure.LIMIT
    elif failure == Failure.WRONG and "a crash: " in said:
        failure = Failure.CRASH
    return Fault(failure, line(said), target)
