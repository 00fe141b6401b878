"""What a contributor's commands share: their lines, their errors and their common options."""

from collections.abc import Iterator
from contextlib import contextmanager

import click

from apps.cli import terminal
from apps.wording import _

yes_option = click.option("--yes", "-y", is_flag=True, help=_("Agree without being asked, as a script must."))
agents_option = click.option(
    "--agent",
    "agents",
    type=click.Choice(["claude", "codex", "gemini", "none"]),
    multiple=True,
    help=_("Set up only this agent. It may be given again. By default, all that are found."),
)


def printable(text: str) -> str:
    """What a site or a service sends must not steer the terminal."""
    return "".join(each if each.isprintable() else " " for each in text)


def say(*lines: str, err: bool = False) -> None:
    terminal.echo("\n".join(map(printable, lines)), err=err)


@contextmanager
def explaining() -> Iterator[None]:
    from apps.signing.backups import BadBackup
    from apps.signing.client import Failure
    from apps.signing.keyring import Unusable

    try:
        yield
    except (BadBackup, Failure, Unusable) as error:
        raise click.ClickException(printable(str(error))) from None
    except BrokenPipeError:
        # Click ends quietly when the reader has gone, as `head` does.
        raise
    except OSError as error:
        raise click.ClickException(_("A file cannot be used: %(error)s. Check its path.", error=error)) from None
