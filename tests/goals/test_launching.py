import pytest

from apps.cells.models import Cell
from apps.hives.models import Hive, Release
from apps.projects.changes import Refused
from apps.projects.models import Project
from tests.goals.growing import TYPES, Tree, call, contract, part, texts

pytestmark = pytest.mark.usefixtures("quick_gate")


def test_a_launched_library_is_built_to_a_release_with_no_hive():
    tree = Tree.launched([1, 2], [3])
    assert tree.labels() == {"bee Add1Bee", "bee Add2Bee", "bee Add3Bee"}
    assert [cell.branch for cell in tree.rows(Cell, kind="bee")] == ["1", "1", "2"]
    assert "Add3Bee" not in tree.card_of("bee Add1Bee").text
    assert tree.finish().states == {"": "split", "1": "done", "2": "done"}
    (release,) = tree.rows(Release)
    assert {check["target"] for check in release.checks if check["kind"] == "tests"} == {
        "Add1Bee",
        "Add2Bee",
        "Add3Bee",
    }
    assert tree.next == "publish"
    assert not tree.rows(Hive)


def test_what_is_not_given_is_left_open():
    features = [{"title": "A", "goal": "a", "bees": ["Add1Bee"]}, part("B", "add-2"), part("C", "add-3", small=True)]
    tree = Tree.launched([1], features=features, files=texts(TYPES | contract(1) | call(2) | call(3)))
    assert tree.labels() == {"tests Add1Bee", "split 2", "design 3"}
    assert len(tree.feature("").examples) == 2


@pytest.mark.parametrize(
    "given",
    [
        {"files": texts(contract(1))},
        {"files": texts(TYPES | contract(1) | call(2))},
        {"files": texts(TYPES | contract(1)) | {"bees/Add1Bee/bee.js": "x"}},
        {"features": [{"title": "A", "goal": "a", "bees": ["Add1Bee"]}] * 2},
    ],
)
def test_files_that_do_not_fit_launch_nothing(given):
    with pytest.raises(Refused):
        Tree.launched([1], **given)
    assert not Project.objects.exists()
