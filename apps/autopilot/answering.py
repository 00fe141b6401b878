"""Answers one card: asks the model, and hands its reply in as a person would."""

import logging

from django.conf import settings
from django.db import connection
from django.http import Http404

from apps.autopilot import calls, outcomes
from apps.autopilot.models import ANSWERED, RUNNING, Call
from apps.cells.models import Answer
from apps.formats.text import legible
from apps.llm.providers.exchange import Reply, Trouble
from apps.projects.changes import Gone, Refused, changing
from apps.projects.models import Project
from apps.projects.scope import in_projects
from apps.swarm.answers import submit_answer
from apps.swarm.cards import is_being_checked, next_card

logger = logging.getLogger(__name__)

_MARKER, _END = "// file:", "// end of answer"


def answer_next_card(project: Project) -> None:
    """Does nothing if it is not Autopilot's turn, so any number of workers may try."""
    assert not connection.in_atomic_block
    turn = None
    try:
        if turn := calls.begin(project):
            reply = _ask(project, turn)
            calls.end(project, turn, reply, *_hand_in(project, turn, reply))
    except Gone:
        return
    except Exception:
        # Left alone it would be tried again for ever, perhaps at a price.
        logger.exception("Autopilot failed in project %s", project.id)
        connection.close()
        with changing(project):
            if turn:
                Call.objects.filter(id=turn.call.id, outcome=RUNNING).update(outcome=outcomes.FAULT)
            calls.stop(project, outcomes.FAULT)


def _ask(project: Project, turn: calls.Turn) -> Reply:
    # The HTTP client and the SDKs are large, and most servers never need them.
    from apps.llm.providers.asking import ask

    def watch(reply: Reply) -> bool:
        with in_projects(project.id):
            wanted = calls.renew(turn.call, reply)
        connection.close()
        return wanted

    # A call takes minutes, for which pages need the pool's connections more.
    connection.close()
    return ask(turn.question, settings.MODEL_HOSTS, watch)


def _whole_part(cut_off: str) -> str:
    """A file that was cut between two statements looks whole. The bare marker tells the reader that more is due."""
    before, marker, last = cut_off.rpartition(_MARKER)
    return cut_off if _END in last else before + marker


def _is_overtaken(project: Project, turn: calls.Turn) -> bool:
    with in_projects(project.id):
        return is_being_checked(turn.pilot.by) or next_card(project) != turn.call.card


def _hand_in(project: Project, turn: calls.Turn, reply: Reply) -> tuple[str, str, Answer | None]:
    """The outcome, what was said about it, and the answer if one was taken."""
    if reply.trouble not in (None, Trouble.CUT_OFF):
        return str(reply.trouble), reply.detail, None
    text = legible(_whole_part(reply.text) if reply.trouble else reply.text)
    try:
        return ANSWERED, "", submit_answer(card=turn.call.card, by=turn.pilot.by, text=text, model=turn.call.model)
    except Http404:
        # The project has been taken down or deleted, or whoever started Autopilot has no more part in it.
        return outcomes.OVERTAKEN, "", None
    except Refused as refusal:
        if _is_overtaken(project, turn):
            return outcomes.OVERTAKEN, "", None
        return (str(reply.trouble), "", None) if reply.trouble else (outcomes.UNUSABLE, str(refusal), None)
