"""The `waggle` command. Django is set up only by the commands that need it, once the data folder is known."""

import atexit
import gc
import sys
from pathlib import Path

import click

from apps.cli.accounts import password, rescue
from apps.cli.auditing import audit
from apps.cli.bridging import bridge
from apps.cli.council import council
from apps.cli.devices import key
from apps.cli.engine import bee, engine
from apps.cli.joining import join, leave
from apps.cli.keys import accept_keys, rotate_keys
from apps.cli.launching import launch
from apps.cli.mcp import mcp
from apps.cli.options import checked_slug, data_option, json_option, server_options, set_up
from apps.cli.overview import Overview
from apps.cli.pinning import pin
from apps.cli.reading import read
from apps.cli.repair import repair
from apps.cli.settings import settings
from apps.wording import _


@click.group(cls=Overview)
@click.version_option(package_name="waggle")
def main() -> None:
    """Turn a sentence into a running, verified, multi-user web app."""


@main.command()
@server_options
@click.option("--no-worker", is_flag=True, help=_("Only answer pages and sockets. “waggle worker” does the work."))
def serve(port: int, host: str, data: Path | None, no_worker: bool) -> None:
    """Start Waggle, and print the owner's sign-in link."""
    set_up(data, host)
    from apps.cli.server import run_server
    from apps.cli.startup import require_shared_queue

    if no_worker:
        require_shared_queue()
    run_server(host, port, with_worker=not no_worker)


@main.command()
@data_option
def worker(data: Path | None) -> None:
    """Run Dances, timers and the gate for the servers that share DATABASE_URL and REDIS_URL."""
    set_up(data)
    from apps.cli.startup import require_shared_queue
    from apps.cli.worker import run_worker

    require_shared_queue()
    run_worker()


@main.command()
@server_options
@click.option("--still", is_flag=True, help=_("Leave out the scripted contributors."))
def demo(port: int, host: str, data: Path | None, still: bool) -> None:
    """Start Waggle with demo apps, built from recorded answers by the real pipeline, and scripted contributors."""
    set_up(data, host)
    from apps.cli.demo import build_demos, scripts
    from apps.cli.server import run_server

    run_server(host, port, prepare=build_demos, companion=None if still else scripts())


@main.command()
@click.argument("path", type=click.Path(path_type=Path))
@click.option("--against", type=click.Path(path_type=Path), help=_("An earlier version, to compare each Bee with."))
@click.option(
    "--record", is_flag=True, help=_("Write a scenario file, from the examples, for each Dance that has none.")
)
@click.option("--fresh", is_flag=True, help=_("Check everything, even what has been checked before."))
@json_option
def check(path: Path, against: Path | None, record: bool, fresh: bool, as_json: bool) -> None:
    """Run the gate on an app or library folder. Exits 0 if it passes, 1 if it fails, 2 if it is unusable."""
    # Collecting garbage during imports and at exit would take a tenth of this short command.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    from apps.cli.checking import check_folder, write_scenarios

    _files, checks = check_folder(path, against=against, fresh=fresh, as_json=as_json)
    if record:
        write_scenarios(path, checks)
    sys.exit(0 if all(check.passed for check in checks) else 1)


@main.command("import")
@click.argument("path", type=click.Path(path_type=Path))
@click.option("--slug", required=True, callback=checked_slug, help=_("The app's address: /a/SLUG/."))
@data_option
def import_(path: Path, slug: str, data: Path | None) -> None:
    """Publish an app folder whose tests and examples pass, with its data if it is an export.

    With the same slug again, it is the next release, and the live app keeps its own data.
    """
    from apps.cli.checking import check_folder

    files, checks = check_folder(path)
    if any(check.stops_import for check in checks):
        raise click.ClickException(_("Nothing was imported."))
    set_up(data)
    from apps.cli.folders import import_checked

    import_checked(path, files, checks, slug)


@main.command()
@click.argument("slug")
@click.argument("target", type=click.Path(path_type=Path))
@data_option
def export(slug: str, target: Path, data: Path | None) -> None:
    """Write a live app and its data to a new folder, which “waggle import” restores.

    If TARGET ends in .html, write an app that needs no server as one file that works offline. SLUG may then be an
    app folder.
    """
    if target.suffix.lower() in (".html", ".htm"):
        from apps.cli.one_file import export_one_file

        export_one_file(slug, target, data)
        return
    set_up(data)
    from apps.cli.folders import export_to

    export_to(target, slug)


@main.command()
@click.argument("file", type=click.Path(dir_okay=False, allow_dash=True, path_type=Path))
@data_option
def backup(file: Path, data: Path | None) -> None:
    """Write the whole site and its keys to a new file, or with - to standard output. Waggle may keep running."""
    from apps.cli.backups import back_up_to

    back_up_to(file, data)


@main.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, allow_dash=True, path_type=Path))
@data_option
def restore(file: Path, data: Path | None) -> None:
    """Fill a new data folder or an empty PostgreSQL database from a backup, or with - from standard input."""
    from apps.cli.backups import restore_from

    restore_from(file, data)


@main.command()
@data_option
def resume(data: Path | None) -> None:
    """Let a restored site send email, call outside services and run Autopilot. Waggle may keep running."""
    from apps.cli.backups import resume_site

    resume_site(data)


main.add_command(accept_keys)
main.add_command(audit)
main.add_command(bee)
main.add_command(bridge)
main.add_command(council)
main.add_command(engine)
main.add_command(join)
main.add_command(key)
main.add_command(launch)
main.add_command(leave)
main.add_command(mcp)
main.add_command(password)
main.add_command(repair)
main.add_command(pin)
main.add_command(rescue)
main.add_command(read)
main.add_command(rotate_keys)
main.add_command(settings)
