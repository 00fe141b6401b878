from django.conf import settings
from django.db import models
from django.utils.translation import gettext_lazy as _

from apps.projects.models import Project

MAX_REPORT_LENGTH = 2000


class Report(models.Model):
    """Someone's complaint about a project or its app. It is the operator's to read, and never the owner's."""

    class Kind(models.TextChoices):
        DECEIVING = "deceiving", _("It tricks people, or asks for their passwords")
        HARMFUL = "harmful", _("It is abusive or against the law")
        PRIVACY = "privacy", _("It shows something private")
        OTHER = "other", _("Something else")

    project = models.ForeignKey(Project, models.CASCADE, related_name="reports")
    kind = models.CharField(max_length=10, choices=Kind)
    text = models.TextField(max_length=MAX_REPORT_LENGTH)
    by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    created = models.DateTimeField(auto_now_add=True)
    is_open = models.BooleanField(default=True)

    class Meta:
        indexes = [models.Index(fields=["id"], condition=models.Q(is_open=True), name="open_reports")]

    def __str__(self) -> str:
        return self.get_kind_display()
