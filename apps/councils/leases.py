"""Deals turns to the agents of a project's owner and members, through the work API."""

from contextlib import suppress
from datetime import datetime

from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from apps.accounts.models import User
from apps.councils.costs import spent_on
from apps.councils.models import Exchange, Run, Turn
from apps.councils.runs import sitting
from apps.councils.turns import LEASE, card_of, free_turns, is_barred, tokens_of
from apps.projects.access import Role
from apps.projects.changes import Gone, Refused
from apps.projects.models import Membership, Project
from apps.projects.scope import across_projects


def _held(by: User) -> QuerySet[Exchange]:
    return Exchange.objects.filter(by=by, door=Exchange.Door.API, outcome=Exchange.RUNNING, until__gt=timezone.now())


def deal_turn(*, by: User, project: Project | None, model: str) -> Exchange | None:
    """The one that they hold, or else the oldest that is free.

    A run that only the owner may read is never dealt: it may show tests or code, and an agent remembers its cards.
    """
    with across_projects():
        own = Membership.objects.filter(user=by, role__in=[Role.OWNER, Role.MEMBER], project__is_taken_down=False)
        projects = (own.filter(project=project) if project else own).values("project")
        if held := _held(by).filter(project__in=projects).select_related("project", "turn").first():
            return held
        turns = free_turns().filter(project__in=projects, run__filler=Run.Filler.CARDS)
        runs = Run.objects.filter(id__in=turns.values("run")).exclude(readers=Run.Readers.OWNER)
        for run in runs.select_related("project").order_by("id"):
            with suppress(Gone):
                if dealt := _deal(run, by, model):
                    return dealt
    return None


def _deal(run: Run, by: User, model: str) -> Exchange | None:
    with sitting(run) as council:
        if held := _held(by).first():
            return held
        turn = next((each for each in free_turns().filter(run=run) if not is_barred(run, council, each, model)), None)
        spent = spent_on(run)
        if turn is None or spent.calls >= run.most_calls or spent.tokens >= run.most_tokens:
            return None
        card = card_of(run, turn, council)
        return Exchange.objects.create(
            project=run.project,
            run=run,
            turn=turn,
            door=Exchange.Door.API,
            by=by,
            model=model,
            request=card,
            tokens_in=tokens_of(card),
            until=timezone.now() + LEASE,
        )


def renew_turn(*, turn: Turn, by: User) -> datetime:
    until = timezone.now() + LEASE
    if not _held(by).filter(turn=turn).update(until=until):
        raise Refused(_("That turn is no longer yours. Ask for work again."))
    return until


def give_turn_back(*, turn: Turn, by: User) -> None:
    with sitting(turn.run):
        _held(by).filter(turn=turn).update(outcome=Exchange.RETURNED)
