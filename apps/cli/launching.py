"""`waggle launch`: opens a prepared library as a public project."""

import shlex
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

import click

from apps.cli.options import checked_slug, data_option, set_up
from apps.cli.terminal import UNUSABLE, echo
from apps.wording import _

if TYPE_CHECKING:
    from apps.cli.prepared import Library

_MOST_FAULTS = 20


class _Unfit(click.ClickException):
    exit_code = UNUSABLE

    def __init__(self, causes: str) -> None:
        super().__init__(_("Nothing was launched.\n%(causes)s", causes=causes))


@click.command()
@click.argument("which", metavar="[NAME | FOLDER]...", nargs=-1)
@click.option("--all", "every", is_flag=True, help=_("Launch every prepared library."))
@click.option("--slug", callback=checked_slug, help=_("The project's address. By default, the name or the folder's."))
@data_option
def launch(which: tuple[str, ...], every: bool, slug: str | None, data: Path | None) -> None:
    """Open prepared libraries, or a folder of your own, for volunteers to build. With no name, list them.

    Waggle may keep running. One that is open already is left as it is.
    """
    from apps.cli.prepared import FOLDER, NAMES

    names = dict.fromkeys([*which, *(NAMES if every else ())])
    if slug and len(names) != 1:
        raise click.UsageError(_("--slug is the address of one project. Name exactly one."))
    if not names:
        _list()
        return
    folders = [FOLDER / name if name in NAMES else Path(name) for name in names]
    wanted = [(_checked(folder, NAMES), slug or _slug_of(folder)) for folder in folders]
    set_up(data)
    _open(wanted)
    command = shlex.join(["waggle", "serve", *(["--data", str(data)] if data else [])])
    echo(_("If Waggle is not running, start it with: %(command)s", command=command))


def _list() -> None:
    from apps.cli.prepared import FOLDER, NAMES, read_library

    for name in NAMES:
        library = read_library(FOLDER / name)
        about = f"{library.goal}\n\n{' · '.join(feature['title'] for feature in library.features)}"
        echo(f"{click.style(name, bold=True)}\n{click.wrap_text(about, 100, '  ', '  ', preserve_paragraphs=True)}\n")
    echo(_("To open one to volunteers: waggle launch %(name)s", name=NAMES[0]))
    echo(_("To open them all: waggle launch --all"))


def _slug_of(folder: Path) -> str:
    from django.utils.text import slugify

    if not (slug := slugify(folder.resolve().name)[:60]):
        raise _Unfit(_("The folder's name makes no address. Give one with --slug."))
    return slug


def _checked(folder: Path, names: tuple[str, ...]) -> "Library":
    from apps.cli.prepared import read_library
    from apps.formats.files import Unusable

    try:
        if not folder.is_dir():
            raise Unusable(
                _(
                    "“%(name)s” is no folder, and no prepared library. Those are: %(names)s.",
                    name=folder,
                    names=", ".join(names),
                )
            )
        library = read_library(folder)
    except (Unusable, OSError) as error:
        raise _Unfit(str(error)) from None
    if faults := list(islice(library.faults(), _MOST_FAULTS)):
        raise _Unfit("\n".join(faults))
    return library


def _open(wanted: list[tuple["Library", str]]) -> None:
    from django.conf import settings
    from django.db import transaction
    from django.urls import reverse

    from apps.cli.opening import open_library
    from apps.projects.changes import Refused

    try:
        with transaction.atomic():
            opened = [open_library(library, slug) for library, slug in wanted]
    except Refused as refusal:
        raise _Unfit(str(refusal)) from None
    for project, is_new in opened:
        said = {"name": project.name, "link": settings.PUBLIC_URL + reverse("project", args=[project.slug])}
        if is_new:
            echo(_("“%(name)s” is open to volunteers at %(link)s", **said))
        else:
            echo(_("“%(name)s” is at %(link)s already, so it was not changed. For another copy, use --slug.", **said))
