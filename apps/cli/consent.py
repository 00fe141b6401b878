"""Shows what joining or leaving will do to the agents' files, asks, and does it."""

import sys
from collections.abc import Iterable

import click

from apps.cli.talking import say
from apps.client.agents import entries
from apps.client.agents.differences import differences
from apps.client.agents.entries import Place
from apps.client.agents.notation import Entry
from apps.client.home import Home
from apps.signing.keyring import Unusable
from apps.wording import _


def has_terminal() -> bool:
    return bool(sys.stdin) and sys.stdin.isatty()


def ask(*, yes: bool) -> None:
    if yes:
        return
    if not has_terminal():
        raise click.ClickException(_("Nothing was changed, as there is no terminal to ask in. To agree, add --yes."))
    if not click.confirm(_("Go ahead?")):
        raise click.ClickException(_("Nothing was changed."))


class Edits:
    """With no launcher, they remove the entry. One agent's trouble does not hold up the others."""

    def __init__(self, home: Home, places: Iterable[Place], launcher: Entry | None) -> None:
        self._home, self._launcher = home, launcher
        self.due: list[Place] = []
        self.settled: list[Place] = []
        self.lines: list[str] = []
        self.troubles: list[str] = []
        for place in places:
            try:
                edit = entries.plan(home, place, launcher)
            except Unusable as trouble:
                self.troubles.append(str(trouble))
                continue
            (self.due if edit else self.settled).append(place)
            if edit:
                self.lines += [f"- {_heading(place, edit)}", *differences(edit.before or "", edit.after or "")]

    def apply(self) -> None:
        for place in self.due:
            try:
                entries.apply(self._home, place, self._launcher)
                self.settled.append(place)
            except Unusable as trouble:
                self.troubles.append(str(trouble))
                say(str(trouble))


def _heading(place: Place, edit: entries.Edit) -> str:
    words = {"agent": place.agent.name, "path": place.path}
    if edit.before is None:
        return _("For %(agent)s, make %(path)s:", **words)
    if edit.after is None:
        return _("For %(agent)s, delete %(path)s, which holds nothing else:", **words)
    return _("For %(agent)s, change these lines of %(path)s:", **words)
