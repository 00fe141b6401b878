import json
import re

import pytest

from apps.cells.models import Answer
from apps.skills.library import format_sections
from apps.swarm import verdicts
from tests.swarm.building import ANSWERS, BEE, FILES, SCREEN, TESTS, UNTRIMMED_BEE, Build, Page, edited, reply

SAMPLE_PLAN = re.search(r"```json\n(.*?)```", format_sections()["The plan"], re.DOTALL)[1]
REFUSED = {
    "prose": ("I would love to help!\n</textarea><b>", "no named files"),
    "blank": ("\n  \n", "empty"),
    "the format's sample": (reply(ANSWERS["scout"] | {"plan.json": SAMPLE_PLAN}), "only the card's sample"),
    "another card's reply": (reply(ANSWERS["builder"]), "the card asks for plan.json"),
    "one file, cut off": ('// file: plan.json\n{"name": "My', "cut off"),
    "over 1 MB": (reply(ANSWERS["scout"]) + "é" * 600_000, "larger than 1 MB"),
    "over 200 files": (reply({f"examples/e{n}.json": {} for n in range(201)}), "more than 200"),
}


def assert_refused(response, text, cause):
    page = Page(response)
    assert page.status == 400
    assert cause in page.text.replace(page.boxes.get("card", ""), "")
    assert page.boxes["answer"] == text


@pytest.mark.parametrize("case", REFUSED)
def test_a_refusal_says_why_keeps_the_text_and_counts_against_nobody(build, case):
    text, cause = REFUSED[case]
    assert_refused(response := build.hand_in(text), text, cause)
    assert "Nothing was handed in." in Page(response).text
    assert build.rows(Answer) == []
    assert build.cell("plan").failures == []


def test_the_card_pasted_back_is_refused(build):
    build.until("architect")
    assert_refused(build.hand_in(build.card.text), build.card.text, "That is the card itself")


def test_an_answer_to_an_old_card_is_refused(build):
    old, text = build.card, reply(ANSWERS["scout"])
    assert_refused(build.until("architect").hand_in(text, card=old.id), text, "out of date")


def test_an_answer_is_refused_while_another_is_being_checked(build):
    card, text = build.card, reply(ANSWERS["scout"])
    build.hand_in(text)
    response = build.hand_in(text, card=card.id)
    assert_refused(response, text, "still being checked")
    assert "hx-get" not in response.text


def test_an_answer_to_a_card_of_no_project_or_another_is_refused(build):
    text = reply(ANSWERS["scout"])
    for card in (Build("bob").card.id, 999_999, "", "x"):
        assert_refused(build.hand_in(text, card=card), text, "not one of this project's cards")


def test_an_answer_writes_only_the_paths_of_its_cells(build):
    before = build.until("builder").files
    trespass = {TESTS: {"examples": []}, "bees/OtherBee/bee.js": FILES[BEE], "../x.js": FILES[BEE]}
    trespass |= edited("plan.json", name="Mine now") | edited("app.json", feeds={})
    answer = build.paste(ANSWERS["builder"] | trespass)
    assert sorted(answer.ignored) == sorted(trespass)
    assert build.files.keys() - before.keys() == {BEE, SCREEN}
    assert before.items() <= build.files.items()


def test_a_repair_cannot_change_examples_or_tests(build):
    before = build.until_repair().files
    answer = build.paste({SCREEN: before[SCREEN], "examples/remove.json": {"delete": True}, TESTS: {"examples": []}})
    assert (answer.status, answer.ignored) == ("rejected", ["examples/remove.json", TESTS])
    assert build.files == before


def test_a_file_that_is_left_out_for_its_name_is_reported(build):
    build.paste(ANSWERS["scout"] | {"example/extra.json": FILES["examples/blank.json"]})
    assert "left out: example/extra.json" in build.page(build.bee_url).text


def test_cells_on_one_card_pass_or_fail_separately(build):
    pasted = reply(ANSWERS["builder"] | UNTRIMMED_BEE)
    build.until("builder").paste(pasted)
    assert (build.cell("screen").status, build.cell("bee").status) == ("done", "open")
    assert BEE not in build.files
    assert list(build.card.bases) == [str(build.cell("bee").id)]
    page = build.page(build.bee_url)
    assert "“Spaces in front go” fails" in page.boxes["correction"]
    assert page.boxes["pasted"] == pasted


def test_a_cut_off_answer_keeps_its_whole_files_and_the_next_brings_the_rest(build):
    *_whole, last = ANSWERS["architect"]
    text = reply(ANSWERS["architect"])
    answer = build.until("architect").paste(text[: text.index(f"// file: {last}") + len(last) + 40])
    assert f"{last} is cut off" in answer.problems[0]
    assert build.cell("design").draft.keys() == ANSWERS["architect"].keys() - {last}

    assert build.paste({last: FILES[last]}).status == "accepted"
    assert build.files.keys() >= ANSWERS["architect"].keys()


def test_a_stray_file_in_a_repairs_draft_can_be_removed(build):
    stray = "bees/StrayBee/bee.js"
    assert build.until_repair().paste({SCREEN: FILES[SCREEN], stray: FILES[BEE]}).status == "rejected"
    assert build.paste({stray: {"delete": True}}).problems == []


def test_an_answer_overtaken_by_the_owner_is_not_adopted(build):
    build.hand_in(ANSWERS["scout"])
    build.press({"words": "Make it shared"}, act="correct")
    verdicts.inspect_all()
    assert "changed while" in build.rows(Answer)[0].problems[0]
    assert (build.files, build.cell("plan").failures) == ({}, [])


@pytest.mark.parametrize("name", ["The screen", "S" * 81, "\ud800", "a/b"], ids=ascii)
def test_a_screen_whose_name_cannot_be_a_path_goes_back_to_the_architect(build, name):
    answer = build.until("architect").paste(ANSWERS["architect"] | edited("app.json", screen=name))
    assert answer.status == "rejected"
    assert "screen" in answer.problems[0]


@pytest.mark.parametrize(
    "text",
    [
        "[]",
        '{"summary": " "}',
        '{"summary": "ok", "\\ud800": 1}',
        '{"summary": ' + "[" * 101 + "]" * 101 + "}",
        json.dumps({"summary": "ok", "cases": [{"bee": "NoBee", "description": "d", "input": {}, "output": {}}]}),
        json.dumps({"summary": "ok", "cases": [{"bee": "CleanTitleBee", "description": "d", "input": 1}]}),
    ],
    ids=lambda text: text[:45],
)
def test_a_malformed_review_gets_a_message_that_names_its_file(build, text):
    response = build.until("reviewer").hand_in({"review.json": text})
    verdicts.inspect_all()
    page = Page(response) if response.status_code == 400 else build.page(build.bee_url)
    assert re.search(r"review\.json(:| has)", page.text.replace(page.boxes["card"], ""))
    assert build.cell("review").status == "open"
