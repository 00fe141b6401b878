"""`waggle repair`. It needs no server, and loads the rest only when run."""

import shlex
from pathlib import Path
from typing import Any

import click

from apps.cli.options import F
from apps.cli.talking import yes_option
from apps.wording import _

ACTIONS = ("status", "watch", "answer", "pause", "stop", "discard", "forget")
_SHELL_SIGNS = ("&&", "||", "|", ";", ">", ">>", "<", "2>&1", "&")


def _words(_context: click.Context, _option: click.Parameter, command: str | None) -> tuple[str, ...] | None:
    try:
        words = None if command is None else tuple(shlex.split(command))
    except ValueError:
        raise click.BadParameter(_("A quotation mark is not closed.")) from None
    if words and (any(word in _SHELL_SIGNS for word in words) or "=" in words[0]):
        raise click.BadParameter(_("Commands run with no shell. Put this in a script, and name the script."))
    return words


def _command_options(command: F) -> F:
    abouts = {
        "tests": _("The command that runs all tests. By default, the repository's files decide."),
        "one-test": _("The command that runs one file of tests, with {file} for its path."),
        "build": _("The command that builds. An empty one leaves the check out."),
        "lint": _("The command that lints."),
        "types": _("The command that checks types."),
    }
    for name, about in reversed(abouts.items()):
        command = click.option(f"--{name}", metavar="COMMAND", callback=_words, help=about)(command)
    return command


@click.command(help=_("Find out what is wrong in this git repository, and fix it on branches. With no GOAL, resume."))
@click.argument("goal", required=False)
@click.option(
    "--source",
    "sources",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    multiple=True,
    help=_("A report, log or other text for the run to read. It can be repeated."),
)
@_command_options
@click.option("--timeout", type=click.IntRange(1, 86_400), help=_("The seconds that a command may take: 600."))
@click.option("--env", metavar="VARIABLE", multiple=True, help=_("Pass this environment variable to the commands."))
@click.option("--push/--no-push", default=None, help=_("Push the branches, and open pull requests."))
@yes_option
@click.option("--rounds", type=click.IntRange(1, 10), help=_("Ask before more rounds of fixes than this: 3."))
@click.option("--max-calls", type=click.IntRange(1), help=_("Ask before more calls than this: 150."))
@click.option("--max-tokens", type=click.IntRange(1), help=_("Ask before more tokens than this: 3,000,000."))
@click.option("--no-engine", is_flag=True, help=_("Use no model that you lend. Every card waits in .swarm/cards."))
@click.option("--no-page", is_flag=True, help=_("Do not serve Mission Control."))
@click.option("--port", type=click.IntRange(0, 65_535), default=0, help=_("Mission Control's. By default, any."))
@click.option("--status", is_flag=True, help=_("Show where the run stands, and what it needs from you."))
@click.option("--watch", is_flag=True, help=_("Only serve Mission Control, for a run that is going on or has ended."))
@click.option("--answer", metavar="OPTION", help=_("Answer the run's question. Words in place of GOAL go with it."))
@click.option("--pause", is_flag=True, help=_("Begin nothing new until “waggle repair”."))
@click.option("--stop", is_flag=True, help=_("End the run for good, and show its hand-off."))
@click.option("--discard", is_flag=True, help=_("Put the run away, so that another can begin. Its branches stay."))
@click.option("--forget", is_flag=True, help=_("Withdraw your approval of this repository's commands."))
def repair(**options: Any) -> None:
    from apps.cli.repairs.running import carry_out

    actions = [name for name in ACTIONS if options[name] not in (None, False)]
    if len(actions) > 1 or (actions and actions != ["answer"] and options["goal"] is not None):
        raise click.UsageError(_("Use --%(name)s by itself.", name=actions[0]))
    carry_out(actions[0] if actions else "run", options)
