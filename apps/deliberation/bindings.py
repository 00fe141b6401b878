"""Which memories a seat may read and write. A namespace is `kind:name` segments, joined by slashes."""

import re
from collections.abc import Collection

from apps.deliberation.approval import is_under
from apps.deliberation.manifest import Binding, Constitution, Memory, Read
from apps.deliberation.reading import InvalidPackage
from apps.wording import _

LONGEST_NAMESPACE = 300
_NAMESPACE = re.compile(r"[\w.-]+:[\w.-]+(/[\w.-]+:[\w.-]+)*")


def reads_of(memory: Memory, binding: Binding) -> list[Read]:
    """With none given, its own. A fork also reads what it was forked from, and writes only to itself."""
    own = memory.identity(binding.identity)
    parents = [Read(at=memory.identity(own.fork_parent).namespace)] if own.fork_parent else []
    return [*(binding.reads or [Read(at=own.namespace)]), *parents]


def reaches(read: Read, namespace: str) -> bool:
    return is_under(namespace, read.at) if read.descendants else namespace == read.at


def is_protected(constitution: Constitution, namespace: str) -> bool:
    return any(is_under(namespace, each) for each in constitution.protected_namespaces)


def read_only(memory: Memory, constitution: Constitution) -> set[str]:
    return {each.id for each in memory.identities if each.read_only} | set(constitution.read_only_memories)


def _require(holds: object, field: str, problem: str) -> None:
    if not holds:
        raise InvalidPackage("memory.json", field, problem)


def check_memory(memory: Memory, constitution: Constitution, seats: Collection[str]) -> None:
    def check_place(namespace: str, field: str) -> None:
        is_plain = len(namespace) <= LONGEST_NAMESPACE and _NAMESPACE.fullmatch(namespace)
        _require(is_plain, field, _("This must be a namespace such as team:guild/agent:scribe."))
        _require(
            is_under(namespace, memory.root), field, _("This must begin with the root, %(root)s.", root=memory.root)
        )

    twice, unknown = (
        _("This is listed twice. Change or remove one."),
        _("Nothing has this name. Add it, or correct this."),
    )
    protected = _("This reaches a namespace that the constitution protects. Choose another.")
    check_place(memory.root, "root")
    places: dict[str, str] = {}
    for at, each in enumerate(memory.identities):
        check_place(each.namespace, f"identities[{at}].namespace")
        _require(each.id not in places, f"identities[{at}].id", twice)
        _require(each.namespace not in places.values(), f"identities[{at}].namespace", twice)
        places[each.id] = each.namespace
    for at, each in enumerate(memory.identities):
        if each.fork_parent is not None:
            _require(each.fork_parent in places, f"identities[{at}].fork_parent", unknown)
            is_below = each.namespace.startswith(f"{places[each.fork_parent]}/")
            _require(is_below, f"identities[{at}].namespace", _("A fork's namespace must lie below its parent's."))
    for at, binding in enumerate(memory.bindings):
        field = f"bindings[{at}]"
        _require(binding.seat in seats, f"{field}.seat", unknown)
        _require(memory.binding(binding.seat) is binding, f"{field}.seat", twice)
        _require(binding.identity in places, f"{field}.identity", unknown)
        _require(not is_protected(constitution, places[binding.identity]), f"{field}.identity", protected)
        for n, read in enumerate(binding.reads):
            check_place(read.at, f"{field}.reads[{n}].at")
            _require(not read.inherit, f"{field}.reads[{n}].inherit", _("This must be false. List each place to read."))
            is_above = any(reaches(read, each) for each in constitution.protected_namespaces)
            _require(not (is_above or is_protected(constitution, read.at)), f"{field}.reads[{n}].at", protected)
