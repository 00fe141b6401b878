"""`waggle read`."""

import json
import sys

import click

from apps.cli.options import json_option
from apps.cli.terminal import UNUSABLE, echo
from apps.wording import _
from apps.wording.stored import translated


@click.command()
@click.argument("file")
@json_option
def read(file: str, as_json: bool) -> None:
    """Show the files in a pasted answer. Exits 1 if there are problems, 2 if FILE cannot be read."""
    from apps.llm.reader import MAX_ANSWER_BYTES, read_answer

    try:
        with click.open_file(file, "rb") as opened:
            content = opened.read(MAX_ANSWER_BYTES + 8)
        # Text that is over the limit may have been cut inside a character, and is refused anyway.
        reading = read_answer(content.decode("utf-8", "replace" if len(content) > MAX_ANSWER_BYTES else "strict"))
    except OSError as error:
        message = _(
            "%(name)s cannot be read: %(cause)s. Give the file that holds the answer, or - to paste it in.",
            name=file,
            cause=error.strerror,
        )
        _show({}, [message], as_json)
        sys.exit(UNUSABLE)
    except UnicodeDecodeError:
        _show({}, [_("%(name)s is not UTF-8 text. Save it again as UTF-8.", name=file)], as_json)
        sys.exit(1)
    _show(reading.files, [problem.message for problem in reading.problems], as_json)
    sys.exit(1 if reading.problems else 0)


def _show(files: dict[str, str], problems: list[str], as_json: bool) -> None:
    if as_json:
        click.echo(json.dumps({"files": files, "problems": problems}))
    else:
        echo("".join(f"// file: {path}\n{text}" for path, text in files.items()) + "\n".join(map(translated, problems)))
