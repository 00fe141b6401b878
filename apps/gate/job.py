"""What the gate's process is asked to check, as it is queued and sent: JSON. A guard's own job is in `jobs/`."""

from typing import TypedDict

from apps.formats.files import Files, Json


class Job(TypedDict, total=False):
    # For `child.run_job`.
    stage: str
    """With none, the job never reaches the gate, and its `problems` or `statement` settle it."""
    files: Files
    subject: str
    """The Bee, at `tests` and `bee`."""
    suites: dict[str, Json]
    """By Bee, what `check_bee` is told beyond the files: at `tests`, `bee` and `whole`."""
    built: bool
    """At `tests`, whether the Bee is finished."""
    is_proven: bool
    """Whether that Bee is known to be right."""
    earlier: Files
    """At `whole`, the version that is live."""
    parent: Json
    """At `split`, the fields of its `Parent`."""
    cases: list[Json]
    """At `review`, the Reviewer's."""
    scope: list[str]
    """In a repository, what the Builder may write."""

    # For the stages of `GUARDING`.
    material: Json
    seed: str
    trap: Json
    case: Json

    # For whoever acts on the verdict on an answer.
    problems: list[str]
    """What is wrong with it, whatever the gate would say."""
    statement: dict[str, Json]
    """The `kind` and `content` of what it says in place of files."""
    cell: int
    basis: str
    draft: str
    """A hash. With `basis`, it shows whether the cell has moved on."""
    attempt: Json
    """A volunteer's own draft and feedback."""
