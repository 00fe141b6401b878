"""What a run was begun with: the journal's second entry."""

from collections.abc import Iterable

from apps.deliberation.journal import Entry
from apps.git.paths import PREFIX
from apps.repair.rules.wants import Value

SETUP = "setup"
DETACHED = "HEAD"
"""In place of a branch, which can never have this name."""


class Limits(Value):
    calls: int = 150
    tokens: int = 3_000_000


class Setup(Value):
    base: str
    branch: str
    sources: dict[str, str] = {}
    notes: tuple[str, ...] = ()
    limits: Limits = Limits()


def setup_of(journal: Iterable[Entry]) -> Setup:
    data = next(entry.data for entry in journal if entry.kind == SETUP)
    return Setup.model_validate({name: data[name] for name in Setup.model_fields})


def kept_under(run: str) -> str:
    """Where its commits are kept until they are on branches."""
    return f"{PREFIX}kept/{run}"
