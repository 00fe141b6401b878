"""What must hold between the parts of a package, once each has the right shape."""

from collections.abc import Collection, Mapping, Sequence
from graphlib import CycleError, TopologicalSorter
from typing import Any

from apps.deliberation.documents import ITEM, Document, is_safe_path
from apps.deliberation.manifest import Constitution, Manifest, Memory
from apps.deliberation.reading import InvalidPackage
from apps.wording import _

FOLDERS = ("roles", "seats", "context")


def _invalid(field: str, problem: str) -> InvalidPackage:
    return InvalidPackage("hive.json", field, problem)


def _distinct(names: Sequence[str], field: str) -> set[str]:
    """`field` has a place for the index."""
    seen: set[str] = set()
    for at, name in enumerate(names):
        if name in seen:
            raise _invalid(field.format(at), _("“%(name)s” is listed twice. Rename or remove one.", name=name))
        seen.add(name)
    return seen


def _known(name: str, known: Collection[str], field: str, section: str) -> None:
    if name not in known:
        problem = _("“%(name)s” is not among the %(section)s. Add it there, or correct it.", name=name, section=section)
        raise _invalid(field, problem)


def _all_known(names: Sequence[str], known: Collection[str], field: str, section: str) -> None:
    _distinct(names, field + "[{}]")
    for at, name in enumerate(names):
        _known(name, known, f"{field}[{at}]", section)


def check_manifest(manifest: Manifest, constitution: Constitution) -> None:
    roles, seats, desks, goals, _missions = (
        _distinct([each.id for each in getattr(manifest, section)], section + "[{}].id")
        for section in ("roles", "seats", "desks", "goals", "missions")
    )
    for at, seat in enumerate(manifest.seats):
        _known(seat.role, roles, f"seats[{at}].role", "roles")
        reliability = seat.config.get("reliability", 0)
        if type(reliability) not in (int, float) or not 0 <= reliability <= 1:
            raise _invalid(f"seats[{at}].config.reliability", _("This must be a number from 0 to 1."))
    for at, desk in enumerate(manifest.desks):
        _all_known(desk.members, seats, f"desks[{at}].members", "seats")
    for at, goal in enumerate(manifest.goals):
        _all_known(goal.subgoals, goals, f"goals[{at}].subgoals", "goals")
    for at, mission in enumerate(manifest.missions):
        _known(mission.role, roles, f"missions[{at}].role", "roles")
        _all_known(mission.goals, goals, f"missions[{at}].goals", "goals")
    for section, links in (("topology", manifest.topology), ("referrals", manifest.referrals)):
        for at, link in enumerate(links):
            _known(link.source, desks, f"{section}[{at}].from", "desks")
            _known(link.to, desks, f"{section}[{at}].to", "desks")
    _check_approval(manifest, desks)
    _check_goal_tree(manifest)
    _check_episode(manifest, constitution)


def _check_approval(manifest: Manifest, desks: Collection[str]) -> None:
    approval = manifest.policies.approval
    for at, override in enumerate(approval.approver.overrides):
        _known(override.desk_id, desks, f"policies.approval.approver.overrides[{at}].desk_id", "desks")
    for at, rule in enumerate(approval.rules):
        if target := rule.target:
            own, other = (target.name, target.root) if target.kind == "named" else (target.root, target.name)
            if other or not is_safe_path(own or ""):
                problem = _("A “named” target needs a name, and a “resource” a root such as prod/api. Give that alone.")
                raise _invalid(f"policies.approval.rules[{at}].target", problem)


def _check_goal_tree(manifest: Manifest) -> None:
    try:
        TopologicalSorter({goal.id: goal.subgoals for goal in manifest.goals}).prepare()
    except CycleError as error:
        circle = error.args[1][::-1]
        at = [goal.id for goal in manifest.goals].index(circle[0])
        problem = _("These goals contain each other: %(names)s. Remove one subgoal.", names=" → ".join(circle))
        raise _invalid(f"goals[{at}].subgoals", problem) from None


def _check_episode(manifest: Manifest, constitution: Constitution) -> None:
    episode = manifest.policies.episode
    for field, value, most, limit in (
        ("turn_budget", episode.turn_budget, constitution.max_turns, "constitution.json: max_turns"),
        ("round_width", episode.round_width, constitution.max_width, "constitution.json: max_width"),
        ("revealed_width", episode.revealed_width, constitution.max_width, "constitution.json: max_width"),
        ("round_width", episode.round_width, episode.revealed_width, "revealed_width"),
    ):
        if value > most:
            problem = _("This is more than %(n)d (%(limit)s). Lower this, or raise that.", n=most, limit=limit)
            raise _invalid(f"policies.episode.{field}", problem)


def check_documents(manifest: Manifest, memory: Memory, documents: Mapping[str, Document]) -> None:
    def document(path: str, folder: str, field: str) -> Document:
        if not (is_safe_path(path) and path.startswith(f"{folder}/") and path.endswith(".md")):
            raise _invalid(field, _("This must be a plain path such as %(folder)s/name.md.", folder=folder))
        if path not in documents:
            raise _invalid(field, _("The package has no file “%(path)s”. Add it, or correct this.", path=path))
        return documents[path]

    for at, role in enumerate(manifest.roles):
        _check_restated(role.charter, document(role.charter, "roles", f"roles[{at}].charter"), role.model_dump())
    for at, seat in enumerate(manifest.seats):
        bound = memory.binding(seat.id)
        binding = bound.model_dump() | bound.model_dump(exclude_unset=True) if bound else {}
        fields = {**binding, **seat.model_dump(), "label": seat.id, **seat.model_dump(exclude_unset=True)}
        _check_restated(seat.prompt, document(seat.prompt, "seats", f"seats[{at}].prompt"), fields)
    _distinct(manifest.context, "context[{}]")
    for at, path in enumerate(manifest.context):
        names = ITEM.findall(document(path, "context", f"context[{at}]").body)
        if len(set(names)) < len(names) or not all(name.strip() for name in names):
            raise InvalidPackage(path, "item", _("Each item needs a name of its own. Rename one."))
    for path in documents:
        if not is_safe_path(path):
            raise InvalidPackage(ascii(path), "", _("This file's name cannot be used everywhere. Rename it."))


def _check_restated(path: str, document: Document, fields: Mapping[str, Any]) -> None:
    for name, value in document.frontmatter.items():
        if name not in fields or fields[name] != value:
            problem = _("Frontmatter may only repeat what hive.json or memory.json says. Make them agree.")
            raise InvalidPackage(path, f"frontmatter.{name}", problem)
