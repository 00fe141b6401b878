from dataclasses import dataclass

from django.db.models import QuerySet

from apps.accounts.models import User
from apps.beehub.models import Artifact
from apps.formats.files import Files
from apps.formats.files import digest as digest
from apps.projects.models import Project
from apps.projects.scope import prepared

BY_HAND = "owner"
"""In place of a Skill, for what an owner has written themselves."""


@dataclass(frozen=True)
class Provenance:
    contributor: User | None
    skill: str = ""
    """Empty for an import."""
    model: str = ""
    taken: str = ""
    """The origin of what came from another project."""

    @property
    def origin(self) -> str:
        return self.taken or (Artifact.Origin.CARD if self.skill else Artifact.Origin.PROTOTYPE)


def _versions(paths: list[str]) -> QuerySet[Artifact]:
    return Artifact.objects.filter(path__in=paths).order_by("version")


_versions_of_few = prepared(_versions)


def store_artifacts(project: Project, files: Files, provenance: Provenance) -> list[Artifact]:
    """A new version of each file that differs from its newest. Call it inside `changing`."""
    newest = {each.path: each for each in (_versions_of_few if len(files) <= 3 else _versions)([*files])}
    made = Artifact.objects.bulk_create(
        Artifact(
            project=project,
            path=path,
            version=newest[path].version + 1 if path in newest else 1,
            text=text,
            origin=provenance.origin,
            skill=provenance.skill,
            model=provenance.model,
            contributor=provenance.contributor,
        )
        for path, text in files.items()
        if path not in newest or newest[path].text != text
    )
    return list((newest | {each.path: each for each in made}).values())
