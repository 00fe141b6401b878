"""Skills say how a role does its work, and what a subject's rules are. Cards carry those that suit them."""

from typing import Any

from django.urls import path
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers as s
from rest_framework.parsers import MultiPartParser

from apps.api.endpoints import OwnersEndpoint, Shape, operation
from apps.api.forms import shape_of, valid
from apps.api.shapes import Person, Stored
from apps.beekeeping.skills import InUse, UploadForm, in_use
from apps.cells.models import Role
from apps.skills import models
from apps.training.gaps import open_gaps
from apps.training.models import Case


class Skill(Shape):
    name = s.CharField(source="skill.name")
    version = s.CharField(source="skill.version")
    description = s.CharField(source="skill.description")
    text = s.CharField(source="skill.text", help_text="Its whole SKILL.md.")
    is_craft = s.BooleanField(source="skill.is_craft", help_text="It is how a kind of cell is done, whatever the goal.")
    roles = s.ListField(child=s.ChoiceField(Role.choices), help_text="Those whose cards it suits in this project.")
    files = s.IntegerField(help_text="How many of the project's files were written with this version.")
    skill_version = s.IntegerField(source="version_id", allow_null=True, help_text="Null for one of the site's.")


class TrialCase(Shape):
    """A finished cell, set again with the new version."""

    cell = s.IntegerField(source="cell_id", help_text="The trial's own.")
    allowed = s.IntegerField(help_text="How many answers it took the first time.")
    answers = s.IntegerField()
    has_passed = s.BooleanField(allow_null=True)
    problems = s.ListField(child=Stored(), help_text="What was wrong with the last answer.")


class SkillVersion(Shape):
    id = s.IntegerField(help_text="The `skill_version` of an act.")
    name = s.CharField()
    version = s.CharField()
    state = s.ChoiceField(models.SkillVersion.State.choices)
    text = s.CharField(help_text="Its whole SKILL.md.")
    is_written = s.BooleanField(help_text="A model wrote it from a card.")
    by = Person(allow_null=True)
    model = s.CharField()
    created = s.DateTimeField()
    cases = s.SerializerMethodField(help_text="Of its last trial.")

    @extend_schema_field(TrialCase(many=True))
    def get_cases(self, version: models.SkillVersion) -> Any:
        return TrialCase(Case.objects.filter(version=version).defer("files"), many=True).data


class UploadedSkill(Shape):
    skill_version = SkillVersion()
    message = s.CharField(help_text="For a person.")


class WantedSkill(Shape):
    name = s.CharField()
    subject = s.CharField(help_text="As the plan says it.")


class Skills(OwnersEndpoint):
    @operation(lists=Skill)
    def get(self) -> list[InUse]:
        """List the Skills that the project can use: its own, and then the site's."""
        return self.page(in_use(self.project))


class Versions(OwnersEndpoint):
    parser_classes = [MultiPartParser]

    @operation(lists=SkillVersion)
    def get(self) -> list[models.SkillVersion]:
        """List every version of the project's own Skills, the latest first."""
        return self.page(models.SkillVersion.objects.select_related("by").order_by("-id"))

    @operation(body=shape_of("SkillFile", UploadForm.base_fields), gives=UploadedSkill, status=201)
    def post(self, **given: Any) -> dict[str, Any]:
        """Upload a Skill.

        One with a new name is in use at once. A new version goes on trial if the project has finished work with the
        old one, and replaces it only through `adopt_skill`.
        """
        version, told = valid(UploadForm(given, self.request.FILES)).carry_out(self.project, self.person)
        return {"skill_version": version, "message": told}


class Wanted(OwnersEndpoint):
    @operation(lists=WantedSkill)
    def get(self) -> list[dict[str, str]]:
        """List the Skills that the plan asks for and that are still to be written."""
        return self.page([{"name": name, "subject": said} for name, said in open_gaps().items()])


urls = [
    path("projects/<slug:slug>/skills/", Skills.as_view(), name="api_skills"),
    path("projects/<slug:slug>/skills/versions/", Versions.as_view(), name="api_skill_versions"),
    path("projects/<slug:slug>/skills/wanted/", Wanted.as_view(), name="api_wanted_skills"),
]
