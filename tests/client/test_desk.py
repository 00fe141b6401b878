"""A desk against the real API, with Django's test client in place of the network."""

import json
from datetime import datetime, timedelta

import httpx2
import pytest
from django.utils import timezone

from apps.cells.models import Answer, Cell
from apps.client import journal, projects, settings
from apps.guards import sweeping
from apps.guards.models import Seat
from apps.projects.scope import in_projects
from apps.signing.client import Failure
from apps.signing.keyring import Unusable
from apps.swarm.verdicts import inspect_all
from tests.client.desks import Lender, public_tree, reply
from tests.goals.growing import code
from tests.identity.signing import TRANSPORT

RIGHT, WRONG = reply(code(1)), reply(code(1, "payload.n + 555"))
# Only the hidden test, of 777, shows it.
SLY = reply(code(1, "payload.n + 1 + (payload.n * 3 === 2331)"))


def is_hand_in(request):
    return request.method == "POST" and request.url.path.endswith("/answers/")


def dead(request):
    raise httpx2.ConnectError("Connection refused")


def interrupt(request):
    raise KeyboardInterrupt


def too_often(request):
    return httpx2.Response(429, json={"code": "too_often", "message": "Too many.\x1b[2J\nWait."})


def from_a_proxy(request):
    return httpx2.Response(429, text="<h1>Slow down</h1>")


def once_delivered(fault):
    return lambda request: TRANSPORT.handler(request) and fault(request)


def only(is_meant, fault):
    return lambda request: fault(request) if is_meant(request) else None


def statuses(tree):
    inspect_all()
    return [answer.status for answer in tree.rows(Answer)]


def expire_leases(tree):
    with in_projects(tree.project.id):
        Cell.objects.filter(held_until__isnull=False).update(held_until=timezone.now() - timedelta(seconds=1))


@pytest.fixture
def guard(tree, lender, tmp_path):
    """Someone for whom there is a Bee to guard."""
    with lender.desk() as desk:
        desk.submit(desk.next(), RIGHT)
    sweeping.sweep()
    settings.save((guard := Lender(tmp_path / "guard", tree.project)).home, settings.PRESETS["light"])
    return guard


def let_reveal(monkeypatch):
    monkeypatch.setattr("apps.guards.verdicts._seconds_to_wait", lambda *_seat: 0)


def verdicts_of(guard):
    return [entry["code"] for entry in journal.latest(guard.home, 9) if entry["kind"] == "verdict"]


def test_an_answer_goes_nowhere_until_it_passes(tree, lender):
    with lender.desk() as desk:
        task = desk.next()
        assert 'gives {"n": 555}' in desk.submit(task, WRONG).correction
        assert [desk.submit(task, text).status for text in ("No.", "")] == ["unsent"] * 2
        assert not any(request.content for request in lender.line.requests[1:])
        assert desk.submit(task, "\ufeff" + RIGHT.replace("\n", "\r\n") + "\0\ud800").status == "accepted"
        assert desk.standing()["name"] == lender.guest
    assert [(answer.status, answer.model) for answer in tree.rows(Answer)] == [("accepted", "Small 1")]
    assert [entry.get("status") for entry in journal.latest(lender.home, 9)] == ["accepted", *["unsent"] * 3, None]


def test_a_rejected_card_comes_back_past_the_cap_and_counts_once(lender):
    settings.change(lender.home, per_day=1)
    with lender.desk() as desk:
        outcome = desk.submit(desk.next(), SLY)
        assert (outcome.status, "Hidden tests that fail: 1" in outcome.correction) == ("rejected", True)
        assert "Hidden tests that fail" in (task := desk.next()).card["text"]
        assert desk.submit(task, RIGHT).status == "accepted"
        assert (desk.next().code, journal.tasks_today(lender.home)) == ("daily_cap", 1)


def test_settings_are_read_before_each_task_and_ask_the_site_nothing(lender):
    hour = datetime.now().hour
    with lender.desk() as desk:
        for change, reason in [
            ({"is_paused": True}, "on_pause"),
            ({"quiet": f"{hour}-{(hour + 2) % 24}"}, "quiet"),
            ({"per_day": 0}, "daily_cap"),
            ({"roles": ["tester"]}, "no_roles"),
        ]:
            settings.save(lender.home, settings.Settings(**change))
            assert desk.next(["builder"]).code == reason
        projects.unchoose(lender.home, lender.chosen)
        assert (desk.next().code, lender.line.requests) == ("unchosen", [])
        projects.choose(lender.home, lender.chosen)
        assert desk.next().code == "other_roles"


def test_two_desks_never_have_the_same_card(lender):
    with lender.desk() as second:
        with lender.desk() as first:
            task = first.next()
            assert second.next().code == "elsewhere"
        assert second.next().card == task.card
        second.give_back(second.renew(task))
    assert [entry["kind"] for entry in journal.latest(lender.home, 9)] == ["returned", "task"]


@pytest.mark.parametrize(
    "fault",
    [dead, too_often, from_a_proxy, *(only(is_hand_in, each) for each in (dead, too_often, once_delivered(dead)))],
    ids=["dead", "429", "a proxy's 429", "dead when sent", "429 when sent", "the reply is lost"],
)
def test_an_answer_outlasts_the_sites_trouble_and_arrives_once(tree, lender, fault):
    with lender.desk() as desk:
        task, lender.line.fault = desk.next(), fault
        outcome = desk.submit(task, RIGHT)
        assert (outcome.status, outcome.sentence.isprintable()) == ("kept", True)
    lender.line.fault = None
    with lender.desk() as desk:
        desk.next(["builder"])
        desk.next(["builder"])
    assert statuses(tree) == ["accepted"]
    assert not list(lender.home.folder.rglob("kept-*"))


def test_no_new_task_is_taken_while_an_answer_waits(lender):
    with lender.desk() as desk:
        task, lender.line.fault = desk.next(), only(is_hand_in, too_often)
        desk.submit(task, RIGHT)
        assert desk.next().code == "kept"


def test_a_wrong_answer_whose_reply_was_lost_fails_only_once(tree, lender):
    with lender.desk() as desk:
        task, lender.line.fault = desk.next(), only(is_hand_in, once_delivered(dead))
        assert desk.submit(task, SLY).status == "kept"
        inspect_all()
        lender.line.fault = None
        assert "Hidden tests that fail" in desk.next().card["text"]
    assert statuses(tree) == ["rejected"]


def test_an_answer_that_could_not_be_checked_is_checked_before_it_is_sent(tree, lender):
    with lender.desk() as desk:
        task, lender.line.fault = desk.next(), dead
        assert desk.submit(task, WRONG).status == "kept"
        lender.line.fault = None
        assert desk.next().card == task.card
    assert statuses(tree) == []
    assert [path.read_text() for path in lender.home.folder.rglob("unsent-*.txt")] == [WRONG]


@pytest.mark.parametrize("fault", [interrupt, only(is_hand_in, once_delivered(interrupt))], ids=["early", "late"])
def test_an_answer_outlasts_ctrl_c(tree, lender, fault):
    with pytest.raises(KeyboardInterrupt), lender.desk() as desk:
        task, lender.line.fault = desk.next(), fault
        desk.submit(task, RIGHT)
    lender.line.fault = None
    with lender.desk() as desk:
        desk.finish()
    assert statuses(tree) == ["accepted"]


def test_a_late_answer_is_heard_if_nobody_else_has_the_card(tree, lender):
    with lender.desk() as desk:
        task = desk.next()
        expire_leases(tree)
        with pytest.raises(Failure, match="You can still answer it"):
            desk.renew(task)
        assert desk.submit(task, RIGHT).status == "accepted"


def test_an_answer_to_a_card_that_someone_else_has_now_is_saved(tree, lender, tmp_path):
    with lender.desk() as desk, Lender(tmp_path / "other", tree.project).desk() as other:
        task = desk.next()
        expire_leases(tree)
        assert other.next().card["cells"] == task.card["cells"]
        outcome = desk.submit(task, RIGHT)
    (saved,) = lender.home.folder.rglob("unsent-*.txt")
    assert outcome[:2] == ("lost", f"Someone else has that card now. Ask for another. Your answer is saved in {saved}.")
    assert saved.read_text() == RIGHT


def test_a_revoked_key_is_named_and_the_answer_is_kept(lender):
    with lender.desk() as desk:
        task = desk.next()
        desk.client.call("DELETE", "me/device/")
        for act in (lambda: desk.submit(task, RIGHT), desk.next, desk.finish, desk.standing):
            with pytest.raises(Failure, match="revoked") as raised:
                act()
            assert raised.value.code == "revoked_key"
    assert [json.loads(path.read_text())["text"] for path in lender.home.folder.rglob("kept-*")] == [RIGHT]


@pytest.mark.parametrize("name", ["settings.json", "projects.json", "card.json", "sealed.json", "kept-1-a.json"])
@pytest.mark.parametrize("content", [b'{"roles": [', b"\xff\xfe\xfd", b'[{"a": 1}]', b'{"a": 1}'])
def test_a_damaged_file_is_named_and_left_alone(lender, name, content):
    site = lender.home.folder / "work" / "testserver"
    folder = {"se": site if name == "sealed.json" else lender.home.folder, "pr": lender.home.folder}
    path = folder.get(name[:2], site / lender.chosen.slug) / name
    lender.home.put(path, "")
    path.write_bytes(content)
    with pytest.raises(Unusable, match=f"{name} is damaged"), lender.desk() as desk:
        desk.next()
    assert path.read_bytes() == content


@pytest.mark.parametrize("said", [[], {}, {"card": 1, "outcomes": []}, "work"])
def test_a_reply_that_is_not_work_is_one_line(lender, said):
    lender.line.fault = lambda _request: httpx2.Response(200, json=said)
    with pytest.raises(Failure, match="cannot read"), lender.desk() as desk:
        desk.next()


def test_a_card_of_another_project_is_not_taken(lender):
    def for_any_project(request):
        said = json.loads(TRANSPORT.handler(request).content)
        return httpx2.Response(200, json=said | {"project": {"slug": "another"}})

    lender.line.fault = for_any_project
    with pytest.raises(Failure), lender.desk() as desk:
        desk.next()
    assert journal.tasks_today(lender.home) == 0


@pytest.mark.parametrize("fault", [dead, too_often, interrupt], ids=["dead", "429", "Ctrl-C"])
def test_a_sealed_verdict_outlasts_trouble_and_is_revealed_by_any_desk(tree, guard, monkeypatch, fault):
    guard.line.fault = only(lambda request: request.method == "PUT", once_delivered(fault))
    with guard.desk() as desk:
        with pytest.raises((Failure, KeyboardInterrupt)):
            desk.next()
        guard.line.fault = fault
        with pytest.raises((Failure, KeyboardInterrupt)):
            desk.finish(0)
    guard.line.fault = None
    settings.change(guard.home, is_paused=True)
    with guard.desk() as desk:
        assert (desk.finish(0), len(tree.rows(Seat, state="sealed"))) == (1, 1)
        let_reveal(monkeypatch)
        assert (desk.next().code, desk.finish(0)) == ("on_pause", 0)
    assert verdicts_of(guard) in (["approved"], ["caught"])


def test_a_seat_is_a_task(guard, monkeypatch):
    let_reveal(monkeypatch)
    with guard.desk() as desk:
        assert desk.next()[::2] == ("guarded", 0)
        assert desk.finish() == 0
    assert (journal.tasks_today(guard.home), len(verdicts_of(guard))) == (1, 1)


def test_a_job_that_cannot_be_run_is_given_back(tree, guard):
    def without_job(request):
        said = json.loads(TRANSPORT.handler(request).content)
        return httpx2.Response(200, json=said | {"seat": said["seat"] | {"job": None}})

    guard.line.fault = only(lambda request: request.method == "POST", without_job)
    with pytest.raises(Failure, match="given back"), guard.desk() as desk:
        desk.next()
    assert not tree.rows(Seat, state="held")


def test_the_cap_is_for_all_projects_together(tree, lender):
    other = public_tree(2).project
    settings.change(lender.home, per_day=1)
    with lender.desk() as desk:
        desk.next()
    projects.choose(lender.home, another := lender.chosen._replace(slug=other.slug))
    lender.chosen = another
    with lender.desk() as desk:
        assert desk.next().code == "daily_cap"


def test_a_damaged_answer_does_not_keep_a_verdict_sealed(tree, guard, monkeypatch):
    with guard.desk() as desk:
        assert desk.next().code == "guarded"
        [pocket] = guard.home.folder.glob("work/*/sealed.json")
        guard.home.put(pocket.parent / guard.chosen.slug / "kept-1-a.json", "{")
        let_reveal(monkeypatch)
        assert (desk.finish(0), len(tree.rows(Seat, state="sealed"))) == (0, 0)
        with pytest.raises(Unusable, match="damaged"):
            desk.finish(0)
