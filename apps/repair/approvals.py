"""What the person allows a run to do in one repository. It is kept in Waggle's settings, which no repository can write.

With no approval a driver runs nothing, and waits. Only the terminal and the run's own page may call `approve`.
"""

import shlex
from pathlib import Path

from pydantic import TypeAdapter

from apps.client.engine.sources import shaped
from apps.client.home import Home
from apps.repair.rules.wants import Value
from apps.wording import _

FILE = "repairs"
CHECKS = ("build", "tests", "lint", "types")
ONE_TEST = "one-test"
"""Runs one file of tests. `{file}`, `{folder}` and `{name}` stand for its path, its folder and its bare name."""


class Approval(Value):
    commands: dict[str, tuple[str, ...]]
    seconds: int = 600
    """How long each may take."""
    variables: tuple[str, ...] = ()
    """The names of further environment variables that they are given."""
    push: bool = False

    @property
    def shown(self) -> dict[str, str]:
        return {name: shlex.join(argv) for name, argv in self.commands.items()}


_APPROVALS = TypeAdapter(dict[str, Approval])


def warning() -> str:
    return _(
        "These commands will run code that a model wrote, as you and with no sandbox. They run in a copy of the "
        "repository, without the keys and tokens of your environment, but they can read and change whatever you can."
    )


def approved(home: Home, root: Path) -> Approval | None:
    return shaped(_APPROVALS, home.read(FILE, {}), home, FILE).get(str(root.resolve()))


def approve(home: Home, root: Path, approval: Approval) -> None:
    with home.changing(FILE, {}) as kept:
        kept[str(root.resolve())] = approval.model_dump(mode="json")


def forget(home: Home, root: Path) -> None:
    with home.changing(FILE, {}) as kept:
        kept.pop(str(root.resolve()), None)
