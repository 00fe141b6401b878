"""`waggle rotate-keys`. It sets Django up only when run."""

from pathlib import Path

import click

from apps.cli.options import data_option, set_up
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
