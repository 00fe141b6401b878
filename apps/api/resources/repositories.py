"""A project that was started with a `repository` works on files that its members pin. The site never reaches it."""

from typing import Any

from django.http import Http404
from django.urls import path
from rest_framework import serializers as s

from apps.api.endpoints import ReadersEndpoint, Shape, WorkersEndpoint, operation
from apps.cells.models import Cell
from apps.formats import pins
from apps.formats.files import Json
from apps.projects.access import part_in
from apps.projects.models import MAX_GOAL_LENGTH
from apps.repositories import describing, models
from apps.repositories.proposing import propose_cell


def _path() -> s.CharField:
    return s.CharField(max_length=240, trim_whitespace=False)


class Pin(Shape):
    """With only a path, it is a file that an earlier cell of the branch will write."""

    path = _path()
    blob = s.CharField(required=False, max_length=64, help_text="Git's hash of it, which the site checks.")
    text = s.CharField(required=False, allow_blank=True, trim_whitespace=False, max_length=pins.MOST_BYTES)


class NewRepositoryCell(Shape):
    goal = s.CharField(max_length=MAX_GOAL_LENGTH)
    commit = s.CharField(max_length=64, help_text="The whole hash. All the cells of a branch have the same.")
    branch = s.CharField(required=False, max_length=40, help_text="Left out, that of a cell it overlaps, or a new one.")
    reads = s.ListField(child=Pin(), max_length=pins.MOST_PINS, help_text="With every file that is in `scope` now.")
    scope = s.ListField(child=_path(), max_length=pins.MOST_IN_SCOPE, help_text="To write. A folder ends in /.")


class RepositoryStep(Shape):
    kind = s.ChoiceField(Cell.Kind.choices)
    status = s.ChoiceField(Cell.Status.choices)


class RepositoryCell(Shape):
    number = s.IntegerField(source="cell.number")
    goal = s.CharField(source="cell.goal")
    sentence = s.CharField()
    state = s.ChoiceField(models.RepositoryCell.State.choices, source="cell.state")
    branch = s.CharField(source="cell.branch")
    commit = s.CharField(source="cell.commit")
    reads = s.ListField(child=s.CharField(), source="cell.reads")
    scope = s.ListField(child=s.CharField(), source="cell.scope")
    waits_for = s.ListField(child=s.IntegerField(), help_text="The numbers of the cells that it overlaps.")
    steps = RepositoryStep(many=True)
    tests_passed = s.IntegerField(source="cell.tests_passed")
    unchecked = s.ListField(child=s.CharField(), source="cell.unchecked", help_text="Changed, and run by no test.")


class DiffLine(Shape):
    text = s.CharField(help_text="A line of a unified diff.")


class ChangedFile(Shape):
    path = s.CharField()
    kind = s.ChoiceField(["new", "changed", "deleted"])
    lines = DiffLine(many=True)


class ReviewersWords(Shape):
    summary = s.CharField()
    remarks = s.ListField(child=s.CharField())


class WholeRepositoryCell(RepositoryCell):
    hash = s.CharField(source="cell.hash", help_text="What the owner's acts on it take.")
    conflicts = s.ListField(child=s.CharField(), help_text="Warnings for the owner, before they approve it.")
    changes = ChangedFile(many=True, help_text="Only for the team, as is the review.")
    review = ReviewersWords(allow_null=True)


class WhichBranch(Shape):
    branch = s.CharField(required=False, max_length=200)


class Cells(ReadersEndpoint):
    @operation(query=WhichBranch, lists=RepositoryCell, keys=True)
    def get(self, branch: str = "") -> list[Json]:
        """List a project's repository cells, the newest first.

        Those of a `branch` leave out any that were dropped.
        """
        cells = describing.cells_for(part_in(self.request.user, self.project))
        its = cells.filter(branch=branch).exclude(state=models.RepositoryCell.State.DROPPED)
        return describing.described(self.page(its if branch else cells))


class Proposals(WorkersEndpoint):
    who = "The owner and members of a project that is on a repository."

    @operation(body=NewRepositoryCell, gives=RepositoryCell, status=201, keys=True)
    def post(self, **given: Any) -> Json:
        """Propose a repository cell.

        Once the owner approves it, its files are on cards, which everyone who works on the project can read.
        """
        cell = propose_cell(project=self.project, by=self.person, **given)
        return describing.described([cell])[0]


class OneCell(ReadersEndpoint):
    @operation(gives=WholeRepositoryCell)
    def get(self, number: int) -> Json:
        """Read a repository cell, with what it changes."""
        if said := describing.described_whole(number, part_in(self.request.user, self.project)):
            return said
        raise Http404


urls = [
    path("projects/<slug:slug>/repository/cells/", Cells.as_view(), name="api_repository_cells"),
    path("projects/<slug:slug>/repository/proposals/", Proposals.as_view(), name="api_repository_proposals"),
    path("projects/<slug:slug>/repository/cells/<id:number>/", OneCell.as_view(), name="api_repository_cell"),
]
