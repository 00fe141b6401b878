"""`waggle rotate-keys` and `waggle accept-keys`. They set Django up only when run."""

from pathlib import Path

import click

from apps.cli.options import data_option, load_settings, set_up
from apps.cli.terminal import echo
from apps.wording import _


@click.command("rotate-keys")
@data_option
def rotate_keys(data: Path | None) -> None:
    """Encrypt owners' keys again, under a new vault key. Waggle may keep running."""
    set_up(data)
    from django.conf import settings

    from apps.projects.vault import rotate

    sealed, lost = rotate()
    echo(_("Keys encrypted again: %(count)s.", count=sealed))
    if lost:
        echo(_("Keys that no vault key opens: %(count)s. Their owners will be asked to enter them again.", count=lost))
    if settings.VAULT_KEYS:
        echo(_("They are under the first key in WAGGLE_VAULT_KEY. Any others can now be removed from it."))
    else:
        echo(_("%(path)s holds the new vault key. Back it up.", path=settings.VAULT_FILE))


@click.command("accept-keys")
@data_option
def accept_keys(data: Path | None) -> None:
    """Go on with the keys that are here now, when the site's own are lost for good."""
    load_settings(data)
    from apps.cli.startup import explaining_outages, prepare_services

    with explaining_outages():
        prepare_services(accepts_keys=True)
    echo(_("The database now belongs with these keys. Back them up. Waggle can now be started."))
