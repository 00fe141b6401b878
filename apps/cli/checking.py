"""Runs the gate on a folder, and prints what it found."""

import json
import sys
from dataclasses import asdict
from pathlib import Path

import click

from apps.cli.terminal import UNUSABLE, echo
from apps.formats.app import App
from apps.formats.files import Unusable, read_folder
from apps.gate.memory import DiskMemory, Memory
from apps.gate.published import excused, is_as_published
from apps.gate.report import report_on
from apps.gate.results import Check
from apps.gate.stages import check_format
from apps.gate.whole import check_app
from apps.wording import _
from apps.wording.stored import translated


def _usable(path: Path, *, as_json: bool, must_fit: bool = False) -> dict[str, str]:
    try:
        files = read_folder(path)
        if must_fit and (problems := check_format(App.parse(files))):
            raise Unusable(_("%(path)s cannot be compared with. %(cause)s", path=path, cause=problems[0].message))
    except (Unusable, OSError) as error:
        show([Check("format", str(path), False, str(error))], as_json=as_json)
        sys.exit(UNUSABLE)
    return files


def check_folder(
    path: Path, *, against: Path | None = None, fresh: bool = False, as_json: bool = False
) -> tuple[dict[str, str], list[Check]]:
    files = _usable(path, as_json=as_json)
    earlier = _usable(against, as_json=as_json, must_fit=True) if against else {}
    checks = check_app(files, earlier=earlier, memory=Memory() if fresh else DiskMemory())
    if is_as_published(path, files):
        checks = [excused(check) for check in checks]
    show(checks, as_json=as_json)
    return files, checks


def show(checks: list[Check], *, as_json: bool) -> None:
    report, failed = report_on(checks), sum(not check.passed for check in checks)
    if as_json:
        listed = [{key: getattr(check, key) for key in ("kind", "target", "passed", "message")} for check in checks]
        click.echo(json.dumps({"passed": not failed, "checks": listed, "report": asdict(report)}))
        return
    for check in checks:
        mark = click.style(_("ok  "), fg="green") if check.passed else click.style(_("FAIL"), fg="red")
        message = translated(check.message.removeprefix(f"{check.target}: ")).replace("\n", "\n     ")
        echo(f"{mark} {check.kind:<10} {check.target}: {message}")
    for heading, sentences in report.sections() if any(check.kind != "format" for check in checks) else ():
        echo("\n".join(["", click.style(heading, bold=True), *(f"  - {each}" for each in sentences)]))
    echo("\n" + _("%(passed)s passed, %(failed)s failed", passed=len(checks) - failed, failed=failed))


def write_scenarios(folder: Path, checks: list[Check]) -> None:
    """A Dance that has a scenario file keeps it."""
    for check in (check for check in checks if "file" in check.facts):
        path = folder / "dances" / f"{check.target}.test.dance.json"
        try:
            with path.open("x", encoding="utf-8") as file:
                file.write(check.facts["file"])
        except FileExistsError:
            continue
        except OSError as error:
            raise click.FileError(str(path), error.strerror) from None
        click.echo(_("Wrote %(path)s", path=path), err=True)
