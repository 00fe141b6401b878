"""The Tester never sees a Bee, and the Builder never sees a hidden test."""

import json

import pytest

from apps.review.suites import hidden_tests
from tests.swarm.building import ANSWERS, BEE, DISPUTE, FILES, HIDDEN, SCREEN, TESTS, UNTRIMMED_BEE, ruling


def assert_nothing_hidden_shows(build):
    for text in (build.card.text, build.page(build.bee_url).text):
        assert [name for name in HIDDEN if name in text] == []


def test_every_third_test_is_hidden_unless_it_is_the_first_of_its_outcome():
    tests = json.loads(FILES[TESTS])["examples"]
    assert [tests[index]["description"] for index in hidden_tests(tests)] == HIDDEN
    assert hidden_tests([{}, {}, {"error": "empty"}]) == []


def test_the_builder_sees_visible_tests_and_only_a_count_of_hidden_failures(build):
    build.until("builder")
    assert "Spaces in front go" in build.card.text
    assert_nothing_hidden_shows(build)
    answer = build.paste(ANSWERS["builder"] | UNTRIMMED_BEE)
    assert "Hidden tests that fail: 2" in answer.problems[0]
    assert_nothing_hidden_shows(build)


def test_a_repair_that_breaks_a_bee_learns_no_hidden_test(build):
    assert_nothing_hidden_shows(build.until_repair())
    assert "Hidden tests that fail" in build.paste(UNTRIMMED_BEE).problems[0]
    assert_nothing_hidden_shows(build)


def test_a_repair_that_changes_a_type_learns_no_hidden_test(build):
    path = "honey/TitleHoney.json"
    answer = build.until_repair().paste({path: FILES[path].replace('"maxLength"', '"minLength": 150, "maxLength"')})
    assert "no longer fit" in answer.problems[0]
    assert_nothing_hidden_shows(build)


def test_a_ruling_is_asked_for_without_hidden_tests_and_reaches_the_tester_without_the_bee(build):
    build.until("builder").paste(DISPUTE | {SCREEN: FILES[SCREEN], BEE: FILES[BEE] + "// my own words"})
    assert_nothing_hidden_shows(build)
    build.paste(ruling(True))
    assert build.card.role == "tester"
    assert "my own words" not in build.card.text
    assert "Drew the list" not in build.card.text


def test_sending_a_stuck_bee_back_to_its_tester_quotes_none_of_its_code(build):
    build.until("builder")
    for _try in range(3):
        answer = build.paste({SCREEN: FILES[SCREEN], BEE: "const myOwnWords = (1];\n" + FILES[BEE], "notes/a.json": {}})
    assert "myOwnWords" in answer.problems[0]
    build.press(to="tests")
    assert build.card.role == "tester"
    assert "myOwnWords" not in build.card.text


@pytest.mark.parametrize("upheld", [True, False])
def test_a_builders_own_words_never_reach_the_tester(build, upheld):
    dispute = {"bees/CleanTitleBee/dispute.json": {"test": "myOwn = words", "reason": "I wrote myOwn = words"}}
    build.until("builder")
    for _round in range(1 if upheld else 3):
        build.paste(dispute | {SCREEN: FILES[SCREEN]})
        build.press(test_is_wrong="yes" if upheld else "no") if build.next == "dispute" else build.press(to="tests")
    assert (build.card.role, "myOwn" in build.card.text) == ("tester", False)
