import json

import pytest

from apps.cells.models import Cell
from apps.formats.app import App
from apps.projects.scope import in_projects
from apps.skills import fitting
from apps.skills.fitting import MOST_CARD_TOKENS, tokens_in
from apps.skills.outlines import outline
from apps.swarm.writing import write_card
from tests.apps import sample
from tests.swarm.building import BEE, FILES, HIDDEN, TESTS, edited

RARE = ("## Long workflows", "## The QueenBee", "## Suspended Bees", "## Languages")


@pytest.mark.parametrize(
    ("plan", "role", "expected"),
    [
        ({}, "architect", []),
        ({}, "builder", []),
        ({"uses": ["workflows"]}, "architect", ["## Long workflows", "## Suspended Bees"]),
        ({"permissions": ["queen-bee"]}, "architect", list(RARE[:3])),
        ({"uses": ["languages"]}, "builder", ["## Languages"]),
    ],
)
def test_a_card_carries_the_rarer_parts_of_the_format_only_when_the_plan_calls_for_them(build, plan, role, expected):
    text = build.until(role, scout=edited("plan.json", **plan)).card.text
    assert [heading for heading in RARE if heading in text] == expected


@pytest.mark.parametrize("name", ["bookings", "chatroom", "orders"])
@pytest.mark.parametrize("kind", ["plan", "design", "screen", "repair", "review"])
def test_a_card_to_change_a_large_app_fits_a_chat(build, name, kind):
    files = sample(name)
    subject = App.parse(files).config["screen"] if kind == "screen" else ""
    with in_projects(build.project.id):
        card = write_card([Cell(kind=kind, subject=subject)], files, ["Add due dates"], files)
    assert tokens_in(card.text) <= MOST_CARD_TOKENS
    assert kind != "screen" or files[f"bees/{subject}/bee.js"].strip() in card.text
    assert [path for path, form in card.forms.items() if path.startswith("dances/") and path not in card.text] == []


def test_a_file_that_was_left_out_comes_whole_when_it_is_asked_for(build, monkeypatch):
    monkeypatch.setattr(fitting, "MOST_CARD_TOKENS", 100)
    path = "dances/AddTaskDance.dance.json"
    assert "steps.clean.title" not in build.until("reviewer").card.text.partition("# This project")[2]
    build.paste({"need.json": {"files": [path, "bees/CleanTitleBee/reference.js"]}})
    assert "steps.clean.title" in build.card.text.partition("# This project")[2]


def test_a_card_that_asks_for_a_bee_always_shows_how_one_is_written(build, monkeypatch):
    monkeypatch.setattr(fitting, "MOST_CARD_TOKENS", 100)
    cells = [Cell(kind="screen", subject="TasksScreenBee"), Cell(kind="bee", subject="CleanTitleBee")]
    with in_projects(build.project.id):
        assert ["## Bees" in write_card(cells[:count], FILES).text for count in (1, 2)] == [False, True]


def test_asking_for_files_gets_a_builder_no_hidden_test_and_a_tester_no_code(build):
    build.until("builder").paste({"need.json": {"files": [TESTS]}})
    assert [name for name in HIDDEN if name in build.card.text] == []
    build.until("live").client.post(build.admin_url, {"act": "return_tests", "bee": "CleanTitleBee", "words": "More"})
    build.paste({"need.json": {"files": [BEE]}})
    assert (build.card.role, "Tidied the title" in build.card.text) == ("tester", False)


def test_an_outline_of_a_type_loses_nothing():
    schema = {
        "type": "object",
        "required": ["id"],
        "properties": {
            "id": {"type": "string", "maxLength": 9},
            "tags": {"type": ["array", "null"], "items": {"type": "string", "enum": ["a", "b"]}},
            "votes": {"type": "object", "additionalProperties": {"$ref": "VoteHoney"}, "description": "By name"},
        },
    }
    app = App.parse({"honey/AHoney.json": json.dumps({"description": "A thing", "schema": schema})})
    assert outline(app, "honey/AHoney.json") == (
        'A thing: {id: string maxLength 9, tags?: ["a" | "b"] | null, '
        'votes?: {[any key]: VoteHoney} description "By name"}'
    )
