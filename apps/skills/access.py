"""The Skills that a project can use."""

from django.db.models import QuerySet

from apps.projects.scope import prepared
from apps.skills.documents import Skill
from apps.skills.library import site_skills
from apps.skills.models import SkillVersion, own_skill


@prepared
def _in_use() -> QuerySet[SkillVersion, tuple[str, str, str]]:
    return SkillVersion.objects.filter(state=SkillVersion.State.IN_USE).values_list("name", "text", "version")


def skills_here() -> dict[str, Skill]:
    """Of the project in scope, by name: the site's, and its own beside them or in their place."""
    return site_skills() | {name: own_skill(text, version) for name, text, version in _in_use()}
