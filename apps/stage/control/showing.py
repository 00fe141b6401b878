"""What Mission Control shows. A replay moves everything but what waits for the person, which stays in the present."""

from typing import Any

from django.utils.safestring import SafeString
from markdown_it import MarkdownIt

from apps.repair import approvals
from apps.repair.rules.repair import Repair
from apps.repair.rules.state import FIX_STATES, PHASES, Card, Cause, Evidence, Fix, Problem, State, Verdict
from apps.repair.spending import spent
from apps.repair.status import Status, read_status
from apps.repair.tray import Tray
from apps.stage.control.acts import fingerprint
from apps.stage.control.lines import line
from apps.stage.control.scene import drawn, problem_of
from apps.stage.control.wording import Word, word
from apps.wording.stored import translated

Shown = dict[str, Any]

_MOST_LINES, _MOST_DIFF_LINES = 40, 600
_DIFF = {"+": "added", "-": "removed", "@": "hunk", "+++ ": "hunk", "--- ": "hunk"}
# A hand-off quotes models, so it may have no HTML, links or images.
_MARKDOWN = MarkdownIt("zero").enable(["heading", "list", "backticks"])


def control_of(tray: Tray, at: int) -> Shown:
    """A place that the journal does not have is taken for the present."""
    now, is_driven = tray.repair(), tray.folder.is_driven
    status = read_status(tray.folder) if is_driven else Status()
    shown = {"repository": tray.folder.root.name, "is_driven": is_driven, "status": status, "length": 1}
    if status.proposal:
        shown |= {"seen": fingerprint(status.proposal), "warning": approvals.warning()}
    if now is None:
        return shown
    is_replay = 0 < at <= len(now.journal)
    then = (is_replay and tray.repair(at)) or now
    return (
        shown
        | _present(tray, now, status)
        | _moment(then, Status() if is_replay else status)
        | {"is_replay": is_replay}
    )


def card_of(tray: Tray, name: str) -> Shown | None:
    cards = repair.cards if (repair := tray.repair()) else []
    return next((_card(card) for card in cards if card.name == name), None)


def _present(tray: Tray, repair: Repair, status: Status) -> Shown:
    cards = [] if repair.ending else [card for card in tray.cards() if card.name not in status.calling]
    return {
        "length": len(repair.journal),
        "ending": repair.ending and word(repair.ending.outcome),
        "handoff": repair.ending and _html(translated(repair.handoff)),
        "is_paused": tray.is_paused,
        "questions": [
            {"request": seq, "kind": word(each.kind), "text": translated(each.text)}
            | {"options": [(option, translated(option)) for option in each.options]}
            for seq, each in tray.questions().items()
        ],
        "open_cards": [{"card": card, "role": word(card.role), "tier": word(card.tier)} for card in cards],
    }


def _moment(repair: Repair, status: Status) -> Shown:
    state, recent = repair.state, repair.journal[-_MOST_LINES:]
    fixes = [each for each in state.fixes.values() if not each.dropped]
    is_through = bool(repair.ending and repair.ending.outcome == "converged")
    return drawn(repair) | {
        "run": repair,
        "state": state,
        "at": len(repair.journal),
        "phases": _rail(PHASES, state.phase, is_through=is_through),
        "spent": spent(repair.journal),
        "confirmed": sum(each.status == "confirmed" for each in state.causes.values()),
        "verified": sum(each.state == "verified" for each in fixes),
        "fix_count": len(fixes),
        "problems": [_problem(each, state) for each in state.problems.values()],
        "follow_ups": [_fix(each) for each in state.fixes.values() if not problem_of(state, each.id)],
        "reviews": _verdicts(state.reviews),
        "agents": [
            {"seat": seat, "role": word(seat.role), "tier": word(seat.tier), "status": word(seat.status)}
            | {
                "models": seat.models
                or [status.calling[card.name] for card in seat.cards if card.name in status.calling]
            }
            for seat in state.seats.values()
        ],
        "evidence": [
            {"each": each, "check": word(each.check), "ran": each.ran, "status": _outcome(each, state)}
            | {"ref": word(each.ref).label if each.ref in ("base", "whole") else each.ref}
            for each in reversed(state.evidence)
        ],
        "journal": [line(entry, repair.journal) for entry in reversed(recent)],
        "earlier": recent[0].seq - 1,
    }


def _html(markdown: str) -> SafeString:
    return SafeString(_MARKDOWN.render(markdown))


def _rail(steps: tuple[str, ...], current: str, *, is_through: bool) -> list[tuple[str, str]]:
    here = len(steps) if is_through else steps.index(current)
    return [
        (word(each).label, "done" if at < here else "current" if at == here else "") for at, each in enumerate(steps)
    ]


def _card(card: Card) -> Shown:
    return {"card": card, "role": word(card.role), "tier": word(card.tier), "refused": translated(card.refused)}


def _outcome(evidence: Evidence, state: State) -> Word:
    """Before its fix, a fault's test is meant to fail, by itself and in the suite."""
    cause, status = state.causes.get(evidence.ref), evidence.ran.status
    is_meant = cause and cause.is_fault and status == "failed" and evidence.check in ("reproduction", "tests")
    return word("shown" if is_meant else status)


def _verdicts(verdicts: list[Verdict]) -> list[Shown]:
    return [{"verdict": each, "word": word(each.verdict)} for each in verdicts]


def _problem(problem: Problem, state: State) -> Shown:
    causes = [_cause(each, state) for each in state.causes.values() if each.problem == problem.id]
    return {"problem": problem, "status": word(problem.status), "causes": causes}


def _cause(cause: Cause, state: State) -> Shown:
    return {
        "cause": cause,
        "status": word(cause.status),
        "before": word("shown" if cause.is_fault else cause.before.status),
        "after": cause.after and word(cause.after.status),
        "verdicts": _verdicts(cause.verdicts),
        "fixes": [_fix(each) for each in state.fixes.values() if each.cause == cause.id],
    }


def _fix(fix: Fix) -> Shown:
    lines = fix.diff.splitlines()
    return {
        "fix": fix,
        "rail": _rail(FIX_STATES, fix.state, is_through=fix.state == FIX_STATES[-1]),
        "diff": [(_DIFF.get(each[:4]) or _DIFF.get(each[:1], ""), each) for each in lines[:_MOST_DIFF_LINES]],
        "unshown": max(0, len(lines) - _MOST_DIFF_LINES),
        "critiques": _verdicts(fix.critiques),
        "reviews": _verdicts(fix.reviews),
        "link": fix.pull_request if fix.pull_request.startswith("https://") else "",
    }
