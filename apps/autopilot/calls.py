"""A call's life in the database. Its row is the project's lease: there is one running at most, on any worker."""

from dataclasses import dataclass
from datetime import timedelta

from django.utils import timezone

from apps.autopilot import outcomes
from apps.autopilot.models import ANSWERED, RUNNING, Autopilot, Call
from apps.autopilot.services import SERVICES
from apps.autopilot.spending import can_afford, cost_of
from apps.cells.leases import hold, let_go
from apps.cells.models import Answer, Card, Cell
from apps.formats.text import legible
from apps.llm.providers.exchange import Question, Reply
from apps.projects.changes import Refused, changing, record
from apps.projects.models import Project
from apps.projects.vault import unseal
from apps.repositories.steps import require_independent
from apps.review.independence import require_independence
from apps.skills.cards import quoted
from apps.swarm.cards import is_being_checked, next_card, open_cells_of
from apps.swarm.progress import Progress

# Well over the longest that a live worker can wait for the database.
LEASE = timedelta(seconds=45)
_FIRST_WAIT_SECONDS = 2
_LONGEST_WAIT_SECONDS = 3600
_LONGEST_DETAIL = 1000
_LEAVES: dict[str, str] = {Cell.Kind.TESTS: "tests.json", Cell.Kind.BEE: "bee.js"}


@dataclass(frozen=True)
class Turn:
    """A call, and the settings as they stood when it began."""

    pilot: Autopilot
    call: Call
    question: Question


def _working() -> Autopilot | None:
    return Autopilot.objects.filter(is_on=True, stop="").select_related("by").first()


def begin(project: Project) -> Turn | None:
    """Takes the lease and reserves the worst case, if a card waits and nothing stands in the way."""
    with changing(project):
        if dead := Call.objects.filter(outcome=RUNNING, heard__lt=timezone.now() - LEASE).first():
            Call.objects.filter(id=dead.id).update(outcome=outcomes.LOST)
            _count_setback(project, dead, outcomes.LOST)
        pilot, last = _working(), Call.objects.last()
        if not pilot or pilot.due > timezone.now() or (last and last.outcome == RUNNING) or is_being_checked(pilot.by):
            return None
        if Progress(project).next.code not in ("card", "dispute") or not (card := next_card(project)):
            return None
        if last and last.started >= pilot.started and last.answer and last.answer.status == Answer.Status.UNCHECKED:
            stop(project, outcomes.UNCHECKED)
            return None
        return _reserve(project, pilot, card, is_again=last is not None and last.card_id == card.id)


def _reserve(project: Project, pilot: Autopilot, card: Card, *, is_again: bool) -> Turn | None:
    model, key, text = pilot.model_for(card.role), unseal(pilot), card.text
    if is_again and pilot.setbacks[-1:] == [outcomes.UNUSABLE]:
        text += "\n\n" + quoted("Your last answer to this card could not be used:", pilot.detail)
    protocol = SERVICES[pilot.service].protocol
    question = Question(protocol, pilot.address, key or "", model, legible(text), pilot.answer_tokens)
    tokens_in, tokens_out = question.worst_case
    cost = cost_of(pilot, model, tokens_in, tokens_out)
    call = Call(project=project, card=card, model=model, tokens_in=tokens_in, tokens_out=tokens_out, cost=cost)
    if key is None:
        stop(project, outcomes.KEY_LOST)
    elif not _is_independent(project, pilot, call):
        stop(project, outcomes.NOT_INDEPENDENT)
    elif not can_afford(pilot, call):
        stop(project, outcomes.OVER_BUDGET)
    else:
        call.save()
        hold(project, open_cells_of(card), pilot.by, model)
        return Turn(pilot, call, question)
    return None


def _is_independent(project: Project, pilot: Autopilot, call: Call) -> bool:
    """Asked beforehand, so that nobody pays for an answer that must be refused."""
    cells = Cell.objects.filter(id__in=call.card.bases, kind__in=_LEAVES)
    paths = [f"bees/{cell.subject}/{_LEAVES[cell.kind]}" for cell in cells]
    try:
        require_independence(project, paths, pilot.by, call.model)
        require_independent(project, Cell.objects.filter(id__in=call.card.bases), pilot.by, call.model)
    except Refused:
        return False
    return True


def renew(call: Call, reply: Reply) -> bool:
    """Shows progress and keeps the lease. False once the call is not wanted."""
    held = Call.objects.filter(id=call.id, outcome=RUNNING).update(heard=timezone.now(), arrived=reply.arrived)
    return bool(held) and Autopilot.objects.filter(is_on=True, project__is_taken_down=False).exists()


def end(project: Project, turn: Turn, reply: Reply, outcome: str, detail: str, answer: Answer | None) -> None:
    call = turn.call
    call.tokens_in, call.tokens_out, call.is_estimate = reply.spent(turn.question)
    call.cost = cost_of(turn.pilot, call.model, call.tokens_in, call.tokens_out)
    call.outcome, call.answer, call.arrived = outcome, answer, reply.arrived
    with changing(project):
        call.save()
        let_go(project, turn.pilot.by)
        record(project, "autopilot.called", role=call.card.role, model=call.model, outcome=outcome, tokens=call.tokens)
        if outcome == ANSWERED:
            Autopilot.objects.update(setbacks=[], detail="", due=timezone.now())
        elif outcome not in outcomes.HARMLESS:
            _count_setback(project, call, outcome, legible(detail)[:_LONGEST_DETAIL], reply.retry_after)


def pause_after(setback: outcomes.Setback, times: int, retry_after: float) -> float | None:
    """The seconds until the next try, or None if there should be none."""
    if times >= setback.tries or retry_after > _LONGEST_WAIT_SECONDS:
        return None
    # A rate limit is usually by the minute, which the five pauses together outlast.
    return max(retry_after, _FIRST_WAIT_SECONDS * 2 ** (times - 1)) if setback.waits else 0


def _count_setback(project: Project, call: Call, outcome: str, detail: str = "", retry_after: float = 0) -> None:
    """Settings that were saved after the call began are not to blame for it."""
    if not (pilot := _working()) or pilot.started > call.started:
        return
    setback, setbacks = outcomes.SETBACKS[outcome], [*pilot.setbacks, outcome]
    if (wait := pause_after(setback, setbacks.count(outcome), retry_after)) is None:
        stop(project, outcome, detail)
        return
    Autopilot.objects.update(setbacks=setbacks, detail=detail, due=timezone.now() + timedelta(seconds=wait))


def stop(project: Project, reason: str, detail: str = "") -> None:
    """Call it inside `changing`."""
    if Autopilot.objects.update(stop=reason, detail=detail):
        record(project, "autopilot.stopped", reason=str(reason))
