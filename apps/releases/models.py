from django.db import models
from django.utils.translation import gettext_lazy as _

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


class Amendment(TenantModel):
    """One change that the owner made to the live app's records, and can still undo."""

    class Kind(models.TextChoices):
        CORRECTED = "record.corrected", _("Corrected a record")
        REMOVED = "record.removed", _("Removed a record")
        IMPORTED = "records.imported", _("Imported records")
        UNDONE = "records.undone", _("Undid a change to records")

    release = models.ForeignKey(Release, models.CASCADE, related_name="+")
    collection = models.CharField(max_length=80)
    kind = models.CharField(max_length=20, choices=Kind)
    count = models.PositiveIntegerField(help_text="Its records, less those that have been undone.")
    size = models.BigIntegerField(default=0, help_text="Of its kept pages, in bytes.")
    at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"{self.collection} ({self.kind})"


class KeptPage(TenantModel):
    """Records as they were before a switch or an amendment changed them or set them aside, many to a row."""

    switch = models.ForeignKey(Switch, models.CASCADE, null=True, related_name="+")
    amendment = models.ForeignKey(Amendment, models.CASCADE, null=True, related_name="+")
    collection = models.CharField(max_length=80)
    entries = JsonText(help_text="Each is [its place in the order added, the record, what it became or null].")

    def __str__(self) -> str:
        return f"{self.collection} ({self.switch or self.amendment})"
