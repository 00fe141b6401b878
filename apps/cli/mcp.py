"""`waggle mcp`. It never starts Django."""

import gc
import sys
from pathlib import Path

import click

from apps.cli.talking import agents_option, explaining, yes_option
from apps.wording import _


@click.group(invoke_without_command=True, help=_("Serve your chosen projects to a coding agent, over MCP."))
@click.pass_context
def mcp(context: click.Context) -> None:
    if context.invoked_subcommand:
        return
    # Looking for garbage among the SDK's models, as they are built, would take a fifth of the start.
    gc.disable()
    from apps.client.home import Home
    from apps.client.mcp.server import serve
    from apps.repair.door.toolbox import RepairTools

    gc.freeze()
    gc.enable()
    if sys.stdin.isatty():
        click.echo(_("A coding agent runs this command. To set one up, press Ctrl-C and run “waggle join”."), err=True)
    serve(home := Home(), RepairTools(home, Path.cwd()))


@mcp.command(help=_("Let your coding agent start private projects at SITE. It can never approve or publish them."))
@click.argument("site")
@agents_option
@yes_option
@explaining()
def allow(site: str, agents: tuple[str, ...], yes: bool) -> None:
    from apps.cli.starting import allow_starting
    from apps.signing.keyring import url_of

    allow_starting(url_of(site), agents, yes=yes)


@mcp.command(help=_("Stop your coding agent from starting projects at SITE."))
@click.argument("site")
@explaining()
def forbid(site: str) -> None:
    from apps.cli.starting import forbid_starting
    from apps.signing.keyring import url_of

    forbid_starting(url_of(site))


@mcp.group(help=_("Let your coding agent start and staff repair runs."))
def repairs() -> None:
    pass


@repairs.command("allow", help=_("Give your coding agent the repair tools in this repository, and install its Skill."))
@agents_option
@yes_option
@explaining()
def allow_repairs(agents: tuple[str, ...], yes: bool) -> None:
    from apps.cli import repairing_agents

    repairing_agents.allow_repairs(agents, yes=yes)


@repairs.command("forbid", help=_("Take the repair tools away in this repository."))
@explaining()
def forbid_repairs() -> None:
    from apps.cli import repairing_agents

    repairing_agents.forbid_repairs()


@repairs.command(help=_("Print the SKILL.md, for an agent that Waggle cannot set up."))
def skill() -> None:
    from apps.repair.door.skill import skill_text

    click.echo(skill_text(), nl=False)
