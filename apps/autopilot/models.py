from decimal import Decimal

from django.conf import settings
from django.db import models
from django.utils import timezone

from apps.cells.models import Answer, Card
from apps.projects.fields import JsonText
from apps.projects.models import KeyHolder, Project, TenantModel

DEFAULT = "default"
RUNNING, ANSWERED = "running", "answered"


class Autopilot(KeyHolder):
    RESEALED = "autopilot.resealed"

    project = models.ForeignKey(Project, models.CASCADE, related_name="autopilots")
    by = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    service = models.CharField(max_length=20)
    address = models.CharField(max_length=300)
    role_models = JsonText(default=dict, help_text="A model's name for the default, and for each role that differs.")
    prices = JsonText(default=dict, help_text="For each model, the price of a million tokens in and out, as text.")
    token_budget = models.PositiveIntegerField(default=500_000)
    money_budget = models.DecimalField(max_digits=8, decimal_places=2, default=Decimal(5))
    answer_tokens = models.PositiveIntegerField(default=16_000)
    is_on = models.BooleanField(default=True)
    started = models.DateTimeField(default=timezone.now, help_text="When the owner last told it to go on.")
    due = models.DateTimeField(default=timezone.now, help_text="No call begins before this.")
    setbacks = JsonText(default=list, help_text="The outcome of each call since an answer was last handed in.")
    stop = models.CharField(max_length=20, blank=True, help_text="Why it has stopped by itself.")
    detail = models.TextField(blank=True, help_text="What was said about the stop or the last setback.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project"], name="one_autopilot_each")]

    def __str__(self) -> str:
        return self.service

    @property
    def sealed_for(self) -> str:
        return self.address

    def model_for(self, role: str) -> str:
        return str(self.role_models.get(role, self.role_models[DEFAULT]))


class Call(TenantModel):
    """One request to a model. Until it ends it is charged at its worst case, which stands if its worker dies."""

    card = models.ForeignKey(Card, models.CASCADE, related_name="+")
    answer = models.ForeignKey(Answer, models.SET_NULL, null=True, related_name="+")
    model = models.CharField(max_length=80)
    outcome = models.CharField(max_length=20, default=RUNNING)
    arrived = models.PositiveIntegerField(default=0, help_text="Characters so far.")
    tokens_in = models.PositiveIntegerField()
    tokens_out = models.PositiveIntegerField()
    cost = models.DecimalField(max_digits=15, decimal_places=6, default=Decimal(0))
    is_estimate = models.BooleanField(default=True)
    started = models.DateTimeField(default=timezone.now)
    heard = models.DateTimeField(default=timezone.now, help_text="When its worker last showed that it was alive.")

    class Meta:
        ordering = ["id"]
        constraints = [
            models.UniqueConstraint(fields=["project"], condition=models.Q(outcome=RUNNING), name="one_call_at_a_time")
        ]

    def __str__(self) -> str:
        return f"{self.model}: {self.outcome}"

    @property
    def tokens(self) -> int:
        return self.tokens_in + self.tokens_out
