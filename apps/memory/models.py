from collections.abc import Iterable

from django.conf import settings
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from apps.cells.models import Cell
from apps.projects.fields import JsonText
from apps.projects.models import TenantModel

MOST_CHARACTERS = 300
LONGEST_PREFERENCE = 200


def words_of(goal: str, bees: Iterable[str], *said: str) -> str:
    """What is searched. Every name of a Bee ends alike, which would make all of them seem related."""
    return " ".join([goal, *(name.removesuffix("Bee") for name in bees), *said])


class Experience(TenantModel):
    """One failure and its cure, or one release."""

    class Result(models.TextChoices):
        FAILED = "failed", _("Not put right yet")
        STUCK = "stuck", _("A dead end")
        CURED = "cured", _("Put right")
        RELEASED = "released", _("Passed every check")

    class Failure(models.TextChoices):
        FORMAT = "format", _("A file broke the format")
        WRONG = "wrong", _("A wrong result")
        CRASH = "crash", _("A crash")
        LIMIT = "limit", _("Too slow or too large")
        BAD_TEST = "bad_test", _("A faulty test")
        WEAK_TESTS = "weak_tests", _("Weak tests")
        EXAMPLE = "example", _("An example did not come true")
        ACCESS = "access", _("A stranger got in")

    result = models.CharField(max_length=10, choices=Result)
    kind = models.CharField(max_length=10, blank=True, help_text="Of the cell that had to mend it.")
    subject = models.CharField(max_length=80, blank=True, help_text="That cell's.")
    goal = models.CharField(max_length=MOST_CHARACTERS, help_text="The project's, or for a Bee, its job.")
    skills = JsonText(default=list, help_text="Each with its version.")
    bees = JsonText(default=list)
    failure = models.CharField(max_length=10, choices=Failure, blank=True)
    problem = models.CharField(max_length=MOST_CHARACTERS, blank=True)
    cure = models.CharField(max_length=MOST_CHARACTERS, blank=True)
    heard_by = JsonText(default=list, help_text="The kinds of cell whose cards may quote it.")
    metrics = JsonText(default=dict)
    gist = models.CharField(max_length=64, help_text="A hash that duplicates share, in any project.")
    case = JsonText(default=dict, help_text="Until it is cured: the cell's basis, the file at fault and the draft.")
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        indexes = [models.Index(fields=["project", "kind", "subject"], name="experiences_by_cell")]

    def __str__(self) -> str:
        return self.problem or self.goal

    @property
    def kind_label(self) -> str:
        return str(Cell.Kind(self.kind).label) if self.kind else ""

    @property
    def words(self) -> str:
        return words_of(self.goal, self.bees, self.problem, self.cure)


class Preference(models.Model):
    """What a person wants of every app that they own."""

    person = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    text = models.CharField(max_length=LONGEST_PREFERENCE)
    at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.text


class Recollection(TenantModel):
    """What a council's seat keeps for later runs. It never leaves its project, so it is not on the search's shelf."""

    namespace = models.CharField(max_length=300)
    kind = models.CharField(max_length=20)
    text = models.TextField()
    seat = models.CharField(max_length=80, blank=True)
    by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+", help_text="If a person wrote it."
    )
    council = models.PositiveBigIntegerField(null=True, help_text="The run whose journal also has it.")
    readers = models.CharField(max_length=10, help_text="Those of the run that it came from.")
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["id"]
        indexes = [models.Index(fields=["project", "namespace"], name="recollections_by_namespace")]

    def __str__(self) -> str:
        return self.text
