from django.db import models
from django.utils.translation import gettext_lazy as _

from apps.cells.models import Answer, Cell
from apps.projects.fields import JsonText
from apps.projects.models import TenantModel


class Inspection(TenantModel):
    """One visit to the gate: for an answer's cells, or for the whole app. A project queues one at a time."""

    answer = models.OneToOneField(Answer, models.CASCADE, null=True, related_name="+")
    subject = models.CharField(max_length=64, blank=True, help_text="For the whole app, a hash of its files.")
    jobs = JsonText()
    results = JsonText(null=True, help_text="The checks of each job, once the gate has run.")
    started = models.DateTimeField(null=True)

    class Meta:
        indexes = [models.Index(fields=["id"], condition=models.Q(results__isnull=True), name="gate_queue")]

    def __str__(self) -> str:
        return f"Inspection {self.pk}"


class ApprovedPlan(TenantModel):
    files = JsonText(help_text="The plan and its examples.")
    requests = models.PositiveIntegerField(help_text="How many times the owner had asked for a change by then.")
    hash = models.CharField(max_length=64)

    def __str__(self) -> str:
        return self.hash


class Verdict(TenantModel):
    """The checks of one part of the gate, under a hash of all that they depend on."""

    key = models.CharField(max_length=64)
    checks = JsonText()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "key"], name="one_verdict_per_key")]

    def __str__(self) -> str:
        return self.key


class Golden(TenantModel):
    """What an owner did in a preview and approved, as a golden file."""

    content = JsonText()
    approved_on = models.CharField(max_length=64, help_text="The hash of that preview's release.")
    binding = models.BooleanField(default=False, help_text="The owner has said that a difference from it is a fault.")

    def __str__(self) -> str:
        return str(self.content["title"])


class Dispute(TenantModel):
    """A Builder says that a test is wrong."""

    cell = models.ForeignKey(Cell, models.CASCADE, related_name="+")
    test = JsonText(help_text="The description of the test or property.")
    sentence = JsonText()
    reason = JsonText()
    upheld = models.BooleanField(null=True)

    class Meta:
        verbose_name = _("dispute")

    def __str__(self) -> str:
        return str(self.test)


class Review(TenantModel):
    """What the Reviewer had to say to the owner."""

    feature = models.CharField(max_length=24, blank=True, help_text="In a library, the path of what it read.")
    summary = JsonText()
    remarks = JsonText()
    of_code = models.CharField(max_length=64, blank=True, help_text="A hash of the design and code that it read.")

    def __str__(self) -> str:
        return str(self.summary)
