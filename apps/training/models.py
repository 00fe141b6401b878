from django.db import models

from apps.cells.models import Cell
from apps.projects.fields import JsonText
from apps.projects.models import TenantModel
from apps.skills.models import SkillVersion


class Case(TenantModel):
    """A golden case: a cell that has passed, set again on a card with a new version of a Skill."""

    version = models.ForeignKey(SkillVersion, models.CASCADE, related_name="+")
    cell = models.ForeignKey(Cell, models.CASCADE, related_name="+", help_text="The trial's, and not the passed one.")
    files = JsonText(help_text="The project's when the trial began, without those that the cell writes.")
    allowed = models.PositiveIntegerField(help_text="How many answers it took the first time.")
    answers = models.PositiveIntegerField(default=0)
    has_passed = models.BooleanField(null=True)
    problems = JsonText(default=list, help_text="What was wrong with the last answer.")

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return str(self.cell)
