"""The local check beside the site's gate. It may let through what the gate refuses, and never the reverse."""

import json
import shutil
from collections import Counter

import pytest

from apps.accounts.owner import site_owner
from apps.cells.models import Answer, Card, Cell
from apps.cli import demo
from apps.cli.opening import open_library
from apps.cli.prepared import NAMES
from apps.cli.prepared.recordings import Recording
from apps.cli.scripted.replays import Replay
from apps.client.checking import Checker
from apps.projects.scope import in_projects
from apps.swarm.answers import submit_answer
from apps.swarm.cards import card_holding
from apps.swarm.verdicts import inspect_all
from tests.benchmarks import trial
from tests.goals import growing
from tests.goals.growing import Tree
from tests.swarm.building import (
    ANSWERS,
    BEE,
    CASE,
    CONTRACT,
    DISPUTE,
    FILES,
    MISLABELLED_SCREEN,
    REVIEW_WITH_CASE,
    SCREEN,
    SLY_BEE,
    TESTS,
    UNTRIMMED_BEE,
    Build,
    client_of,
    edited,
    reply,
    ruling,
)


def kit_of(card, name="ann"):
    return client_of(name).get(f"/api/v1/projects/{card.project.slug}/cards/{card.id}/kit/").json()


@pytest.fixture
def compared(quick_gate, checker_in_process, monkeypatch):
    """Every answer that is handed in is first checked locally. Gives, for each, its cells' kinds and both verdicts."""
    found = []

    def compare(card, by, text, hand_in):
        kit = kit_of(card, by.username)
        tried = Checker().try_answer(kit, text, {})
        answer = hand_in()
        inspect_all()
        with in_projects(card.project_id):
            status = Answer.objects.get(id=answer.id).status
        assert not tried.is_partial
        assert not (tried.checked.correction and status == "accepted"), tried.checked.correction
        found.append((kit["slots"][0]["kind"], "refused" if tried.checked.correction else "passed", status))
        return answer

    def paste(build, answer, unchecked=Build.paste, **fields):
        card = build.rows(Card, id=fields["card"])[0] if "card" in fields else build.card
        text = answer if isinstance(answer, str) else reply(answer)
        return compare(card, build.owner, text, lambda: unchecked(build, answer, **fields))

    def submit(**given):
        return compare(given["card"], given["by"], given["text"], lambda: submit_answer(**given))

    monkeypatch.setattr(Build, "paste", paste)
    monkeypatch.setattr(demo, "submit_answer", submit)
    return found


def both(kind):
    return [(kind, "refused", "rejected"), (kind, "passed", "accepted")]


def test_each_role_of_an_app_is_refused_a_wrong_answer_and_passed_a_right_one(compared, build):
    build.paste(ANSWERS["scout"] | edited("plan.json", actions=3))
    build.until("architect").paste(ANSWERS["architect"] | edited(CONTRACT, input="MissingHoney"))
    same = {"examples": [{"description": "Same", "input": {"title": "a"}, "output": {"title": "a"}}]}
    build.until("tester").paste(ANSWERS["tester"] | {TESTS: same})
    build.until("builder").paste(ANSWERS["builder"] | UNTRIMMED_BEE | {SCREEN: FILES[SCREEN] + "const = ;"})
    build.paste({BEE: FILES[BEE], SCREEN: FILES[SCREEN] + "const = 1;"})
    build.paste(MISLABELLED_SCREEN)
    build.paste({SCREEN: MISLABELLED_SCREEN[SCREEN] + "// Still wrong"})
    build.paste({SCREEN: FILES[SCREEN]} | SLY_BEE)
    build.paste({"review.json": {"summary": "A doubt.", "cases": [CASE | {"input": {"title": 5}}]}})
    build.paste(REVIEW_WITH_CASE)
    build.paste(SLY_BEE)
    build.paste(DISPUTE)
    build.paste({"ruling.json": {"testIsWrong": "yes"}})
    build.paste(ruling(False))
    assert {each[1:] for each in compared} == {("refused", "rejected"), ("passed", "accepted")}
    for kind in ("plan", "design", "tests", "screen", "repair", "review", "bee", "ruling"):
        assert set(both(kind)) <= set(compared)


def test_so_is_each_role_of_a_library(compared):
    tree = Tree.started()
    tree.answer("split", growing.FIRST_SPLIT | {"calls/add-1.json": {"bee": "Add1Bee"}})
    tree.accept("split", growing.FIRST_SPLIT)
    tree.press(act="approve_split")
    tree.answer("design 1", growing.contract(1))
    tree.accept("design 1", growing.TYPES)
    tree.accept("split 2", growing.split(*(growing.part(f"P{k}", f"2-add-{k}", small=True) for k in (2, 3))))
    if tree.feature("2").state == "proposed":
        tree.decide("approve_split", "2")
    # Its types are another feature's, and are in no file of its own.
    tree.accept("design 2.1", growing.contract(2))
    assert compared[:4] == both("split") + both("design")


def test_whole_files_are_kept_from_one_try_to_the_next(build, checker_in_process):
    kit, checker = kit_of(build.card), Checker()
    first = checker.try_answer(kit, reply(ANSWERS["scout"] | edited("plan.json", actions=3)), {})
    second = checker.try_answer(kit, reply({"plan.json": FILES["plan.json"]}), first.files)
    assert "plan.json" in first.checked.correction and not second.checked.correction
    assert build.paste(second.checked.text).status == "accepted"


def test_a_file_that_may_not_be_written_is_not_kept(build, checker_in_process):
    kit, checker = kit_of(build.card), Checker()
    first = checker.try_answer(kit, reply(ANSWERS["scout"] | growing.split(growing.part("A"))), {})
    assert "split.json is not wanted" in first.checked.correction
    assert first.files.keys() == ANSWERS["scout"].keys()


def test_a_reply_to_another_card_is_told_what_this_one_asks_for(build):
    correction = Checker().try_answer(kit_of(build.card), reply(ANSWERS["builder"]), {}).checked.correction
    assert "asks for plan.json" in correction and BEE in correction


def test_another_version_of_the_gate_has_the_last_word(build, checker_in_process):
    kit, wrong = kit_of(build.card), reply(edited("plan.json", actions=3))
    for gate, is_refused_again in ((kit["gate"], True), ("another", False)):
        first = Checker().try_answer(kit | {"gate": gate}, wrong, {})
        second = Checker().try_answer(kit | {"gate": gate}, wrong, first.files)
        assert first.checked.correction and bool(second.checked.correction) == is_refused_again


@pytest.mark.slow
def test_in_its_own_process_a_kit_cannot_reach_the_computer_or_crash_the_check(quick_gate, tmp_path):
    kit, checker = kit_of(Tree.launched([1]).card), Checker()
    right, (slot,) = reply(growing.code(1)), kit["slots"]
    reaching = f'import * as std from "std"; std.open({json.dumps(str(tmp_path / "made"))}, "w"); export default [];'
    try:
        assert checker.try_answer(kit, right, {})[::2] == ((right, ""), False)
        assert (
            "too" in checker.try_answer(kit, reply(growing.code(1, "(() => { for (;;); })()")), {}).checked.correction
        )
        slot["files"]["bees/Add1Bee/properties.js"] = reaching
        checker.try_answer(kit, right, {})
        assert not list(tmp_path.iterdir())
        for damaged in (None, [], kit | {"slots": [slot | {"kind": "job"}]}, kit | {"slots": [slot | {"files": {}}]}):
            assert checker.try_answer(damaged, right, {})[::2] == ((right, ""), True)
    finally:
        checker.close()


@pytest.mark.slow
@pytest.mark.parametrize("name", ["chat", "todo"])
def test_the_demos_recordings(compared, name):
    demo.replay(demo.RECORDINGS / name)
    assert [each[1:] for each in compared] == [("passed", "accepted")] * 5


@pytest.mark.slow
@pytest.mark.parametrize("name", NAMES)
def test_the_prepared_libraries_recordings_and_their_slips(compared, name):
    recording, owner = Recording(name), site_owner()
    project = open_library(recording.library(), name, is_replay=True)[0]
    replay = Replay(project, NAMES.index(name) + 1)
    while True:
        replay.decide()
        with in_projects(project.id):
            labels = [cell.label for cell in Cell.objects.filter(status="open") if recording.tries(cell.label)]
        if not labels:
            break
        for text in recording.tries(labels[0]):
            demo.submit_answer(card=card_holding(project, labels[:1]), by=owner, text=text)
        assert compared[-1][2] == "accepted"
    print(Counter(each[1:] for each in compared))
    assert {("passed", "accepted"), ("refused", "rejected")} <= {each[1:] for each in compared}


@pytest.mark.slow
@pytest.mark.parametrize("name", trial.REQUESTS)
def test_the_recordings_of_ordinary_requests(compared, name, tmp_path):
    pastes = trial.carry(shutil.copytree(trial.TRIAL / name, tmp_path / name), trial.REQUESTS[name])["pastes"]
    print(Counter(each[1:] for each in compared), [each[0] for each in compared if each[1:] == ("passed", "rejected")])
    assert len(compared) == len(pastes) >= 5
