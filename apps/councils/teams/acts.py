"""What an owner does with a team."""

from collections.abc import Collection, Mapping
from typing import Any, cast

from django.conf import settings
from django.http import Http404
from django.utils.translation import gettext as _

from apps.accounts.models import User
from apps.councils.models import OWNER, Run
from apps.councils.runs import journal_of, sitting, store_run
from apps.councils.teams.driver import KIND
from apps.councils.teams.tools import shelf_of
from apps.deliberation.council import MOST_TEXT
from apps.deliberation.teams.team import Team
from apps.formats.text import legible
from apps.projects.access import require_owner
from apps.projects.changes import Refused
from apps.projects.models import Project
from apps.wording import english

CALLS = 40
"""The default cap. A team of three takes about nine."""


def team_of(run: Run) -> Team:
    """For reading."""
    if run.kind != KIND:
        raise Http404
    return Team(journal_of(run))


def start_team(*, project: Project, by: User, brief: str, web: bool = False, **chosen: Any) -> Run:
    """`chosen` are fields of `Run`, such as `filler`, `readers` and the caps."""
    require_owner(by, project)
    brief = legible(brief).strip()
    if not 0 < len(brief) <= MOST_TEXT:
        raise Refused(_("Describe what you need, in up to %(n)d characters.") % {"n": MOST_TEXT})
    if web and not settings.SEARCH_URL:
        raise Refused(_("This site has no search service. Go on without the web, or ask its operator to add one."))
    if chosen.get("filler") in (Run.Filler.SCRIPT, Run.Filler.SIMULATION):
        raise Refused(_("A team has no script to rehearse. Choose cards or Autopilot."))
    team: Any = Team.open(brief, shelf_of(project), web=web, author=OWNER)
    name, chosen = english("Team of experts"), {"most_calls": CALLS, **chosen}
    return store_run(project=project, by=by, council=team, name=name, kind=KIND, files={}, **chosen)


def intervene(
    *,
    run: Run,
    by: User,
    action: str,
    seats: Collection[str] = (),
    text: str = "",
    changes: Mapping[str, Any] | None = None,
) -> None:
    """On some experts, or with no `seats` on all."""
    require_owner(by, run.project)
    if run.kind != KIND:
        raise Http404
    with sitting(run) as team:
        cast(Team, team).intervene(OWNER, action, seats, legible(text), changes)
