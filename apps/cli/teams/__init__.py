"""Replays recorded teams through the real services. Each folder here has a `recording.json`, and `N.txt` for card N.

Cards are numbered as they open. One whose answer was refused opens again, under a new number.
"""

import json
from contextlib import suppress
from pathlib import Path

import click
from django.urls import reverse
from django.utils.translation import gettext as _

from apps.accounts.models import User
from apps.accounts.owner import site_owner
from apps.councils.models import Run
from apps.councils.teams.acts import intervene, start_team, team_of
from apps.councils.teams.driver import KIND
from apps.councils.teams.tools import call_tools
from apps.councils.turns import Misread, answer_turn, open_turns
from apps.deliberation import journal as kinds
from apps.deliberation.journal import Turn
from apps.deliberation.teams.team import INTERVENTION, MISREAD, Team
from apps.projects.models import Project
from apps.projects.scope import in_projects

FOLDER = Path(__file__).parent


def open_cards(team: Team) -> dict[int, Turn]:
    names = []
    for entry in team.journal:
        if entry.kind in (kinds.ROUND, MISREAD):
            names += [(entry.data["round"], seat) for seat in entry.data.get("seats", [entry.author])]
    numbers = {name: number for number, name in enumerate(names, 1)}
    return dict(sorted(((numbers[turn.round, turn.seat], turn) for turn in team.wanted.turns), key=lambda e: e[0]))


def replay_team(folder: Path, project: Project, owner: User) -> Run:
    """As far as the answers go, from wherever an earlier replay stopped."""
    recording = json.loads((folder / "recording.json").read_text("utf-8"))
    with in_projects(project.id):
        run = Run.objects.filter(kind=KIND, question=recording["brief"].strip()).select_related("project").last()
    brief, readers = recording["brief"], Run.Readers.PROJECT
    run = run or start_team(project=project, by=owner, brief=brief, readers=readers, is_replay=True)
    step = dict(recording.get("intervention", {}))
    after = step.pop("after", 1)
    while True:
        call_tools(run)
        team = team_of(run)
        number, turn = next(iter(open_cards(team).items()), (0, None))
        if step and number > after and not any(entry.kind == INTERVENTION for entry in team.journal):
            intervene(run=run, by=owner, **step)
        elif turn and (answer := folder / f"{number}.txt").exists():
            stored = open_turns(run).get(round=turn.round, seat=turn.seat)
            with suppress(Misread):
                answer_turn(run=run, turn=stored, by=owner, text=answer.read_text("utf-8"), model=recording["model"])
        else:
            return run


def build_teams() -> list[str]:
    """Each sits in the demo project that its recording names."""
    paths = []
    for folder in sorted(answer.parent for answer in FOLDER.glob("*/1.txt")):
        slug = json.loads((folder / "recording.json").read_text("utf-8"))["project"]
        if project := Project.objects.filter(slug=slug, is_replay=True).first():
            run = replay_team(folder, project, site_owner())
            if not team_of(run).document:
                message = _("The recorded team “%(name)s” delivers nothing. Use `waggle serve`, and report this.")
                raise click.ClickException(message % {"name": folder.name})
            paths.append(reverse("team", args=[slug, run.id]))
    return paths
