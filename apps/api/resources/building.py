"""What an owner reads while an app is built. The hashes, ids and names here are those that the acts take."""

from django.db.models import Exists, OuterRef, Q
from django.http import Http404
from django.urls import path
from rest_framework import serializers as s

from apps.api.endpoints import OwnersEndpoint, Shape, operation
from apps.api.shapes import Stored, sentences
from apps.beekeeping.checked import described_suites
from apps.beekeeping.films import make_film
from apps.beekeeping.looking import Showing
from apps.beekeeping.pages import project_context
from apps.cells.models import Cell
from apps.cells.parts import working_files
from apps.formats.app import App
from apps.formats.files import Json, of_kinds
from apps.formats.scripts import script_of
from apps.hives.models import Release
from apps.hives.programs import compiled
from apps.review import models as review
from apps.review.approvals import ways_back
from apps.review.disputes import pending_disputes


class Rights(Shape):
    """Who may do what with one collection, in sentences."""

    name, description, read, add, change = (s.CharField() for _each in range(5))


class PlannedExample(Shape):
    name = s.CharField()
    title = s.CharField()
    setting = sentences()
    steps = sentences()
    script = s.CharField(help_text="As the act `write_example` takes it.")
    structure = s.DictField(help_text="The example's file.")


class Line(Shape):
    mark = s.ChoiceField(["added", "removed", "kept"])
    text = s.CharField()


class Difference(Shape):
    heading = s.CharField()
    lines = Line(many=True)


class Plan(Shape):
    hash = s.CharField(allow_null=True, help_text="What an approval names. An imported app has none.")
    is_approved = s.BooleanField()
    name = s.CharField()
    summary = s.CharField()
    look = s.CharField(default="")
    actions = sentences()
    assumptions = sentences(default=list)
    questions = sentences("What the Scout would like to know. Reply with the act `correct`.", default=list)
    rights = Rights(source="data", many=True)
    examples = PlannedExample(many=True)
    requests = sentences("If it is a change that waits for approval, what you asked for.")
    differences = Difference(many=True, help_text="How such a change differs from the plan that you last approved.")
    structure = s.DictField(help_text="The file `plan.json`.")


class Example(Shape):
    name = s.CharField()
    title = s.CharField()
    people = sentences()
    is_built = s.BooleanField(source="built", help_text="Whether a release has it, so that it can be played.")
    is_outdated = s.BooleanField(source="outdated", help_text="Whether the plan has changed it since.")


class SceneStep(Shape):
    sentence = s.CharField()
    checks = s.BooleanField()


class Scene(Shape):
    """One press, with the typing before it and the looking after it."""

    steps = SceneStep(many=True)
    failed = s.BooleanField(default=False)
    people = s.ListField(child=s.DictField(), help_text="Each person's `name` and, if it matters, their `screen`.")


class PlayedExample(Example):
    is_waiting = s.BooleanField(source="waiting", help_text="Another app is being played. Ask again in a moment.")
    scenes = Scene(many=True)
    rest = sentences("The steps that were not played.")


class SuiteVersion(Shape):
    number = s.IntegerField()
    model = s.CharField()
    created = s.DateTimeField()
    mutants = s.IntegerField(allow_null=True, help_text="Mistakes planted to test the tests.")
    noticed = s.IntegerField(allow_null=True)
    score = s.DictField(child=s.FloatField(), allow_null=True)


class Suite(Shape):
    """The tests of one Bee."""

    bee = s.CharField()
    title = s.CharField()
    rules = sentences()
    tests = sentences()
    hidden = s.IntegerField(help_text="How many more are kept secret.")
    properties = sentences()
    versions = SuiteVersion(many=True)
    can_return = s.BooleanField(help_text="Whether the act `return_tests` applies.")


class StuckCell(Shape):
    id = s.IntegerField()
    name = s.CharField(source="__str__")
    feedback = s.ListField(child=Stored(), help_text="What went wrong.")
    ways_back = s.SerializerMethodField(help_text="What the act `send_back` takes as `to`.")
    can_accept_tests = s.BooleanField(help_text="Whether the act `accept_tests` applies.")

    def get_ways_back(self, cell: Cell) -> list[str]:
        return ways_back(cell)


class Dispute(Shape):
    id = s.IntegerField()
    cell = s.IntegerField(source="cell_id")
    sentence = Stored(help_text="What the test says.")
    reason = s.CharField(help_text="Why the Builder thinks it wrong.")


class ThePlan(OwnersEndpoint):
    @operation(gives=Plan, also={204: None})
    def get(self) -> Json:
        """Read the plan and its examples.

        There is none until the Scout's first answer is accepted.
        """
        if "plan" not in (page := project_context(self.project)):
            return None
        if release := page["progress"].on_offer:
            app = compiled(self.project.id, release.id).app
        else:
            app = App.parse(of_kinds(working_files(), "plan", "example"))
        files = app.all("example")
        return page["plan"] | {
            "hash": page.get("plan_hash"),
            "is_approved": page["progress"].approved,
            "examples": [
                each | {"script": "\n".join(script_of(file)), "structure": file}
                for each in page["plan"]["examples"]
                if (file := files.get(each["name"]))
            ],
            "requests": page.get("requests", []),
            "differences": page.get("differences", []),
            "structure": app.plan,
        }


class Examples(OwnersEndpoint):
    @operation(lists=Example)
    def get(self) -> list[Json]:
        """List the examples, whether built or only planned."""
        showing = Showing(self.project)
        return [showing.example(name) for name in self.page(showing.names)]


class OneExample(OwnersEndpoint):
    @operation(gives=PlayedExample)
    def get(self, example: str) -> Json:
        """Watch an example, as screens.

        The first request for a release plays them all, which takes a few seconds.
        """
        if example not in (showing := Showing(self.project)).names:
            raise Http404
        showing.film = make_film(showing.release) if showing.release else None
        return showing.example(example)


class Tests(OwnersEndpoint):
    @operation(lists=Suite)
    def get(self) -> list[Json]:
        """Read the tests of the latest release."""
        release = Release.objects.order_by("number").last()
        app = compiled(self.project.id, release.id).app if release else App()
        bees = self.page(list(app.contracts))
        return described_suites(release, app, bees) if release else []


class Stuck(OwnersEndpoint):
    @operation(lists=StuckCell)
    def get(self) -> list[Cell]:
        """List the cells that cannot get past their checks."""
        same = {name: OuterRef(name) for name in ("subject", "basis")}
        is_built = Exists(Cell.objects.filter(kind=Cell.Kind.BEE, status=Cell.Status.DONE, **same))
        stuck = Cell.objects.filter(status=Cell.Status.STUCK).defer("draft")
        return self.page(stuck.annotate(can_accept_tests=Q(is_built, kind=Cell.Kind.TESTS)))


class Disputes(OwnersEndpoint):
    @operation(lists=Dispute)
    def get(self) -> list[review.Dispute]:
        """List the disputed tests that wait for a ruling."""
        return self.page(pending_disputes())


urls = [
    path("projects/<slug:slug>/plan/", ThePlan.as_view(), name="api_plan"),
    path("projects/<slug:slug>/examples/", Examples.as_view(), name="api_examples"),
    path("projects/<slug:slug>/examples/<str:example>/", OneExample.as_view(), name="api_example"),
    path("projects/<slug:slug>/tests/", Tests.as_view(), name="api_tests"),
    path("projects/<slug:slug>/stuck/", Stuck.as_view(), name="api_stuck"),
    path("projects/<slug:slug>/disputes/", Disputes.as_view(), name="api_disputes"),
]
