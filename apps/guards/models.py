"""Like the registry, these know a person by their number, so that an audit still holds after an account is deleted."""

from django.db import models
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from apps.cells.models import Cell
from apps.identity.models import Key
from apps.projects.fields import JsonText
from apps.projects.models import Project, TenantModel
from apps.trust import records, wald
from config.saving import QuickModel


class Watch(TenantModel):
    """How a project is guarded. One that has none is guarded on the default terms."""

    project = models.OneToOneField(Project, models.CASCADE, primary_key=True, related_name="watch")
    one_in = models.PositiveIntegerField(null=True)
    floor = models.PositiveSmallIntegerField(null=True)
    was_public = models.BooleanField(default=False, help_text="When the owner chose those terms.")
    is_dormant = models.BooleanField(default=False, help_text="Bees were finished while its owner was alone.")

    def __str__(self) -> str:
        return f"1 in {self.one_in}"

    @property
    def chosen(self) -> wald.Terms | None:
        return wald.Terms(self.one_in, self.floor) if self.one_in and self.floor else None


class Result(TenantModel):
    """One finished version of a Bee, before the guards."""

    class Standing(models.TextChoices):
        WAITING = "waiting", _("Waiting for guards")
        VERIFIED = "verified", _("Verified")
        ARBITRATED = "arbitrated", _("Accepted by the owner")
        RETURNED = "returned", _("Sent back by the owner")
        REFUTED = "refuted", _("Shown to be wrong")
        VOID = "void", _("Changed since")

    number = models.PositiveIntegerField(help_text="Its name in the project's registry.")
    cell = models.ForeignKey(Cell, models.CASCADE, related_name="+")
    round = models.PositiveIntegerField(help_text="1 for the cell's first result.")
    is_latest = models.BooleanField(default=True)
    finished = models.DateTimeField(help_text="The cell's time. With another, it has been reopened since.")
    last_part = models.BigIntegerField(help_text="The newest of the Bee's files. A newer one makes this void.")
    standing = models.CharField(max_length=10, choices=Standing, default=Standing.WAITING)
    wants_seats = models.BooleanField(default=True)
    may_reveal = models.BooleanField(default=False, help_text="No seat is free, and none is still to be committed.")
    approvals = models.PositiveSmallIntegerField(default=0, help_text="Those counted, once it is verified.")
    one_in = models.PositiveIntegerField(null=True, help_text="The published probability, once it is verified.")
    opened = models.DateTimeField()
    stalls = models.DateTimeField(help_text="From when the owner may arbitrate.")
    due = models.DateTimeField(null=True, help_text="When time alone may next change it.")
    is_closed = models.BooleanField(default=False, help_text="Its secret and all of its verdicts are published.")
    trap_count = models.PositiveSmallIntegerField()
    secret = models.CharField(max_length=64)
    digest = models.CharField(max_length=64, help_text="Of its traps and material.")
    traps = JsonText()
    material = JsonText()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "number"], name="one_result_per_number"),
            models.UniqueConstraint(fields=["cell"], condition=Q(is_latest=True), name="one_latest_result"),
        ]
        indexes = [
            models.Index(fields=["project", "trap_count"], condition=Q(wants_seats=True), name="open_results"),
            models.Index(fields=["due"], condition=Q(due__isnull=False), name="due_results"),
            models.Index(fields=["project", "is_latest", "standing", "one_in", "stalls"], name="standings"),
        ]

    def __str__(self) -> str:
        return f"{self.number}: {self.standing}"

    @property
    def stands(self) -> bool:
        return self.standing in STANDING

    @property
    def is_stalled(self) -> bool:
        return self.standing == self.Standing.WAITING and self.stalls <= timezone.now()

    @property
    def has_changed_cell(self) -> bool:
        return self.cell.finished != self.finished


STANDING = (Result.Standing.WAITING, Result.Standing.VERIFIED, Result.Standing.ARBITRATED)
"""A result in one of these is of the Bee that the project is using."""


class Seat(TenantModel):
    class State(models.TextChoices):
        AUTHOR = "author"
        """No seat at all. It keeps whoever wrote the Bee from taking one."""
        HELD = "held"
        DROPPED = "dropped"
        SEALED = "sealed"
        REJECTING = "rejecting"
        """Its case waits for the gate."""
        REPLAYING = "replaying"
        """An approval whose job waits for the gate."""
        JUDGED = "judged"
        OPENED = "opened"
        """Its verdict is in the registry."""

    result = models.ForeignKey(Result, models.CASCADE, related_name="seats", db_index=False)
    person = models.BigIntegerField()
    turn = models.PositiveSmallIntegerField(default=0)
    state = models.CharField(max_length=9, choices=State, default=State.HELD)
    token = models.CharField(max_length=32, blank=True)
    network = models.CharField(max_length=16, blank=True, help_text="A keyed hash, until the result is closed.")
    is_team = models.BooleanField(default=False)
    may_return = models.BooleanField(default=False, help_text="It does not keep its guard from another seat.")
    is_sitewide = models.BooleanField(default=False, help_text="It counts on the site's record, not the project's.")
    record = JsonText(default=list, help_text="The guard's, when they took it.")
    trap = models.PositiveSmallIntegerField(null=True)
    until = models.DateTimeField(default=timezone.now, help_text="When it stops keeping others out.")
    sealed = models.DateTimeField(null=True)
    commitment = models.CharField(max_length=64, blank=True)
    salt = models.CharField(max_length=32, blank=True)
    case_hash = models.CharField(max_length=64, blank=True)
    mark = models.CharField(max_length=10, blank=True)
    is_replayed = models.BooleanField(default=False, help_text="The site has run its job, which passed.")
    casts_doubt = models.BooleanField(default=False, help_text="A fault, until its guard's approvals are looked up.")
    case = JsonText(null=True, help_text="Until the gate has run it.")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["result", "person", "turn"], name="one_seat_a_turn"),
            models.UniqueConstraint(fields=["person"], condition=Q(state="held"), name="one_held_seat"),
        ]
        indexes = [
            models.Index(fields=["person", "token"], name="seats_by_token"),
            models.Index(fields=["person", "until"], condition=Q(state="sealed"), name="sealed_seats"),
            models.Index(fields=["id"], condition=Q(state="rejecting"), name="rejecting_seats"),
            models.Index(fields=["id"], condition=Q(state="replaying"), name="replaying_seats"),
            models.Index(fields=["id"], condition=Q(casts_doubt=True), name="doubting_seats"),
        ]

    def __str__(self) -> str:
        return self.token

    @property
    def is_approval(self) -> bool:
        """Of the real Bee, and not shown to be false."""
        return bool(self.salt) and not self.case_hash and self.trap is None and self.mark != records.Mark.MISSED


class Signature(TenantModel):
    """The statement that it signs is in the registry, with its digest."""

    seat = models.OneToOneField(Seat, models.CASCADE, primary_key=True, related_name="signature")
    key = models.ForeignKey(Key, models.PROTECT, related_name="+", db_index=False)
    value = models.BinaryField()

    def __str__(self) -> str:
        return str(self.seat_id)


class Counterexample(TenantModel):
    """A case that someone has reported without a seat."""

    class Status(models.TextChoices):
        CHECKING = "checking", _("Being checked")
        CONFIRMED = "confirmed", _("Confirmed: the Bee is wrong on this case")
        UNFOUNDED = "unfounded", _("The gate found nothing wrong on this case")
        UNCHECKED = "unchecked", _("Could not be checked. Report it again.")

    result = models.ForeignKey(Result, models.CASCADE, related_name="+")
    person = models.BigIntegerField()
    status = models.CharField(max_length=10, choices=Status, default=Status.CHECKING)
    created = models.DateTimeField(default=timezone.now)
    case = JsonText(null=True, help_text="Until the gate has run it.")

    class Meta:
        indexes = [
            models.Index(fields=["person", "created"], name="counterexamples_by_person"),
            models.Index(fields=["id"], condition=Q(status="checking"), name="unchecked_counterexamples"),
        ]

    def __str__(self) -> str:
        return self.get_status_display()


class Tally(models.Model):
    """A guard's record, in the site's chain or in one project's."""

    chain = models.UUIDField()
    person = models.BigIntegerField()
    record = JsonText()
    is_benched = models.BooleanField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["person", "chain"], name="one_tally_each")]
        indexes = [models.Index(fields=["chain"], name="tallies_by_chain")]

    def __str__(self) -> str:
        return str(self.record)


class Marking(QuickModel):
    """A mark on its way into a tally."""

    chain = models.UUIDField()
    person = models.BigIntegerField()
    mark = models.CharField(max_length=10)

    def __str__(self) -> str:
        return self.mark
