"""Fills turns through Autopilot's service and key. A call is reserved at its worst case, within caps and budget."""

import logging
from contextlib import suppress
from datetime import timedelta
from typing import NamedTuple

from django.conf import settings
from django.db import connection
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from apps.accounts.models import User
from apps.autopilot import outcomes
from apps.autopilot.calls import LEASE, pause_after
from apps.autopilot.models import Autopilot, Call
from apps.autopilot.services import SERVICES
from apps.autopilot.spending import can_afford, cost_of
from apps.councils.costs import spent_on
from apps.councils.drivers import driver_of
from apps.councils.models import Exchange, Run
from apps.councils.runs import CALLS_SPENT, TOKENS_SPENT, sitting
from apps.councils.turns import card_of, free_turns, hear, is_barred
from apps.deliberation.council import Council, NotWanted
from apps.formats.text import legible
from apps.llm.providers.exchange import Question, Reply, Trouble
from apps.projects.access import require_owner
from apps.projects.changes import Gone
from apps.projects.scope import in_projects
from apps.projects.vault import unseal

logger = logging.getLogger(__name__)

OFF, BROWSES = "off", "browses"
SETBACKS = outcomes.SETBACKS | {
    OFF: outcomes.Setback(_("Autopilot is paused, or is not set up"), _("Start Autopilot, then go on.")),
    BROWSES: outcomes.Setback(
        _("Autopilot's model searches the web, which this seat may not do"), _("Choose another model, then go on.")
    ),
}


class Asking(NamedTuple):
    pilot: Autopilot
    exchange: Exchange
    question: Question


def answer_next_turn(run: Run) -> bool:
    """False if there was no call to make, so any number of workers may try."""
    assert not connection.in_atomic_block
    try:
        with sitting(run) as council:
            asking = _begin(run, council)
        if asking:
            _end(run, asking, _ask(run, asking))
    except Gone:
        return False
    except Exception:
        # Left alone it would be tried again for ever, perhaps at a price.
        logger.exception("Autopilot failed in council %s", run.id)
        connection.close()
        with in_projects(run.project_id):
            Run.objects.filter(id=run.id, ended=None).update(trouble=outcomes.FAULT, asked=timezone.now())
        return False
    return asking is not None


def go_on(*, run: Run, by: User) -> None:
    with sitting(run):
        require_owner(by, run.project)
        run.trouble, run.due = "", timezone.now()


def _calls(run: Run) -> QuerySet[Exchange]:
    return Exchange.objects.filter(run=run, door=Exchange.Door.AUTOPILOT)


def _begin(run: Run, council: Council) -> Asking | None:
    turn = free_turns().filter(run=run).first()
    if not turn or run.filler != Run.Filler.AUTOPILOT or run.trouble or run.due > timezone.now():
        return None
    if not (pilot := Autopilot.objects.filter(is_on=True).first()):
        run.trouble = OFF
        return None
    model, key, card = pilot.model_for(turn.seat), unseal(pilot), legible(card_of(run, turn, council))
    longest = min(pilot.answer_tokens, driver_of(run).answer_tokens)
    question = Question(SERVICES[pilot.service].protocol, pilot.address, key or "", model, card, longest)
    tokens_in, tokens_out = question.worst_case
    worst = {"tokens_in": tokens_in, "tokens_out": tokens_out, "cost": cost_of(pilot, model, tokens_in, tokens_out)}
    spent, is_alone = spent_on(run), not Exchange.objects.filter(run=run, outcome=Exchange.RUNNING).exists()
    if key is None:
        run.trouble = outcomes.KEY_LOST
    elif is_barred(run, council, turn, model):
        run.trouble = BROWSES
    elif spent.calls >= run.most_calls or spent.tokens + tokens_in + tokens_out > run.most_tokens:
        # A call that is under way will probably cost less than was kept for it.
        if is_alone:
            council.stop(CALLS_SPENT if spent.calls >= run.most_calls else TOKENS_SPENT, exhausted=True)
    elif not can_afford(pilot, Call(**worst)):
        run.trouble = outcomes.OVER_BUDGET if is_alone else ""
    else:
        lease = {"door": Exchange.Door.AUTOPILOT, "by_id": pilot.by_id, "until": timezone.now() + LEASE}
        made = Exchange.objects.create(
            project=run.project, run=run, turn=turn, model=model, request=card, **lease, **worst
        )
        return Asking(pilot, made, question)
    return None


def _ask(run: Run, asking: Asking) -> Reply:
    # The HTTP client and the SDKs are large, and most servers never need them.
    from apps.llm.providers.asking import ask

    def watch(_reply: Reply) -> bool:
        with in_projects(run.project_id):
            held = Exchange.objects.filter(id=asking.exchange.id, outcome=Exchange.RUNNING, turn__is_open=True)
            is_held = bool(held.update(until=timezone.now() + LEASE))
            wanted = is_held and Autopilot.objects.filter(is_on=True, project__is_taken_down=False).exists()
        connection.close()
        return wanted

    connection.close()
    return ask(asking.question, settings.MODEL_HOSTS, watch)


def _end(run: Run, asking: Asking, reply: Reply) -> None:
    exchange, text = asking.exchange, legible(reply.text)
    exchange.tokens_in, exchange.tokens_out, exchange.is_estimate = reply.spent(asking.question)
    exchange.cost = cost_of(asking.pilot, exchange.model, exchange.tokens_in, exchange.tokens_out)
    exchange.answer, exchange.until = text or legible(reply.detail)[:1000], timezone.now()
    with sitting(run) as council:
        if text.strip() and reply.trouble in (None, Trouble.CUT_OFF):
            exchange.outcome = Exchange.OVERTAKEN
            with suppress(NotWanted):
                exchange.outcome = outcomes.UNUSABLE if hear(run, council, exchange.turn, text) else Exchange.ANSWERED
        else:
            exchange.outcome = str(reply.trouble or outcomes.UNUSABLE)
        exchange.save()
        if setback := SETBACKS.get(exchange.outcome):
            times = _calls(run).filter(turn=exchange.turn, outcome=exchange.outcome).count()
            if (pause := pause_after(setback, times, reply.retry_after)) is None:
                run.trouble = exchange.outcome
            else:
                run.due = timezone.now() + timedelta(seconds=pause)
