"""Autopilot answers cards through your own model service, within a budget. Its key can be set, and never read."""

from typing import Any

from django.urls import path
from django.views.decorators.debug import sensitive_variables
from rest_framework import serializers as s

from apps.accounts.models import User
from apps.api.endpoints import OwnersEndpoint, Shape, operation
from apps.api.forms import shape_of, valid
from apps.api.shapes import Reason
from apps.autopilot import controls, models, spending
from apps.autopilot.forms import SettingsForm
from apps.autopilot.services import SERVICES
from apps.autopilot.status import status_of
from apps.cells.models import Answer
from apps.formats.files import Json
from apps.projects.models import Project


def _money(**options: Any) -> s.DecimalField:
    return s.DecimalField(max_digits=None, decimal_places=6, **options)


class Spent(Shape):
    tokens = s.IntegerField()
    cost = _money()
    calls = s.IntegerField()


class CellSpending(Spent):
    """The cells on a card share its calls equally."""

    cell = s.IntegerField()
    name = s.CharField()
    failures = s.IntegerField()


class Call(Shape):
    """One request to a model."""

    id = s.IntegerField()
    model = s.CharField()
    outcome = s.CharField(help_text="`running`, `answered`, or what held it up.")
    verdict = s.ChoiceField(Answer.Status.choices, source="answer.status", allow_null=True, help_text="On its answer.")
    tokens_in = s.IntegerField()
    tokens_out = s.IntegerField()
    cost = _money()
    is_estimate = s.BooleanField()
    started = s.DateTimeField()


class Setback(Shape):
    what = s.CharField(source="label")
    advice = s.CharField()


class Autopilot(Shape):
    service = s.ChoiceField(list(SERVICES), source="pilot.service")
    address = s.CharField(source="pilot.address")
    has_key = s.SerializerMethodField()
    models = s.DictField(source="pilot.role_models", child=s.CharField(), help_text="The default, and by role.")
    prices = s.DictField(
        source="pilot.prices",
        child=s.ListField(child=s.CharField()),
        help_text="By model, for a million tokens in and out.",
    )
    token_budget = s.IntegerField(source="pilot.token_budget")
    money_budget = _money(source="pilot.money_budget")
    answer_tokens = s.IntegerField(source="pilot.answer_tokens")
    is_on = s.BooleanField(source="pilot.is_on", help_text="False while you have paused it.")
    stop = s.CharField(source="pilot.stop", help_text="Why it has stopped by itself, or empty.")
    setback = Setback(allow_null=True, help_text="What stopped it, or last held it up.")
    detail = s.CharField(source="pilot.detail", help_text="What the service said about that.")
    call = Call(allow_null=True, help_text="The one under way.")
    spent = Spent()

    def get_has_key(self, status: Json) -> bool:
        return bool(status["pilot"].sealed_key)


def _status(project: Project, owner: User) -> Json:
    return status if "pilot" in (status := status_of(project, owner)) else None


class Settings(OwnersEndpoint):
    @operation(gives=Autopilot, also={204: None})
    def get(self) -> Json:
        """See Autopilot's settings and what it is doing, if it is set up."""
        return _status(self.project, self.person)

    @operation(body=shape_of("AutopilotSettings", SettingsForm(None, None).fields), gives=Autopilot)
    @sensitive_variables()
    def put(self, **given: Any) -> Json:
        """Set Autopilot up, and start it.

        Leave out `key` to keep the one that is stored, which works only while the address stays the same. A role with
        no model uses `default_model`. Prices are for a million tokens, and are given for every model or for none.
        """
        form = valid(SettingsForm(given, models.Autopilot.objects.first()))
        controls.set_up(project=self.project, by=self.person, **form.chosen)
        return _status(self.project, self.person)


class Pause(OwnersEndpoint):
    @operation(body=Reason)
    def post(self, reason: str = "") -> None:
        """Pause Autopilot."""
        controls.pause(project=self.project, by=self.person, reason=reason)


class Resume(OwnersEndpoint):
    @operation(body=Reason)
    def post(self, reason: str = "") -> None:
        """Let Autopilot go on, after a pause or a stop."""
        controls.go_on(project=self.project, by=self.person, reason=reason)


class Remove(OwnersEndpoint):
    @operation(body=Reason)
    def post(self, reason: str = "") -> None:
        """Forget Autopilot's settings and key."""
        controls.remove(project=self.project, by=self.person, reason=reason)


class Calls(OwnersEndpoint):
    @operation(lists=Call)
    def get(self) -> list[models.Call]:
        """List Autopilot's calls, the latest first."""
        return self.page(spending.ended_calls().select_related("answer").defer("answer__text").reverse())


class Spending(OwnersEndpoint):
    @operation(lists=CellSpending)
    def get(self) -> list[Json]:
        """See what each cell has cost."""
        return [vars(spent) | {"cell": cell.id, "name": cell} for cell, spent in self.page(spending.by_cell())]


urls = [
    path("projects/<slug:slug>/autopilot/", Settings.as_view(), name="api_autopilot"),
    path("projects/<slug:slug>/autopilot/pause/", Pause.as_view(), name="api_autopilot_pause"),
    path("projects/<slug:slug>/autopilot/resume/", Resume.as_view(), name="api_autopilot_resume"),
    path("projects/<slug:slug>/autopilot/remove/", Remove.as_view(), name="api_autopilot_remove"),
    path("projects/<slug:slug>/autopilot/calls/", Calls.as_view(), name="api_autopilot_calls"),
    path("projects/<slug:slug>/autopilot/spending/", Spending.as_view(), name="api_autopilot_spending"),
]
