from django.db import models

from apps.hives.models import Release
from apps.projects.fields import JsonText
from apps.projects.models import TenantModel


class Switch(TenantModel):
    """One move of the live app between two releases."""

    before = models.ForeignKey(Release, models.RESTRICT, related_name="+")
    after = models.ForeignKey(Release, models.RESTRICT, related_name="+")
    is_undo = models.BooleanField()
    migrations = JsonText(help_text="By collection, a hash of the Bee that was applied, or whose work was undone.")
    dormant = JsonText(help_text="By collection that `after` lacks, the release whose type its records have.")
    at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"{self.before} → {self.after}"


class KeptPage(TenantModel):
    """Records as they were before a switch changed them or set them aside, many to a row."""

    switch = models.ForeignKey(Switch, models.CASCADE, related_name="+")
    collection = models.CharField(max_length=80)
    entries = JsonText(help_text="Each is [its place in the order added, the record, what it became or null].")

    def __str__(self) -> str:
        return f"{self.collection} ({self.switch})"
