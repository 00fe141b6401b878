import pytest

from apps.cells.models import Cell
from apps.evidence.exporting import faults_in
from apps.guards import sweeping
from apps.guards.models import Result
from apps.hives.models import Release
from apps.projects.changes import Refused
from apps.projects.scope import in_projects
from apps.swarm import verdicts
from tests.dispatch.asking import Helper, entries
from tests.goals.growing import REVIEW, Tree, call, code, contract, design, part, split, suite

pytestmark = pytest.mark.usefixtures("quick_gate")

ANOTHER_WAY = split(part("Odd", "add-1", "add-3", small=True), part("Even", "add-2", small=True))


def undo(tree, path=""):
    assert tree.press_at(path, {"reason": "Odd and even is better"}, act="undo_split").status_code == 302


def test_finished_bees_are_not_built_twice_and_what_is_published_stays():
    tree = Tree.launched([1, 2], [3]).finish()
    tree.press(act="publish_library")
    said = tree.page(tree.feature_url("")).text
    assert "2 features go" in said and "3 finished Bees are set aside" in said
    undo(tree)
    assert (tree.states, tree.labels(), tree.labels("done")) == ({"": "scouting"}, {"split"}, set())
    assert "Odd and even is better" in tree.card.text
    assert "Add3Bee" in tree.page(tree.url("library/")).text

    assert (
        "inherited example “add-3”" in tree.answer("split", split(part("A", "add-1"), part("B", "add-2"))).problems[0]
    )
    tree.accept("split", ANOTHER_WAY)
    tree.press(act="approve_split")
    tree.accept("design 1", design(1, 3))
    stricter = {path: content | {"rules": ["It never refuses."]} for path, content in contract(2).items()}
    tree.accept("design 2", design(2) | stricter)
    assert tree.labels() == {"review 1", "tests Add2Bee"}
    assert {cell.subject: cell.branch for cell in tree.rows(Cell, kind="bee", status="done")} == {
        "Add1Bee": "1",
        "Add3Bee": "1",
    }
    assert tree.finish().next == "publish"
    checked = [each["cell"] for each in entries(tree.project, "cell.checked")]
    assert (checked.count("bee Add1Bee"), checked.count("bee Add2Bee")) == (1, 2)
    assert faults_in([tree.project]) == []


def test_a_bee_that_no_new_feature_wants_is_left_out_of_the_next_release():
    tree = Tree.split_in_two()
    tree.accept("design 1", design(1, 7))
    tree.accept("split 2", split())
    tree.accept("design 2", design(2, 3))
    tree.finish()
    undo(tree, "1")
    assert "Add7Bee: Adds 7" in tree.card_of("split 1").text
    assert tree.feature("2").state == "done"
    tree.accept("split 1", split())
    assert "bees/Add7Bee/contract.json" in tree.card_of("design 1").text
    tree.accept("design 1", design(1))
    tree.accept("review 1", REVIEW)
    with in_projects(tree.project.id):
        before, after = ({path for path in each.files() if "Add7" in path} for each in tree.rows(Release))
    assert before and not after


def test_work_in_hand_ends_and_counts_against_nobody():
    tree = Tree.launched([1], [2]).make_public()
    holding, waiting = (Helper(name).take(tree, roles=["builder"]) for name in ("bob", "cy"))
    answer = waiting.hand_in(code(1) | code(2))
    assert "Work in hand on 2 cells ends" in tree.page(tree.feature_url("")).text
    undo(tree)
    verdicts.inspect_all()
    with in_projects(tree.project.id):
        answer.refresh_from_db()
    assert answer.problems == ["The project changed while this was being checked. Use the current card."]
    assert not [path for path in tree.files if path.endswith("bee.js")]
    assert not tree.rows(Cell, held_until__isnull=False)
    assert (holding.strikes, waiting.strikes) == (0, 0)
    assert holding.take(tree).card.role == "scout"


def test_guards_open_results_are_void_and_a_bee_that_is_kept_is_guarded_afresh():
    tree = Tree.launched([1], [2, 3]).make_public()
    tree.accept("bee Add1Bee", code(1))
    sweeping.sweep()
    (result,) = tree.rows(Result)
    assert result.stands
    undo(tree, "1")
    sweeping.sweep()
    assert [each.standing for each in tree.rows(Result)] == ["void"]
    tree.accept("split 1", split())
    tree.accept("design 1", design(1))
    sweeping.sweep()
    assert [each.stands for each in tree.rows(Result)] == [False, True]
    assert faults_in([tree.project]) == []


def test_an_undone_splits_own_examples_go_with_it_and_its_parents_stay():
    tree = Tree.split_in_two()
    tree.accept("split 2", split(part("A", "2-add-2", "2-add-3"), part("B", "add-4", small=True)) | call(4))
    tree.press(act="approve_split")
    stale = tree.card_of("split 2.1")
    undo(tree, "2")
    assert sorted(tree.feature("2").examples) == ["calls/2-add-2.json", "calls/2-add-3.json"]
    assert tree.labels() == {"design 1", "split 2"}
    tree.accept("split 2", split(part("C", "2-add-2"), part("D", "2-add-3", "add-4")) | call(4))
    tree.press(act="approve_split")
    assert tree.labels() == {"design 1", "split 2.1", "split 2.2"}
    assert "out of date" in tree.hand_in(split(), card=stale.id).text


def test_an_undo_needs_a_reason_and_the_split_that_was_seen():
    tree = Tree.split_in_two()
    for wrong in ({"reason": ""}, {"reason": "x" * 2001}, {"hash": "0"}, {"feature": "9"}, {"feature": "é"}):
        assert tree.decide("undo_split", **wrong).status_code == 400
    assert tree.decide("undo_split", "2").status_code == 400
    assert len(tree.states) == 3


def test_a_reviewer_may_not_test_a_bee_that_has_moved_to_another_feature():
    tree, rex = Tree.launched([1, 2], [3]).make_public(), Helper("rex")
    for k in (1, 2):
        tree.accept(f"bee Add{k}Bee", code(k))
    assert rex.take(roles=["reviewer"]).answer(REVIEW).status == "accepted"
    undo(tree)
    tree.accept("split", ANOTHER_WAY)
    tree.press(act="approve_split")
    stricter = {path: content | {"rules": ["It never refuses."]} for path, content in contract(2).items()}
    tree.accept("design 2", design(2) | stricter)
    assert tree.labels() == {"design 1", "tests Add2Bee"}
    assert rex.why(roles=["tester"]) == "other_role"
    rex.card = tree.card_of("tests Add2Bee")
    with pytest.raises(Refused, match="another of those roles"):
        rex.hand_in(suite(2))
    assert Helper("tess").take(roles=["tester"]).card.role == "tester"
