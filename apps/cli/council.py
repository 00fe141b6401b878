"""`waggle council`. It never starts Django, and loads the rules only when run."""

from pathlib import Path
from typing import Any

import click

from apps.cli.engine import MONEY
from apps.cli.options import F, json_option
from apps.client.engine.services import SERVICES
from apps.wording import _

_MOST_SEED = 2**63
_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


def _run_options(command: F) -> F:
    about = _("The seed, or the first of several.")
    return click.option("--seed", type=click.IntRange(0, _MOST_SEED), default=1, help=about)(_model_options(command))


def _model_options(command: F) -> F:
    options = [
        click.option("--policy", type=click.Choice(["default", "classic"]), default="default", show_default=True),
        json_option,
        click.option("--live", is_flag=True, help=_("Have a model service answer every turn.")),
        click.option(
            "--service",
            type=click.Choice([name for name, service in SERVICES.items() if service.protocol != "tool"]),
            help=_("Its key is read from WAGGLE_COUNCIL_KEY, or from such as OPENAI_API_KEY."),
        ),
        click.option("--address", metavar="URL", help=_("Another address for the service.")),
        click.option("--model", help=_("The model for every seat. By default, each seat's own.")),
        click.option("--max-calls", type=click.IntRange(1, 2000), default=300, show_default=True),
        click.option(
            "--max-tokens",
            type=click.IntRange(1, 100_000),
            default=1200,
            show_default=True,
            help=_("The most for one answer."),
        ),
        click.option("--max-total-tokens", type=click.IntRange(1), default=1_000_000, show_default=True),
        click.option(
            "--prices",
            type=MONEY["type"],
            callback=_finite_prices,
            metavar="IN OUT",
            nargs=2,
            help=_("What a million tokens cost, in and out."),
        ),
        click.option(
            "--keep",
            type=click.Path(file_okay=False, path_type=Path),
            help=_("The folder for every request and answer. A run that is already there is taken up."),
        ),
    ]
    for option in reversed(options):
        command = option(command)
    return command


def _finite_prices(context: click.Context, option: click.Parameter, prices: tuple[float, ...] | None) -> object:
    return prices and tuple(MONEY["callback"](context, option, price) for price in prices)


@click.group(help=_("Show, run and compare councils. PACKAGE is a folder, or a name from “waggle council list”."))
def council() -> None:
    pass


@council.command("list", help=_("List the packages that come with Waggle."))
def list_() -> None:
    from apps.cli.councils.showing import list_shipped

    list_shipped()


@council.command(help=_("Check a package, and show its desks and seats. Exits 2 if it is invalid."))
@click.argument("package")
@click.option("--mermaid", is_flag=True, help=_("Print a Mermaid diagram."))
@json_option
def show(package: str, mermaid: bool, as_json: bool) -> None:
    from apps.cli.councils.finding import find_package, refusing
    from apps.cli.councils.showing import show_package

    with refusing(package, as_json):
        show_package(find_package(package), as_diagram=mermaid, as_json=as_json)


@council.command(help=_("Copy a package that comes with Waggle to a new folder, for you to change."))
@click.argument("name")
@click.argument("folder", type=click.Path(path_type=Path))
def copy(name: str, folder: Path) -> None:
    from apps.cli.councils.finding import copy_shipped

    copy_shipped(name, folder)


@council.command(help=_("Run a council once: with its script or simulation, or with a model."))
@click.argument("package")
@click.option("--question", help=_("What to ask it."))
@click.option("--problem", help=_("One of its simulation's problems, in place of the seed's."))
@_run_options
def run(**options: Any) -> None:
    from apps.cli.councils.running import run_once

    run_once(**options)


@council.command(help=_("Run councils on the same problems, beside a single seat."))
@click.argument("packages", nargs=-1, required=True)
@click.option("--seeds", type=click.IntRange(1, 1_000_000), help=_("How many seeds: 50, or 3 with --live."))
@_run_options
def compare(**options: Any) -> None:
    from apps.cli.councils.comparing import compare_packages

    compare_packages(**options)


@council.command(help=_("Guard a patch of a package's folder, judge it, and adopt it. Exits 1 if it fails its trials."))
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("patch", type=_FILE)
@click.option("--cases", type=_FILE, help=_("Held-out cases, each on a line: question => answer"))
@click.option("--adopt", is_flag=True, help=_("Change the folder, if the patch passes."))
@_model_options
def patch(**options: Any) -> None:
    from apps.cli.councils.patching import patch_folder

    patch_folder(**options)


@council.command(help=_("Show the designs that a package's folder has been through."))
@click.argument("package")
@json_option
def lineage(package: str, as_json: bool) -> None:
    from apps.cli.councils.patching import show_lineage

    show_lineage(package, as_json)
