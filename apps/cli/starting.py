"""The conversation of `waggle mcp allow` and `waggle mcp forbid`."""

import sys
import time

import click

from apps.cli import consent, devices
from apps.cli.talking import say
from apps.client.agents import launcher
from apps.client.agents.entries import Place
from apps.client.agents.known import AGENTS
from apps.client.home import Home
from apps.client.mcp import owning
from apps.client.replies import expect, having
from apps.signing.client import Client
from apps.wording import _

_POLL_SECONDS, _PATIENCE = 2, 600
_DEVICE = having(is_guest={"type": "boolean"}, may_start={"type": "boolean"})


def allow_starting(site: str, named: tuple[str, ...], *, yes: bool) -> None:
    """An owner may have joined no project, so it sets up their agents as joining does."""
    home, installation = Home(), launcher.lasting()
    agents = [each for each in AGENTS.values() if (each.program in named if named else each.is_here)]
    edits = consent.Edits(home, [Place(each, each.file()) for each in agents], launcher.entry_for(home, installation))
    if edits.troubles:
        say(*edits.troubles, "")
    if edits.due:
        installing = [f"- {_('Install Waggle, since this copy is temporary.')}"] if installation.command else []
        say(_("Waggle will:"), *installing, *edits.lines, "")
        consent.ask(yes=yes)
    click.get_current_context().invoke(devices.add, site=site)
    kept = home.keyring.find(site)
    assert kept
    with Client(kept.key, site) as client:
        _get_permission(client)
    if edits.due and installation.command:
        launcher.install(installation)
    owning.set_allowed(home, site, is_allowed=True)
    edits.apply()
    say(_("Your agent may now start private projects at %(site)s. Restart it, and ask it for an app.", site=site))
    if not edits.settled:
        say(_("No coding agent is set up. Install Claude Code, Codex or Gemini CLI, and run this again."))
    if edits.troubles:
        sys.exit(1)


def forbid_starting(site: str) -> None:
    owning.set_allowed(Home(), site, is_allowed=False)
    link = f"{site}/accounts/devices/"
    say(_("Your agent has no tool to start projects there now. To have the site refuse too, open %(link)s", link=link))


def _get_permission(client: Client) -> None:
    def is_so(fact: str) -> bool:
        return bool(expect(client, _DEVICE, client.call("GET", "me/device/"))[fact])

    if is_so("is_guest"):
        message = _(
            "This device is a guest there, and a guest owns no projects. Open %(link)s, type %(code)s and sign up. "
            "Or, if you have an account, run “waggle key remove”. Then run this again.",
            **client.ask_for_account(),
        )
        raise click.ClickException(message)
    if not is_so("may_start"):
        link = f"{client.url}/accounts/devices/{client.key.id}/starting/"
        say(_("Open %(link)s and choose “Allow it”. Waiting…", link=link))
    deadline = time.monotonic() + _PATIENCE
    while not is_so("may_start"):
        if time.monotonic() > deadline:
            raise click.ClickException(_("It was not allowed within ten minutes. Run the command again."))
        time.sleep(_POLL_SECONDS)
