"""What the graph is made of."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from django.db import models
from django.http import Http404
from django.utils.translation import gettext_lazy as _

from apps.memory.models import Experience
from apps.projects.models import Project

MOST_EDGES = 500
MOST_FOUND = 48
LONGEST_QUERY = 200


class Kind(models.TextChoices):
    """In the order in which they are listed."""

    DANCE = "dance", _("Dance")
    BEE = "bee", _("Bee")
    HONEY = "honey", _("Honey")
    SKILL = "skill", _("Skill")
    ERROR = "error", _("Kind of failure")
    TEST = "test", _("Test")


PARTS = (Kind.DANCE, Kind.BEE, Kind.HONEY)


class Relation(models.TextChoices):
    """Each label is read from the edge's source, and `BACKWARDS` from its target."""

    CONTAINS = "contains", _("Contains")
    CONSUMES = "consumes", _("Takes")
    PRODUCES = "produces", _("Gives")
    DEPENDS_ON = "depends_on", _("Uses the result of")
    FAILED_WITH = "failed_with", _("Has gone wrong with")
    REUSED_FROM = "reused_from", _("Reused from")
    IMPROVED_FROM = "improved_from", _("Began as")
    REQUIRES = "requires", _("Needs")
    CONFLICTS_WITH = "conflicts_with", _("Never shares a card with")
    USES = "uses", _("Was used to write")
    TESTED_BY = "tested_by", _("Tested by")


BACKWARDS = {
    Relation.CONTAINS: _("Part of"),
    Relation.CONSUMES: _("Taken by"),
    Relation.PRODUCES: _("Given by"),
    Relation.DEPENDS_ON: _("Its result goes to"),
    Relation.FAILED_WITH: _("Happened to"),
    Relation.REUSED_FROM: _("Reused as"),
    Relation.IMPROVED_FROM: _("Became"),
    Relation.REQUIRES: _("Needed by"),
    Relation.CONFLICTS_WITH: Relation.CONFLICTS_WITH.label,
    Relation.USES: _("Written with"),
    Relation.TESTED_BY: _("Is a test of"),
}


@dataclass(frozen=True)
class Node:
    kind: Kind
    name: str
    """A Skill's has `@` and its version, and a test's is its Bee's with `@` and a number."""
    project: Project | None = None
    """None for a kind of failure, and for a Skill of the site's."""
    title: str = field(default="", compare=False)
    about: str = field(default="", compare=False)
    is_listed: bool = field(default=True, compare=False)

    @property
    def id(self) -> str:
        return f"{self.kind}:{self.project.slug}/{self.name}" if self.project else f"{self.kind}:{self.name}"

    @property
    def label(self) -> str:
        return self.title or self.name.replace("@", " ")


def error_node(failure: str) -> Node:
    return Node(Kind.ERROR, failure, title=str(Experience.Failure(failure).label))


class Address(NamedTuple):
    """A node's id, read."""

    kind: Kind
    slug: str
    name: str

    @property
    def part(self) -> str:
        """The name of the Bee, Honey or Dance that it is or tests."""
        return self.name.partition("@")[0] if self.kind in (*PARTS, Kind.TEST) else ""


def address_of(node_id: str) -> Address:
    found = re.fullmatch(r"(\w+):(?:([-\w]{1,60})/)?([-\w]{1,80}(?:@[-\w.+]{1,60})?)", node_id, re.ASCII)
    if not found or found[1] not in Kind.values:
        raise Http404
    return Address(Kind(found[1]), found[2] or "", found[3])


class Edge(NamedTuple):
    source: Node
    relation: Relation
    target: Node


@dataclass(frozen=True)
class Neighbourhood:
    node: Node
    edges: list[Edge]
    is_cut: bool
    """It may have more edges than these."""


def around(node: Node | None, edges: Iterable[Edge], *, is_cut: bool = False) -> Neighbourhood:
    """With no node it raises Http404, so that missing and private look the same."""
    if node is None:
        raise Http404
    its = [edge for edge in dict.fromkeys(edges) if (edge.source == node) != (edge.target == node)]
    its.sort(key=lambda edge: Relation.values.index(edge.relation))
    return Neighbourhood(node, its[:MOST_EDGES], is_cut or len(its) > MOST_EDGES)


def with_id(nodes: Iterable[Node], node_id: str) -> Node | None:
    return next((node for node in nodes if node.id == node_id), None)
