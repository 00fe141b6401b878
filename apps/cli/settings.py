"""`waggle settings`. It never starts Django."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import click

from apps.cli import terminal
from apps.wording import _

if TYPE_CHECKING:
    from apps.client.home import Home
    from apps.client.settings import Settings

_NO_HOURS = ("off", "none", "")


@click.command(help=_("Show or change how much you lend. Your agents and your bee read it before each task."))
@click.option(
    "--preset",
    type=click.Choice(["full", "light", "night"], case_sensitive=False),
    help=_("full: every role, 20 tasks a day. light: only guard, which uses no AI. night: only from 22:00 to 08:00."),
)
@click.option(
    "--roles",
    metavar="LIST",
    help=_("With commas, some of scout, architect, tester, builder, reviewer and guard. Or all."),
)
@click.option("--per-day", type=int, metavar="N", help=_("The most tasks to take in a day."))
@click.option("--quiet", metavar="HOURS", help=_("Local hours in which to take none, such as 23-7. Or off."))
@click.option("--pause/--resume", "is_paused", default=None, help=_("Take no new task, or go on."))
def settings(
    preset: str | None, roles: str | None, per_day: int | None, quiet: str | None, is_paused: bool | None
) -> None:
    from apps.client.home import Home
    from apps.client.replies import one_line
    from apps.client.settings import ROLES, change, load
    from apps.signing.keyring import Unusable

    changes: dict[str, Any] = {"per_day": per_day, "is_paused": is_paused}
    if roles is not None:
        named = roles.lower().replace(",", " ").split()
        changes["roles"] = ROLES if named == ["all"] else named
    if quiet is not None:
        changes["quiet"] = "" if quiet.strip().lower() in _NO_HOURS else quiet
    changes = {name: value for name, value in changes.items() if value is not None}
    try:
        home = Home()
        now = change(home, preset, **changes) if preset or changes else load(home)
        lines = [*_described(home, now), "", *_projects(home)]
    except Unusable as error:
        raise click.ClickException(one_line(str(error))) from None
    terminal.echo("\n".join(map(one_line, lines)))


def _described(home: "Home", now: "Settings") -> list[str]:
    from apps.client.journal import tasks_today
    from apps.client.settings import PRESETS

    preset = next((name for name, each in PRESETS.items() if each == replace(now, is_paused=False)), _("your own"))
    return [
        _("Preset: %(name)s", name=preset),
        _("Roles: %(roles)s", roles=", ".join(now.roles)),
        _("Tasks today: %(done)s of %(most)s", done=tasks_today(home), most=now.per_day),
        _("Quiet hours: %(hours)s", hours=now.quiet or _("none")),
        *([_("You have paused your bee. To go on, run “waggle settings --resume”.")] if now.is_paused else []),
    ]


def _projects(home: "Home") -> list[str]:
    from apps.client.projects import chosen

    if not (projects := chosen(home)):
        return [_("You have chosen no project. Choose one with “waggle join LINK”.")]
    return [_("You help these projects:"), *(f"  {each.name}  {each.site}/p/{each.slug}/" for each in projects)]
