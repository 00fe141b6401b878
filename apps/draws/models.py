from django.db import models

from apps.projects.models import Project, TenantModel


class Urn(TenantModel):
    """All that a project's next draw depends on, in one row, because every claim reads it."""

    project = models.OneToOneField(Project, models.CASCADE, primary_key=True, related_name="+")
    secret = models.CharField(max_length=64, blank=True, help_text="The last of the chain. It gives all the others.")
    left = models.PositiveIntegerField(default=0, help_text="How many of the chain's secrets are not yet revealed.")
    begun = models.DateTimeField(null=True, help_text="When the project committed to the chain.")
    tallies = models.JSONField(default=dict, help_text="For each branch, its recent wins and losses.")
    boosts = models.JSONField(default=dict, help_text="For each branch, its boost and the Unix time when that ends.")
    beacon = models.CharField(max_length=192, blank=True, help_text="The beacon's public key, if draws use one.")
    round = models.PositiveBigIntegerField(default=0, help_text="The latest round whose signature is in the registry.")

    def __str__(self) -> str:
        return str(self.project_id)
