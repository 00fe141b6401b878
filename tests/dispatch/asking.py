"""People who ask for work, and hand it in, through the services."""

import json
from datetime import timedelta

from django.db.models import F
from django.utils import timezone

from apps.accounts.models import User
from apps.cells.allowance import CAP, leeway_of
from apps.cells.models import Cell, Deal
from apps.dispatch.claims import NoWork, claim
from apps.projects.changes import create_project
from apps.projects.scope import across_projects
from apps.registry.models import Entry
from apps.swarm import verdicts
from apps.swarm.answers import submit_answer
from apps.swarm.cards import give_back
from apps.swarm.pipeline import advance
from tests.swarm.building import ANSWERS, Build, reply

BAD_PLAN = {"plan.json": {"name": "Poisoned"}}


class Helper:
    """Each is on a network of their own, unless told otherwise."""

    def __init__(self, name, network=None):
        self.person = User.objects.get_or_create(username=name)[0]
        self.network, self.card = network or f"192.0.2.{self.person.pk}", None

    def ask(self, build=None, **wanted):
        return claim(by=self.person, network=self.network, project=build and build.project, **wanted)

    def take(self, build=None, **wanted):
        self.card = self.ask(build, **wanted)
        assert not isinstance(self.card, NoWork), self.card
        return self

    def why(self, build=None, **wanted):
        found = self.ask(build, **wanted)
        assert isinstance(found, NoWork) and found.sentence and found.retry_after > 0, found
        return found.code

    def hand_in(self, files=None):
        return submit_answer(card=self.card, by=self.person, text=reply(files or ANSWERS[self.card.role]))

    def answer(self, files=None):
        answer = self.hand_in(files)
        verdicts.inspect_all()
        with across_projects():
            answer.refresh_from_db()
        return answer

    def give_back(self):
        give_back(project=self.card.project, by=self.person)
        return self

    @property
    def strikes(self):
        """Up to two, after which the cap falls no further."""
        return CAP - leeway_of(self.person.pk, self.network).cap


def public(goal="A private to-do list"):
    return Build(goal=goal).make_public()


def bare_project():
    """Public, with a plan to write."""
    owner = User.objects.get_or_create(username="operator", runs_site=True)[0]
    advance(project := create_project(goal="A list", by=owner, is_public=True))
    return project


def entries(project, kind):
    found = Entry.objects.filter(chain=project.id, kind=kind).select_related("body").order_by("number")
    return [json.loads(entry.body.text) for entry in found]


def let_pass(**span):
    """For cells and deals."""
    span = timedelta(**span)
    with across_projects():
        Cell.objects.update(held_until=F("held_until") - span, opened=F("opened") - span)
        Deal.objects.update(since=F("since") - span, barred_until=F("barred_until") - span)


def minutes_left(cell):
    return round((cell.held_until - timezone.now()) / timedelta(minutes=1))
