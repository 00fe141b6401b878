"""A split is proposed, adopted, refused or undone. Call these inside `changing`, and then `advance`."""

import json
from collections.abc import Iterator
from itertools import count

from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from apps.accounts.models import User
from apps.beehub.artifacts import Provenance, digest, store_artifacts
from apps.cells.lifecycle import rebase, reopen
from apps.cells.models import Cell
from apps.cells.parts import files_at
from apps.cells.shelving import shelve
from apps.formats.files import Files, Json, classify, of_kinds
from apps.formats.splits import SPLIT, Parent
from apps.formats.text import legible
from apps.goals.holdings import contracts_called_by, held_by_others, hold, set_aside
from apps.goals.models import Feature
from apps.goals.sequence import abandon
from apps.goals.tree import APPROVED_LEVELS, MOST_DEPTH, below, child_path, feature_at, room_in, root_of
from apps.governance.decisions import decide
from apps.governance.models import Decision
from apps.intake.paths import with_draft
from apps.projects.access import listed, require_owner
from apps.projects.changes import Refused, record
from apps.projects.models import Project
from apps.review.approvals import already_moved_on, restore_plan
from apps.wording import english

Kind, State = Cell.Kind, Feature.State


def parent_of(cell: Cell) -> Parent:
    examples = Feature.objects.filter(path=cell.subject).values_list("examples", flat=True).first()
    return Parent(examples or {}, cell.project.is_library, not cell.subject)


def split_hash(feature: Feature) -> str:
    return digest([feature.id, feature.proposal])


def ask_scout(feature: Feature, note: str = "") -> None:
    feature.state = State.SCOUTING
    feature.save()
    cell = Cell.objects.filter(kind=Kind.SPLIT, subject=feature.path).first() or Cell(
        project_id=feature.project_id,
        kind=Kind.SPLIT,
        subject=feature.path,
        feature=feature.path,
        branch=feature.branch,
    )
    rebase(cell, digest([feature.id, feature.examples, feature.proposal]))
    if note:
        reopen(cell, note)


def clashes(cell: Cell) -> Iterator[str]:
    """Scouts work side by side, so room and names are settled only as each split is accepted."""
    if len(json.loads(cell.draft[SPLIT])["features"]) > (room := room_in(cell.project)):
        yield english("The project has room for only %(room)s more features. Make fewer, or none.", room=room)
    calls = of_kinds(with_draft({}, cell.draft), "call")
    taken = held_by_others(Feature.objects.get(path=cell.subject), contracts_called_by(calls)) if calls else set()
    for path, text in calls.items():
        if contracts_called_by({path: text}) & taken:
            said = {"path": path, "bee": json.loads(text)["bee"]}
            yield english("%(path)s: Another feature has a Bee called %(bee)s. Give yours another name.", **said)


def _named(files: Files, feature: Feature, owner: str) -> dict[str, str]:
    """A new example's name begins with the path of its feature, so that Scouts who never meet cannot clash."""
    prefix = "".join(f"{number}-" for number in owner.split(".") if number)
    new = {path.replace("/", f"/{prefix}", 1): text for path, text in files.items() if path not in feature.examples}
    if not feature.project.is_library:
        # An app keeps the examples of finished features, even once their split is undone.
        for path in files_at(new):
            spare = (path.replace(".json", f"-{number}.json") for number in count(2))
            new[next(each for each in spare if each not in new and not files_at([each]))] = new.pop(path)
    return {path: feature.examples[path] for path in files if path in feature.examples} | new


def _proposal(feature: Feature, draft: Files) -> Json:
    split: Json = legible(json.loads(draft[SPLIT]))
    examples = {**of_kinds(draft, "example", "call"), **feature.examples}
    paths = {found[1]: path for path in examples if (found := classify(path))}
    for number, part in enumerate(split["features"], 1):
        its = {paths[name]: examples[paths[name]] for name in part["examples"]}
        part["examples"] = _named(its, feature, child_path(feature.path, number))
    is_whole_library = feature.project.is_library and not feature.path and not split["features"]
    return split | {"examples": examples if is_whole_library else {}}


def examples_in(proposal: Json) -> dict[str, str]:
    return {path: text for part in (proposal, *proposal["features"]) for path, text in part["examples"].items()}


def propose(cell: Cell, provenance: Provenance) -> None:
    """For a Scout's cell whose draft has passed the gate. An app's plan cell stands for its root's."""
    project, draft = cell.project, with_draft({}, cell.draft)
    feature = root_of(project) if cell.kind == Kind.PLAN else Feature.objects.get(path=cell.subject)
    if cell.kind == Kind.PLAN:
        restore_plan(project, {}, provenance)
    feature.proposal = _proposal(feature, draft) | {"cell": cell.label}
    if not (examples := examples_in(feature.proposal)):
        # It is small enough, and there is nothing new to approve.
        feature.state = State.READY
        feature.save()
        return
    # They become the project's files only when they are built on, and this keeps who wrote them.
    store_artifacts(project, examples, provenance)
    if project.is_library:
        hold(feature, contracts_called_by(examples))
    feature.state = State.PROPOSED
    feature.save()
    record(project, "split.proposed", actor=provenance.contributor, **_facts(feature))
    if feature.depth >= APPROVED_LEVELS:
        _adopt(feature)


def _facts(feature: Feature) -> Json:
    proposal = feature.proposal
    return {
        "feature": feature.path,
        "cell": proposal["cell"],
        "hash": split_hash(feature),
        "parts": len(proposal["features"]),
    }


def _adopt(feature: Feature) -> None:
    project, proposal = feature.project, feature.proposal
    record(project, "split.adopted", listed=listed().filter(id=project.id).exists(), **_facts(feature))
    if not feature.path:
        feature.title = proposal["name"]
        Project.objects.filter(id=project.id).update(name=feature.title)
    feature.examples |= proposal["examples"]
    feature.state = State.SPLIT if proposal["features"] else State.READY
    feature.save()
    if proposal["features"]:
        hold(feature, [])
    for number, part in enumerate(proposal["features"], 1):
        add_feature(project, child_path(feature.path, number), part)


def add_feature(project: Project, path: str, part: Json) -> Feature:
    """`part` is one of a proposal's features."""
    said = {key: part[key] for key in ("title", "goal", "examples")}
    feature = Feature.objects.create(project=project, path=path, state=State.READY, **said)
    if project.is_library:
        hold(feature, contracts_called_by(feature.examples))
    if not part.get("small") and feature.depth < MOST_DEPTH:
        ask_scout(feature)
    return feature


def _as_seen(project: Project, by: User, path: str, seen_hash: str) -> Feature:
    require_owner(by, project)
    feature = feature_at(path)
    if feature is None or split_hash(feature) != seen_hash:
        raise already_moved_on()
    return feature


def approve_split(*, project: Project, by: User, path: str, seen_hash: str, reason: str = "") -> None:
    feature = _as_seen(project, by, path, seen_hash)
    if feature.state != State.PROPOSED:
        raise already_moved_on()
    if len(feature.proposal["features"]) > room_in(project):
        raise Refused(_("The project has no room for this many more features. Send the split back, or undo another."))
    decide(project, Decision.Kind.SPLIT_APPROVED, seen_hash, by=by, reason=reason, feature=path)
    _adopt(feature)


def refuse_split(*, project: Project, by: User, path: str, seen_hash: str, reason: str) -> None:
    feature = _as_seen(project, by, path, seen_hash)
    if feature.state != State.PROPOSED:
        raise already_moved_on()
    decide(project, Decision.Kind.SPLIT_REFUSED, seen_hash, by=by, reason=reason, feature=path)
    if project.is_library:
        hold(feature, contracts_called_by(feature.examples))
    ask_scout(feature, f"The owner sent the last split back. {reason}")


def can_undo(feature: Feature, project: Project) -> bool:
    """An app's finished feature is part of the app, and is changed by asking for a change."""
    is_in_the_app = not project.is_library and feature.state in (State.OFFERED, State.DONE)
    return (feature.state == State.SPLIT or feature.is_leaf) and feature.depth < MOST_DEPTH and not is_in_the_app


def _cells_undone(path: str, project: Project) -> QuerySet[Cell]:
    cells = Cell.objects.filter(below(path, "feature"))
    return cells | Cell.objects.filter(feature=path).exclude(kind=Kind.SPLIT) if project.is_library else cells


def cost_of_undoing(feature: Feature, project: Project) -> dict[str, int]:
    """How many features would go, how many cells someone is working on, and how many finished Bees are set aside."""
    cells = _cells_undone(feature.path, project)
    return {
        "features": Feature.objects.filter(below(feature.path)).count(),
        "in_hand": cells.filter(Q(held_until__gt=timezone.now()) | Q(status=Cell.Status.CHECKING)).count(),
        "bees": cells.filter(kind=Kind.BEE, status=Cell.Status.DONE).count(),
    }


def undo_split(*, project: Project, by: User, path: str, seen_hash: str, reason: str) -> None:
    """The feature goes back to a Scout. For a leaf, what is undone is the word that it was small enough."""
    feature = _as_seen(project, by, path, seen_hash)
    if not can_undo(feature, project):
        raise already_moved_on()
    decide(project, Decision.Kind.SPLIT_UNDONE, seen_hash, by=by, reason=reason, feature=path)
    if project.is_library:
        set_aside(feature)
        hold(feature, contracts_called_by(feature.examples))
    else:
        for begun in Feature.objects.filter(Q(path=path) | below(path), state=State.BUILDING):
            abandon(begun, by)
    for cell in _cells_undone(path, project):
        shelve(cell)
    Feature.objects.filter(below(path)).delete()
    said = (
        "The owner says that this is too big to build as it is."
        if feature.is_leaf
        else "The owner undid the last split."
    )
    feature.inspection = None
    ask_scout(feature, f"{said} {reason}")
