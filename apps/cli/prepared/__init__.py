"""Libraries that are prepared down to their first split: those in the folders beside this file, and anyone's own.

A folder has `library.json`, and its other files either laid out as in an app or together in `given.txt`.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from apps.formats.app import App
from apps.formats.files import Files, Json, Unusable, parse_json, read_file, read_folder
from apps.formats.schemas import FLAG, WORDS, group, list_of
from apps.formats.shapes import misfits, validator
from apps.gate.stages import check_design, check_suite
from apps.llm.reader import read_answer
from apps.wording import _

FOLDER = Path(__file__).parent
NAMES = ("app-parts", "everyday-text", "fresh-puzzles")

_OUTLINE, _GIVEN = "library.json", "given.txt"
_TITLE, _GOAL = {**WORDS, "maxLength": 100}, {**WORDS, "maxLength": 2000}
_FEATURES = list_of({"$ref": "#/$defs/feature"})
_FEATURE = group(
    {"title": _TITLE, "goal": _GOAL},
    {"bees": list_of(WORDS), "examples": list_of(WORDS), "small": FLAG, "features": _FEATURES},
)
_SHAPE = validator(group({"name": _TITLE, "goal": _GOAL}, {"features": _FEATURES}) | {"$defs": {"feature": _FEATURE}})


@dataclass(frozen=True)
class Library:
    name: str
    goal: str
    features: list[Json]
    files: Files

    def faults(self) -> Iterator[str]:
        """Types, examples and tests that no Bee could satisfy. Whether the features fit is seen as it is launched."""
        app = App.parse(self.files)
        # The examples of a Bee that is still to be designed are checked with its design.
        later = {f"calls/{name}.json" for name, call in app.all("call").items() if call["bee"] not in app.contracts}
        if checks := check_design(App.parse({path: text for path, text in self.files.items() if path not in later})):
            yield from (check.message for check in checks)
            return
        for bee in sorted({*app.all("tests"), *app.all("properties"), *app.all("reference")}):
            if bee in app.contracts and bee in app.all("tests"):
                yield from (check.message for check in check_suite(app, bee))
            else:
                yield _("bees/%(bee)s needs both contract.json and tests.json. Add what is missing.", bee=bee)


def read_library(folder: Path) -> Library:
    """Raises Unusable."""
    if not (folder / _OUTLINE).is_file():
        raise Unusable(_("%(path)s has no library.json. Write one, with a “name” and a “goal”.", path=folder))
    try:
        outline = parse_json(read_file(folder, _OUTLINE))
        causes = list(misfits(_SHAPE, outline))
    except ValueError as error:
        causes = [_("This is not valid JSON: %(cause)s. Correct it there.", cause=error)]
    if causes:
        raise Unusable("\n".join(f"{_OUTLINE}: {cause}" for cause in causes))
    return Library(outline["name"], outline["goal"], outline.get("features", []), _files_in(folder))


def _files_in(folder: Path) -> Files:
    if (folder / _GIVEN).is_file():
        reading = read_answer(read_file(folder, _GIVEN))
        if reading.problems:
            raise Unusable("\n".join(f"{_GIVEN}: {problem.message}" for problem in reading.problems))
        return reading.files
    if not any((folder / name).is_dir() for name in ("bees", "calls")):
        raise Unusable(_("%(path)s has nothing to build. Add contracts in bees/, or examples in calls/.", path=folder))
    return read_folder(folder)
