"""One project's graph, from its working files, for those who have a part in it."""

from collections.abc import Iterator
from functools import cached_property
from itertools import groupby, islice

from django.db.models import Q

from apps.catalogue.models import Item, Use
from apps.cells.models import Part
from apps.formats.app import App
from apps.graph.deriving import Parts, described, design_edges, failure_edges, part_at, tested
from apps.graph.nodes import (
    MOST_FOUND,
    Edge,
    Kind,
    Neighbourhood,
    Node,
    Relation,
    address_of,
    around,
    error_node,
    with_id,
)
from apps.graph.public import sources_of
from apps.graph.skills import Skills
from apps.hives.faults import faults_of
from apps.memory.models import Experience
from apps.projects.access import Person, part_in
from apps.projects.fields import mentioning
from apps.projects.models import Membership, Project
from apps.releases.history import live_hive
from apps.review.suites import hidden_tests

Failure = Experience.Failure

_OF_A_BEE_IN_A_RUN = {"crashed": Failure.CRASH, "limit": Failure.LIMIT}


class ProjectGraph:
    """The project must be in scope."""

    def __init__(self, project: Project, reader: Person) -> None:
        self.project, self.reader, self.skills = project, reader, Skills(project)
        rows = Part.objects.order_by("path").values_list("path", "artifact__skill")
        self.provenance = [(part, named) for path, named in rows if (part := part_at(path))]

    @cached_property
    def parts(self) -> Parts:
        delisted = set(Item.objects.filter(project=self.project, is_listed=False).values_list("kind", "name"))
        return {part: Node(*part, self.project, is_listed=part not in delisted) for part, _named in self.provenance}

    def _app(self, name: str) -> App:
        """The design, and the tests of one Bee."""
        design = Q(path__endswith="/contract.json") | Q(path__startswith="honey/") | Q(path__startswith="calls/")
        if self.project.is_library:
            # It may have thousands, so only those are read that can have an edge to this one.
            design &= Q(path__contains=f"/{name}") | mentioning("artifact__text", [name]) if name else Q(pk__in=[])
        wanted = design | Q(path__endswith=".dance.json") | Q(path=f"bees/{name}/tests.json")
        return App.parse(dict(Part.objects.filter(wanted).values_list("path", "artifact__text")))

    def _from_runs(self, app: App) -> Iterator[Edge]:
        """Where the live app has gone wrong, which only its owner is told."""
        hive = live_hive() if part_in(self.reader, self.project) == Membership.Role.OWNER else None
        for fault in (each.kept for each in faults_of(hive) if each.kept and "dance" in each.kept) if hive else ():
            steps = app.dances.get(fault["dance"], {"steps": []})["steps"]
            bees = [(Kind.BEE, step.get("alias", "")) for step in steps if step["id"] == fault["step"]]
            error = error_node(_OF_A_BEE_IN_A_RUN.get(fault["code"], Failure.WRONG))
            blamed = [(Kind.DANCE, fault["dance"]), *(bees if fault["code"] in _OF_A_BEE_IN_A_RUN else [])]
            yield from (Edge(self.parts[each], Relation.FAILED_WITH, error) for each in blamed if each in self.parts)

    def _history(self, app: App) -> Iterator[Edge]:
        for part, named in self.provenance:
            yield from self.skills.writing(self.parts[part], named)
        yield from self.skills.edges()
        failures = Experience.objects.exclude(failure="").only("subject", "failure", "problem").order_by("id")
        yield from failure_edges(failures, self.parts)
        yield from self._from_runs(app)
        for use, source in sources_of(Use.objects.filter(end__in=["", Use.End.OWNED])):
            if bee := self.parts.get((Kind.BEE, use.bee)):
                yield Edge(bee, Relation.IMPROVED_FROM if use.end else Relation.REUSED_FROM, source)

    def _nodes(self, edges: list[Edge]) -> list[Node]:
        """Those that have a page here. A Bee in BeeHub has its page there."""
        ends = (end for edge in edges for end in (edge.source, edge.target) if end.project in (None, self.project))
        return [*dict.fromkeys([*self.parts.values(), *ends, *map(self.skills.node, self.skills.own)])]

    def around(self, node_id: str) -> Neighbourhood:
        app = self._app(name := address_of(node_id).part)
        edges = [*design_edges(app, self.parts), *self._history(app)]
        if name in app.contracts:
            hidden = hidden_tests(tests := app.all("tests").get(name, {}).get("examples", []))
            shown = [test for index, test in enumerate(tests) if index not in hidden] + app.calls_to(name)
            edges += tested(self.parts[Kind.BEE, name], app.contracts[name], shown)
        node = with_id([*self._nodes(edges), *map(error_node, Failure.values)], node_id)
        return around(node and described(node, app), edges)

    def find(self, words: str) -> list[Node]:
        """By name, and no more than `MOST_FOUND` of a kind."""
        nodes = self._nodes([*self._history(App())])
        named = [node for node in nodes if "".join(words.casefold().split()) in node.label.casefold().replace(" ", "")]
        named.sort(key=lambda node: Kind.values.index(node.kind))
        return [node for _kind, some in groupby(named, lambda node: node.kind) for node in islice(some, MOST_FOUND)]
