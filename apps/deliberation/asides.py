"""Private words between seats of one desk: a turn that begins `!aside @seat`. They count for nobody."""

import re
from itertools import takewhile

from apps.deliberation.floor import Floor
from apps.deliberation.journal import TURN
from apps.deliberation.manifest import Asides

_THREAD = re.compile(r"(?<!\S)\^[0-9]+(?!\S)")


def is_aside(text: str) -> bool:
    return text.split(maxsplit=1)[:1] == ["!aside"]


def audience_of(text: str, author: str, floor: Floor, rules: Asides) -> tuple[tuple[str, ...], str | None]:
    """Who may read it, and why it is refused if it is. A refused aside stays with its author."""
    named = [word[1:].rstrip(",:") for word in takewhile(lambda word: word.startswith("@"), text.split()[1:])]
    members = tuple(dict.fromkeys([author, *named]))
    earlier = [row.entry for row in floor.rows if row.entry.kind == TURN and len(row.entry.audience) > 1]
    refusals = {
        "disabled": not rules.enabled,
        "thread_required": rules.require_thread and not _THREAD.search(text),
        "budget_spent": len(earlier) >= rules.max_messages,
        "unsettled_aside": rules.must_surface and _is_unsettled(set(members), author, floor),
        "no_audience": not named,
        "self_only": len(members) == 1,
        "audience_too_large": len(members) > rules.max_members,
        "target_not_on_desk": not set(members) <= set(floor.desk.members),
    }
    reason = next((reason for reason, applies in refusals.items() if applies), None)
    return (author,) if reason else members, reason


def _is_unsettled(members: set[str], author: str, floor: Floor) -> bool:
    """The others may reply, but a seat adds no second message until one of them has spoken in the open."""
    for row in reversed(floor.rows):
        if row.entry.kind != TURN or row.author not in members:
            continue
        if not row.entry.audience:
            return False
        if row.author == author and len(members) > 1 and set(row.entry.audience) == members:
            return True
    return False
