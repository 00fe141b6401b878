"""The commands that get someone back into their account."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from apps.cli.options import data_option, set_up
from apps.cli.terminal import echo
from apps.wording import _

if TYPE_CHECKING:
    from apps.accounts.models import User


def _person(username: str) -> "User":
    from apps.accounts.models import User
    from apps.accounts.names import folded

    if person := User.objects.filter(folded_name=folded(username)).first():
        return person
    raise click.ClickException(_("Nobody here is called “%(name)s”. Check the name and --data.", name=username))


@click.command()
@click.argument("username")
@data_option
def password(username: str, data: Path | None) -> None:
    """Set a new password for someone who has forgotten theirs."""
    set_up(data)
    from django.core.exceptions import ValidationError

    from apps.accounts.rescue import reset_password

    person = _person(username)
    chosen = click.prompt(_("New password"), hide_input=True, confirmation_prompt=True)
    try:
        reset_password(person, chosen)
    except ValidationError as error:
        raise click.ClickException(" ".join(error.messages)) from None
    echo(_("%(name)s can now sign in with it.", name=person.username))


@click.command(help=_("Remove the passkeys, authenticator app and recovery codes of someone who has lost them."))
@click.argument("username")
@data_option
def rescue(username: str, data: Path | None) -> None:
    set_up(data)
    from apps.accounts.rescue import remove_second_factors

    if not remove_second_factors(person := _person(username)):
        raise click.ClickException(_("%(name)s has no second step to remove.", name=person.username))
    echo(_("%(name)s can now sign in with a password alone.", name=person.username))
