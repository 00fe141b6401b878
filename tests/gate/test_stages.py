import re

import pytest

from apps.formats.app import App
from apps.formats.files import Problem
from apps.gate import stages
from apps.gate.results import Check
from tests.apps import NUMBER, app_files, dance, note, shape
from tests.gate.sums import library

IDS = "seed/notes.json: Each id must be a different text of at most 200 characters. Correct them."
UNLOADABLE = r"bees/%s/bee\.js: It cannot be loaded: SyntaxError.+\. Write one valid ES module that imports nothing\."


def messages(stage, **options):
    app = App.parse(app_files(dances={"GoDance": dance(note("add", "Hi"))}, **options))
    return [check.message for check in stage(app)]


def test_only_the_first_failing_stage_is_told_without_repeats_and_up_to_thirty_problems():
    problems, later = [Problem("a.json", str(n // 2)) for n in range(80)], iter([Problem("b.json", "Later.")])
    assert stages.failed([], problems, later) == [Check("format", "a.json", False, f"a.json: {n}") for n in range(30)]
    assert list(later) == [Problem("b.json", "Later.")]


def test_an_example_must_check_something():
    press = {"who": "Ann", "press": "Go"}
    said = "examples/one.json: The example checks nothing. Add a step such as “sees”."
    assert messages(stages.check_plan, steps=[press]) == [said]
    assert messages(stages.check_plan, steps=[press, {"who": "Ann", "sees": "Hi"}]) == []


@pytest.mark.parametrize("stage", [stages.check_screen, stages.check_format])
def test_a_screen_must_load(stage):
    assert messages(stage) == []
    (said,) = messages(stage, view="${(}")
    assert re.fullmatch(UNLOADABLE % "ScreenBee", said, re.DOTALL)


def test_a_bee_that_does_not_load_is_checked_no_further():
    (check,) = stages.check_bee(library("return ("), "SumBee")
    assert re.fullmatch(UNLOADABLE % "SumBee", check.message, re.DOTALL)


@pytest.mark.parametrize(
    ("records", "said"),
    [
        ([{"id": "a"}, {"id": "b" * 200}, {"text": "No id"}, {"text": "No id"}], []),
        ([{"id": "a"}, {"text": "No id"}, {"id": "a"}], [IDS]),
        ([{"id": "a"}, {"id": "b" * 201}], [IDS]),
    ],
)
def test_seed_ids_are_optional_short_and_different(records, said):
    assert messages(stages.check_design, files={"seed/notes.json": records}) == said


def test_a_seed_needs_a_collection():
    said = "seed/cats.json: There is no collection of this name. Rename or remove the file."
    assert messages(stages.check_design, files={"seed/cats.json": []}) == [said]


@pytest.mark.parametrize(
    ("options", "opening"),
    [
        ({"files": {"seed/notes.json": [{"rank": 1}, {"rank": "high"}]}}, "seed/notes.json: A record is wrong."),
        ({"page": (shape(rank=NUMBER), {"rank": "high"})}, "app.json: “page.initial” is wrong."),
    ],
)
def test_given_values_must_fit_their_types(options, opening):
    (said,) = messages(stages.check_design, **options)
    assert re.fullmatch(rf"{re.escape(opening)} .*rank.* Correct it\.", said)


def test_a_pattern_must_compile():
    (said,) = messages(stages.check_design, honey={"OddHoney": shape(text={"type": "string", "pattern": "("})})
    assert re.fullmatch(
        r"honey/OddHoney\.json: It cannot be loaded: .*Error.+\. Correct its pattern\.", said, re.DOTALL
    )
