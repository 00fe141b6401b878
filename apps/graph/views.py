from dataclasses import replace

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from apps.formats.files import Json
from apps.formats.text import legible
from apps.graph.drawing import drawings, groups_of
from apps.graph.nodes import LONGEST_QUERY, MOST_EDGES, PARTS, Kind, Neighbourhood
from apps.graph.public import PublicGraph
from apps.graph.within import ProjectGraph
from apps.projects.access import access_within, projects_of
from apps.projects.scope import in_projects

_IN_A_GROUP, _ON_A_PAGE = 4, 20


def _drawn(request: HttpRequest, near: Neighbourhood) -> Json:
    """A few of each group, or a page of the one that `only` names."""
    groups, page = groups_of(near), None
    if only := next((group for group in groups if group.key == request.GET.get("only")), None):
        page = Paginator(only.nodes, _ON_A_PAGE).get_page(request.GET.get("page"))
        groups = [replace(only, nodes=list(page))]
    for group in groups if page is None else ():
        # The link to the rest takes the room of one.
        if (more := len(group.nodes) - _IN_A_GROUP) > 1:
            group.nodes, group.more = group.nodes[:_IN_A_GROUP], more
    return {"near": near, "drawings": drawings(near.node, groups), "page": page, "is_part": near.node.kind in PARTS}


def _explore(request: HttpRequest, graph: PublicGraph | ProjectGraph) -> HttpResponse:
    words, wanted = legible(request.GET.get("q", "")[:LONGEST_QUERY].strip()), request.GET.get("node", "")
    found = graph.find(words)
    if not wanted and found and (words or found[0].kind in PARTS):
        wanted = found[0].id
    context = {
        "project": graph.project,
        "words": words,
        "longest": LONGEST_QUERY,
        "most": MOST_EDGES,
        "found": sorted(found, key=lambda node: Kind.values.index(node.kind)),
    }
    return render(request, "graph/graph.html", context | (_drawn(request, graph.around(wanted)) if wanted else {}))


@require_safe
def public_graph(request: HttpRequest) -> HttpResponse:
    return _explore(request, PublicGraph())


@require_safe
def project_graph(request: HttpRequest, slug: str) -> HttpResponse:
    project = access_within(projects_of, request.user, slug)
    with in_projects(project.id):
        return _explore(request, ProjectGraph(project, request.user))
