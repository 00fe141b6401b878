"""Opens a prepared library in the name of the site's owner, once."""

from contextlib import suppress

from django.db import IntegrityError
from django.utils.translation import gettext as _

from apps.accounts.owner import site_owner
from apps.cli.prepared import Library
from apps.formats.text import legible
from apps.projects.access import owned_by
from apps.projects.changes import Refused
from apps.projects.models import Project
from apps.swarm.founding import launch_library


def open_library(library: Library, slug: str, *, is_replay: bool = False) -> tuple[Project, bool]:
    """The project, and whether it is new. Raises Refused if its parts do not fit, or another has the address."""
    owner, said = site_owner(), legible({"name": library.name, "goal": library.goal, "features": library.features})
    if not Project.objects.filter(slug=slug).exists():
        # Another launch may take the address meanwhile.
        with suppress(IntegrityError):
            made = launch_library(files=library.files, by=owner, slug=slug, is_public=True, is_replay=is_replay, **said)
            return made, True
    if project := owned_by(owner).filter(slug=slug, is_library=True, is_replay=is_replay, name=said["name"]).first():
        return project, False
    raise Refused(_("Another project has the address “%(slug)s”. Choose one with --slug.") % {"slug": slug})
