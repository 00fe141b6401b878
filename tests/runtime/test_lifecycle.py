"""Retry, rollback, the ways in which an instance ends, the QueenBee, and what the Hive limits and keeps."""

import json

import pytest

from apps.runtime.storage import Allowance
from apps.runtime.traces import replays_the_same
from tests.apps import END, bee, dance, note, step, store
from tests.runtime.server import BOB, person
from tests.runtime.sides import ServerSide, child, clean_up, fail, last, say, sleep, wait
from tests.runtime.test_branches import SHOUT, SLOW, call, each

LATE = bee("LateBee", 'if (Date.now() < 20) throw new Error("early"); return payload;')
UNDOING = child(say("do", rollback="undo"), wait("hold", onSuccess=END), last("undo"))


def queen(name, action, **given):
    return step(name, "queen-bee", {"action": action} | given)


def create(name="create", text="x", **given):
    honey = {"type": "ItemHoney", "payload": {"text": text}}
    return queen(name, "create", **{"danceName": "ChildDance", "instanceId": "it", "inputHoney": honey} | given)


STOP = dance(queen("stop", "terminate", instanceId="it"), say("n", "n=${steps.stop.count}"), input="StopHoney")


def test_a_step_is_undone_and_tried_again_until_its_retries_run_out(side):
    main = dance(call(retry={"maxRetries": 2}, onFail="mend", onSuccess=END), last("mend"))
    hive = side(main, ChildDance=child(say("lost"), fail()))
    hive.send()
    assert hive.said == ["mend"]
    assert [entry.get("step") for entry in hive.traces[0]["steps"]].count("call") == 3


def test_a_retry_waits_for_its_delay(side):
    hive = side(dance(step("try", "LateBee", retry={"maxRetries": 2, "delayMs": 10}), say("ok")), files=LATE)
    hive.send()
    hive.wait(19)
    assert hive.said == []
    hive.wait(1)
    assert hive.said == ["ok"]


def test_a_retried_step_keeps_the_honey_that_it_waited_for(side):
    late = wait("try", retry={"maxRetries": 1, "delayMs": 20}) | {"alias": "LateBee", "with": "${event}"}
    hive = side(dance(late, say("ok", "${steps.try.text}")), files=LATE)
    hive.send()
    hive.next("try")
    hive.wait(20)
    assert hive.said == ["try"]


def test_a_dance_is_retried_from_its_step_after_rolling_back_to_it(side):
    steps = [say("a", rollback="unA"), say("b", rollback="unB"), wait("hold"), fail(), last("unA"), last("unB")]
    hive = side(dance(*steps, retry={"maxRetries": 1, "step": "b"}))
    hive.send()
    assert hive.next("hold") is None
    assert hive.next("hold") == "It broke."
    assert hive.said == ["a", "b", "unB", "b", "unB", "unA"]


def test_a_retried_dance_forgets_the_honey_of_the_failed_try(side):
    steps = [step("shout", "ShoutBee"), say("got", "${steps.shout.text}"), wait("hold"), fail()]
    hive = side(dance(call()), ChildDance=child(*steps, retry={"maxRetries": 1}), files=SHOUT)
    hive.send()
    hive.next("hold")
    assert hive.said == ["x!", "x!"]


def test_a_retried_dance_goes_on_as_the_user_that_it_had_then(side):
    steps = [wait("one"), say("who", "${user.id}"), wait("two"), wait("three"), fail()]
    hive = side(dance(*steps, retry={"maxRetries": 1, "step": "who"}))
    hive.send()
    for text, sender in [("one", BOB), ("two", person("cy")), ("three", person("cy"))]:
        hive.next(text, sender)
    assert hive.said == ["bob", "bob"]


def test_only_committed_steps_are_rolled_back_and_the_newest_first(side):
    steps = [say("a", rollback="unA"), say("b", rollback="unB"), wait("hold"), say("c", rollback="unC"), fail()]
    hive = side(dance(*steps, last("unA", "unA ${error.code}"), last("unB"), last("unC")))
    hive.send()
    assert hive.next("hold") == "It broke."
    assert hive.said == ["a", "b", "unB", "unA broken"]


def test_a_rollback_that_fails_is_undone_and_the_others_still_run(side):
    steps = [say("a", rollback="unA"), say("b", rollback="unB"), wait("hold"), fail()]
    hive = side(dance(*steps, last("unA"), say("unB"), fail("worse")))
    hive.send()
    hive.next("hold")
    assert hive.said == ["a", "b", "unA"]


def test_a_rollback_runs_as_whoever_did_the_step(side):
    hive = side(dance(say("a", rollback="undo"), wait("hold"), fail(), last("undo", "${user.id}")))
    hive.send()
    hive.next("hold", BOB)
    assert hive.said == ["a", "ann"]


def test_a_finished_child_is_rolled_back_when_its_parent_fails(side):
    hive = side(dance(call(), fail()), ChildDance=UNDOING)
    hive.send()
    hive.next("hold")
    assert hive.said == ["do", "undo"]


@pytest.mark.parametrize(("committed", "undone_by"), [(True, "own"), (False, "undo")])
def test_a_steps_own_rollback_replaces_its_childs_once_it_is_committed(side, committed, undone_by):
    pause = [sleep("nap", 1)] if committed else []
    hive = side(dance(call(rollback="own"), *pause, fail(), last("own")), ChildDance=UNDOING)
    hive.send()
    hive.next("hold")
    hive.wait(1)
    assert hive.said == ["do", undone_by]


def test_a_rollback_survives_the_undoing_of_its_parent(side):
    broken = child(say("do", rollback="undo"), wait("hold"), fail(), last("undo"))
    hive = side(dance(call(onFail="lost", onSuccess=END), say("lost"), fail()), ChildDance=broken)
    hive.send()
    hive.next("hold")
    assert hive.said == ["do", "undo"]


def test_ending_naturally_runs_neither_clean_up_nor_rollback(side):
    hive = side(dance(say("a", rollback="undo"), wait("hold", onSuccess=END), last("undo"), clean_up()))
    hive.send()
    hive.next("hold")
    assert (hive.said, hive.runs) == (["a"], [])


@pytest.mark.parametrize("limit", ["step", "child"])
def test_a_timeout_is_not_a_success(side, limit):
    main = dance(
        call(onFail="mend", timeout=10 if limit == "step" else None), last("ok"), last("mend", "${error.code}")
    )
    hive = side(main, ChildDance=SLOW | ({"timeout": 10} if limit == "child" else {}))
    hive.send()
    hive.wait(10)
    assert hive.said == ["in x", "cleaned", "timeout"]


def test_clean_up_is_never_skipped_and_children_go_first(side):
    middle = child(call(alias="InnerDance", onSuccess=END), clean_up("middle"))
    main = dance(call(onSuccess=END), clean_up("main ${event.reason}"), timeout=10)
    hive = side(main, ChildDance=middle, InnerDance=SLOW)
    hive.send()
    hive.wait(10)
    assert (hive.said, hive.runs) == (["in x", "cleaned", "middle", "main timeout"], [])


def test_a_clean_up_may_wait_and_its_instance_id_is_free_meanwhile(side):
    steps = [wait("hold", onSuccess=END), clean_up(onSuccess="nap"), sleep("nap", 5), say("gone", "${user.id}")]
    hive = side(dance(*steps, timeout=10, instanceId="it"))
    hive.send()
    hive.wait(10)
    hive.send()
    hive.wait(5)
    assert (hive.said, [run["instance"] for run in hive.runs]) == (["cleaned", "ann"], ["it"])


def test_a_clean_up_that_loops_back_to_its_wait_ends_there(side):
    either = step("hold", triggeredBy=["NextHoney", "__Terminate__"], from_="visitor")
    hive = side(dance(either, say("heard", "${eventType}", onSuccess="hold"), timeout=10))
    hive.send()
    hive.wait(10)
    assert (hive.said, hive.runs) == (["__Terminate__"], [])


def test_a_run_ended_for_a_release_leaves_nothing_waiting():
    hive = ServerSide(dance(wait("hold", onSuccess=END), clean_up(onSuccess="nap"), sleep("nap", 5)))
    hive.send()
    hive.work(lambda work: work.terminate(*hive.storage.runs.values(), "release", 0))
    assert (hive.said, hive.runs) == (["cleaned"], [])


@pytest.mark.parametrize("ending", [last("end"), fail()], ids=["done", "failed"])
@pytest.mark.parametrize("cascade", [None, False])
def test_children_end_with_their_parent_unless_told_not_to(side, ending, cascade):
    hive = side(dance(each(wait=False), wait("go"), ending, cascadeTermination=cascade), ChildDance=SLOW)
    hive.send(people=["a"])
    hive.next("go")
    assert (hive.said.count("cleaned"), len(hive.runs)) == ((1, 0) if cascade is None else (0, 1))


def test_a_parent_takes_only_its_own_children_with_it(side):
    hive = side(dance(each(wait=False), wait("go", "${input.text}")), ChildDance=SLOW)
    hive.send(people=["a"], text="first")
    hive.send(people=["b"], text="second")
    hive.next("first")
    hive.next("b")
    assert hive.said == ["in a", "in b", "cleaned", "out b"]


def test_the_queen_creates_lists_and_terminates(side):
    steps = [create(), queen("list", "list"), say("all", "=${steps.list.instances}")]
    hive = side(dance(*steps, cascadeTermination=False), ChildDance=SLOW, StopDance=STOP)
    hive.send()
    assert hive.send() == "That is already under way."
    hive.send("StopHoney")
    hive.send("StopHoney")
    assert hive.said == ["in x", '=[{"danceName":"ChildDance","instanceId":"it"}]', "n=1", "cleaned", "n=0"]


def test_the_queen_can_replace_an_instance_under_the_same_id(side):
    steps = [queen("stop", "terminate", instanceId="it"), create(text="${input.text}")]
    hive = side(dance(*steps, cascadeTermination=False), ChildDance=SLOW)
    hive.send(text="old")
    assert hive.send(text="new") is None
    hive.next("new")
    assert (hive.said, hive.runs) == (["in old", "in new", "cleaned", "out new"], [])


def test_a_terminated_child_fails_its_parents_step(side):
    main = dance(call(onFail="mend", onSuccess=END), last("mend", "${error.code}"))
    hive = side(main, ChildDance=SLOW | {"instanceId": "it"}, StopDance=STOP)
    hive.send()
    hive.send("StopHoney")
    assert hive.said == ["in x", "n=1", "cleaned", "terminated"]


def test_a_dance_can_terminate_its_own_child(side):
    steps = [step("split", fork=["go"]), call(onFail="mend", onSuccess=END), last("mend"), wait("go")]
    hive = side(dance(*steps, queen("stop", "terminate", instanceId="it")), ChildDance=SLOW | {"instanceId": "it"})
    hive.send()
    hive.next("go")
    assert (hive.said, hive.runs) == (["in x", "cleaned", "mend"], [])


def test_a_termination_is_undone_with_the_dance_that_asked_for_it(side):
    stop = dance(queen("stop", "terminate", instanceId="it"), fail(), input="StopHoney")
    hive = side(dance(wait("hold"), instanceId="it"), StopDance=stop)
    hive.send()
    hive.send("StopHoney")
    assert len(hive.runs) == 1


def test_the_queen_takes_its_honey_from_a_bee_and_may_be_pinned(side):
    files = bee("OrderBee", 'return { action: "list" };', gives="ManageDanceHoney")
    files["bees/OrderBee/tests.json"] = {
        "examples": [{"description": "Lists", "input": {}, "like": {"action": "list"}}]
    }
    steps = [step("order", "OrderBee"), say("between"), step("ask", "queen"), say("n", "n=${steps.ask.count}")]
    hive = side(dance(*steps, bees=[{"name": "QueenBee", "alias": "queen"}]), files=files)
    hive.send()
    assert hive.said == ["between", "n=0"]


def test_a_schedule_runs_as_the_app_and_outlives_a_failure():
    steps = [store("add", "add", {"record": {"id": "t${now}"}}, onSuccess={"on": "${now}", "cases": {"10": "fail"}})]
    hive = ServerSide(dance(*steps, fail(), input=None, schedule={"interval": 10}), access={"change": []})
    hive.wait(30)
    assert [each["id"] for each in hive.notes] == ["t20", "t30"]


@pytest.mark.parametrize(("log", "traces", "payloads"), [("none", 0, False), (None, 1, False), ("detail", 1, True)])
def test_a_trace_holds_payloads_only_in_detail(log, traces, payloads):
    hive = ServerSide(dance(note("add", "${input.text}"), log=log))
    hive.send(text="secret")
    assert (len(hive.traces), "secret" in json.dumps(hive.traces)) == (traces, payloads)


def test_a_detailed_run_replays_the_same_unless_something_differs():
    dice = bee("DiceBee", "return { rank: Math.random() + Date.now() };")
    steps = [step("roll", "DiceBee"), note("add", "=${steps.roll.rank}"), wait("hold"), sleep("nap", 5), fail()]
    hive = ServerSide(dance(*steps, log="detail"), files=dice)
    hive.send()
    hive.next("hold")
    hive.wait(5)
    traces = json.loads(json.dumps(hive.traces))
    assert [replays_the_same(hive.program, trace) for trace in traces] == [True] * 3
    traces[0]["replay"]["request"]["seed"] += 1
    assert not replays_the_same(hive.program, traces[0])


def test_the_quota_of_records_fails_the_step_that_passes_it():
    hive = ServerSide(dance(note("a", "x"), note("b", "y")))
    hive.allowance = Allowance(records=1)
    assert (hive.outcome(), hive.texts) == ("quota", [])
    hive.allowance = Allowance(records=2)
    assert hive.outcome() == "done"


def test_the_quota_of_runs_refuses_a_new_wait_and_lets_an_old_one_go_on():
    hive = ServerSide(dance(note("a", "x"), wait("one"), wait("two")))
    hive.send()
    hive.allowance = Allowance(runs=0)
    assert (hive.outcome(), hive.texts) == ("quota", ["x"])
    assert hive.next("one") is None


def test_a_run_that_a_quota_fails_is_still_rolled_back():
    steps = [say("do", rollback="undo"), wait("hold"), create() | {"onSuccess": "more"}, last("undo"), wait("more")]
    hive = ServerSide(dance(*steps, log="detail"), ChildDance=SLOW)
    hive.send()
    hive.allowance = Allowance(runs=0)
    assert "Too much is under way" in hive.next("hold")
    assert (hive.said, hive.runs) == (["do", "undo"], [])
    assert replays_the_same(hive.program, hive.traces[-1])


def test_retries_cannot_multiply_the_instructions_of_one_request(side):
    spin = step("spin", "SpinBee", retry={"maxRetries": 100}, onSuccess=END)
    hive = side(dance(say("do", rollback="undo"), wait("hold"), spin, last("undo")), files=bee("SpinBee", "for (;;);"))
    hive.send()
    hive.next("hold")
    assert [entry["step"] for entry in hive.traces[-1]["steps"]].count("spin") == 4
    assert (hive.traces[-1]["code"], hive.said) == ("limit", ["do", "undo"])


def test_a_child_whose_parent_ends_at_the_same_moment_does_not_wake(side):
    napper = child(sleep("nap", 5), last("woke"), clean_up())
    hive = side(dance(each(wait=False), sleep("nap", 5)), ChildDance=napper)
    hive.send(people=["a"])
    hive.wait(5)
    assert hive.said == ["cleaned"]
