"""A package by path or by name, a copy of one, and the refusal of one that is invalid."""

import json
import os.path
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from apps.cli.talking import say
from apps.cli.terminal import UNUSABLE
from apps.deliberation.folders import SHIPPED, read_folder, shipped, shipped_names
from apps.deliberation.package import MANIFEST, Package
from apps.deliberation.reading import InvalidPackage
from apps.wording import _


def find_package(name: str) -> Package:
    """A package in a folder comes before one of the same name that ships."""
    folder = Path(name).parent if Path(name).name == MANIFEST else Path(name)
    # Unlike Path's, these do not raise for a name that is too long or forbidden.
    if name in shipped_names() and not os.path.exists(folder / MANIFEST):  # noqa: PTH110
        return shipped(name)
    if not os.path.isdir(folder):  # noqa: PTH112
        problem = _(
            "There is no such folder. Give a package's folder, or one of: %(names)s.", names=", ".join(shipped_names())
        )
        raise InvalidPackage("", "", problem)
    return read_folder(folder)


def copy_shipped(name: str, folder: Path) -> None:
    click.Choice(shipped_names()).convert(name, None, None)
    try:
        shutil.copytree(SHIPPED / name, folder, copy_function=shutil.copyfile)
    except FileExistsError:
        raise click.UsageError(_("That folder exists already. Name a new one.")) from None
    except OSError as error:
        raise click.UsageError(_("A file cannot be read or written: %(error)s.", error=error)) from None
    say(_("Copied. After a change, check it with “waggle council show %(folder)s”.", folder=folder))


@contextmanager
def refusing(name: str, as_json: bool) -> Iterator[None]:
    try:
        yield
    except InvalidPackage as error:
        if as_json:
            click.echo(json.dumps({"package": name, "file": error.file, "field": error.field, "error": error.problem}))
        say(f"{name}: {error}", err=True)
        sys.exit(UNUSABLE)
