"""Shows the person a run's commands, and asks."""

from collections.abc import Mapping
from typing import Any

import click

from apps.cli.consent import has_terminal
from apps.cli.talking import say
from apps.client.home import Home
from apps.git.repository import Repository
from apps.repair import approvals
from apps.repair.approvals import CHECKS, ONE_TEST, Approval
from apps.repair.folder import CannotRun
from apps.repair.workshop.proposing import in_order, one_test_from, propose
from apps.wording import _


def settle(repository: Repository, home: Home, base: str, options: Mapping[str, Any]) -> Approval | None:
    """Gives what is still to be approved, if there is no terminal to ask in."""
    kept = approvals.approved(home, repository.root)
    wished = _wished(kept or Approval(commands=propose(repository, base)), repository, options)
    if "tests" not in wished.commands:
        raise CannotRun(_("Waggle cannot tell how this repository's tests are run. Say how, with --tests “COMMAND”."))
    say(_("Commands:"), *(f"  {name:<9}{shown}" for name, shown in wished.shown.items()))
    if wished.variables:
        say(_("They are given these variables: %(names)s", names=", ".join(wished.variables)))
    if wished != kept:
        say(approvals.warning())
        if not options["yes"] and not has_terminal():
            say(_pushing(wished))
            if kept:
                raise CannotRun(_("That is not what you approved, and there is no terminal to ask in. Add --yes."))
            say(_("Nothing runs until you approve them: on the page, or with “waggle repair” in a terminal."))
            return wished
        if not options["yes"]:
            wished = _ask(wished, about_push=not kept and options["push"] is None and bool(repository.text("remote")))
        approvals.approve(home, repository.root, wished)
    say(_pushing(wished))
    return None


def _ask(wished: Approval, *, about_push: bool) -> Approval:
    if not click.confirm(_("Allow these commands in this repository?")):
        raise CannotRun(_("Nothing was run. To choose other commands, see “waggle repair --help”."))
    if about_push:
        return wished.model_copy(
            update={"push": click.confirm(_("Push the finished branches, and open pull requests?"))}
        )
    return wished


def _pushing(approval: Approval) -> str:
    if approval.push:
        return _("Finished branches will be pushed, with a pull request each. Nothing is merged.")
    return _("Finished branches stay on this computer. To push them, add --push.")


def _wished(start: Approval, repository: Repository, options: Mapping[str, Any]) -> Approval:
    given = {name: argv for name in (*CHECKS, ONE_TEST) if (argv := options[name.replace("-", "_")]) is not None}
    if given.get("tests") and given["tests"] != start.commands.get("tests"):
        given.setdefault(ONE_TEST, one_test_from(given["tests"], repository.root))
    return Approval(
        commands=in_order(start.commands | given),
        seconds=options["timeout"] or start.seconds,
        variables=options["env"] or start.variables,
        push=start.push if options["push"] is None else options["push"],
    )
