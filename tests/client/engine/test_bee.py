import threading
from functools import partial

import httpx2
import pytest

from apps.cells.models import Answer
from apps.client import journal
from apps.client.desk import Desk
from apps.client.engine.bee import Bee
from apps.client.engine.pool import Pool
from apps.client.engine.sources import Model
from apps.projects.scope import in_projects
from tests.client.desks import Lender, reply
from tests.client.engine.lent import Catalogue, lend
from tests.goals.growing import Tree, code
from tests.llm.service import KEY, Fails, Says

pytestmark = [pytest.mark.django_db, pytest.mark.slow]

RIGHT = reply(code(1))
# Only a hidden test shows it, so it reaches the gate.
WRONG = reply(code(1, "payload.n + 1 + (payload.n * 3 === 2331)"))


class Rig:
    def __init__(self, lender, project, service):
        self.home, self.line, self.project, self.service, self.said = lender.home, lender.line, project, service, []
        self.pool = Pool(self.home)
        self.bee = Bee(self.pool, self.said.append)

    def lend(self, name="free", *models, **fields):
        lend(self.home, name, *models, address=self.service.address, key=KEY, **fields)

    def turn(self, *script):
        self.service.script = list(script)
        self.said.clear()
        for place in self.bee._places.values():
            place.due = 0
        self.bee.visit_all()
        assert not self.service.script
        return "\n".join(self.said)

    def calls(self, method, ending):
        return [each for each in self.line.requests if each.method == method and each.url.path.endswith(ending)]

    def answers(self):
        with in_projects(self.project.id):
            return list(Answer.objects.filter(card__role="builder").order_by("id").values_list("status", "model"))


@pytest.fixture
def rig(tmp_path, monkeypatch):
    project = Tree.launched([1]).project
    type(project).objects.update(listing="public")
    lender = Lender(tmp_path, project)
    monkeypatch.setattr("apps.client.engine.bee.Desk", partial(Desk, transport=httpx2.MockTransport(lender.line)))
    monkeypatch.setattr("apps.llm.providers.asking.WATCH_SECONDS", 0.02)
    with Catalogue() as service:
        yield Rig(lender, project, service)


def test_a_bad_key_is_passed_over_and_failures_go_back_to_the_model(rig):
    rig.lend("bad", Model("m", 200_000))
    rig.lend("good", Model("/home/me/small.gguf", 50_000), kind="local")
    said = rig.turn(Fails(401, {"message": KEY}), Says("I cannot."), Says(WRONG), Says(RIGHT))
    assert "bad is set aside" in said and said.endswith("The gate accepted the answer.")
    _refused, card, second, third = rig.service.prompts
    assert second.startswith(card) and "I cannot." in second and "What was wrong" in second and WRONG in third
    assert rig.answers() == [("rejected", "small"), ("accepted", "small")]
    assert vars(rig.pool.lent()[1].record) == {"passed": 1, "failed": 2}
    assert KEY not in said + str(journal.latest(rig.home, 50)) + str([vars(each) for each in rig.line.requests])


def test_rounds_are_bounded_and_the_card_is_then_given_back(rig):
    rig.lend()
    assert "given back after 3" in rig.turn(*[Says("No.")] * 3)
    assert len(rig.calls("DELETE", "/lease/")) == 1 and not rig.answers()
    rig.turn()
    assert b'"roles":["guard"]' in rig.calls("POST", "/work/")[-1].content


def test_a_card_that_the_site_has_freed_is_left_alone(rig):
    rig.lend()
    assert "gone back to the project" in rig.turn(Says(WRONG), Says(WRONG.replace("===", "==")))
    assert not rig.calls("DELETE", "/lease/")


@pytest.mark.parametrize(
    ("fields", "why"),
    [({"per_day": 1}, "quota or budget"), ({"kind": "paid"}, "quota or budget"), (None, "You lend no AI")],
)
def test_with_no_quota_it_asks_only_to_guard_and_says_so_once(rig, fields, why):
    if fields:
        rig.lend(**fields)
    assert why in rig.turn() and not rig.turn()
    assert [b'"roles":["guard"]' in each.content for each in rig.calls("POST", "/work/")] == [True, True]


def test_a_private_projects_card_goes_only_to_an_allowed_model(rig):
    def as_private(request):
        if request.url.path.endswith(f"/{rig.project.slug}/"):
            return httpx2.Response(200, json={"allowed_models": {"kinds": ["local"], "names": []}})
        return None

    rig.line.fault = as_private
    rig.lend("free", Model("hosted", 200_000))
    assert "allows none of your models" in rig.turn()
    rig.lend("local", Model("mine", 50_000), kind="local")
    assert "given back" in rig.turn(Fails(404))
    assert [each.body["model"] for each in rig.service.requests] == ["mine"]


def test_the_lease_is_renewed_during_a_slow_call(rig, monkeypatch):
    monkeypatch.setattr("apps.client.engine.answering.RENEW_SECONDS", 0)
    renewed = threading.Event()
    rig.line.fault = lambda request: renewed.set() if request.method == "PUT" and rig.service.requests else None
    rig.lend()
    assert "accepted" in rig.turn(Says(RIGHT, hold=renewed))
    assert renewed.is_set()


def test_a_local_model_yields_to_the_person_and_the_card_is_kept(rig, monkeypatch):
    monkeypatch.setattr("apps.client.engine.pool.PERSONAL_SECONDS", 0)
    personal, ended = rig.pool.personal(), threading.Event()

    class Interrupted(Says):
        def send(self, handler):
            personal.__enter__()
            super().send(handler)

    def hear(line):
        rig.said.append(line)
        if "Keeping the card" in line:
            personal.__exit__(None, None, None)
            ended.set()

    rig.bee = Bee(rig.pool, hear)
    rig.lend(kind="local")
    said = rig.turn(Interrupted(RIGHT, hold=ended), Says(RIGHT))
    assert "your own request comes first" in said and "accepted" in said


def test_an_answer_outlasts_a_dead_site(rig):
    def dead(_request):
        if rig.service.requests:
            raise httpx2.ConnectError("refused")

    rig.lend()
    rig.line.fault = dead
    assert "Your answer is kept" in rig.turn(Says(RIGHT))
    assert "cannot be reached" in rig.turn() and not rig.turn()
    rig.line.fault = None
    assert "The site has the answer" in rig.turn()
    assert len(rig.answers()) == 1


def test_a_sealed_verdict_is_revealed_while_a_model_is_slow(rig, monkeypatch):
    revealed = threading.Event()

    def finish(_desk, _seconds):
        if rig.service.requests:
            revealed.set()
        return int(not revealed.is_set())

    monkeypatch.setattr("apps.client.engine.bee._REVEAL_SECONDS", 0)
    monkeypatch.setattr(Desk, "finish", finish)
    rig.lend()
    rig.turn(Says(RIGHT, hold=revealed))
    assert revealed.is_set()
