import pytest
from django.http import Http404

from apps.accounts.models import User
from apps.cells.models import Cell
from apps.evidence.exporting import faults_in
from apps.formats.app import App
from apps.formats.splits import Parent
from apps.gate.stages import check_split
from apps.goals import mending, sequence, splits
from apps.goals import tree as trees
from apps.goals.models import Feature
from apps.governance.models import Decision
from apps.projects.changes import changing
from apps.swarm.progress import Progress
from tests.dispatch.asking import entries
from tests.goals.growing import FIRST_SPLIT, Tree, call, design, each, part, split, texts

pytestmark = pytest.mark.usefixtures("quick_gate")

SECOND_SPLIT = split(part("Twos", "2-add-2"), part("Threes", "2-add-3", small=True))
GOOD = split(part("A", "add-1"), part("B", "add-2"))
(ADD_1,) = call(1).values()


def problems(files, inherited=(1, 2), is_library=True, is_root=False):
    parent = Parent(texts(each(call, inherited)), is_library, is_root)
    return " ".join(check.message for check in check_split(App.parse(texts(files)), parent))


def test_a_split_that_covers_its_parent_passes():
    assert problems(GOOD) == problems(GOOD | call(1)) == problems(split()) == ""


@pytest.mark.parametrize(
    ("files", "said"),
    [
        (split(part("A", "add-1"), part("B", "add-3")) | call(3), "No feature has the inherited example “add-2”"),
        (GOOD | call(3), "No feature has the example “add-3”"),
        (GOOD | {"calls/add-1.json": ADD_1 | {"output": {"n": 0}}}, "is inherited, and cannot be changed"),
        (split(part("A", "add-1", "add-2"), part("B", "add-2")), "listed more than once"),
        (split(part("A", "add-1", "add-2"), part("B", "nothing")), "There is no example “nothing”"),
        (split(part("A", "add-1", "add-2")), "at least two features"),
        (split(*[part("A", "add-1")] * 13), "“features”"),
        (split(part("A", "add-1", "add-2"), part("B")), "“features.1.examples”"),
        (split(part("A" * 101, "add-1"), part("B", "add-2")), "“features.0.title”"),
        (split(part("A", "add-1"), part("B", "add-2", "x")) | {"calls/x.json": ADD_1}, "A Bee belongs to one feature"),
        (GOOD | {"calls/x.json": ADD_1 | {"error": "no"}}, "exactly one of"),
        (GOOD | {"calls/x.json": ADD_1 | {"then": [1]}}, "“then”"),
        (GOOD | {"calls/2-x.json": ADD_1}, "Name it with a letter"),
        (GOOD | {"examples/x.json": {"title": "X", "steps": [{"who": "Ann", "sees": "X"}]}}, "as calls/x.json"),
        ({"split.json": []}, "split.json"),
    ],
)
def test_a_bad_split_is_told_what_to_mend(files, said):
    assert said in problems(files)


def test_a_whole_goal_needs_a_name_and_a_library_an_example():
    said = problems({"split.json": {"features": []}}, inherited=(), is_root=True)
    assert "“name”" in said and "There is no example" in said


def test_an_apps_example_must_check_something():
    idle = {f"examples/{name}.json": {"title": "X", "steps": [{"who": "Ann", "press": "Go"}]} for name in "ab"}
    assert "checks nothing" in problems(split(part("A", "a"), part("B", "b")) | idle, inherited=(), is_library=False)


def test_the_owner_approves_two_levels_and_deeper_splits_are_adopted_at_once():
    tree = Tree.started()
    tree.accept("split", FIRST_SPLIT)
    assert (tree.next, tree.states, tree.labels()) == ("split", {"": "proposed"}, set())
    page = tree.page(tree.admin_url)
    assert "Given n: 10, it gives n: 12." in page.text
    assert splits.split_hash(tree.feature(""))[:12] in page.text
    assert "Read the split" in tree.page("/beekeeping/").text

    tree.press(act="approve_split")
    assert tree.labels() == {"design 1", "split 2"}
    assert "2-add-2, 2-add-3" in tree.card_of("split 2").text
    tree.accept("split 2", SECOND_SPLIT)
    assert (Progress(tree.project).situation, tree.labels()) == ("meanwhile", {"design 1"})
    assert "Something needs your say" in tree.page("/beekeeping/").text

    tree.press(act="approve_split")
    tree.accept("split 2.1", split(part("A", "2-add-2", small=True), part("B", "add-4", small=True)) | call(4))
    assert tree.labels() == {"design 1", "design 2.1.1", "design 2.1.2", "design 2.2"}
    assert {cell.branch for cell in tree.rows(Cell, subject__startswith="2")} == {"2"}
    assert [each["feature"] for each in entries(tree.project, "split.approved")] == ["", "2"]
    assert [each["feature"] for each in entries(tree.project, "split.adopted")] == ["", "2", "2.1"]

    for path, number in {"1": 1, "2.1.1": 2, "2.2": 3, "2.1.2": 4}.items():
        tree.accept(f"design {path}", design(number))
    assert tree.finish().next == "publish"
    assert faults_in([tree.project]) == []


def test_a_refused_split_goes_back_with_the_reason_and_its_hash_is_spent():
    tree = Tree.started()
    tree.accept("split", FIRST_SPLIT)
    approval = tree.page(tree.admin_url).press_for(act="approve_split")
    assert "Say why first" in tree.press({"reason": " "}, act="refuse_split").text
    tree.press({"reason": "Keep the twos apart"}, act="refuse_split")
    assert "Keep the twos apart" in tree.card.text and "Ones: All about Ones" in tree.card.text

    tree.accept("split", split(part("Few", "add-1"), part("Twos", "add-2")) | each(call, [1, 2]))
    refused = tree.client.post(tree.admin_url, approval | {"reason": "My words"})
    assert (refused.status_code, tree.states) == (400, {"": "proposed"})
    assert "My words" in refused.text
    assert [each.kind for each in tree.rows(Decision)] == ["split.refused"]


def test_a_split_cannot_be_approved_twice():
    tree = Tree.split_in_two()
    assert tree.decide("approve_split").status_code == 400
    assert len(tree.rows(Feature)) == 3


def test_a_feature_that_is_small_enough_needs_no_approval():
    tree = Tree.split_in_two()
    tree.accept("split 2", split())
    assert tree.labels() == {"design 1", "design 2"}


def test_a_small_library_has_its_examples_approved_and_is_one_feature():
    tree = Tree.started()
    tree.accept("split", split() | call(1))
    assert "it gives n: 11" in tree.page(tree.admin_url).text
    tree.press(act="approve_split")
    tree.accept("design", design(1))
    assert (tree.finish().states, tree.next) == ({"": "done"}, "publish")


def test_a_failed_answer_keeps_its_files_so_a_correction_brings_only_the_rest():
    tree = Tree.started()
    assert "split.json is missing" in tree.answer("split", each(call, [1, 2, 9])).problems[0]
    assert '{"delete": true}' in tree.answer("split", GOOD).problems[0]
    tree.accept("split", {"calls/add-9.json": {"delete": True}})
    assert tree.next == "split"


def test_splitting_ends_at_the_eighth_level():
    tree, path, kept = Tree.split_in_two(), "2", ["2-add-2", "2-add-3"]
    for number in range(10, 17):
        is_last = "cannot be split again" in tree.card_of(f"split {path}").text
        assert is_last == (number == 16)
        tree.accept(f"split {path}", split(part("On", *kept), part("Off", f"add-{number}", small=True)) | call(number))
        if path == "2":
            tree.press(act="approve_split")
        path += ".1"
    assert (tree.feature(path).depth, tree.feature(path).state) == (8, "building")
    assert not [label for label in tree.labels() if label.startswith("split")]
    assert tree.decide("undo_split", path).status_code == 400
    assert tree.page(tree.url(f"features/{path}/")).status == 200


def test_a_project_has_room_for_only_so_many_features(monkeypatch):
    tree = Tree.split_in_two()
    monkeypatch.setattr(trees, "_MOST_IN_A_LIBRARY", 3)
    assert "room for only 1 more" in tree.answer("split 2", SECOND_SPLIT).problems[0]
    monkeypatch.setattr(trees, "_MOST_IN_A_LIBRARY", 4)
    tree.accept("split 2", SECOND_SPLIT)
    monkeypatch.setattr(trees, "_MOST_IN_A_LIBRARY", 3)
    assert "no room" in tree.press(act="approve_split").text


def test_a_scout_cannot_take_the_name_of_another_features_bee():
    tree = Tree.split_in_two()
    answer = tree.answer("split 2", split(part("A", "2-add-2", "2-add-3"), part("B", "add-1")) | call(1))
    assert "Another feature has a Bee called Add1Bee" in answer.problems[0]


def test_a_scouts_objection_reaches_the_owner():
    tree = Tree.split_in_two()
    tree.answer("split 2", {"dispute.json": {"reason": "Ten and three is not 13"}})
    page = tree.page(tree.admin_url)
    assert "Ten and three is not 13" in page.text and tree.feature_url("2") in page.links
    tree.press_at("2", act="remove_call", name="2-add-3")
    assert "add-3" not in tree.card_of("split 2").text


@pytest.mark.parametrize(
    ("service", "given"),
    [
        *((each, {"path": "", "seen_hash": "", "reason": "x"}) for each in (splits.approve_split, splits.refuse_split)),
        (splits.undo_split, {"path": "", "seen_hash": "", "reason": "x"}),
        (sequence.go_on, {"path": ""}),
        (mending.redesign, {"path": "", "words": "x"}),
        (mending.remove_call, {"path": "", "name": "x"}),
        (mending.check_library, {}),
    ],
)
def test_each_service_checks_for_itself_that_the_owner_asked(service, given):
    project = Tree.started().project
    with pytest.raises(Http404), changing(project):
        service(project=project, by=User.objects.create(username="eve"), **given)
