"""How each branch has fared, which tilts the draw towards those where work passes."""

from apps.chance import rules
from apps.draws.urns import keep, urn_of
from apps.projects.models import Project


def note_outcome(project: Project, branch: str, *, is_won: bool) -> None:
    """Call it inside `changing`, once for each `cell.checked` entry, from which the audit counts the same."""
    urn = urn_of(project.id)
    urn.tallies[branch] = rules.after_outcome(urn.tallies.get(branch, rules.UNTRIED), is_won=is_won)
    keep(urn)
