"""The person's own reasons for taking no task now."""

from datetime import datetime, timedelta
from typing import NamedTuple

from apps.client import journal, projects
from apps.client.home import Home
from apps.client.settings import Settings
from apps.wording import _


class Rest(NamedTuple):
    code: str
    """The site's, or `guarded`, `kept`, `elsewhere`, `unchosen`, `on_pause`, `quiet`, `daily_cap`, `no_roles`."""
    sentence: str
    retry_after: int


def why_not(home: Home, chosen: projects.Chosen, allowed: Settings, roles: list[str]) -> Rest | None:
    now = datetime.now()
    if not any(map(chosen.is_same, projects.chosen(home))):
        return Rest("unchosen", _("You have left this project. To help it again, run “waggle join”."), 60)
    if allowed.is_paused:
        return Rest("on_pause", _("You have paused your bee. To go on, run “waggle settings --resume”."), 10)
    if end := allowed.quiet_until(now):
        sentence = _("These are your quiet hours. Work goes on at %(time)s.", time=f"{end:%H:%M}")
        return Rest("quiet", sentence, _soon(end - now))
    if not roles:
        return Rest("no_roles", _("Your settings allow none of these roles. See “waggle settings”."), 60)
    if journal.tasks_today(home) >= allowed.per_day:
        sentence = _(
            "Your daily cap of %(count)s is reached. Work goes on tomorrow, or raise it with “waggle settings”.",
            count=allowed.per_day,
        )
        return Rest("daily_cap", sentence, 60)
    return None


def _soon(wait: timedelta) -> int:
    """Within a minute, since the settings may change."""
    return max(1, min(60, int(wait.total_seconds())))
