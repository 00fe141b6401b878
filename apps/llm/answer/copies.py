"""Decides what a path holds when an answer gives it more than once.

- Equal copies are one file.
- A whole copy replaces an earlier broken one, which is how a chat resumes after a cut.
- Copies that differ are refused: nothing shows which one the model meant.
- A block that a sentence merely introduces may be a quotation, so it yields to a properly named copy.
"""

from dataclasses import dataclass

from apps.llm.answer.problems import Fault, Problem, about_file
from apps.llm.answer.signs import Name, Style


@dataclass
class Copy:
    name: Name
    outcome: str | Problem


def choose_copies(copies: list[Copy]) -> tuple[dict[str, str], list[Problem]]:
    uses_markers = any(copy.name.style is Style.MARKER for copy in copies)
    # Paths that differ only in case are one file on some systems.
    by_path: dict[str, list[Copy]] = {}
    for copy in copies:
        by_path.setdefault(copy.name.path.casefold(), []).append(copy)
    files, problems = {}, []
    for rivals in by_path.values():
        if uses_markers and all(copy.name.style is Style.MENTION for copy in rivals):
            continue
        chosen = _choose(_without_quotations(rivals))
        if isinstance(chosen.outcome, Problem):
            problems.append(chosen.outcome)
        else:
            files[chosen.name.path] = chosen.outcome
    return files, problems


def _without_quotations(rivals: list[Copy]) -> list[Copy]:
    named = [index for index, copy in enumerate(rivals) if copy.name.style is not Style.MENTION]
    if not named:
        return rivals
    return [copy for copy in rivals[named[0] :] if copy.name.style is not Style.MENTION or _could_be_correction(copy)]


def _could_be_correction(copy: Copy) -> bool:
    return isinstance(copy.outcome, str) and (not copy.name.path.endswith(".js") or "export " in copy.outcome)


def _choose(rivals: list[Copy]) -> Copy:
    last = rivals[-1]
    whole = {(copy.name.path, copy.outcome) for copy in rivals if isinstance(copy.outcome, str)}
    if isinstance(last.outcome, str) and len(whole) > 1:
        return Copy(last.name, about_file(last.name.path, Fault.CONFLICT))
    return last
