"""Mission Control, served for real, over a journal that the test writes as a driver would."""

import html
import threading
from contextlib import ExitStack, suppress

import httpx2
import pytest

from apps.client.home import Home
from apps.repair import approvals
from apps.repair.approvals import Approval
from apps.repair.rules.repair import Repair
from apps.repair.rules.wants import Question
from apps.repair.status import Status, write_status
from apps.repair.tray import Tray
from apps.stage.control.acts import ACTS, fingerprint
from apps.stage.control.serving import mission_control
from tests.repair.rules.pretend import Workshop, drive, problems
from tests.services import PATIENCE

HOSTILE = "<img src=x> [link](https://example.com) ![picture](https://example.com/x)"
COMMANDS = Approval(commands={"tests": ("pytest", "-q")})


class Control(ExitStack):
    def __init__(self, folder):
        super().__init__()
        self.home, self.tray = Home(folder / "home"), Tray(folder)
        self.tray.folder.make()
        self.serving = self.enter_context(ExitStack())
        passes = self.serving.enter_context(mission_control(folder, self.home))
        browser = httpx2.Client(base_url=passes.address, trust_env=False, verify=False, timeout=PATIENCE)
        self.http = self.enter_context(browser)
        self.http.headers["Waggle-Pass"] = self.http.post("/enter", data={"token": passes.token}).json()["pass"]

    def keep(self, repair):
        self.tray.folder.rewrite(repair.journal)
        return repair

    def view(self, path=""):
        return self.http.get(f"/view/{path}").raise_for_status().text

    def refusal(self, act, **fields):
        return self.http.post(f"/act/{act}", data=fields).json()["error"]["message"]

    def do(self, act, **fields):
        self.http.post(f"/act/{act}", data=fields).raise_for_status()

    @property
    def sent(self):
        return [message for _path, message in self.tray.arrived()]


@pytest.fixture
def control(tmp_path, monkeypatch):
    monkeypatch.setattr("apps.stage.control.serving._SECONDS_TO_SEE_THE_END", 0)
    with Control(tmp_path) as opened:
        yield opened


def test_the_page_is_served_until_its_reader_has_seen_the_hand_off(control, monkeypatch):
    monkeypatch.setattr("apps.stage.control.serving._SECONDS_TO_SEE_THE_END", 600)
    control.keep(Repair.open("A goal", "run1"))
    assert "What I need from you" not in control.view()
    control.keep(drive())
    closing = threading.Thread(target=control.serving.close, daemon=True)
    closing.start()
    for _look in range(3):
        assert "What I need from you" in control.view()
        closing.join(0.05)
    with suppress(httpx2.TransportError):
        control.http.post("/seen")
    closing.join(60)
    assert not closing.is_alive()


def test_the_hand_off_and_the_journal_are_in_the_readers_language(control, settings):
    control.keep(drive())
    settings.LANGUAGE_CODE = "zh-hans"
    page = control.view()
    assert "已修复的问题" in page
    assert [each for each in ("Problems fixed", "What I need", "Thread", ">workshop<") if each in page] == []


def test_a_finished_run_shows_its_findings_and_replays(control):
    assert "No run has begun" in control.view()
    repair = control.keep(drive())
    page = control.view()
    for shown in ("What I need from you", "Refuted", "+    return sum(prices)", "waggle/run1/fix-2", "Frontier tier"):
        assert shown in page
    assert page.count('<g class="seat ') == len(repair.state.seats)
    assert page.count('<path class="link') == 1, "fix-2 is stacked on fix-1"
    assert "p2 · fix-2" in page and "Failed, as it should" in page
    early = control.view("?at=3")
    assert "Refuted" not in early and "What I need from you" in early
    assert control.view("?at=99999") == control.view("?at=-1") == page
    card = repair.cards[-1]
    assert {card.text, card.answer} <= set(
        html.unescape(control.view(f"card?name={card.name}")).replace("</pre>", "<pre>").split("<pre>")
    )
    assert "no such card" in control.view("card?name=../lock")


@pytest.mark.slow
def test_every_moment_of_a_run_can_be_shown_and_a_models_words_stay_text(control):
    class Noisy(Workshop):
        def survey(self, want):
            return super().survey(want).model_copy(update={"notes": (HOSTILE,)})

    says = {"verifier": [f"!why {HOSTILE}\n!verdict flawed"], "reviewer": [HOSTILE], "scout": [f"!finding {HOSTILE}"]}
    repair = control.keep(drive(Repair.open(HOSTILE, "run1"), Noisy(), says=says | {"planner": [problems("total")]}))
    for at in range(1, len(repair.journal) + 1):
        page = control.view(f"?at={at}")
        assert "&lt;img src=x&gt;" in page and "<img" not in page and 'href="https://example' not in page


def test_nothing_is_shown_or_done_without_the_link(control):
    control.keep(Repair.open("A private goal", "run1"))
    assert "A private goal" in control.view() and "A private goal" not in control.http.get("/").text
    assert control.http.post("/act/pause", headers={"Origin": "https://example.com"}).status_code == 403
    assert control.http.get("/view/", headers={"Host": "example.com"}).status_code == 403
    del control.http.headers["Waggle-Pass"]
    assert {control.http.get(f"/view/{path}").status_code for path in ("", "card")} == {403}
    assert {control.http.post(f"/act/{act}", data={"agreed": "on", "text": "x"}).status_code for act in ACTS} == {403}
    assert not control.sent and not control.tray.is_paused


def test_only_the_commands_that_were_shown_are_approved(control):
    folder, seen = control.tray.folder, fingerprint(COMMANDS)
    control.enter_context(folder.lock())
    write_status(folder, Status(proposal=COMMANDS))
    assert "pytest -q" in control.view() and seen in control.view()
    assert "Tick the box" in control.refusal("approve", seen=seen)
    assert "have changed" in control.refusal("approve", seen=fingerprint(Approval(commands={})), agreed="on")
    assert approvals.approved(control.home, folder.root) is None
    control.do("approve", seen=seen, agreed="on")
    assert approvals.approved(control.home, folder.root) == COMMANDS


def test_a_question_is_answered_once_and_with_one_of_its_options(control):
    repair = Repair.open("Mend it", "run1")
    asked = repair.ask(Question(kind="money", text="May it spend more?", options=("yes", "no")))
    control.keep(repair)
    assert "May it spend more?" in control.view() and 'value="yes"' in control.view()
    assert "Choose one of these: yes, no" in control.refusal("decide", request=asked.seq, option="maybe")
    assert "not open" in control.refusal("decide", request="x", option="yes")
    control.do("decide", request=asked.seq, option="no")
    assert [each.answer.option for each in control.sent] == ["no"]
    assert 'value="yes"' not in control.view()


def test_a_damaged_journal_is_explained(control):
    control.tray.folder.journal_file.write_text("{\n")
    assert "is damaged" in control.view() and "is damaged" in control.refusal("pause")
