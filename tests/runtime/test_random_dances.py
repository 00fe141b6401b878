"""Random Dances, random Honey, and what must hold of them all.

Each instance is named by its path from the root, with `~` where a parent does not wait for it. It says `open` when it
starts, `do` and `undo` for a step with a rollback, and `done` or `clean` when it ends.
"""

import json
from collections import Counter
from itertools import count

from hypothesis import given, settings
from hypothesis import strategies as st

from tests.apps import step
from tests.runtime.sides import BrowserSide, ServerSide, say, sleep, wait

LIFETIME = 100_000
TEXTS = ["a", "b"]
FLAT = ["do", "wait"] * 3 + ["sleep", "fail"]
NESTED = ["call", "each", "fork"] * 2 + ["spawn"]


class Writer:
    def __init__(self, random):
        self.random, self.dances, self.ids = random, {}, count()

    def maybe(self, chance, **fields):
        return fields if self.random.random() < chance else {}

    def retry(self, chance, **more):
        return self.maybe(chance, retry={"maxRetries": 1, "delayMs": self.random.choice([0, 3])} | more)

    def dance(self, depth, **fields):
        steps = [self.says("done", "done"), self.says("clean", "clean", triggeredBy="__Terminate__")]
        body = self.path(steps, depth, "done", 4)
        steps.insert(0, self.says("open", "open", onSuccess=body))
        name = f"D{next(self.ids)}Dance"
        whole = {"description": name, "input": "ItemHoney", "steps": steps} | self.retry(0.15, step=body)
        self.dances[name] = whole | self.maybe(0.2, timeout=7) | fields
        return name

    @staticmethod
    def says(name, word, about="", **fields):
        return say(name, f"{word} ${{input.text}}{about}", **fields)

    def path(self, steps, depth, end, most):
        """Adds steps that lead to `end`, and returns the first."""
        for _each in range(self.random.randint(1, most)):
            end = self.add(steps, depth, end)
        return end

    def add(self, steps, depth, then):
        random, name = self.random, f"s{next(self.ids)}"
        kind = random.choice(FLAT + NESTED if depth else FLAT)
        fields = {"onSuccess": then} | self.maybe(0.3, onFail=then) | self.retry(0.15) | self.maybe(0.15, timeout=5)
        match kind:
            case "do":
                steps.append(self.says(f"un{name}", "undo", f":{name}"))
                made = self.says(name, "do", f":{name}", rollback=f"un{name}", **fields)
            case "wait":
                made = wait(name, random.choice(TEXTS), **fields)
            case "sleep":
                made = sleep(name, random.choice([2, 5]), **fields)
            case "fail":
                made = step(name, "dance.fail", {"code": "broken", "message": "It broke."}, **fields)
            case "call":
                made = step(name, self.dance(depth - 1), {"text": f"${{input.text}}/{name}"}, **fields)
            case "each" | "spawn":
                text = f"${{input.text}}{'~' if kind == 'spawn' else '/'}{name}${{item}}"
                spec = {"source": [1, 2][: random.randint(0, 2)], "inputTemplate": {"text": text}}
                spec |= {"wait": kind == "each", "parallel": random.random() < 0.7}
                spec |= self.maybe(0.3, instanceIdTemplate=text)
                made = step(name, self.dance(depth - 1), multiplicity=spec, **fields)
            case _:
                steps.append(step(f"join{name}", join=True, **fields))
                main, other = (self.path(steps, depth - 1, f"join{name}", 2) for _each in range(2))
                made = step(name, fork=[other], onSuccess=main)
        steps.append(made)
        return name


def frames(frame):
    yield frame
    for branch in frame["branches"]:
        for each in branch.get("brood", {}).get("running", []):
            yield from frames(each)


def live(hive):
    return [frame for run in hive.runs for frame in frames(run["root"])]


def told(said, word):
    return Counter(text.split()[1] for text in said if text.split()[0] == word)


def awaited(names):
    return Counter({name: times for name, times in names.items() if "~" not in name})


def outline(hive):
    keys = ("dance", "step", "depth", "resumed", "waits", "code")
    steps = [[[entry.get(key) for key in keys] for entry in trace["steps"]] for trace in hive.traces]
    return [(trace["dance"], trace["at"], trace["status"]) for trace in hive.traces], steps, hive.said


def assert_sound(hive, heard, seen):
    """`heard` and `seen` are how much had been said and traced before the last event."""
    said = hive.said
    assert not [trace for trace in hive.traces if "detail" in trace]
    assert told(said, "undo") <= told(said, "do")
    waiting = Counter(frame["input"]["text"] for frame in live(hive))
    assert told(said, "done") + told(said, "clean") + waiting <= told(said, "open")
    ours = [trace["status"] for trace in hive.traces if trace["dance"] == "MainDance"]
    if "failed" in ours:
        assert awaited(told(said, "undo")) == awaited(told(said, "do"))
    if [trace["status"] for trace in hive.traces[seen:] if trace["dance"] == "MainDance"] == ["failed"]:
        assert {text.split()[0] for text in said[heard:] if "~" not in text} <= {"undo", "clean"}
    if set(ours) - {"waiting"}:
        assert hive.runs == []
    for frame in live(hive):
        blocked = [branch for branch in frame["branches"] if not branch.get("joining")]
        assert blocked
        assert all("wait" in branch or branch["brood"]["running"] for branch in blocked)
    assert json.loads(json.dumps(hive.runs, allow_nan=False)) == hive.runs


def perform(side, main, dances, events):
    hive = side(main, **dances)
    for event in [None, *events]:
        before = len(hive.said), len(hive.traces)
        if event is None:
            hive.send(text="root")
        elif event in TEXTS:
            hive.next(event)
        else:
            hive.wait(event)
        assert_sound(hive, *before)
    hive.wait(LIFETIME - 1 - hive.now)
    waiting, heard = Counter(frame["input"]["text"] for frame in live(hive)), len(hive.said)
    hive.wait(1)
    assert (told(hive.said[heard:], "clean"), hive.runs) == (waiting, [])
    return outline(hive)


@settings(max_examples=100, deadline=None)
@given(st.randoms(use_true_random=True), st.lists(st.sampled_from([*TEXTS, 1, 2, 5]), min_size=3, max_size=12))
def test_any_dance_keeps_its_books_and_does_the_same_on_both_sides(random, events):
    writer = Writer(random)
    main = writer.dances.pop(writer.dance(2, input="GoHoney", startedBy="visitor", timeout=LIFETIME))
    assert perform(ServerSide, main, writer.dances, events) == perform(BrowserSide, main, writer.dances, events)
