"""`python -m tests.councils.trial FOLDER` carries a recorded team as far as its answers go, in a scratch database.

FOLDER is laid out as apps/cli/teams/ describes. It gains N.card for each open turn, and document.md once there is one.
"""

import sys
import tempfile
from pathlib import Path


def carry(folder):
    from apps.accounts.owner import site_owner
    from apps.cli.teams import open_cards, replay_team
    from apps.councils.teams.acts import team_of
    from apps.deliberation.teams.cards import card
    from apps.projects.changes import create_project

    owner = site_owner()
    team = team_of(replay_team(folder, create_project(goal="A trial of a team", by=owner), owner))
    for entry in team.journal:
        if entry.kind in ("misread", "result", "request", "relay", "turn"):
            label = entry.data.get("type") or entry.data.get("tool") or entry.data.get("phase") or ""
            print(entry.kind, entry.author, label, entry.data.get("trigger", ""), repr(entry.text[:110]))
    for number, turn in open_cards(team).items():
        (folder / f"{number}.card").write_text(card(team, turn), "utf-8")
        print(f"OPEN: {number}.card ({turn.seat}, {turn.phase})")
    if team.document:
        (folder / "document.md").write_text(team.document + "\n", "utf-8")
    if team.ending or team.wanted.requests:
        print("ENDED:" if team.ending else "WAITS FOR THE OWNER", team.ending or "")


if __name__ == "__main__":
    from apps.cli.main import set_up

    with tempfile.TemporaryDirectory() as scratch:
        set_up(Path(scratch), "testserver")
        carry(Path(sys.argv[1]))
