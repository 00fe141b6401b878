"""The graph's Skills: the site's, and those that a project has used of its own."""

from collections.abc import Iterator
from itertools import pairwise

from apps.graph.nodes import Edge, Kind, Node, Relation
from apps.projects.models import Project
from apps.projects.scope import in_projects
from apps.scores.ranking import delisted_skills
from apps.skills.documents import Skill
from apps.skills.library import site_skills
from apps.skills.models import SkillVersion
from apps.skills.provenance import Mention, mentions

State = SkillVersion.State


def _own_versions(project: Project) -> list[SkillVersion]:
    with in_projects(project.id):
        return list(SkillVersion.objects.filter(state__in=[State.IN_USE, State.RETIRED]).order_by("id"))


class Skills:
    """As one project has them, or with none, as the site does."""

    def __init__(self, project: Project | None) -> None:
        self.project, self.sites, self.delisted = project, site_skills(), delisted_skills()
        versions = _own_versions(project) if project else []
        self.own = [each.skill for each in versions]
        self.in_use = self.sites | {each.name: each.skill for each in versions if each.state == State.IN_USE}
        self.known = {str(skill): self.node(skill) for skill in (*self.own, *self.sites.values())}

    def node(self, skill: Skill | Mention) -> Node:
        about = skill.description if isinstance(skill, Skill) else ""
        home, is_listed = (self.project, True) if skill.is_own else (None, skill.name not in self.delisted)
        return Node(Kind.SKILL, f"{skill.name}@{skill.version}", home, about=about, is_listed=is_listed)

    def writing(self, part: Node, named: str) -> Iterator[Edge]:
        """`named` is a file's provenance. A reused file's may name a Skill of another project's, which is left out."""
        for each in mentions(named):
            if (node := self.known.get(str(each))) or not each.is_own:
                yield Edge(node or self.node(each), Relation.USES, part)

    def edges(self) -> Iterator[Edge]:
        for name in dict.fromkeys(skill.name for skill in self.own):
            line = [skill for skill in (*self.sites.values(), *self.own) if skill.name == name]
            yield from (Edge(self.node(new), Relation.IMPROVED_FROM, self.node(old)) for old, new in pairwise(line))
        for skill in (each for each in self.in_use.values() if not each.is_craft):
            for relation, names in ((Relation.REQUIRES, skill.requires), (Relation.CONFLICTS_WITH, skill.conflicts)):
                others = (self.in_use[name] for name in names if name in self.in_use)
                yield from (Edge(self.node(skill), relation, self.node(other)) for other in others)
