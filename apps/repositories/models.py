from django.conf import settings
from django.db import models
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from apps.formats.files import digest
from apps.projects.fields import JsonText
from apps.projects.models import TenantModel


class RepositoryCell(TenantModel):
    """One commit's worth of work. Its tests, its code and its review are ordinary cells, named by its number."""

    class State(models.TextChoices):
        PROPOSED = "proposed", _("Needs approval")
        WAITING = "waiting", _("Waiting its turn")
        OPEN = "open", _("Being worked on")
        UNCHECKED = "unchecked", _("Has unchecked files")
        VERIFIED = "verified", _("Verified")
        DROPPED = "dropped", _("Dropped")

    number = models.PositiveIntegerField()
    goal = models.TextField()
    branch = models.CharField(max_length=60, help_text="Its cells become a stack of commits, and one pull request.")
    commit = models.CharField(max_length=64, help_text="Where its branch starts. The branch's cells all have the same.")
    scope = JsonText(help_text="The files and folders that it may write.")
    pins = JsonText(help_text="By path, each file that it reads, as it is in the commit. Null if it is not there yet.")
    reads = JsonText(default=list, help_text="The paths of `pins` and `given`, to find overlaps without their text.")
    given = JsonText(default=dict, help_text="The same when it opened, after its branch's verified cells.")
    tests = JsonText(default=dict, help_text="The Tester's files, which are not committed.")
    files = JsonText(default=dict, help_text="By path, the text that the Builder wrote, or null for a deletion.")
    unchecked = JsonText(default=list, help_text="The paths in `files` that no test has run.")
    tests_passed = models.PositiveIntegerField(default=0)
    review = JsonText(null=True, help_text="The Reviewer's summary of `files`, and their remarks.")
    credits = JsonText(default=dict, help_text="By role, the [person, model] of each answer that its work came from.")
    state = models.CharField(max_length=10, choices=State, default=State.PROPOSED)
    by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    created = models.DateTimeField(auto_now_add=True)
    entry = models.PositiveIntegerField(null=True, help_text="The number of the registry entry that verified it.")
    facts = JsonText(null=True, help_text="That entry's body.")
    verified = models.DateTimeField(null=True)

    class Meta:
        ordering = ["number"]
        constraints = [models.UniqueConstraint(fields=["project", "number"], name="one_repository_cell_per_number")]

    def __str__(self) -> str:
        return gettext("Cell %(number)s") % {"number": self.number}

    @property
    def hash(self) -> str:
        """Of all that an owner decides on."""
        return digest([self.number, self.goal, self.branch, self.commit, self.scope, self.pins, self.files])


def outlines() -> models.QuerySet[RepositoryCell]:
    """Without the text of their files."""
    return RepositoryCell.objects.defer("pins", "given", "tests", "files")
