"""Shapes that several resources show."""

from collections.abc import Iterable
from typing import Any

from django.urls import reverse
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers as s

from apps.api.endpoints import Shape, asking
from apps.api.forms import shape_of
from apps.beekeeping.acts.base import words
from apps.dashboard.standings import with_standings
from apps.projects import models
from apps.projects.access import Person as Viewer
from apps.projects.scope import in_projects
from apps.swarm.steps import Next, next_step
from apps.teams.confidence import allowed_models
from apps.wording.stored import translated

Role = models.Membership.Role

Reason = shape_of("Reason", {"reason": words()})


def sentences(about: str | None = None, **options: Any) -> s.ListField:
    return s.ListField(child=s.CharField(), help_text=about, **options)


class Stored(s.CharField):
    """Text that Waggle keeps in English, shown in the reader's language."""

    def to_representation(self, value: str) -> str:
        return translated(value)


class Link(s.CharField):
    """A path of this site, shown as a whole address."""

    def to_representation(self, value: str) -> str:
        return str(value and asking.get().build_absolute_uri(value))


class Person(Shape):
    id = s.IntegerField()
    name = s.CharField(source="username")


class Done(Shape):
    message = s.CharField(help_text="What happened, for a person.")


class Step(Shape):
    """The one thing that should happen next in a project."""

    code = s.ChoiceField(
        [
            ("card", "A card waits for an answer"),
            ("checking", "The gate is at work"),
            ("approve", "The owner must approve the plan"),
            ("pinned", "The owner must decide on a repository cell"),
            ("unpinned", "A repository has no cell yet"),
            ("verified", "A repository's approved cells are all verified"),
            ("split", "The owner must approve a split"),
            ("skill", "The owner must adopt or decline a Skill"),
            ("stuck", "The owner must free a cell"),
            ("dispute", "A test is disputed"),
            ("interrupted", "The owner must have the app checked again"),
            ("publish", "The owner may publish"),
            ("live", "The app is live, or the library published"),
            ("paused", "The owner has paused it"),
            ("idle", "Nothing is built or being built"),
            ("closed", "It has been taken down"),
        ]
    )
    text = s.CharField()
    url = Link(help_text="The page for it, if you may use it.")


class ProjectName(Shape):
    slug = s.CharField()
    name = s.CharField()


class AllowedModels(Shape):
    kinds = s.ListField(child=s.ChoiceField(models.Project.ModelKind.choices))
    names = s.ListField(child=s.CharField(), help_text="Shell patterns, in any case. With none, any name will do.")


class Project(ProjectName):
    goal = s.CharField()
    summary = s.CharField(source="standing.summary", help_text="From the plan that was last approved or published.")
    listing = s.ChoiceField(models.Project.Listing.choices)
    is_taken_down = s.BooleanField()
    notice = s.SerializerMethodField(help_text="For the owner: why the operator refused it, or took it down.")
    audience = s.ChoiceField(models.Project.Audience.choices, help_text="Who may open its app.")
    independence = s.ChoiceField(models.Project.Independence.choices)
    allowed_models = s.SerializerMethodField(help_text="Those that may be shown its cards. Null if it is public.")
    role = s.ChoiceField(Role.choices, source="part", allow_null=True, help_text="Yours, if you have one.")
    next = s.SerializerMethodField()
    app = s.SerializerMethodField(help_text="The address of its app, once that is published.")
    is_library = s.BooleanField()
    repository = s.CharField(help_text="Its address, if the project works on one.")
    base_branch = s.CharField()
    library = s.SerializerMethodField(help_text="The address of a library's page, once it is published.")
    cells = s.IntegerField(source="standing.cells")
    cells_done = s.IntegerField(source="standing.done")
    answers = s.IntegerField(source="standing.answers")
    contributors = s.IntegerField(source="standing.contributors")
    created = s.DateTimeField()
    changed = s.DateTimeField()

    def get_notice(self, project: Any) -> str:
        return str(project.notice) if project.part == Role.OWNER else ""

    @extend_schema_field(AllowedModels(allow_null=True))
    def get_allowed_models(self, project: models.Project) -> Any:
        return allowed_models(project)

    @extend_schema_field(Step)
    def get_next(self, project: Any) -> dict[str, str]:
        step: Next = next_step(project.standing.situation, project, project.part or "")
        return {"code": step.code, "text": step.text, "url": self._link(step.url)}

    def get_app(self, project: models.Project) -> str | None:
        return self._link(reverse("live", args=[project.slug])) if project.standing.is_live else None

    def get_library(self, project: models.Project) -> str | None:
        return self._link(reverse("library", args=[project.slug])) if project.published else None

    def _link(self, path: str) -> str:
        return str(path and asking.get().build_absolute_uri(path))


def as_seen_by(viewer: Viewer, projects: Iterable[models.Project]) -> list[models.Project]:
    """Makes them ready for `Project`. Fetch a list with `select_related("standing")`."""
    found: list[Any] = with_standings(projects)
    with in_projects(*(project.id for project in found)):
        parts = dict(models.Membership.objects.filter(user=viewer.pk or 0).values_list("project", "role"))
    for project in found:
        project.part = parts.get(project.id)
    return found


class Event(Shape):
    """Something that happened in a project. Each reader hears only what their role allows."""

    project = ProjectName()
    number = s.IntegerField(help_text="Its place in the project's registry.")
    position = s.IntegerField(help_text="Its place among the events of the whole site.")
    at = s.DateTimeField()
    kind = s.CharField(help_text="Such as `answer.submitted`, `cell.checked` or `release.published`.")
    who = s.CharField(help_text="A person's name, or empty.")
    sentence = s.CharField()
    tone = s.ChoiceField(["good", "bad", "plain"])


class Worker(Shape):
    """One person with one card."""

    project = s.CharField(source="slug")
    who = s.CharField()
    model = s.CharField()
    role = s.CharField()
    cell = s.CharField(help_text="The name of one of the card's cells.")
    cells = s.IntegerField()
    is_being_checked = s.BooleanField()
