from django.db import models

from apps.projects.models import Project
from config.saving import QuickModel


class Standing(QuickModel):
    """Where a project stood when it was last looked at, so that a list of any length takes one query.

    It is reached through a project that the reader may see. Nothing is lost if it is deleted.
    """

    project = models.OneToOneField(Project, models.CASCADE, primary_key=True, related_name="standing")
    situation = models.CharField(max_length=12, help_text="One of those in apps/swarm/steps.py.")
    since = models.DateTimeField(help_text="When that situation began.")
    is_told = models.BooleanField(default=False, help_text="Whether the owner has been sent word of it.")
    is_live = models.BooleanField()
    summary = models.TextField(blank=True, help_text="From the plan that the owner last approved or published.")
    cells = models.PositiveIntegerField()
    done = models.PositiveIntegerField()
    answers = models.PositiveIntegerField()
    contributors = models.PositiveIntegerField()

    def __str__(self) -> str:
        return self.situation
