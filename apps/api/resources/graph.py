"""The knowledge graph: BeeHub's, which needs no token, and each project's."""

from django.urls import path
from rest_framework import serializers as s

from apps.api.endpoints import ProjectEndpoint, PublicEndpoint, Shape, operation
from apps.api.shapes import ProjectName
from apps.graph import nodes
from apps.graph.public import PublicGraph
from apps.graph.within import ProjectGraph
from apps.projects.access import projects_of


class NodeSearch(Shape):
    q = s.CharField(max_length=nodes.LONGEST_QUERY, default="", allow_blank=True, help_text="Words to search for.")


class WhichNode(Shape):
    node = s.CharField(max_length=250, help_text="A node's id, such as `bee:todo/AddBee`.")


class Node(Shape):
    id = s.CharField()
    kind = s.ChoiceField(nodes.Kind.choices)
    name = s.CharField(source="label")
    project = ProjectName(allow_null=True, help_text="Null for a kind of failure, and for a Skill of the site's.")
    is_listed = s.BooleanField(help_text="False once BeeHub has delisted it.")


class NodeInFull(Node):
    about = s.CharField()


class Edge(Shape):
    start = Node(source="source")
    relation = s.ChoiceField(nodes.Relation.choices)
    end = Node(source="target")


class Neighbourhood(Shape):
    node = NodeInFull()
    edges = Edge(many=True, help_text="No more than 500.")
    is_cut = s.BooleanField(help_text="It may have more edges than these.")


class PublicNodes(PublicEndpoint):
    @operation(query=NodeSearch, lists=Node)
    def get(self, q: str) -> list[nodes.Node]:
        """Find nodes in BeeHub's graph.

        It lists BeeHub's 48 best or newest, and then the site's Skills and the kinds of failure.
        """
        return self.page(PublicGraph().find(q))


class PublicEdges(PublicEndpoint):
    @operation(query=WhichNode, gives=Neighbourhood)
    def get(self, node: str) -> nodes.Neighbourhood:
        """Read a node of BeeHub's graph, with its edges."""
        return PublicGraph().around(node)


class _InProject(ProjectEndpoint):
    who = "The project's owner, members, observers and volunteers."
    within = projects_of


class ProjectNodes(_InProject):
    @operation(query=NodeSearch, lists=Node)
    def get(self, q: str) -> list[nodes.Node]:
        """Find nodes in the project's graph by name, up to 48 of each kind."""
        return self.page(ProjectGraph(self.project, self.person).find(q))


class ProjectEdges(_InProject):
    @operation(query=WhichNode, gives=Neighbourhood)
    def get(self, node: str) -> nodes.Neighbourhood:
        """Read a node of the project's graph, with its edges."""
        return ProjectGraph(self.project, self.person).around(node)


urls = [
    path("beehub/graph/", PublicNodes.as_view(), name="api_beehub_nodes"),
    path("beehub/graph/edges/", PublicEdges.as_view(), name="api_beehub_edges"),
    path("projects/<slug:slug>/graph/", ProjectNodes.as_view(), name="api_nodes"),
    path("projects/<slug:slug>/graph/edges/", ProjectEdges.as_view(), name="api_edges"),
]
