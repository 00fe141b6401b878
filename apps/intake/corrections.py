"""What is said of a wrong answer, and how the next one builds on it."""

from collections.abc import Sequence

from apps.formats.files import Files, Json
from apps.formats.splits import SPLIT
from apps.intake.paths import Writer, owns, statements, writes
from apps.llm.answer.verbatim import is_verbatim, marked
from apps.llm.reader import Reading, read_answer
from apps.wording import english

CORRECTION_OPENING = "Waggle checked your answer, and found this:"

_PLAN_OR_SPLIT = {"plan.json", SPLIT}
_TOLD_EXAMPLES = 2


def named_in(reading: Reading) -> list[str]:
    """Whether they are whole or not."""
    return list(dict.fromkeys([*reading.files, *(problem.path for problem in reading.problems if problem.path)]))


def unasked_in(reading: Reading, cells: Sequence[Writer]) -> list[str]:
    return [path for path in named_in(reading) if not any(owns(cell, path) for cell in cells)]


def messages_of(failed: list[Json]) -> list[str]:
    """One fault often fails every example, so only the first two are told in full."""
    untold = [check for check in failed if check["kind"] == "example"][_TOLD_EXAMPLES:]
    more = [english("More examples that fail: %(count)s.", count=len(untold))] if untold else []
    return [check["message"] for check in failed if check not in untold] + more


def correction(problems: Sequence[str], ignored: Sequence[str]) -> str:
    """The message to paste back into the same chat. Like a card, it is in English."""
    lines = [CORRECTION_OPENING, "", *(f"- {problem}" for problem in problems)]
    if ignored:
        lines.append(f"- These are not files that the card asks for: {', '.join(ignored)}.")
    closing = (
        "Every whole file was kept. Send only those that are missing or must change, each whole, in the same form."
    )
    return "\n".join([*lines, "", closing])


def with_earlier(text: str, earlier: Files, cells: Sequence[Writer]) -> tuple[str, Reading]:
    """A correction asks only for what must change. Where the site has kept nothing, the rest has to be put back."""
    reading = read_answer(text)
    named = set(named_in(reading))
    going_on = [cell for cell in cells if named.isdisjoint(statements(cell))]
    rest = {
        path: content
        for path, content in earlier.items()
        if path not in named and any(writes(cell, path) for cell in going_on)
    }
    # A Scout who has changed their mind about whether to split starts afresh.
    if named & _PLAN_OR_SPLIT and rest.keys() & _PLAN_OR_SPLIT:
        return text, reading
    if rest and any(owns(cell, path) for cell in cells for path in named):
        files = "".join(f"// file: {path}\n{content}" for path, content in rest.items())
        whole = f"````\n{marked(rest) if is_verbatim(text) else files}````\n\n{text}"
        if (together := read_answer(whole)).files == rest | reading.files:
            return whole, together
    return text, reading
