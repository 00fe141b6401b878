"""`waggle mcp`. It never starts Django."""

import gc
import sys
import time

import click

from apps.cli import devices
from apps.cli.devices import _explaining as explaining
from apps.cli.devices import _say as say
from apps.wording import _

_POLL_SECONDS, _POLLS = 2, 300


@click.group(invoke_without_command=True, help=_("Serve your chosen projects to a coding agent, over MCP."))
@click.pass_context
def mcp(context: click.Context) -> None:
    if context.invoked_subcommand:
        return
    # Looking for garbage among the SDK's models, as they are built, would take a fifth of the start.
    gc.disable()
    from apps.client.home import Home
    from apps.client.mcp.server import serve

    gc.freeze()
    gc.enable()
    if sys.stdin.isatty():
        click.echo(_("A coding agent runs this command. To set one up, press Ctrl-C and run “waggle join”."), err=True)
    serve(Home())


@mcp.command(help=_("Let your coding agent start private projects at SITE. It can never approve or publish them."))
@click.argument("site")
@click.pass_context
@explaining()
def allow(context: click.Context, site: str) -> None:
    from apps.client.home import Home
    from apps.client.mcp import owning
    from apps.signing.client import Client
    from apps.signing.keyring import url_of

    home, url = Home(), url_of(site)
    context.invoke(devices.add, site=url)
    kept = home.keyring.find(url)
    assert kept
    with Client(kept.key, url) as client:
        if (device := owning.device(client))["is_guest"]:
            message = _(
                "This device is a guest there, and a guest owns no projects. Open %(link)s, type %(code)s and sign up. "
                "Or, if you have an account, run “waggle key remove”. Then run this again.",
                **client.ask_for_account(),
            )
            raise click.ClickException(message)
        if not device["may_start"]:
            link = f"{url}/accounts/devices/{kept.key.id}/starting/"
            say(_("Open %(link)s and choose “Allow it”. Waiting…", link=link))
        for _poll in range(_POLLS):
            if owning.device(client)["may_start"]:
                break
            time.sleep(_POLL_SECONDS)
        else:
            raise click.ClickException(_("It was not allowed within ten minutes. Run the command again."))
    owning.set_allowed(home, url, is_allowed=True)
    say(_("Your agent may now start private projects at %(site)s. Restart it, and ask it for an app.", site=url))


@mcp.command(help=_("Stop your coding agent from starting projects at SITE."))
@click.argument("site")
@explaining()
def forbid(site: str) -> None:
    from apps.client.home import Home
    from apps.client.mcp import owning
    from apps.signing.keyring import url_of

    owning.set_allowed(Home(), url := url_of(site), is_allowed=False)
    link = f"{url}/accounts/devices/"
    say(_("Your agent has no tool to start projects there now. To have the site refuse too, open %(link)s", link=link))
