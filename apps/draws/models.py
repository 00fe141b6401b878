from django.db import models

from apps.projects.fields import JsonText
from apps.projects.models import Project, TenantModel


class Urn(TenantModel):
    """All that a project's next draw depends on, in one row, because every claim reads it."""

    project = models.OneToOneField(Project, models.CASCADE, primary_key=True, related_name="+")
    chains = JsonText(default=list, help_text="Of secrets, the one in use first. Nobody may see them.")
    tallies = JsonText(default=dict, help_text="For each branch, its recent wins and losses.")
    boosts = JsonText(default=list)
    has_beacon = models.BooleanField(default=False)
    awaited = models.PositiveBigIntegerField(null=True, help_text="The next round that it needs from the beacon.")

    class Meta:
        indexes = [models.Index(fields=["awaited"], condition=models.Q(awaited__isnull=False), name="urns_awaiting")]

    def __str__(self) -> str:
        return str(self.project_id)
