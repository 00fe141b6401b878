"""Approval by looking: each example as a strip of real screens, and the preview as two people side by side."""

from uuid import UUID

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import path
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from apps.beekeeping.films import kept_film, make_film
from apps.cells.parts import working_files
from apps.formats import sentences
from apps.formats.app import App
from apps.formats.examples import checks_something, people_in
from apps.formats.files import Json, of_kinds
from apps.formats.text import legible
from apps.hives.access import PERSONAS
from apps.hives.models import Hive
from apps.hives.programs import compiled
from apps.projects.access import owned_by
from apps.projects.models import Project
from apps.projects.scope import in_projects


class Showing:
    """A project's examples: those of the release on preview, or else the live one, and any that are only planned."""

    def __init__(self, project: Project) -> None:
        self.project = project
        with in_projects(project.id):
            releases = {hive.kind: hive.release for hive in Hive.objects.select_related("release")}
            self.release = releases.get(Hive.Kind.PREVIEW) or releases.get(Hive.Kind.LIVE)
            app = compiled(project.id, self.release.id).app if self.release else App()
            self._planned = App.parse(of_kinds(working_files(), "example")).all("example")
        self.has_preview = Hive.Kind.PREVIEW in releases
        self.is_live = self.release == releases.get(Hive.Kind.LIVE)
        self.style = app.all("style").get("style.css", "")
        self._built = app.all("example")
        self.names = sorted(self._built | self._planned)
        self.film: dict[str, list[Json]] | None = None

    def fetch_film(self, request: HttpRequest) -> None:
        """A page comes at once, and its own second request waits for the examples to be played."""
        if self.release:
            with in_projects(self.project.id):
                self.film = (make_film if "HX-Request" in request.headers else kept_film)(self.release)

    def example(self, name: str) -> Json:
        example, strip = self._built.get(name) or self._planned[name], (self.film or {}).get(name, [])
        scenes = [scene | {"steps": [_line(step) for step in scene["steps"]]} for scene in strip]
        played = sum(len(scene["steps"]) for scene in strip)
        screens = [cell["screen"] for scene in strip for cell in scene["people"] if "screen" in cell]
        looked_at = [each for each in screens if each["lookedAt"]]
        return legible(
            {
                "name": name,
                "title": example["title"],
                "setting": sentences.setting(example),
                "people": people_in(example),
                "length": len(example["steps"]),
                "built": name in self._built,
                "waiting": name in self._built and self.film is None,
                "outdated": bool(self._planned) and self._planned.get(name) != example,
                "scenes": scenes,
                "played": played,
                "rest": [sentences.step_sentence(step) for step in example["steps"][played:]],
                "poster": next(reversed(looked_at or screens), None),
            }
        )


def _line(step: Json) -> Json:
    return {"sentence": sentences.step_sentence(step), "checks": checks_something({"steps": [step]})}


@require_safe
def examples_page(request: HttpRequest, project_id: UUID) -> HttpResponse:
    showing = Showing(get_object_or_404(owned_by(request.user), id=project_id))
    showing.fetch_film(request)
    examples = [showing.example(name) for name in showing.names]
    context = {"title": _("Examples"), "project": showing.project, "showing": showing, "examples": examples}
    return render(request, "beekeeping/looking_examples.html", context)


@require_safe
def example_page(request: HttpRequest, project_id: UUID, name: str) -> HttpResponse:
    showing = Showing(get_object_or_404(owned_by(request.user), id=project_id))
    if name not in showing.names:
        raise Http404
    showing.fetch_film(request)
    example, at = showing.example(name), showing.names.index(name)
    context = {
        "title": example["title"],
        "project": showing.project,
        "showing": showing,
        "example": example,
        "example_name": name,
        "previous": showing.names[at - 1] if at else None,
        "next": next(iter(showing.names[at + 1 :]), None),
    }
    return render(request, "beekeeping/looking_example.html", context)


@require_safe
def together(request: HttpRequest, project_id: UUID) -> HttpResponse:
    project = get_object_or_404(owned_by(request.user), id=project_id)
    with in_projects(project.id):
        personas = PERSONAS if Hive.objects.filter(kind=Hive.Kind.PREVIEW).exists() else ()
    context = {"title": _("Try it as two people"), "project": project, "personas": personas}
    return render(request, "beekeeping/looking_together.html", context)


urls = [
    path("examples/", examples_page, name="examples"),
    path("examples/<str:name>/", example_page, name="example"),
    path("together/", together, name="together"),
]
