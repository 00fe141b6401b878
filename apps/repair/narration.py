"""Where a run stands and what it waits for, as lines for a terminal."""

import os
from collections.abc import Iterator
from pathlib import Path

from apps.repair.folder import Folder
from apps.repair.rules.repair import Repair
from apps.repair.rules.state import Card
from apps.repair.rules.wants import Question
from apps.repair.spending import spent
from apps.repair.status import read_status
from apps.repair.tray import OpenCard, Tray
from apps.wording import _
from apps.wording.stored import translated


def in_phase(round_: int, phase: str) -> str:
    doing = {
        "ingest": _("reading the repository, and running its checks"),
        "recon": _("looking for problems"),
        "diagnose": _("finding causes"),
        "critique": _("criticising the plans"),
        "fix": _("writing the fixes"),
        "review": _("reviewing the fixes together"),
        "verify": _("checking the fixes together"),
        "sweep": _("looking for anything that is left"),
        "inspect": _("looking for conflicts and secrets"),
        "ship": _("making the branches"),
        "learn": _("noting what later runs should know"),
    }
    return _("Round %(n)d: %(phase)s", n=round_, phase=doing[phase])


def asking(question: Question) -> str:
    options = "  ".join(f"({number}) {option}" for number, option in enumerate(question.options, 1))
    return _(
        "A question for you: %(text)s %(options)s. Type its number, or run “waggle repair --answer NUMBER”.",
        text=question.text,
        options=options,
    )


def laying(card: Card | OpenCard, folder: Folder) -> str:
    path = os.path.relpath(folder.cards / f"{card.name}.card")
    return _("  Waiting for an answer (%(tier)s): %(path)s", tier=card.tier, path=path)


def setting_aside(answer: Path) -> str:
    return _(
        "  That card was already answered, so the second answer was not used. It is now %(path)s",
        path=os.path.relpath(answer),
    )


def misnamed(answer: Path) -> str:
    return _("  No open card has the name of %(path)s. Rename it after its card.", path=os.path.relpath(answer))


def how_to_paste() -> str:
    return _(
        "Cards that no lent model takes wait in .swarm/cards. Paste each NAME.card into a new AI chat, and save the "
        "whole reply beside it as NAME.answer. To have them answered for you, lend a model with “waggle engine add”."
    )


def cost(repair: Repair) -> str:
    used = spent(repair.journal)
    figures = {"calls": used.calls, "tokens_in": f"{used.tokens_in:,}", "tokens_out": f"{used.tokens_out:,}"}
    if used.estimated:
        return _("Calls: %(calls)d. Tokens, by estimate: %(tokens_in)s in, %(tokens_out)s out.", **figures)
    return _("Calls: %(calls)d. Tokens: %(tokens_in)s in, %(tokens_out)s out.", **figures)


def standing(repair: Repair, tray: Tray) -> Iterator[str]:
    state = repair.state
    yield _("Run %(run)s: %(goal)s", run=repair.id, goal=repair.goal)
    yield cost(repair)
    if repair.ending:
        yield from ["", *translated(repair.handoff).splitlines()]
        return
    yield _("Round %(n)d of %(most)d: %(phase)s", n=state.round, most=state.most_rounds, phase=state.phase)
    yield from (f"  {each.id} ({each.status}) {each.title}" for each in state.problems.values())
    yield from ["", _("What I need from you")]
    needs = [*map(asking, tray.questions().values()), *(laying(card, tray.folder) for card in tray.cards())]
    if not tray.folder.is_driven:
        needs.insert(0, _("It is not running, and nothing is lost. Go on with: waggle repair"))
    elif tray.is_paused:
        needs.insert(0, _("It is paused. Go on with: waggle repair"))
    elif read_status(tray.folder).proposal:
        needs.insert(0, _("Its commands are not approved yet. See them with: waggle repair"))
    yield from needs or [_("Nothing.")]
