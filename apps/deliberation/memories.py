"""What a seat remembers and recalls. A run's notes are in its journal; the host keeps those that outlast it."""

import hashlib
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from apps.deliberation import journal as kinds
from apps.deliberation.bindings import reaches, read_only, reads_of
from apps.deliberation.journal import Entry, Turn
from apps.deliberation.package import Package

if TYPE_CHECKING:
    from apps.deliberation.council import Council

LONGEST_NOTE = 500
_WORD = re.compile(r"[\u3400-\u9fff]|[^\W\u3400-\u9fff]{3,}")


class Note(NamedTuple):
    namespace: str
    kind: str
    text: str


def lasting(package: Package) -> dict[str, str]:
    """The namespace of each identity that outlasts a run."""
    return {each.id: each.namespace for each in package.memory.identities if each.lifecycle == "hive"}


def watermarks(package: Package, kept: Sequence[Note]) -> dict[str, str]:
    """A short hash of what each lasting memory holds."""
    held = {name: [each.text for each in kept if each.namespace == at] for name, at in lasting(package).items()}
    return {name: hashlib.sha256("\n".join(texts).encode()).hexdigest()[:12] for name, texts in held.items()}


def may_remember(package: Package, seat: str) -> Sequence[str]:
    binding = package.memory.binding(seat)
    return (
        binding.remember if binding and binding.identity not in read_only(package.memory, package.constitution) else ()
    )


def remember(council: "Council", turn: Turn, words: str) -> None:
    """Enters a seat's `!remember KIND words`, or why it is refused."""
    package, (kind, _space, text) = council.package, " ".join(words.split()).partition(" ")
    kind, binding = kind.lower().rstrip(":"), package.memory.binding(turn.seat)
    refusals = {
        "no_binding": not binding,
        "read_only_memory": binding and binding.identity in read_only(package.memory, package.constitution),
        "kind_not_allowed": kind not in may_remember(package, turn.seat),
        "bad_length": not 0 < len(text) <= LONGEST_NOTE,
        "contamination": package.constitution.has_canary(text),
    }
    refused = next((name for name, applies in refusals.items() if applies), "")
    namespace = package.memory.identity(binding.identity).namespace if binding else ""
    data = {"round": turn.round, "namespace": namespace, "as": kind, "refused": refused}
    council.note(kinds.MEMORY, turn.desk, turn.seat, text, **data)


def notes_in(entries: Iterable[Entry]) -> Iterator[tuple[Entry, Note]]:
    for entry in entries:
        if entry.kind == kinds.MEMORY and not entry.data["refused"]:
            yield entry, Note(entry.data["namespace"], entry.data["as"], entry.text)


def recalled(council: "Council", turn: Turn, earlier: Sequence[Note], *, is_compacted: bool) -> list[Note]:
    """Those nearest the question, and then the newest, within the seat's budget. `earlier` is oldest first."""
    memory = council.package.memory
    if not (binding := memory.binding(turn.seat)):
        return []
    has_spoken = any(entry.kind == kinds.TURN and entry.author == turn.seat for entry in council.journal)
    moments = {"rejoin" if has_spoken else "session_start", *(["compaction"] if is_compacted else [])}
    if moments.isdisjoint(binding.recall_at):
        return []
    # A shared pool must not show a blind seat what its peers think.
    fresh = [
        note
        for entry, note in notes_in(council.journal)
        if entry.data["round"] < turn.round and (not turn.blind or entry.author == turn.seat)
    ]
    reads, asked = reads_of(memory, binding), set(_WORD.findall(council.question.lower()))
    notes = [
        each for each in dict.fromkeys(reversed([*earlier, *fresh])) if any(reaches(r, each.namespace) for r in reads)
    ]
    chosen, room = [], binding.budget_chars
    for note in sorted(notes, key=lambda each: -len(asked.intersection(_WORD.findall(each.text.lower())))):
        if len(note.text) <= room:
            chosen.append(note)
            room -= len(note.text)
    return chosen
