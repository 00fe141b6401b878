import re

from click.testing import CliRunner

from apps.cli.main import main


def test_help_lists_every_command_once_and_cuts_none_short():
    shown = CliRunner().invoke(main, ["--help"]).output.partition("Start here:")[2]
    assert sorted(re.findall(r"^  ([a-z-]+) ", shown, re.MULTILINE)) == main.list_commands(None)
    assert "..." not in shown
