from django.conf import settings
from django.db import models
from django.utils.translation import gettext_lazy as _

from apps.projects.fields import JsonText
from apps.projects.models import TenantModel


class Artifact(TenantModel):
    """One version of one file. It never changes."""

    class Origin(models.TextChoices):
        CARD = "card", _("written from a card")
        PROTOTYPE = "prototype", _("imported")
        COPIED = "copied", _("copied with a public app")
        REUSED = "reused", _("taken from BeeHub")

    path = models.CharField(max_length=200)
    version = models.PositiveIntegerField()
    text = JsonText()
    origin = models.CharField(max_length=10, choices=Origin)
    skill = models.TextField(blank=True, help_text="Each Skill on its card, with its version.")
    model = models.CharField(max_length=80, blank=True, help_text=_("As the contributor named it."))
    contributor = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "path", "version"], name="one_artifact_per_version")]

    def __str__(self) -> str:
        return f"{self.path} v{self.version}"
