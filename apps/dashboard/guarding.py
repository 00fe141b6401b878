"""A project's Bees before the guards, in numbers. The project must be in scope."""

from dataclasses import dataclass

from apps.guards.access import latest_results, summary_of
from apps.guards.models import Result
from apps.projects.models import Project


@dataclass(frozen=True)
class Guarded:
    verified: int
    waiting: int
    reopened: int
    """Shown to be wrong, or sent back by the owner, and not yet built again."""
    arbitrated: int
    one_in: int | None

    @property
    def total(self) -> int:
        return self.verified + self.waiting + self.reopened + self.arbitrated


def guarded_in(project: Project) -> Guarded:
    summary = summary_of(project)
    reopened = latest_results().filter(standing__in=[Result.Standing.REFUTED, Result.Standing.RETURNED]).count()
    return Guarded(summary.verified, summary.waiting, reopened, summary.arbitrated, summary.one_in)
