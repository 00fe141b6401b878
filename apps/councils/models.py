from decimal import Decimal

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from apps.deliberation.journal import Entry
from apps.projects.fields import JsonText
from apps.projects.models import TenantModel
from apps.wording.stored import translated

COUNCIL = "council"
OWNER = "owner"
"""A journal names people by their role, since it is never rewritten and an account can be deleted."""
CALLS, MOST_CALLS = 300, 2000
TOKENS, MOST_TOKENS = 500_000, 20_000_000


class Run(TenantModel):
    """One council on one question. Its journal is the truth, and `ending` and its turns follow from it."""

    class Filler(models.TextChoices):
        CARDS = "cards", _("Any AI chat, a member's agent, or a person")
        AUTOPILOT = "autopilot", _("Autopilot, with this project's key")
        SCRIPT = "script", _("A rehearsal from the package's script, with no AI")
        SIMULATION = "simulation", _("A seeded simulation, with no AI")

    class Readers(models.TextChoices):
        OWNER = "owner", _("Only the owner")
        TEAM = "team", _("The project's owner, members and observers")
        PROJECT = "project", _("Whoever can see the project")

    kind = models.CharField(max_length=10, default=COUNCIL, help_text="Which of drivers.py's drives it.")
    by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    name = models.CharField(max_length=100, help_text="Its package's.")
    files = JsonText(help_text="Its package, as it was when the run began.")
    question = models.TextField()
    matter = JsonText(null=True, help_text="What in the project it was asked to settle, if anything.")
    filler = models.CharField(max_length=10, choices=Filler, default=Filler.CARDS)
    is_replay = models.BooleanField(default=False, help_text="Its answers are recordings.")
    seed = models.PositiveIntegerField(default=0)
    readers = models.CharField(max_length=10, choices=Readers, default=Readers.TEAM)
    most_calls = models.PositiveIntegerField(default=CALLS)
    most_tokens = models.PositiveIntegerField(default=TOKENS)
    length = models.PositiveIntegerField(default=0, help_text="The entries in its journal.")
    ending = JsonText(null=True, help_text="The fields of the journal's Ending.")
    asked = models.DateTimeField(null=True, help_text="Since when something in it has waited for the owner.")
    trouble = models.CharField(max_length=20, blank=True, help_text="Why Autopilot has stopped answering it.")
    due = models.DateTimeField(default=timezone.now, help_text="Autopilot begins no call before this.")
    created = models.DateTimeField(auto_now_add=True)
    ended = models.DateTimeField(null=True)

    class Meta:
        ordering = ["-id"]
        indexes = [
            models.Index(fields=["filler"], condition=models.Q(ended=None), name="sitting_councils"),
            models.Index(fields=["project"], condition=models.Q(asked__isnull=False), name="asking_councils"),
        ]

    def __str__(self) -> str:
        return translated(self.name)

    def get_absolute_url(self) -> str:
        return reverse("council", args=[self.project.slug, self.id])


class Line(TenantModel):
    """An entry of a run's journal. It is written once."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="+", db_index=False)
    seq = models.PositiveIntegerField()
    body = JsonText()
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["seq"]
        constraints = [models.UniqueConstraint(fields=["run", "seq"], name="one_line_per_place")]

    def __str__(self) -> str:
        return f"{self.seq}: {self.body['kind']}"

    @property
    def entry(self) -> Entry:
        return Entry.from_json(self.body)


class Turn(TenantModel):
    """A seat's turn, so that a door can find it without reading the journal."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="+", db_index=False)
    round = models.PositiveIntegerField()
    desk = models.CharField(max_length=80)
    seat = models.CharField(max_length=80)
    is_open = models.BooleanField(default=True)

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["run", "round", "seat"], name="one_turn_a_round")]
        indexes = [models.Index(fields=["project"], condition=models.Q(is_open=True), name="open_turns")]

    def __str__(self) -> str:
        return self.seat


class Exchange(TenantModel):
    """A card that went out, and what came back. While it is `running` it is the turn's lease, at its worst case."""

    class Door(models.TextChoices):
        PASTE = "paste", _("Copy and paste")
        AUTOPILOT = "autopilot", _("Autopilot")
        API = "api", _("An agent")
        PERSON = "person", _("A person's own words")

    RUNNING, ANSWERED, RETURNED, LAPSED, OVERTAKEN = "running", "answered", "returned", "lapsed", "overtaken"

    run = models.ForeignKey(Run, models.CASCADE, related_name="+")
    turn = models.ForeignKey(Turn, models.CASCADE, related_name="+")
    door = models.CharField(max_length=10, choices=Door)
    by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    model = models.CharField(max_length=80, blank=True)
    request = JsonText()
    answer = JsonText(default=str)
    outcome = models.CharField(max_length=20, default=RUNNING, help_text="One of those above, or a service's trouble.")
    tokens_in = models.PositiveIntegerField(default=0)
    tokens_out = models.PositiveIntegerField(default=0)
    cost = models.DecimalField(max_digits=15, decimal_places=6, default=Decimal(0))
    is_estimate = models.BooleanField(default=True)
    started = models.DateTimeField(default=timezone.now)
    until = models.DateTimeField(default=timezone.now, help_text="The end of the lease.")

    class Meta:
        ordering = ["id"]
        constraints = [
            models.UniqueConstraint(fields=["turn"], condition=models.Q(outcome="running"), name="one_lease_a_turn")
        ]

    def __str__(self) -> str:
        return f"{self.turn}: {self.outcome}"

    @property
    def tokens(self) -> int:
        return self.tokens_in + self.tokens_out


class Amendment(TenantModel):
    """A seat's patch, from when the owner has it judged. Once it is decided, `records` are its part of a lineage."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="+")
    seq = models.PositiveIntegerField(help_text="The patch's place in the run's journal.")
    origin = models.CharField(max_length=80, help_text="The content id of the package that its lineage began with.")
    content_id = models.CharField(max_length=80, help_text="Of the patched package.")
    base = JsonText(help_text="The files that it was applied to.")
    files = JsonText(help_text="The patched package.")
    cases = JsonText(default=list, help_text="Each a question and its answer.")
    trials = JsonText(default=list, help_text="A run for each case before the patch, and then one for each after.")
    records = JsonText(default=list)
    is_adopted = models.BooleanField(null=True)

    class Meta:
        ordering = ["id"]
        constraints = [
            models.UniqueConstraint(fields=["run", "seq"], name="one_judgement_a_patch"),
            models.UniqueConstraint(
                fields=["project", "origin"], condition=models.Q(is_adopted=None), name="one_patch_at_a_time"
            ),
        ]

    def __str__(self) -> str:
        return self.content_id
