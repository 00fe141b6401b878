"""What an owner can put right in a library, short of undoing a split. Call these in `changing`, and then `advance`."""

from apps.accounts.models import User
from apps.cells.lifecycle import reopen
from apps.cells.models import Cell
from apps.goals.holdings import contracts_called_by, hold
from apps.goals.models import Feature
from apps.goals.splits import ask_scout
from apps.goals.tree import feature_at, lineage
from apps.governance.decisions import decide
from apps.governance.models import Decision
from apps.projects.access import require_owner
from apps.projects.models import Project
from apps.review.approvals import already_moved_on

State = Feature.State


def redesign(*, project: Project, by: User, path: str, words: str) -> None:
    """Only the Bees whose contracts change are tested and built again."""
    require_owner(by, project)
    feature = feature_at(path)
    if not (project.is_library and feature and feature.is_leaf):
        raise already_moved_on()
    design = Cell.objects.get(kind=Cell.Kind.DESIGN, subject=path)
    decide(project, Decision.Kind.CELL_REOPENED, design.label, by=by, reason=words)
    reopen(design, f"The owner asks for a change: {words}")


def can_remove_calls(feature: Feature, project: Project) -> bool:
    return project.is_library and (feature.is_leaf or feature.state == State.SCOUTING)


def remove_call(*, project: Project, by: User, path: str, name: str, reason: str = "") -> None:
    """Nobody else may change a call, so this is the way past a wrong one. What was stuck on it is tried again."""
    require_owner(by, project)
    feature, file = feature_at(path), f"calls/{name}.json"
    if not (feature and can_remove_calls(feature, project) and file in feature.examples):
        raise already_moved_on()
    decide(project, Decision.Kind.EXAMPLE_REMOVED, name, by=by, reason=reason)
    for each in [feature, *Feature.objects.filter(path__in=lineage(path)[:-1])]:
        each.examples.pop(file, None)
        each.save(update_fields=["examples"])
    if not feature.is_leaf:
        hold(feature, contracts_called_by(feature.examples))
        ask_scout(feature)
        return
    Feature.objects.filter(id=feature.id).update(state=State.READY)
    for cell in Cell.objects.filter(feature=path, status=Cell.Status.STUCK):
        cell.feedback = []
        reopen(cell)


def check_library(*, project: Project, by: User, reason: str = "") -> None:
    """The features that Waggle could not finish checking go to the gate again."""
    require_owner(by, project)
    if not Feature.objects.filter(state=State.INTERRUPTED).update(state=State.READY, inspection=None):
        raise already_moved_on()
    decide(project, Decision.Kind.CHECK_WANTED, "", by=by, reason=reason)
