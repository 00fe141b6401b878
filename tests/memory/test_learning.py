import json

import pytest

from apps.finding.models import Entry
from apps.memory.cures import changed, cure_in
from apps.memory.failures import fault_in
from apps.memory.models import Experience
from tests.goals.growing import Tree, code
from tests.memory.lessons import ADD, MISSPELT_ROLE, remembered, stumble, with_a_cured_bee, with_a_cured_design
from tests.swarm.building import (
    ANSWERS,
    BEE,
    FILES,
    HIDDEN,
    REVIEW_WITH_CASE,
    SCREEN,
    SLY_BEE,
    TESTS,
    UNTRIMMED_BEE,
    Build,
)
from tests.training.teaching import improved, upload


def test_a_failure_is_kept_with_what_cured_it(build):
    build.until("architect")
    for _try in range(2):
        build.paste(ANSWERS["architect"] | MISSPELT_ROLE)
    (failed,) = build.rows(Experience)
    assert (failed.result, failed.failure, failed.heard_by) == ("failed", "format", [])
    skills = build.card.skill.split(", ")
    build.paste(ANSWERS["architect"])
    (cured,) = build.rows(Experience)
    assert (cured.result, cured.goal, cured.skills, cured.case) == ("cured", "A private to-do list", skills, {})
    assert "startedBy" in cured.problem and cured.cure == f'{ADD} now has: startedBy = "visitor"'
    assert cured.metrics["tries"] == 2 and cured.bees == ["CleanTitleBee"]


def test_a_bees_cure_reaches_builders_and_no_tester_or_hidden_test(build):
    with_a_cured_bee(build).make_public()
    other = Build("bob").until("tester")
    assert remembered(other.card) == [] and ".trim()" not in other.card.text.partition("# This project")[2]
    (told,) = remembered(other.until("builder").card)
    assert told.startswith("Failed in “") and "Spaces in front go" in told and "payload.title.trim()" in told
    assert not any(name in told for name in HIDDEN)


def test_nothing_that_a_tester_wrote_is_kept(build):
    tests = json.loads(FILES[TESTS])
    tests["examples"].append({"description": "Zanzibar", "input": {"title": 777}, "output": {"title": "Pemba"}})
    stumble(build, "tester", {TESTS: tests})
    (kept,) = build.rows(Experience)
    assert (kept.failure, kept.heard_by) == ("bad_test", ["tests"]) and "did not fit its Honey type" in kept.problem
    everything = str([vars(kept), *Entry.objects.values("text", "tags")])
    assert not any(secret in everything for secret in ["Zanzibar", "Pemba", *HIDDEN])


@pytest.mark.slow
def test_what_the_whole_gate_finds_is_cured_by_a_repair_and_a_release_is_counted(build):
    build.until_repair().paste({SCREEN: FILES[SCREEN]})
    cured, released = build.until("publish").rows(Experience)
    assert (cured.result, cured.failure, cured.heard_by) == ("cured", "example", ["repair", "screen"])
    assert ">Remove<" in cured.cure and "Drop" not in cured.cure and "The page read" not in cured.problem
    assert (released.result, released.metrics) == ("released", {"answers": 6, "rejected": 0})
    build.make_public()
    other = Build("bob", goal="A to-do list for my family")
    assert remembered(other.card) == ["Released: “A private to-do list”, with CleanTitleBee."]
    assert ">Remove<" in remembered(other.until("builder").card)[0]


@pytest.mark.slow
def test_a_reviewers_case_is_a_failure_of_its_bee(build):
    build.until("reviewer", builder=SLY_BEE).paste(REVIEW_WITH_CASE)
    build.paste({BEE: FILES[BEE]})
    (cured,) = build.rows(Experience, kind="bee")
    assert (cured.result, cured.failure) == ("cured", "wrong") and "Zanzibar" in cured.problem


@pytest.mark.slow
def test_a_dead_end_is_told_only_once_its_cell_is_stuck(build):
    build.until("builder").make_public()
    other = Build("bob").until("builder")
    for _try in range(3):
        assert remembered(other.card) == []
        build.paste(ANSWERS["builder"] | UNTRIMMED_BEE)
    assert remembered(other.card)[0].endswith("Never cured.")


@pytest.mark.slow
def test_a_library_learns_from_one_bee_for_the_next(quick_gate):
    tree = Tree.launched([1, 2])
    assert tree.answer("bee Add1Bee", code(1, "payload.n.x.y")).status == "rejected"
    assert remembered(tree.card_of("bee Add2Bee")) == []
    tree.accept("bee Add1Bee", code(1))
    assert "Cure: bees/Add1Bee/bee.js now has" in remembered(tree.card_of("bee Add2Bee"))[0]
    assert [(each.result, each.failure) for each in tree.finish().rows(Experience)] == [
        ("cured", "crash"),
        ("released", ""),
    ]


@pytest.mark.slow
def test_an_endless_loop_is_a_failure_of_its_own_kind(build):
    build.until("builder").paste(ANSWERS["builder"] | {BEE: FILES[BEE].replace("const title", "for (;;);const title")})
    assert [each.failure for each in build.rows(Experience)] == ["limit"]


@pytest.mark.slow
def test_a_failure_whose_inputs_have_changed_is_not_called_cured(build):
    build.until("architect").paste(ANSWERS["architect"] | MISSPELT_ROLE)
    build.act("correct", words="Assume less")
    plan = json.loads(FILES["plan.json"]) | {"assumptions": ["None."]}
    build.until("tester", scout={"plan.json": plan})
    assert build.rows(Experience) == [] and not Entry.objects.filter(shelf="memories").exists()


@pytest.mark.slow
def test_with_memory_off_nothing_is_kept_or_told(build, settings):
    with_a_cured_design(build).make_public()
    settings.MEMORY = False
    other = Build("bob").until("architect")
    assert remembered(other.card) == []
    assert with_a_cured_design(other).until("publish").rows(Experience) == []


@pytest.mark.slow
def test_a_skills_trial_neither_hears_nor_teaches(build):
    with_a_cured_bee(Build("bob")).make_public()
    assert remembered(build.until("builder").card)
    upload(with_a_cured_bee(build).until("live"), improved("builder"))
    before = build.rows(Experience)
    assert remembered(build.card) == [] and build.paste(UNTRIMMED_BEE).status == "rejected"
    assert build.rows(Experience) == before


def test_what_an_owner_typed_into_a_preview_is_never_kept():
    assert fault_in({"kind": "golden", "target": "golden/1.json", "message": "Ann typed a secret"}, "repair") is None


@pytest.mark.parametrize(
    "before, after, cure",
    [
        ({"a.json": '{"s": [{"x": 1}]}'}, {"a.json": '{"s": [{"y": "é"}, {"x": 1}]}'}, 'a.json now has: s.y = "é"'),
        ({"a.json": "{"}, {"a.json": "{}"}, "a.json was written again."),
        ({"a.js": "one(); two();"}, {"a.js": "one(); three();"}, "a.js now has: three();"),
        ({"a.js": "one();\ntwo();"}, {"a.js": "one();"}, "Part of a.js was taken out or moved."),
        ({"a.js": "one();"}, {"a.js": "  one();\n", "b.js": "two();"}, "b.js was added."),
    ],
)
def test_a_cure_says_what_changed(before, after, cure):
    assert cure_in(changed(before, after, "app"), before, after) == cure
