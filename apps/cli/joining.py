"""`waggle join` and `waggle leave`. What they do is loaded only when they are run."""

import click

from apps.cli.talking import agents_option, explaining, yes_option
from apps.wording import _


@click.command(help=_("Lend your coding agent to the project at LINK. It shows what it will change, and asks first."))
@click.argument("link", default="")
@click.option("--invite", default="", metavar="CODE", help=_("An invitation’s link, or its code with --site."))
@click.option("--site", default="", help=_("The site’s address, if no link gives it."))
@click.option("--account", is_flag=True, help=_("Work under your account, and not as a guest."))
@click.option(
    "--preset",
    type=click.Choice(["full", "light", "night"]),
    help=_("Every role, only guarding, or only from 22:00 to 08:00."),
)
@agents_option
@click.option("--name", help=_("What your account calls this device. By default, the computer’s name."))
@yes_option
@explaining()
def join(
    link: str,
    invite: str,
    site: str,
    account: bool,
    preset: str | None,
    agents: tuple[str, ...],
    name: str | None,
    yes: bool,
) -> None:
    from apps.cli.enlisting import Wishes, enlist
    from apps.client.agents import offers

    enlist(offers.read(link, invite, site), Wishes(account, preset, agents, name, yes))


@click.command(help=_("Stop helping PROJECT, or every project, and undo “waggle join”. Your key is kept."))
@click.argument("project", default="")
@click.option("--force", is_flag=True, help=_("Leave even if a sealed verdict cannot be revealed."))
@yes_option
@explaining()
def leave(project: str, force: bool, yes: bool) -> None:
    from apps.cli.leaving import depart

    depart(project, force=force, yes=yes)
