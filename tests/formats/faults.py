"""Small apps with one thing wrong, and what the static checks say of them."""

import json
import re

from apps.formats.app import App
from apps.gate.stages import check_format
from tests.apps import app_files, dance

MAIN = "dances/MainDance.dance.json"


def problems(files):
    return [check.message for check in check_format(App.parse(files))]


def assert_named(files, path, *words):
    found = problems(files)
    assert any(each.startswith(f"{path}: ") and all(word in each for word in words) for each in found), found
    assert not re.search(r"None|%\(", " ".join(found)), "A message has lost one of its values."


def main(*steps, parts=(), **fields):
    return app_files(dances={"MainDance": dance(*steps, **fields)}, **dict(parts))


def amended(files, path, **fields):
    return files | {path: json.dumps(json.loads(files[path]) | fields)}
