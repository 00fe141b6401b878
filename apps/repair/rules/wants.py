"""What the rules ask of the workshop and of the person, and what comes back.

A request's entry holds a want, and `wanted_by` reads it. Its result goes to `Repair.resolve`. Carrying out a want
twice must do no harm, since a run can be killed before its result is written. Commits are full hashes.
"""

from typing import ClassVar, Generic, Literal, TypeVar

from pydantic import BaseModel, ConfigDict

from apps.deliberation.journal import Entry


class Value(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


R = TypeVar("R", bound=Value)


class Want(Value, Generic[R]):
    want: ClassVar[str]
    result: ClassVar[type[Value]]


class Surveyed(Value):
    base: str
    branch: str
    """What the pull requests will be based on."""
    files: dict[str, int]
    """The size of each regular file at the base, without those that hold secrets."""
    checks: dict[str, str]
    """Each approved command, as it is shown, by its name: `build`, `tests`, `lint` or `types`."""
    learnings: str = ""
    sources: dict[str, str] = {}
    """The text of each source that the person named."""
    notes: tuple[str, ...] = ()
    """Lines for the hand-off, such as that the tree is dirty."""


class Survey(Want[Surveyed]):
    want = "survey"
    result = Surveyed


class Texts(Value):
    files: dict[str, str]
    withheld: dict[str, str] = {}
    """Why each of the others is not given: it is missing, binary, too large or secret."""


class Read(Want[Texts]):
    """Whole files, of up to about 500 KB each. Masking a secret must keep the numbers of the lines."""

    want = "read"
    result = Texts
    commit: str
    paths: tuple[str, ...]


class Hit(Value):
    path: str
    line: int
    text: str


class Found(Value):
    hits: dict[str, tuple[Hit, ...]]
    """By the text that was looked for."""


class Search(Want[Found]):
    """For literal texts, with case."""

    want = "search"
    result = Found
    commit: str
    texts: tuple[str, ...]
    most: int = 40
    """Hits for each text."""


class Ran(Value):
    status: Literal["passed", "failed", "broken", "timeout"]
    """`failed` needs a test that ran and failed. `broken`: it did not start or load, or no test ran."""
    output: str = ""
    failing: tuple[str, ...] = ()
    """The names of what failed, where the output tells them. They are the same at every commit."""


class Checked(Value):
    runs: dict[str, Ran]
    """By the names in `Surveyed.checks`."""


class Check(Want[Checked]):
    """Every approved command, at a commit."""

    want = "check"
    result = Checked
    commit: str


class Reproduce(Want[Ran]):
    """Only this test file, written over a checkout of the commit."""

    want = "reproduce"
    result = Ran
    commit: str
    path: str
    content: str


class Edit(Value):
    find: str
    replace: str


class Change(Value):
    """One of: edits, which `edits.edited` makes; a whole file's content; or its deletion."""

    path: str
    edits: tuple[Edit, ...] = ()
    content: str | None = None
    delete: bool = False


class Applied(Value):
    commit: str = ""
    diff: str = ""
    refused: str = ""
    """Why there is no commit, in words that the fixer can act on."""


class Apply(Want[Applied]):
    """One commit on `parent`. No branch is made until shipping."""

    want = "apply"
    result = Applied
    fix: str
    parent: str
    allowed: tuple[str, ...]
    """The fix's declared files, and its reproduction."""
    changes: tuple[Change, ...]
    message: str


class Combined(Value):
    commits: tuple[str, ...] = ()
    """One for each that was given. The last holds them all."""
    diff: str = ""
    """From the base to the last."""
    conflict: str = ""


class Combine(Want[Combined]):
    """Picks the commits onto the base, in order. One that already sits on the one before it may be kept as it is."""

    want = "combine"
    result = Combined
    base: str
    commits: tuple[str, ...]


class Inspected(Value):
    secrets: tuple[str, ...] = ()
    """Where the change adds what looks like a secret, never the secret itself. Nothing is then shipped."""
    conflicts: tuple[str, ...] = ()
    """Files that conflict with the latest base."""
    collisions: tuple[str, ...] = ()
    """A line for each open pull request that changes the same files."""
    notes: tuple[str, ...] = ()
    """Lines for the hand-off, such as that the base has moved or that there is no remote."""


class Inspect(Want[Inspected]):
    want = "inspect"
    result = Inspected
    base: str
    commit: str
    paths: tuple[str, ...]


class Branch(Value):
    name: str
    commit: str
    onto: str
    """The base branch, or an earlier branch of the same request."""
    title: str
    body: str


class Shipped(Value):
    pushed: tuple[str, ...] = ()
    pull_requests: dict[str, str] = {}
    """Each address, by its branch."""
    notes: tuple[str, ...] = ()
    """What the person is left to do, such as to push or to install `gh`."""


class Ship(Want[Shipped]):
    """Makes each local branch. If the person chose so, pushes it and opens its pull request."""

    want = "ship"
    result = Shipped
    branches: tuple[Branch, ...]


class Answer(Value):
    option: str = ""
    """One of the question's."""
    text: str = ""


class Question(Want[Answer]):
    want = "question"
    result = Answer
    kind: Literal["money", "destructive", "design", "hard_blocker"]
    text: str
    options: tuple[str, ...]
    ref: str = ""


AnyWant = Survey | Read | Search | Check | Reproduce | Apply | Combine | Inspect | Ship | Question

_WANTS: dict[str, type[AnyWant]] = {
    each.want: each for each in (Survey, Read, Search, Check, Reproduce, Apply, Combine, Inspect, Ship, Question)
}


def wanted_by(request: Entry) -> AnyWant:
    return _WANTS[request.data["want"]].model_validate(request.data["input"])
