from dataclasses import replace
from functools import lru_cache

from django.conf import settings
from django.db import models
from django.utils.translation import gettext_lazy as _

from apps.projects.fields import JsonText
from apps.projects.models import TenantModel
from apps.skills.documents import Skill, read_skill
from apps.skills.library import shipped


@lru_cache(maxsize=256)
def own_skill(text: str, version: str) -> Skill:
    """A new version of a craft stays that craft, with its roles and its parts of the format."""
    skill = replace(read_skill(text), version=version, sections=(), is_own=True)
    craft = shipped().get(skill.name)
    return replace(skill, roles=craft.roles, sections=craft.sections) if craft and craft.is_craft else skill


class SkillVersion(TenantModel):
    """One version of a Skill that belongs to one project. Its text never changes."""

    class State(models.TextChoices):
        ON_TRIAL = "trial", _("On trial")
        OFFERED = "offered", _("Waits for the owner")
        IN_USE = "used", _("In use")
        WORSE = "worse", _("Did worse")
        DECLINED = "declined", _("Declined")
        RETIRED = "retired", _("No longer used")

    name = models.CharField(max_length=64)
    version = models.CharField(max_length=40)
    text = JsonText()
    state = models.CharField(max_length=10, choices=State)
    is_written = models.BooleanField(
        default=False, help_text="A model wrote it from a card. Otherwise it was uploaded."
    )
    by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    model = models.CharField(max_length=80, blank=True, help_text="As the contributor named it.")
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "name", "version"], name="one_skill_per_version"),
            models.UniqueConstraint(
                fields=["project", "name"], condition=models.Q(state="used"), name="one_version_in_use"
            ),
        ]

    def __str__(self) -> str:
        return f"{self.name} {self.version}"

    @property
    def skill(self) -> Skill:
        return own_skill(self.text, self.version)
