"""An app has one plan, so its features are built in order, each as the next change. Call these inside `changing`."""

from apps.accounts.models import User
from apps.beehub.artifacts import BY_HAND, Provenance
from apps.cells.lifecycle import finish, reopen
from apps.cells.models import Cell
from apps.cells.parts import adopt
from apps.goals.models import Feature
from apps.governance.decisions import decide
from apps.governance.models import Decision
from apps.projects.access import require_owner
from apps.projects.models import Project
from apps.review.approvals import already_moved_on, restore_plan
from apps.review.models import ApprovedPlan
from apps.review.plans import last_approved

State = Feature.State


def in_hand() -> Feature | None:
    return Feature.objects.filter(state=State.BUILDING).first()


def still_to_come() -> list[Feature]:
    """In the order in which they are built."""
    coming = Feature.objects.filter(state__in=[State.SCOUTING, State.PROPOSED, State.READY])
    return sorted(coming.defer("examples", "proposal"), key=lambda feature: feature.numbers)


def begin_next(plan: Cell) -> Feature | None:
    """Unless one is still on offer, or a Scout has yet to settle what comes next."""
    coming = still_to_come()
    if not coming or coming[0].state != State.READY or Feature.objects.filter(state=State.OFFERED).exists():
        return None
    return _begin(coming[0], plan)


def resume(plan: Cell) -> Feature | None:
    """The feature in hand. If the owner has withdrawn its plan, its examples have gone too, so it begins again."""
    feature = in_hand()
    return _begin(feature, plan) if feature and feature.path and len(plan.notes) <= feature.request else feature


def _begin(feature: Feature, plan: Cell) -> Feature:
    feature.state, feature.request = State.BUILDING, len(plan.notes)
    feature.save()
    adopt(plan.project, feature.examples, Provenance(None, BY_HAND))
    reopen(plan, f"{feature.title}: {feature.goal}" if feature.path else "")
    return feature


def go_on(*, project: Project, by: User, path: str, reason: str = "") -> None:
    """To the next feature, without publishing the one that is on offer."""
    require_owner(by, project)
    if not (still_to_come() and Feature.objects.filter(path=path, state=State.OFFERED).update(state=State.DONE)):
        raise already_moved_on()
    decide(project, Decision.Kind.FEATURE_ACCEPTED, path, by=by, reason=reason)


def abandon(feature: Feature, by: User) -> None:
    """The plan goes back to what it was before this feature began."""
    ApprovedPlan.objects.filter(requests__gte=feature.request + bool(feature.path)).delete()
    plan, approved = Cell.objects.get(kind=Cell.Kind.PLAN), last_approved()
    restore_plan(plan.project, approved.files if approved else {}, Provenance(by, BY_HAND))
    plan.notes = plan.notes[: approved.requests if approved else feature.request]
    finish(plan)


def may_split_instead() -> bool:
    """Whether a plan's Scout may answer with a split: only for a goal that is neither split nor begun."""
    return not Feature.objects.exists() and not ApprovedPlan.objects.exists()
