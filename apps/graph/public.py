"""BeeHub's graph, which anyone may read. Each query asks whether a project is public now."""

from collections.abc import Iterable, Iterator

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.http import Http404
from django.shortcuts import get_object_or_404

from apps.catalogue.access import public_items, public_uses
from apps.catalogue.describing import shown_tests
from apps.catalogue.models import Item, Use
from apps.catalogue.search import search
from apps.formats.app import App
from apps.formats.files import of_kinds
from apps.graph.deriving import blamed_in, design_edges, failure_edges, part_at, tested
from apps.graph.lineage import forks
from apps.graph.nodes import (
    MOST_EDGES,
    MOST_FOUND,
    Address,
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
from apps.graph.skills import Skills
from apps.memory.models import Experience
from apps.projects.access import listed
from apps.projects.fields import mentioning
from apps.projects.scope import across_projects
from apps.skills.provenance import Mention

# One more than is shown, so that a cut can be told.
_MOST = MOST_EDGES + 1


def node_of(item: Item) -> Node:
    return Node(Kind(item.kind), item.name, item.project, about=item.description, is_listed=item.is_listed)


def sources_of(uses: QuerySet[Use]) -> list[tuple[Use, Node]]:
    """Each with the Bee that it took, while that is in BeeHub."""
    found = uses.filter(Exists(public_items().filter(id=OuterRef("version__item")))).order_by("id")
    return [(use, node_of(use.version.item)) for use in found.select_related("version__item__project") if use.version]


def _told_failures() -> QuerySet[Experience]:
    """Those that other projects' cards may hear of."""
    with across_projects():
        told = Experience.objects.filter(result__in=[Experience.Result.CURED, Experience.Result.STUCK])
    return told.filter(project__in=listed()).only("project", "subject", "failure", "problem").order_by("-id")


def _written(item: Item, skills: Skills) -> Iterator[Edge]:
    for path, maker in item.current.makers.items() if item.current else ():
        if part_at(path) == (item.kind, item.name):
            yield from skills.writing(node_of(item), maker["skill"])


def _elsewhere(bee: Item) -> Iterator[Edge]:
    """What other projects have made of it."""
    theirs = Q(project=OuterRef("project"), version__item=bee)
    changed = public_items().filter(Exists(forks().filter(theirs, bee=OuterRef("name"))), kind=Item.Kind.BEE)
    yield from (Edge(node_of(each), Relation.IMPROVED_FROM, node_of(bee)) for each in changed.order_by("-id")[:_MOST])
    uses = public_uses().filter(version__item=bee, end="")
    names = set(uses.values_list("project", "bee"))
    dances = public_items().filter(kind=Item.Kind.DANCE, project__in=uses.values("project")).select_related("current")
    calling = dances.filter(mentioning("current__calls", {bee.name, *(name for _project, name in names)}))
    for dance in calling.defer("current__files").order_by("-id")[:_MOST]:
        if dance.current and any((dance.project_id, name) in names for name in dance.current.calls):
            yield Edge(node_of(dance), Relation.CONTAINS, node_of(bee))


def _of_item(item: Item) -> Iterable[Edge]:
    theirs = public_items().filter(project=item.project).select_related("current").defer("details")
    if item.project.is_library:
        # It may have thousands, so only those are read that can have an edge to this one.
        near = mentioning("current__files", [item.name]) | Q(kind=Item.Kind.DANCE)
        named = [part[1] for path in item.current.files if (part := part_at(path))] if item.current else []
        theirs = theirs.filter(near | Q(name__in=[*named, *(item.current.calls if item.current else [])]))
    items, uses = [item, *theirs.order_by("id")[: 2 * _MOST]], public_uses().filter(project=item.project)
    parts = {(each.kind, each.name): node_of(each) for each in items}
    files = {path: text for each in items if each.current for path, text in each.current.files.items()}
    node, edges = node_of(item), list[Edge]()
    for use, source in sources_of(uses.filter(end__in=["", Use.End.OWNED])):
        if use.end and (Kind.BEE, use.bee) == (item.kind, item.name):
            edges.append(Edge(node, Relation.IMPROVED_FROM, source))
        elif not use.end and use.version and parts.setdefault((Kind.BEE, use.bee), source) == source:
            files[f"bees/{use.bee}/contract.json"] = use.version.files[f"bees/{source.name}/contract.json"]
    app = App.parse(of_kinds(files, "contract", "honey", "dance"))
    failures = _told_failures().filter(Q(subject=item.name) | Q(problem__contains=item.name), project=item.project)
    edges += [*design_edges(app, parts), *failure_edges(failures, parts), *_written(item, Skills(item.project))]
    if item.kind == Item.Kind.BEE and item.current:
        edges += [*_elsewhere(item), *tested(node, app.contracts[item.name], shown_tests(item.current))]
    return edges


def _around_part(wanted: Address, node_id: str) -> Neighbourhood:
    kind = Kind.BEE if wanted.kind == Kind.TEST else wanted.kind
    items = public_items().select_related("current")
    item = get_object_or_404(items, project__slug=wanted.slug, kind=kind, name=wanted.part)
    edges = list(_of_item(item))
    return around(with_id([node_of(item), *(edge.target for edge in edges)], node_id), edges)


def _around_skill(wanted: Address, node_id: str) -> Neighbourhood:
    skills = Skills(get_object_or_404(listed(), slug=wanted.slug) if wanted.slug else None)
    name, _at, version = wanted.name.partition("@")
    items = public_items().filter(mentioning("current__makers", [str(Mention(name, version, bool(wanted.slug)))]))
    items = items.filter(project=skills.project) if skills.project else items
    newest = list(items.select_related("current").defer("details", "current__files").order_by("-id")[:_MOST])
    edges = [*skills.edges(), *(edge for item in newest for edge in _written(item, skills))]
    node = with_id([*skills.known.values(), *(edge.source for edge in edges)], node_id)
    return around(node, edges, is_cut=len(newest) == _MOST)


def _around_error(wanted: Address) -> Neighbourhood:
    if wanted.slug or wanted.name not in Experience.Failure.values:
        raise Http404
    latest, node = list(_told_failures().filter(failure=wanted.name)[:_MOST]), error_node(wanted.name)
    blamed = {(each.project_id, *blamed_in(each)) for each in latest}
    items = public_items().filter(project__in={each[0] for each in blamed}, name__in={each[2] for each in blamed})
    found = (each for each in items.order_by("-id") if (each.project_id, each.kind, each.name) in blamed)
    edges = (Edge(node_of(each), Relation.FAILED_WITH, node) for each in found)
    return around(node, edges, is_cut=len(latest) == _MOST)


class PublicGraph:
    project = None

    def around(self, node_id: str) -> Neighbourhood:
        wanted = address_of(node_id)
        if wanted.kind == Kind.ERROR:
            return _around_error(wanted)
        return (_around_skill if wanted.kind == Kind.SKILL else _around_part)(wanted, node_id)

    def find(self, words: str) -> list[Node]:
        """BeeHub's best for the words, or its newest, and then the site's Skills and the kinds of failure."""
        others = [*Skills(None).known.values(), *map(error_node, Experience.Failure.values)]
        named = [node for node in others if words.casefold() in node.label.casefold()]
        return [*map(node_of, search(words, limit=MOST_FOUND)), *named]
