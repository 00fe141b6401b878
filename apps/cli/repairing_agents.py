"""The conversation of `waggle mcp repairs allow` and `forbid`."""

import sys
from pathlib import Path

from apps.cli import consent
from apps.cli.talking import say
from apps.client.agents import launcher
from apps.client.agents.entries import Place
from apps.client.agents.known import AGENTS
from apps.client.home import Home
from apps.git.errors import GitError
from apps.git.repository import Repository
from apps.repair.door.allowing import set_allowed
from apps.repair.door.skill import skill_file, skill_text
from apps.signing.keyring import Unusable
from apps.wording import _


def allow_repairs(named: tuple[str, ...], *, yes: bool) -> None:
    home, root, installation, skill = Home(), _root(), launcher.lasting(), skill_text().encode()
    agents = [each for each in AGENTS.values() if (each.program in named if named else each.is_here)]
    edits = consent.Edits(home, [Place(each, each.file()) for each in agents], launcher.entry_for(home, installation))
    files = [path for path in dict.fromkeys(map(skill_file, agents)) if not path.exists() or path.read_bytes() != skill]
    must_install = bool(edits.due and installation.command)
    plan = [
        _("Let a coding agent start repair runs in %(root)s, and answer their cards.", root=root),
        *[_("Install Waggle, since this copy is temporary.")] * must_install,
        *(_("Replace %(path)s.", path=path) if path.exists() else _("Make %(path)s.", path=path) for path in files),
    ]
    warning = _(
        "Once you have approved this repository's commands, the tests that the agent writes in a run are run as you, "
        "outside the agent's own sandbox and without its asking."
    )
    say(*edits.troubles, _("Waggle will:"), *(f"- {each}" for each in plan), *edits.lines, "", warning, "")
    consent.ask(yes=yes)
    if must_install:
        launcher.install(installation)
    for path in files:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(skill)
    set_allowed(home, root, is_allowed=True)
    edits.apply()
    if edits.settled:
        say(_("Restart your agent in this repository, and ask it for a repair run."))
    else:
        say(_("No coding agent is set up. Install Claude Code, Codex or Gemini CLI, and run this again."))
    if edits.troubles:
        sys.exit(1)


def forbid_repairs() -> None:
    set_allowed(Home(), root := _root(), is_allowed=False)
    say(_("Your agent has no repair tools in %(root)s now. An unfinished run is kept.", root=root))


def _root() -> Path:
    try:
        return Repository.at(Path.cwd()).root
    except GitError as error:
        raise Unusable(str(error)) from None
