"""The `waggle` command. Django is set up only by the commands that need it, once the data folder is known."""

import json
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any, TypeVar

import click

from apps.cli.terminal import echo
from apps.wording import _

F = TypeVar("F", bound=Callable[..., Any])

data_option = click.option(
    "--data",
    type=click.Path(file_okay=False, path_type=Path),
    help=_("The folder that holds the database and keys. By default, your account's data folder."),
)
json_option = click.option("--json", "as_json", is_flag=True, help=_("Print JSON."))


def server_options(command: F) -> F:
    port = click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True)
    host = click.option(
        "--host",
        default="127.0.0.1",
        show_default=True,
        help=_("The address to listen on. Give this computer's network address to let other devices in."),
    )
    return port(host(data_option(command)))


def set_up(data: Path | None, host: str = "") -> None:
    import django
    from django.core.exceptions import ImproperlyConfigured

    if data:
        os.environ["WAGGLE_DATA"] = str(data)
    os.environ["WAGGLE_HOSTS"] = f"{os.environ.get('WAGGLE_HOSTS', '')},{host}"
    os.environ["DJANGO_SETTINGS_MODULE"] = "config.settings"
    try:
        django.setup()
    except OSError as error:
        raise click.ClickException(
            _("The data folder cannot be used: %(error)s. Choose another with --data.", error=error)
        ) from None
    except ImproperlyConfigured as error:
        raise click.ClickException(str(error)) from None
    from apps.cli.startup import prepare_services

    prepare_services()


@click.group()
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
def demo(port: int, host: str, data: Path | None) -> None:
    """Start Waggle with demo apps, built from recorded answers by the real pipeline."""
    set_up(data, host)
    from apps.cli.demo import build_demos
    from apps.cli.server import run_server

    run_server(host, port, prepare=build_demos)


@main.command()
@click.argument("username")
@data_option
def password(username: str, data: Path | None) -> None:
    """Set a new password for someone who has forgotten theirs."""
    set_up(data)
    from django.contrib.auth.password_validation import validate_password
    from django.core.exceptions import ValidationError

    from apps.accounts.models import User

    person = User.objects.filter(username__iexact=username).first()
    if person is None:
        raise click.ClickException(_("Nobody here is called “%(name)s”. Check the name and --data.", name=username))
    chosen = click.prompt(_("New password"), hide_input=True, confirmation_prompt=True)
    try:
        validate_password(chosen, person)
    except ValidationError as error:
        raise click.ClickException(" ".join(error.messages)) from None
    person.set_password(chosen)
    person.save(update_fields=["password"])
    echo(_("%(name)s can now sign in with it.", name=person.username))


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
    from apps.cli.checking import check_folder, write_scenarios

    _files, checks = check_folder(path, against=against, fresh=fresh, as_json=as_json)
    if record:
        write_scenarios(path, checks)
    sys.exit(0 if all(check.passed for check in checks) else 1)


@main.command("import")
@click.argument("path", type=click.Path(path_type=Path))
@click.option("--slug", required=True, help=_("The app's address: /a/SLUG/."))
@data_option
def import_(path: Path, slug: str, data: Path | None) -> None:
    """Publish an app folder whose tests and examples pass. With the same slug again, it is the next release."""
    if not (0 < len(slug) <= 60 and slug.isascii() and slug.replace("-", "a").replace("_", "a").isalnum()):
        raise click.BadParameter(_("Use up to 60 letters, digits, - and _."), param_hint="--slug")
    from apps.cli.checking import check_folder

    files, checks = check_folder(path)
    if any(check.stops_import for check in checks):
        raise click.ClickException(_("Nothing was imported."))
    set_up(data)
    from apps.accounts.owner import site_owner
    from apps.projects.changes import Refused
    from apps.swarm.founding import import_app

    try:
        release = import_app(files=files, checks=checks, slug=slug, by=site_owner(), tell=echo)
    except Refused as refusal:
        raise click.ClickException(str(refusal)) from None
    echo(_("Release %(number)s is published at /a/%(slug)s/", number=release.number, slug=slug))


@main.command()
@click.argument("file", type=click.File("rb"))
@json_option
def read(file: IO[bytes], as_json: bool) -> None:
    """Show the files in a pasted answer. Exits 1 if there are problems."""
    from apps.llm.reader import MAX_ANSWER_BYTES, Problem, Reading, read_answer

    content = file.read(MAX_ANSWER_BYTES + 8)
    try:
        # Text that is over the limit may have been cut inside a character, and is refused anyway.
        reading = read_answer(content.decode("utf-8", "replace" if len(content) > MAX_ANSWER_BYTES else "strict"))
    except UnicodeDecodeError:
        reading = Reading({}, [Problem(None, _("%(name)s is not UTF-8 text. Save it again as UTF-8.", name=file.name))])
    problems = [problem.message for problem in reading.problems]
    if as_json:
        click.echo(json.dumps({"files": reading.files, "problems": problems}))
    else:
        echo("".join(f"// file: {path}\n{text}" for path, text in reading.files.items()) + "\n".join(problems))
    sys.exit(1 if problems else 0)
