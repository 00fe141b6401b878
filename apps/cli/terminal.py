import sys

import click


def echo(text: str) -> None:
    # Apps and answers hold any character, and a terminal may not.
    click.echo(text.encode(sys.stdout.encoding, "backslashreplace").decode(sys.stdout.encoding))
