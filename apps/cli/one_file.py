"""`waggle export`, to one HTML file. An app folder needs no data folder, and leaves none behind."""

import tempfile
from pathlib import Path

import click

from apps.cli.checking import check_folder
from apps.cli.options import load_settings, set_up
from apps.cli.terminal import echo
from apps.formats.app import App
from apps.wording import _


def export_one_file(source: str, target: Path, data: Path | None) -> None:
    if target.exists():
        raise click.ClickException(_("%(path)s exists already. Name a new file.", path=target))
    is_folder = Path(source).name != source or (Path(source).is_dir() and not data)
    content = _of_folder(Path(source)) if is_folder else _of_project(source, data)
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with target.open("xb") as file:
            file.write(content)
    except OSError as error:
        message = _("%(path)s cannot be written: %(cause)s. Name another file.", path=target, cause=error.strerror)
        raise click.ClickException(message) from None
    echo(_("Wrote %(path)s. Open it in a browser: it needs no server and no internet.", path=target))


def _of_folder(folder: Path) -> bytes:
    files, checks = check_folder(folder)
    if any(check.stops_import for check in checks):
        raise click.ClickException(_("Nothing was exported."))
    with tempfile.TemporaryDirectory(prefix="waggle-") as unused:
        load_settings(Path(unused))
        from apps.hives.programs import Compiled
        from apps.offline.exporting import file_of_folder
        from apps.projects.changes import Refused

        try:
            return file_of_folder(Compiled(App.parse(files), 0))
        except Refused as refusal:
            raise click.ClickException(str(refusal)) from None


def _of_project(slug: str, data: Path | None) -> bytes:
    set_up(data)
    from apps.cli.folders import project_and_owner
    from apps.offline.exporting import file_of_project
    from apps.projects.changes import Refused

    project, owner = project_and_owner(slug)
    try:
        return file_of_project(project, by=owner)
    except Refused as refusal:
        raise click.ClickException(str(refusal)) from None
