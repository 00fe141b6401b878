import pytest

from apps.formats.app import App
from apps.formats.compiler import server_bundle
from apps.gate import golden
from apps.gate.golden import check_golden, take_sentence
from apps.gate.results import Check
from apps.runtime.hive import Hive
from apps.runtime.program import Program
from apps.runtime.storage import MemoryStorage
from apps.runtime.takes import entropy_from, envelope_of, take_of
from tests.apps import app_files, bee, dance, note, step, store

ANN = {"id": "ann", "name": "Ann", "role": "member"}
ADD = note("add", "${input.text}")
NOTHING = step("nothing")
REFUSE = step("refuse", "dance.fail", {"code": "no", "message": "Not today."})
TELL = step("tell", "notify", {"to": "bob", "message": "Hello"})
DROP = store("drop", "remove", {"id": "old"})
SEAT = step("seat", "store.add", {"collection": "seats", "record": {"text": "Hi"}})
CUT_SHORT = "Monday is slow or rests on chance, so only its start was done again."


def add(name="add", **record):
    return store(name, "add", {"record": record})


class Version:
    """An app with one old note. GoHoney runs the steps, and NextHoney rewrites the note that it names."""

    def __init__(self, *steps, files=()):
        rewrite = store("put", "put", {"record": {"id": "${input.id}", "text": "Rewritten"}})
        dances = {"GoDance": dance(*steps), "NextDance": dance(rewrite, input="NextHoney")}
        self.app = App.parse(app_files(dances=dances, files={"seed/notes.json": [{"id": "old"}]} | dict(files)))
        assert self.app.problems == []
        self.program, self.storage, self.takes = Program(server_bundle(self.app)), MemoryStorage(), []
        self._work("start", lambda hive: hive.start_afresh(1000))

    def _work(self, seed, act):
        act(hive := Hive(self.program, self.storage, counter=self.storage.counter, entropy=entropy_from(seed)))
        self.storage.save(commit := hive.commit())
        return commit

    def _take(self, now, envelope, act):
        seed = f"take {len(self.takes)}"
        self.takes.append(take_of(now, seed, envelope, self._work(seed, act)))
        return self

    def send(self, honey="GoHoney", **payload):
        envelope = envelope_of({"honey": {"type": honey, "payload": payload}, "user": ANN})
        return self._take(2000, envelope, lambda hive: hive.deliver(envelope, 2000))

    def wake(self, now):
        return self._take(now, None, lambda hive: hive.wake(now, 1))

    def held_to(self, approved):
        case = {"title": "Monday", "seed": "start", "at": 1000, "takes": approved.takes}
        return check_golden(self.app, self.program, "monday", case)


def passed(agreed, *findings):
    return Check("golden", "golden/monday.json", True, "Monday", list(findings), facts={"agreed": agreed})


def cut_short(agreed):
    return Check("golden", "golden/monday.json", True, CUT_SHORT, [], [CUT_SHORT], {"agreed": agreed})


@pytest.mark.parametrize(
    ("then", "now"),
    [
        pytest.param([ADD, DROP, TELL], [ADD, DROP, TELL], id="no change"),
        pytest.param([ADD], [add(text="Hi", rank=1)], id="more fields"),
        pytest.param([REFUSE], [REFUSE | {"with": {"code": "no", "message": "Sorry."}}], id="other wording"),
    ],
)
def test_the_same_result_passes_without_remark(then, now):
    assert Version(*now).held_to(Version(*then).send(text="Hi")) == passed(1)


@pytest.mark.parametrize("extra", [TELL, SEAT, note("other", "Other")], ids=lambda each: each["id"])
def test_additions_are_only_mentioned_and_later_turns_follow_a_record_to_its_new_id(extra):
    approved = Version(ADD).send(text="Hi")
    approved.send("NextHoney", id=approved.takes[0]["then"]["changes"][0]["id"])
    said = "“An action” takes other steps than it did in the preview that you approved, with the same result."
    assert Version(extra, ADD).held_to(approved) == passed(2, said)


@pytest.mark.parametrize(
    ("then", "now", "difference"),
    [
        ([ADD], [REFUSE], "It worked, and now it is refused: “Not today.”"),
        ([REFUSE], [ADD], "It was refused (“Not today.”), and now it is allowed."),
        ([ADD], [SEAT], "It left something in “notes” that is now missing."),
        ([NOTHING], [DROP], "It left something in “notes” that is now missing."),
        ([DROP], [NOTHING], "It removed something from “notes” that now stays."),
        ([ADD, note("again", "Hi")], [ADD], "It left something in “notes” that is now missing."),
        ([TELL], [NOTHING], "It sent a notification that is no longer sent."),
        ([add(text="Hi", rank=1)], [ADD], "In “notes” it left rank: 1, and now it leaves nothing."),
        (
            [add(text="Hi", room="red", rank=1)],
            [add(text="Ho", room="red", rank=2)],
            "In “notes” it left rank: 1, text: “Hi”, and now it leaves rank: 2, text: “Ho”.",
        ),
    ],
)
def test_a_difference_is_one_sentence_for_the_owner(then, now, difference):
    check = Version(*now).held_to(Version(*then).send(text="Hi"))
    assert (check.passed, check.facts) == (False, {"agreed": 0})
    assert check.findings == [f"Monday included “An action”, with text: “Hi”. {difference}"]


def test_the_first_difference_ends_the_replay_and_shows_both_ways():
    approved = Version(ADD).send(text="Hi").send(text="Ho").send(text="Hum")
    said = "Monday included “An action”, with text: “Ho”. In “notes” it left text: “Ho”, and now it leaves text: “Hi”."
    message = (
        f"{said}\n"
        "  Steps then: [{'dance': 'GoDance', 'steps': ['add']}]\n"
        "  Steps now: [{'dance': 'GoDance', 'steps': ['fixed']}]"
    )
    check = Version(note("fixed", "Hi")).held_to(approved)
    assert check == Check("golden", "golden/monday.json", False, message, [said], facts={"agreed": 1})


def test_timers_are_replayed_at_their_time():
    def waiting(until):
        return Version(step("wait", "clock.wait", {"until": until}), note("add", "at ${now}"))

    approved = waiting(5000).send().wake(5000)
    assert waiting(5000).held_to(approved) == passed(2)
    late = waiting(5001).held_to(approved)
    assert late.facts == {"agreed": 1}
    assert late.findings == ["Monday included “An action”. It left something in “notes” that is now missing."]


def dice(rank, text="Hi"):
    roll = bee("DiceBee", f"return {{ rank: {rank} }};")
    return Version(step("roll", "DiceBee"), add(text=text, rank="${steps.roll.rank}"), files=roll)


def test_chance_excuses_only_the_fields_that_it_decides_and_ends_the_comparison():
    approved = dice("Math.random()").send().send()
    assert dice("Math.random()").held_to(approved) == passed(2)
    assert dice("1 + Math.random()").held_to(approved) == cut_short(1)
    assert not dice("1 + Math.random()", text="Ho").held_to(approved).passed


def test_a_replay_stops_once_it_has_used_its_instructions(monkeypatch):
    approved = dice("1").send().send()
    monkeypatch.setattr(golden, "_MOST_INSTRUCTIONS", -1)
    assert approved.held_to(approved) == cut_short(0)


@pytest.mark.parametrize(
    ("dances", "payload", "sentence"),
    [
        (["Gone", "GoDance"], {"id": "0a" * 12, "dueDay": 3}, "“An action”, with due day: 3"),
        (["GoDance"], {"id": "0a" * 12}, "“An action”"),
        (["Gone"], ["a"], "“add note”, with (“a”)"),
        ([], None, "“add note”"),
    ],
)
def test_a_take_is_named_by_its_action_or_else_its_honey_and_without_made_ids(dances, payload, sentence):
    app = App.parse(app_files(dances={"GoDance": dance(ADD)}))
    traces = [{"dance": name} for name in dances]
    take = {"honey": {"type": "AddNoteHoney", "payload": payload}, "then": {"traces": traces}}
    assert take_sentence(app, take) == sentence
