"""Describes a piece of work in the same terms whether it is being remembered or is asking what is remembered."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from apps.cells.models import Cell
from apps.formats.app import App
from apps.formats.files import Files, of_kinds
from apps.memory.failures import line
from apps.memory.models import Experience, words_of
from apps.projects.models import Project

_MOST_BEES = 10


@dataclass(frozen=True)
class Work:
    project: UUID
    kind: str
    subject: str
    goal: str
    skills: Sequence[str] = ()
    bees: Sequence[str] = ()
    failures: Sequence[str] = ()
    """The kinds of failure that it has yet to mend."""
    problem: str = ""

    @property
    def words(self) -> str:
        return words_of(self.goal, self.bees, self.problem)

    def experience(self, **fields: Any) -> Experience:
        own = {"kind": self.kind, "subject": self.subject, "skills": [*self.skills], "bees": [*self.bees]}
        return Experience(project_id=self.project, goal=self.goal, **own, **fields)


def work_on(project: Project, kind: str, subject: str, files: Files, skills: Sequence[str] = ()) -> Work:
    """`files` have been accepted, so their contracts are well formed."""
    if kind in (Cell.Kind.TESTS, Cell.Kind.BEE) and (path := f"bees/{subject}/contract.json") in files:
        job = App.parse({path: files[path]}).contracts[subject]["description"]
        return Work(project.id, kind, subject, line(job), skills, [subject])
    bees = [path.split("/")[1] for path in of_kinds(files, "contract")]
    bees = [subject] if kind == Cell.Kind.SCREEN else bees[:_MOST_BEES]
    return Work(project.id, kind, subject, line(project.goal), skills, bees)
