import pytest

from apps.client import journal
from apps.guards import sweeping
from tests.client.desks import Lender, reply
from tests.goals.growing import Tree, code

pytestmark = pytest.mark.django_db


@pytest.fixture
def tree():
    tree = Tree.launched([1])
    type(tree.project).objects.update(listing="public")
    return tree


@pytest.fixture
def lender(tree, tmp_path):
    return Lender(tmp_path / "home", tree.project)


def test_a_card_is_answered_and_then_guarded(tree, lender, tmp_path, monkeypatch):
    with lender.desk() as desk, lender.desk() as other:
        task = desk.next()
        assert other.next().code == "elsewhere"
        assert desk.submit(task, "No.").status == "unsent"
        assert desk.submit(task, reply(code(1))).status == "accepted"
        assert desk.standing()["name"] == lender.guest
    assert [entry["kind"] for entry in journal.latest(lender.home, 5)] == ["answer", "answer", "task"]
    sweeping.sweep()
    with Lender(tmp_path / "guard", tree.project).desk() as guard:
        assert guard.next(["guard"]).code == "guarded"
        assert guard.finish(0) == 1
        monkeypatch.setattr("apps.guards.verdicts._seconds_to_wait", lambda *_seat: 0)
        assert guard.finish() == 0
