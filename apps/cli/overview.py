"""The list that `waggle --help` prints: commands by what a person has come to do, with nothing cut short."""

import sys

import click

from apps.wording import _


def _sections() -> dict[str, list[str]]:
    return {
        _("Start here"): ["demo", "serve"],
        _("Apps and libraries"): ["check", "import", "export", "launch", "read", "audit"],
        _("Lend your AI"): ["join", "leave", "settings", "engine", "bee", "mcp", "key"],
        _("Work on a git repository"): ["repair", "pin", "bridge"],
        _("Councils"): ["council"],
        _("Look after a site"): [
            "backup",
            "restore",
            "resume",
            "worker",
            "password",
            "rescue",
            "rotate-keys",
            "accept-keys",
        ],
    }


class Overview(click.Group):
    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, names in _sections().items():
            commands = [(name, command) for name in names if (command := self.get_command(ctx, name))]
            with formatter.section(title):
                formatter.write_dl([(name, command.get_short_help_str(sys.maxsize)) for name, command in commands])
