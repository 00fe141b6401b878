"""What a seat may do beside speaking: `!act`, `!remember` and `!patch`, each on a line of its own.

These lines are taken out of the turn's row, so that one seat's memory is not read by the others. In a trial on a
held-out case a seat only speaks, or the case could reach a later patch.
"""

import json
import re
from typing import TYPE_CHECKING

from apps.deliberation import journal as kinds
from apps.deliberation.acting import ask_to_act
from apps.deliberation.journal import Turn
from apps.deliberation.memories import remember
from apps.deliberation.patches import LONGEST_PATCH, PatchRefused, apply_patch, read_patch
from apps.wording import in_english

if TYPE_CHECKING:
    from apps.deliberation.council import Council

MOST_DEEDS = 4
DEED = re.compile(r"!(act|remember|patch)[*_`:]*\s+(\S.*)", re.IGNORECASE)


def parted(text: str) -> tuple[str, list[tuple[str, str]]]:
    """What is said, and each deed with its words."""
    if not DEED.search(text):
        return text, []
    lines = [(line, DEED.fullmatch(line.strip())) for line in text.split("\n")]
    deeds = [(found[1].lower(), found[2][: LONGEST_PATCH + 1]) for _line, found in lines if found]
    return "\n".join(line for line, found in lines if not found) or "(note)", deeds[:MOST_DEEDS]


def _propose(council: "Council", turn: Turn, words: str) -> None:
    try:
        with in_english():
            apply_patch(council.package, patch := read_patch(words))
    except PatchRefused as refusal:
        council.note(kinds.PATCH, turn.desk, turn.seat, str(refusal), refused=refusal.code)
    else:
        council.note(
            kinds.PATCH,
            turn.desk,
            turn.seat,
            patch.rationale,
            refused="",
            patch=json.dumps(patch.as_json(), ensure_ascii=False),
        )


def do(council: "Council", turn: Turn, deed: str, words: str) -> None:
    if not council.is_trial:
        {"act": ask_to_act, "remember": remember, "patch": _propose}[deed](council, turn, words)
