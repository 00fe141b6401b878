"""What `waggle import` and `waggle export` do once Django is set up."""

import tempfile
from pathlib import Path

import click
from django.utils.translation import gettext as _

from apps.accounts.models import User
from apps.accounts.owner import site_owner
from apps.cli.terminal import echo
from apps.formats.files import Files
from apps.gate.results import Check
from apps.projects.changes import Refused
from apps.projects.models import Membership, Project
from apps.projects.scope import in_projects
from apps.records.exporting import export_folder
from apps.records.restoring import import_folder


def import_checked(folder: Path, files: Files, checks: list[Check], slug: str) -> None:
    try:
        release = import_folder(folder=folder, files=files, checks=checks, slug=slug, by=site_owner(), tell=echo)
    except Refused as refusal:
        raise click.ClickException(str(refusal)) from None
    echo(_("Release %(number)s is published at /a/%(slug)s/") % {"number": release.number, "slug": slug})


def project_and_owner(slug: str) -> tuple[Project, User]:
    if (project := Project.objects.filter(slug=slug).first()) is None:
        message = _("No app here has the address “%(slug)s”. Give the part after /a/ in its link, and check --data.")
        raise click.ClickException(message % {"slug": slug})
    with in_projects(project.id):
        return project, Membership.objects.filter(role=Membership.Role.OWNER).earliest("id").user


def export_to(folder: Path, slug: str) -> None:
    """The folder appears only when it is complete, and only this account can open it."""
    project, owner = project_and_owner(slug)
    place = folder.resolve()
    try:
        if place.is_file():
            raise Refused(_("%(path)s is a file. Name a new folder.") % {"path": folder})
        if place.exists() and any(place.iterdir()):
            raise Refused(_("%(path)s is not empty. Name a new folder.") % {"path": folder})
        place.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".waggle-", dir=place.parent) as scratch:
            (draft := Path(scratch, "export")).mkdir(mode=0o700)
            said = export_folder(project, draft, by=owner)
            if place.exists():
                place.rmdir()
            draft.rename(place)
    except Refused as refusal:
        raise click.ClickException(str(refusal)) from None
    except OSError as error:
        message = _("%(path)s cannot be written: %(cause)s. Name another folder.")
        raise click.ClickException(message % {"path": folder, "cause": error.strerror}) from None
    message = _("It holds private records, so keep it safe. To restore it: waggle import %(path)s --slug %(slug)s")
    if project.is_library:
        message = _("To run its checks again: waggle check %(path)s")
    echo("\n".join([*said, message % {"path": folder, "slug": slug}]))
