"""A run's journal, as `stage/_line.html` takes it."""

from collections.abc import Sequence
from typing import Any

from apps.deliberation import journal as kinds
from apps.deliberation.journal import Entry
from apps.repair.rules.run import EVENT
from apps.stage.control.wording import AUTHORS, WANTS, Word, word
from apps.wording import _
from apps.wording.stored import translated

_UNFOLDED, _LONGEST = 240, 3000


def line(entry: Entry, journal: Sequence[Entry]) -> dict[str, Any]:
    (label, tone), text = _told(entry, journal)
    text = text if len(text) <= _LONGEST else f"{text[:_LONGEST]}…"
    author = entry.data.get("actor", entry.author)
    return {
        "entry": entry,
        "told": {"label": label, "tone": tone, "text": text},
        "author": AUTHORS.get(author, author),
        "desk": entry.data.get("ref", ""),
        "is_milestone": entry.kind == kinds.END or _is_new_phase(entry),
        "is_long": len(text) > _UNFOLDED,
        "opening": text,
        "pieces": [text],
    }


def _is_new_phase(entry: Entry) -> bool:
    return entry.kind == EVENT and entry.data["type"] == "phase.entered"


def _told(entry: Entry, journal: Sequence[Entry]) -> tuple[Word, str]:
    data, text = entry.data, entry.text
    match entry.kind:
        case _ if _is_new_phase(entry):
            label = _("Round %(n)d: %(phase)s", n=data["detail"]["round"], phase=word(data["phase"]).label)
            return Word(label, ""), ""
        case kinds.QUESTION:
            return Word(_("Goal"), ""), text
        case kinds.PERSON:
            return Word(_("From a person"), ""), text
        case kinds.ROUND:
            return Word(_("Dealt a card"), ""), ""
        case kinds.TURN:
            return Word(_("Answered"), "done"), text
        case kinds.REQUEST:
            return Word(str(WANTS.get(data["want"], data["want"])), ""), translated(text)
        case kinds.RESULT:
            want = journal[data["request"] - 1].data["want"]
            return Word(_("Result"), "done"), text or str(WANTS.get(want, want))
        case kinds.END:
            return word(data["outcome"]), ""
    words = [word(each) for each in data.get("type", entry.kind).split(".")]
    return Word(" · ".join(each.label for each in words), words[-1].tone), translated(text)
