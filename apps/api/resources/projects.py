"""A project is a goal, its people, its work and its app. It is named by its `slug`."""

from typing import Any

from django.http import Http404
from django.urls import path
from django.utils.translation import gettext as _
from rest_framework import serializers as s

from apps.api.authentication import BeyondKey, Signed
from apps.api.endpoints import Endpoint, ProjectEndpoint, ReadersEndpoint, Shape, operation
from apps.api.forms import shape_of, valid
from apps.api.shapes import Event, Project, Step, Worker, as_seen_by
from apps.cells import models as cells
from apps.dashboard.overview import Overview, overview
from apps.dashboard.states import State
from apps.projects import models
from apps.projects.access import projects_of
from apps.projects.changes import TooOften
from apps.swarm.copying import copy_app
from apps.swarm.forms import GoalForm
from apps.swarm.founding import STARTS, TOO_MANY_STARTS, start_project

_UNLISTED = {name: field for name, field in GoalForm.base_fields.items() if name != "is_public"}


class Cell(Shape):
    """One unit of work."""

    id = s.IntegerField()
    name = s.CharField(source="__str__")
    kind = s.ChoiceField(cells.Cell.Kind.choices)
    subject = s.CharField(help_text="The Bee or the feature that it concerns, if any.")
    role = s.ChoiceField(cells.Role.choices)
    status = s.ChoiceField(cells.Cell.Status.choices)
    worker = s.CharField(source="worker.username", allow_null=True, help_text="Who last took it, or finished it.")
    model = s.CharField(help_text="The worker's AI, as they named it.")
    held_until = s.DateTimeField(allow_null=True, help_text="The end of the worker's lease.")
    opened = s.DateTimeField(allow_null=True)
    finished = s.DateTimeField(allow_null=True)


class WhichCells(Shape):
    status = s.ChoiceField(cells.Cell.Status.choices, required=False, help_text="Left out, any but `dropped`.")


class Tally(Shape):
    """Cells by state, counting those that are sure to come."""

    done, checking, working, stuck, open, waiting, total, percent = (s.IntegerField() for _each in range(8))


class Hexagon(Shape):
    """One cell or, in a project with too many to draw, several of one kind and state."""

    name = s.CharField()
    kind = s.ChoiceField(cells.Cell.Kind.choices)
    state = s.ChoiceField(State.choices)
    cells = s.IntegerField()


class Milestone(Shape):
    name = s.CharField()
    state = s.ChoiceField(["done", "current", "ahead"])
    done = s.IntegerField()
    cells = s.IntegerField()


class Branch(Shape):
    """A top-level feature. In a library it counts cells, and in an app, the features that are built as they are."""

    path = s.CharField()
    title = s.CharField()
    done = s.IntegerField()
    total = s.IntegerField()
    boost = s.IntegerField(help_text="From 1, which is none, to 5.")


class Guarded(Shape):
    """Bees, by their latest result before the guards."""

    verified, waiting, arbitrated = (s.IntegerField() for _each in range(3))
    reopened = s.IntegerField(help_text="Shown to be wrong, or sent back by the owner, and not yet built again.")
    one_in = s.IntegerField(allow_null=True, help_text="The weakest figure among the verified.")


class Wait(Shape):
    who = s.ChoiceField(["owner", "contributor"])
    sentence = s.CharField()


class Credit(Shape):
    """A person's or a model's share of the work."""

    name = s.CharField()
    answers = s.IntegerField()
    cells = s.IntegerField()


class PersonsCredit(Credit):
    nectar = s.IntegerField(help_text="What they hold from this project, in milligrams.")


class Finish(Shape):
    """How soon so many people would finish."""

    contributors = s.IntegerField()
    seconds = s.IntegerField()


class Estimate(Shape):
    left = s.IntegerField(help_text="Cells still to do.")
    measured = s.IntegerField(help_text="Finished cells that the pace rests on.")
    cell_seconds = s.IntegerField(allow_null=True, help_text="The median time for a cell, once there is one.")
    forecasts = Finish(many=True)
    enough = s.IntegerField(allow_null=True, help_text="The number beyond which more people would not help.")


class Dashboard(Shape):
    """Its lists are cut short as the page's are."""

    next = Step()
    is_live = s.BooleanField()
    may_open = s.BooleanField(help_text="Whether you may open the live app.")
    tally = Tally()
    comb = Hexagon(many=True)
    milestones = Milestone(many=True)
    branches = Branch(many=True)
    guards = Guarded()
    workers = Worker(many=True)
    worker_count = s.IntegerField()
    waits = Wait(many=True)
    answers = s.IntegerField()
    contributors = PersonsCredit(many=True)
    contributor_count = s.IntegerField()
    models = Credit(many=True)
    estimate = Estimate()
    feed = Event(many=True)


def shown(view: Endpoint, project: models.Project) -> models.Project:
    """Ready for `Project`, unless it has just been deleted."""
    for found in as_seen_by(view.request.user, [project]):
        return found
    raise Http404


def _count_a_start(view: Endpoint) -> None:
    if not STARTS.allows(view.request):
        raise TooOften(TOO_MANY_STARTS)


class Projects(Endpoint):
    @operation(lists=Project, keys=True)
    def get(self) -> list[models.Project]:
        """List the projects that you have a part in, the newest first."""
        mine = projects_of(self.person).select_related("standing").order_by("-created", "id")
        return as_seen_by(self.person, self.page(mine))

    @operation(body=shape_of("NewProject", GoalForm.base_fields), gives=Project, status=201)
    def post(self, **given: Any) -> models.Project:
        """Start a project from a sentence.

        It is private. With `is_public` it also asks the site's operator to list it.
        """
        form = valid(GoalForm(given))
        _count_a_start(self)
        return shown(self, start_project(by=self.person, **form.cleaned_data))


class DevicesProjects(Endpoint):
    who = "Whoever signs the request, if their account lets that device start projects."
    authentication_classes = [Signed]

    @operation(body=shape_of("DevicesProject", _UNLISTED), gives=Project, status=201, keys=True)
    def post(self, **given: Any) -> models.Project:
        """Start a private project from a device.

        The device can then answer its cards. Approving and publishing stay beyond its key.
        """
        if not getattr(self.request.auth, "may_start", False):
            raise BeyondKey(_("This device may not start projects. Run “waggle mcp allow” on it first."))
        form = valid(GoalForm(given))
        _count_a_start(self)
        return shown(self, start_project(by=self.person, **form.cleaned_data))


class OneProject(ReadersEndpoint):
    @operation(gives=Project, keys=True)
    def get(self) -> models.Project:
        """Read a project, and what should happen next in it."""
        return shown(self, self.project)


class ItsDashboard(ReadersEndpoint):
    @operation(gives=Dashboard)
    def get(self) -> Overview:
        """Read a project's dashboard."""
        return overview(self.project, self.request.user)


class Cells(ReadersEndpoint):
    @operation(query=WhichCells, lists=Cell, keys=True)
    def get(self, status: str = "") -> list[cells.Cell]:
        """List a project's cells, the oldest first."""
        found = cells.Cell.objects.select_related("worker").defer("draft", "extra_tests", "notes", "feedback")
        return self.page(found.filter(status=status) if status else found.exclude(status=cells.Cell.Status.DROPPED))


class Copy(ProjectEndpoint):
    who = "Anyone who is signed in, if the project is public and its app is published."

    @operation(gives=Project, status=201)
    def post(self) -> models.Project:
        """Make your own copy of a public app.

        No data comes with it. The gate checks it afresh, and then you can publish it.
        """
        _count_a_start(self)
        return shown(self, copy_app(source=self.project, by=self.person))


urls = [
    path("projects/", Projects.as_view(), name="api_projects"),
    path("me/device/projects/", DevicesProjects.as_view(), name="api_device_projects"),
    path("projects/<slug:slug>/", OneProject.as_view(), name="api_project"),
    path("projects/<slug:slug>/dashboard/", ItsDashboard.as_view(), name="api_dashboard"),
    path("projects/<slug:slug>/cells/", Cells.as_view(), name="api_cells"),
    path("projects/<slug:slug>/copy/", Copy.as_view(), name="api_copy"),
]
