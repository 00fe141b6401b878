from django.conf import settings
from django.db import models
from django.utils.translation import gettext_lazy as _

from apps.cells.models import Cell, Role
from apps.projects.models import TenantModel

MOST_CHARACTERS = 300


class Note(TenantModel):
    class Kind(models.TextChoices):
        DISCOVERY = "discovery", _("Discovery")
        DEAD_END = "dead_end", _("Dead end")

    kind = models.CharField(max_length=10, choices=Kind)
    text = models.CharField(max_length=MOST_CHARACTERS)
    cell = models.ForeignKey(Cell, models.CASCADE, related_name="+")
    role = models.CharField(max_length=10, choices=Role)
    basis = models.CharField(max_length=64, blank=True, help_text="For what the gate found, its cell's basis then.")
    by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.text

    @property
    def is_from_gate(self) -> bool:
        return bool(self.basis)
