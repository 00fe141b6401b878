"""`waggle key`. It never starts Django, and loads the cryptography only when run."""

import os
import platform
import time
from pathlib import Path
from typing import TYPE_CHECKING

import click

from apps.cli.talking import explaining, printable, say
from apps.wording import _

if TYPE_CHECKING:
    from apps.signing.client import Client
    from apps.signing.keyring import Kept

_POLL_SECONDS = 2
_GONE = ("unknown_key", "revoked_key")


def _chosen(site: str | None) -> "Kept":
    """With one key, its site need not be named."""
    from apps.signing.keyring import Keyring, url_of

    found = list(filter(None, [Keyring().find(url_of(site))])) if site else Keyring().all()
    if len(found) > 1:
        raise click.ClickException(_("Say which site: %(sites)s.", sites=", ".join(each.url for each in found)))
    if not found:
        raise click.ClickException(_("This device has no such key. Make one with “waggle key add SITE”."))
    return found[0]


def _standing(client: "Client") -> tuple[str, str]:
    """`added`, or else the site's code, and a sentence that says so."""
    from apps.signing.client import Failure

    try:
        return "added", _whose(client)
    except Failure as failure:
        if failure.code not in (*_GONE, "key_waiting"):
            raise
        return failure.code, str(failure)


def _whose(client: "Client") -> str:
    device, person = client.whose()
    words = {"device": device, "person": person, "site": client.url}
    return _("This device, “%(device)s”, signs as %(person)s at %(site)s.", **words)


def _wait(client: "Client") -> tuple[str, str]:
    """A short loss of the network does not end it."""
    from apps.signing.client import Failure

    failures = 0
    while True:
        time.sleep(_POLL_SECONDS)
        try:
            if (standing := _standing(client))[0] != "key_waiting":
                return standing
            failures = 0
        except Failure:
            if (failures := failures + 1) > 15:
                raise


@click.group(invoke_without_command=True, help=_("Show, add, back up and restore this device’s signing keys."))
@click.pass_context
def key(context: click.Context) -> None:
    if context.invoked_subcommand is None:
        context.invoke(show)


@key.command(help=_("List this device’s keys, and ask each site whose it is."))
def show() -> None:
    from apps.signing.client import Client, Failure
    from apps.signing.keyring import Keyring
    from apps.signing.keys import fingerprint

    with explaining():
        found = Keyring().all()
    if not found:
        say(_("This device has no key. Make one with “waggle key add SITE”."))
    for each in found:
        say(each.url, f"  {fingerprint(each.key.id)}  {Keyring().path_for(each.url)}")
        with Client(each.key, each.url, timeout=5) as client:
            try:
                say(f"  {_whose(client)}")
            except Failure as failure:
                say(f"  {failure}")


@key.command(help=_("Make a key for SITE, and add this device to your account there."))
@click.argument("site")
@click.option("--name", help=_("What your account calls this device. By default, the computer’s name."))
@explaining()
def add(site: str, name: str | None) -> None:
    from apps.signing.client import Client
    from apps.signing.keyring import Keyring, url_of
    from apps.signing.keys import PrivateKey, fingerprint

    url = url_of(site)
    if kept := Keyring().find(url):
        with Client(kept.key, url) as client:
            state, said = _standing(client)
        if state == "added":
            say(said)
            return
    own = kept.key if kept and state != "revoked_key" else PrivateKey.generate()
    with Client(own, url) as client:
        pairing = client.ask_to_be_added(printable(name or platform.node()[:60]).strip() or "waggle")
        # Kept before the wait, so that a code confirmed after Ctrl-C still leaves a working key.
        Keyring().keep(own, url)
        say(_("Open %(link)s and type this code within ten minutes:", link=pairing["link"]))
        say("", f"    {pairing['code']}", "")
        say(_("The page should show the fingerprint %(fingerprint)s. Waiting…", fingerprint=fingerprint(own.id)))
        state, said = _wait(client)
    if state != "added":
        raise click.ClickException(_("The code was declined, or ran out. Run the command again for a new one."))
    say(said)
    say(_("If that is not you, run “waggle key remove”. To keep a copy of the key, run “waggle key backup FILE”."))


@key.command(help=_("Write the key to a new FILE, under a passphrase. A browser can restore it too."))
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--site", help=_("Which site’s key, if there are several."))
@explaining()
def backup(file: Path, site: str | None) -> None:
    from apps.signing.backups import back_up

    kept = _chosen(site)
    if file.exists():
        raise click.ClickException(_("%(path)s exists already. Choose another name.", path=file))
    passphrase = click.prompt(_("Passphrase (12 characters or more)"), hide_input=True, confirmation_prompt=True)
    text = back_up(kept.key, kept.url, passphrase)
    with open(file, "x", opener=lambda path, flags: os.open(path, flags, 0o600)) as written:
        written.write(text)
    say(_("The key is in %(path)s. Without the passphrase, nobody can open it, not even you.", path=file))


@key.command(help=_("Put the key in a backup FILE on this device."))
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@explaining()
def restore(file: Path) -> None:
    from apps.signing import backups
    from apps.signing.keyring import Keyring, url_of

    with file.open("rb") as read:
        own, url = backups.restore(read.read(backups.LARGEST_BYTES), click.prompt(_("Passphrase"), hide_input=True))
    url = url_of(url)
    if (kept := Keyring().find(url)) and kept.key.id != own.id:
        click.confirm(_("This device has another key for %(site)s. Replace it?", site=url), abort=True)
    Keyring().keep(own, url)
    say(_("The key for %(site)s is restored. “waggle key” shows whether the site still takes it.", site=url))


@key.command(help=_("Revoke this device’s key at SITE, and delete it here."))
@click.argument("site", required=False)
@click.option("--only-here", is_flag=True, help=_("Delete it here, and leave its backups and copies working."))
@explaining()
def remove(site: str | None, only_here: bool) -> None:
    from apps.signing.client import Client
    from apps.signing.keyring import Keyring

    kept = _chosen(site)
    click.confirm(_("Remove the key for %(site)s? This cannot be undone.", site=kept.url), abort=True)
    if not only_here:
        with Client(kept.key, kept.url) as client:
            if _standing(client)[0] == "added":
                client.call("DELETE", "me/device/")
    Keyring().path_for(kept.url).unlink()
    say(_("The key is removed."))
