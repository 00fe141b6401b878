"""Fork and join, child Dances and multiplicity."""

import pytest

from tests.apps import END, bee, dance, note, step
from tests.runtime.server import BOB
from tests.runtime.sides import ServerSide, child, clean_up, fail, last, say, sleep, wait

SHOUT = bee("ShoutBee", 'return { text: payload.text + "!" };', takes="ItemHoney", gives="ItemHoney")
ECHO = child(say("echo", "${input.text}"))
SLOW = child(say("in", "in ${input.text}"), wait("hold", "${input.text}"), last("out", "out ${input.text}"), clean_up())


def call(name="call", alias="ChildDance", text="x", **fields):
    return step(name, alias, {"text": text}, **fields)


def each(*, onFail=None, onSuccess=None, **spec):
    spec = {"source": "$.people", "inputTemplate": {"text": "${item}"}} | spec
    return step("each", "ChildDance", multiplicity=spec, onFail=onFail, onSuccess=onSuccess)


def test_a_fork_keeps_the_main_path(side):
    hive = side(dance(step("split", fork=["left", "right"]), last("main"), last("left"), last("right")))
    hive.send()
    assert (hive.said, hive.runs) == (["main", "left", "right"], [])


def test_a_join_runs_once_when_the_last_branch_arrives(side):
    hive = side(dance(step("split", fork="b"), wait("a", onSuccess="both"), wait("b"), say("both", join=True)))
    hive.send()
    hive.next("b")
    assert hive.said == []
    hive.next("a")
    assert (hive.said, hive.runs) == (["both"], [])


def test_an_inner_join_comes_before_the_outer_one(side):
    steps = [step("split", fork=["inner"], onSuccess="outer"), step("inner", fork=["b"]), say("a", onSuccess="met")]
    hive = side(dance(*steps, sleep("b", 5), say("met", join=True), say("outer", join=True)))
    hive.send()
    hive.wait(5)
    assert hive.said == ["a", "met", "outer"]


def test_a_join_that_times_out_stops_the_late_branches(side):
    join = last("both", join=True, timeout=10, retry={"maxRetries": 1}, onFail="late")
    steps = [step("split", fork=["call"], onSuccess="both"), call(), join, last("late", "${error.code}")]
    hive = side(dance(*steps), ChildDance=SLOW)
    hive.send()
    hive.wait(10)
    assert (hive.said, hive.runs) == (["in x", "cleaned", "timeout"], [])


def test_a_join_that_times_out_goes_on_as_the_main_paths_user(side):
    join = last("both", join=True, timeout=10, onFail="late")
    hive = side(
        dance(step("split", fork=["b"]), wait("a", onSuccess="both"), wait("b"), join, last("late", "${user.id}"))
    )
    hive.send()
    hive.next("b", BOB)
    hive.wait(10)
    assert hive.said == ["ann"]


def test_what_follows_a_join_gives_the_result_and_sees_a_branchs_event(side):
    shout = step("both", "ShoutBee", {"text": "${event.text}"}, join=True)
    forked = child(step("split", fork=["a", "b"], onSuccess=END), step("a", onSuccess="both"), wait("b"), shout)
    hive = side(dance(call(), say("got", "${steps.call.text}")), ChildDance=forked, files=SHOUT)
    hive.send()
    hive.next("b")
    assert hive.said == ["b!"]


def test_a_failing_branch_undoes_the_others_and_stops_their_children(side):
    hive = side(dance(step("split", fork=["b"]), call(onSuccess=END), wait("b"), say("lost"), fail()), ChildDance=SLOW)
    hive.send()
    assert hive.next("b") == "It broke."
    assert (hive.said, hive.runs) == (["in x", "cleaned"], [])


def test_a_failure_that_a_branch_handles_leaves_the_others_alone(side):
    hive = side(dance(step("split", fork=["fail"]), last("main"), fail(onFail="mend"), last("mend")))
    assert hive.send() is None
    assert hive.said == ["main", "mend"]


def test_two_branches_take_the_same_honey(side):
    hive = side(dance(step("split", fork=["b"]), wait("a", "go"), last("one"), wait("b", "go"), last("two")))
    hive.send()
    hive.next("go")
    assert (hive.said, hive.runs) == (["one", "two"], [])


def test_all_that_one_honey_did_is_undone_when_a_later_branch_fails(side):
    first = [wait("a", "go"), say("one", rollback="undo"), wait("more", onSuccess=END), last("undo")]
    hive = side(dance(step("split", fork=["b"]), *first, wait("b", "go"), fail()))
    hive.send()
    assert hive.next("go") == "It broke."
    assert (hive.said, hive.runs) == ([], [])


def test_children_that_one_honey_woke_are_undone_with_their_step(side):
    picky = child(wait("hold", "go"), say("out", onSuccess={"on": "${input.text}", "cases": {"bad": "fail"}}), fail())
    hive = side(dance(each(onFail="mend", onSuccess=END), last("mend")), ChildDance=picky)
    hive.send(people=["good", "bad"])
    hive.next("go")
    assert hive.said == ["mend"]


def test_a_sender_is_the_user_only_in_the_branch_that_heard_them(side):
    other = [wait("b"), say("side", "${user.id}"), step("both", join=True), say("after", "${user.id}")]
    hive = side(dance(step("split", fork=["b"]), sleep("a", 5), say("main", "${user.id}", onSuccess="both"), *other))
    hive.send()
    hive.next("b", BOB)
    hive.wait(5)
    assert hive.said == ["bob", "ann", "ann"]


def test_a_childs_sender_does_not_become_its_parents_user(side):
    heard = child(say("first", "${user.id}"), wait("hold"), say("second", "${user.id}"))
    hive = side(dance(call(), say("after", "${user.id}")), ChildDance=heard)
    hive.send()
    hive.next("hold", BOB)
    assert hive.said == ["ann", "bob", "ann"]


@pytest.mark.parametrize("place", ["next step", "branch", "other child", "clean-up"])
def test_as_app_reaches_the_child_and_nothing_else(place):
    rest = {
        "next step": [call(as_="app"), note("try", "leak")],
        "branch": [call(as_="app", fork=["try"], onSuccess=END), note("try", "leak")],
        "other child": [call(as_="app"), call("try")],
        "clean-up": [call(as_="app"), wait("hold", onSuccess=END), note("try", "leak", triggeredBy="__Terminate__")],
    }[place]
    rest[0], mend = rest[0] | {"id": "call"}, last("mend", "${error.code}")
    rest[-1] |= {"onFail": "mend", "onSuccess": END}
    writer = child(sleep("nap", 1), note("write", "${input.text}"))
    hive = ServerSide(dance(*rest, mend, timeout=50), ChildDance=writer, access={"change": []})
    hive.send()
    hive.wait(50)
    assert (hive.texts, hive.said) == (["x"], ["forbidden"])


def test_an_alias_calls_what_it_pins(side):
    pins = {"bees": [{"name": "ShoutBee", "version": "1.0.0", "alias": "shout"}]}
    pins["dances"] = [{"name": "ChildDance", "version": 1, "alias": "echo"}]
    steps = [call("a", "shout", input="ItemHoney", output="ItemHoney"), step("b", "echo")]
    hive = side(dance(*steps, **pins), ChildDance=ECHO, files=SHOUT)
    hive.send()
    assert hive.said == ["x!"]


def test_a_parent_waits_for_its_child(side):
    hive = side(dance(call(), say("after")), ChildDance=SLOW)
    hive.send()
    assert hive.said == ["in x"]
    hive.next("x")
    assert (hive.said, hive.runs) == (["in x", "out x", "after"], [])


def test_an_error_keeps_its_content_between_dances(side):
    main = dance(call(onFail="mend", onSuccess=END), last("mend", "${error.code}: ${error.message}"))
    hive = side(main, ChildDance=child(call(alias="InnerDance")), InnerDance=child(wait("hold"), fail()))
    hive.send()
    hive.next("hold")
    assert hive.said == ["broken: It broke."]


@pytest.mark.parametrize("parallel", [True, False])
def test_a_childs_failure_never_bypasses_on_fail(side, parallel):
    picky = child(wait("hold", "${input.text}"), fail())
    hive = side(dance(each(parallel=parallel, onFail="mend"), last("ok"), last("mend")), ChildDance=picky)
    hive.send(people=["a", "b"])
    assert hive.next("a") is None
    assert (hive.said, hive.runs) == (["mend"], [])


def test_parallel_children_start_together_and_give_results_in_the_order_of_the_items(side):
    slow = child(wait("hold", "${input.text}"), call("shout", "ShoutBee", "${input.text}"), output="ItemHoney")
    hive = side(dance(each(), say("all", "=${steps.each.results}")), ChildDance=slow, files=SHOUT)
    hive.send(people=["a", "b"])
    hive.next("b")
    hive.next("a")
    assert hive.said == ['=[{"text":"a!"},{"text":"b!"}]']


def test_children_in_turn_start_one_after_another(side):
    hive = side(dance(each(parallel=False)), ChildDance=SLOW)
    hive.send(people=["a", "b"])
    hive.next("a")
    assert hive.said == ["in a", "out a", "in b"]


def test_an_empty_list_has_no_children(side):
    hive = side(dance(each(), say("all", "=${steps.each.results}")), ChildDance=ECHO)
    hive.send(people=[])
    assert hive.said == ["=[]"]


@pytest.mark.parametrize(
    "written",
    [
        each(source="${input.people}"),
        each(source=["${input.people.0}", "b"]),
        each(inputTemplate={"type": "ItemHoney", "payload": {"text": "${item}"}}),
        call("each", text="${item}", multiplicity={"source": "$.people"}),
        each() | {"input": "GoHoney"},
        each() | {"input": "ItemHoney"},
    ],
    ids=["template", "list", "whole Honey", "with", "the list's type", "the child's type"],
)
def test_a_multiplicity_can_be_written_in_several_ways(written):
    hive = ServerSide(dance(written), ChildDance=ECHO)
    hive.send(people=["a", "b"])
    assert hive.said == ["a", "b"]


def test_a_multiplicity_takes_a_thousand_items_and_no_more(side):
    hive = side(dance(each()), ChildDance=ECHO)
    assert hive.send(people=["a"] * 1001)
    assert hive.send(people=["a"] * 1000) is None
    assert len(hive.said) == 1000


def test_a_duplicate_instance_id_never_overwrites(side):
    main = dance(each(instanceIdTemplate="id-${item}", onFail="mend"), last("ok"), last("mend", "${error.code}"))
    hive = side(main, ChildDance=SLOW)
    hive.send(people=["a"])
    hive.send(people=["b", "a"])
    hive.send(people=["c", "c"])
    hive.next("a")
    assert (hive.said, hive.runs) == (["in a", "exists", "exists", "out a", "ok"], [])


def test_children_that_are_not_waited_for_skip_ids_already_running(side):
    spawn = each(wait=False, instanceIdTemplate="${item}")
    hive = side(dance(spawn, say("ids", "=${steps.each.instanceIds}"), cascadeTermination=False), ChildDance=SLOW)
    hive.send(people=["a", "a"])
    hive.send(people=["a", "b"])
    assert hive.said == ["in a", '=["a"]', "in b", '=["b"]']
    assert [run["instance"] for run in hive.runs] == ["a", "b"]


def test_children_that_are_not_waited_for_are_undone_with_their_step(side):
    hive = side(dance(each(wait=False), fail(), cascadeTermination=False), ChildDance=SLOW)
    hive.send(people=["a"])
    assert (hive.said, hive.runs) == ([], [])


def test_no_inbox_grows_with_honey_that_nothing_waits_for(side):
    hive = side(dance(wait("first"), wait("second"), say("done")))
    hive.send()
    before = hive.runs
    for _each in range(3):
        hive.next("second")
    assert hive.runs == before
    hive.next("first")
    assert hive.said == []


def test_a_bee_that_changes_its_input_changes_no_earlier_result(side):
    files = SHOUT | bee("SpoilBee", 'payload.text = "spoilt"; return {};', takes="ItemHoney")
    steps = [call("shout", "ShoutBee"), step("spoil", "SpoilBee"), say("got", "${steps.shout.text}")]
    hive = side(dance(*steps), files=files)
    hive.send()
    assert hive.said == ["x!"]


def test_a_template_may_name_a_field_that_objects_inherit(side):
    odd = {"OddHoney": {"type": "object", "additionalProperties": {"type": "string"}}}
    files = bee("KeysBee", "return { text: Object.keys(payload).join() };", takes="OddHoney")
    given = dict.fromkeys(["__proto__", "toString", "a"], "${user.id}")
    hive = side(dance(step("keys", "KeysBee", given), say("got", "${steps.keys.text}")), files=files, honey=odd)
    hive.send()
    assert hive.said == ["__proto__,toString,a"]
