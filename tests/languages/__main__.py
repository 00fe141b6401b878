"""Refreshes locale/ from the source, compiles it, and lists what is missing or wrong. Exits 1 if anything is."""

import json
import os
import sys
from itertools import groupby
from typing import TextIO

import click
import django


@click.command(help=__doc__)
@click.option("--fill", type=click.File(encoding="utf-8"), help="Lines of a listed key, a space, and its translation.")
def main(fill: TextIO | None) -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    django.setup()
    from tests.languages.catalogues import Translations, key_of, locales, stored_list
    from tests.languages.libraries import shown_by_libraries
    from tests.languages.unmarked import unmarked_text

    given = dict(line.rstrip("\n").split(" ", 1) for line in fill or () if line.strip())
    files, report = stored_list(), [f"Not marked, in {path}: {text}" for path, text in unmarked_text()]
    for locale in locales():
        translations = Translations(locale)
        for message in {each.message for each in (*translations.wanted, *shown_by_libraries())}:
            if text := given.pop(f"{locale[:2]}{key_of(message)}", None):
                translations.texts[message.context, message.id] = (text.replace("\\n", "\n"),)
        files |= translations.files()
        report += translations.faults()
        for path, missing in groupby(translations.missing().items(), key=lambda item: item[1]):
            report.append(f"# {path}")
            for message, _path in missing:
                text = json.dumps(message.plural or message.id, ensure_ascii=False)
                report.append(f"{locale[:2]}{key_of(message)} {text}")
    for path, content in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    report += [f"No message has the key {key}." for key in given]
    click.echo("\n".join(report) or "Everything is translated.")
    sys.exit(bool(report))


main()
