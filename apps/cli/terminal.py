import sys

import click

UNUSABLE = 2
"""The exit code for input that cannot be used."""


def echo(text: str, *, err: bool = False) -> None:
    # Apps and answers hold any character, and a terminal may not.
    click.echo(text.encode(sys.stdout.encoding, "backslashreplace").decode(sys.stdout.encoding), err=err)
