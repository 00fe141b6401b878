"""Weak tests and examples stop no release: its owner judges them. An exported folder carries that judgement."""

import hashlib
import json
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from apps.formats.files import Files, Unusable, of_kinds, read_file
from apps.gate.results import Check
from apps.wording import english

PUBLISHED = "published.json"
_JUDGED = ("plan", "app", "honey", "dance", "contract", "bee", "tests", "properties", "example", "call")


def published_text(files: Files) -> str:
    """It names the app's code, tests and examples, with whatever line endings."""
    lines = {path: text.removeprefix("\ufeff").splitlines() for path, text in of_kinds(files, *_JUDGED).items()}
    return json.dumps({"files": hashlib.sha256(json.dumps(lines, sort_keys=True).encode()).hexdigest()}) + "\n"


def is_as_published(folder: Path, files: Files) -> bool:
    with suppress(Unusable, OSError):
        return (folder / PUBLISHED).is_file() and read_file(folder, PUBLISHED) == published_text(files)
    return False


def excused(check: Check) -> Check:
    """What would go unnoticed stays in its message, and in the report."""
    if check.passed or check.kind != "mutation" or not ("dance_mutants" in check.facts or check.facts.get("questions")):
        return check
    said = english("The checks of %(name)s are weak, and its owner published it as it is.", name=check.target)
    return replace(check, passed=True, message=f"{said}\n  {check.message}", findings=[said, *check.findings])
