"""What the server's Hive does round its Dances: who is told what, what it counts, and where it stops."""

import pytest

from apps.runtime.hive import MAX_CHAIN_INSTRUCTIONS, Envelope
from apps.runtime.storage import Allowance, to_person, to_tab
from apps.runtime.traces import replays_the_same
from apps.sandbox.guest import KernelFault
from tests.apps import END, TEXT, dance, note, shape, step, store
from tests.runtime.server import ANN, BOB, Server, person
from tests.runtime.sides import ServerSide, child, clean_up, fail, say, sleep, wait
from tests.runtime.test_branches import SLOW, each
from tests.runtime.test_dances import inner, send
from tests.runtime.test_lifecycle import STOP, create, queen

CY = person("cy", "member")
PAGE = (shape(text=TEXT, room=TEXT), {})


@pytest.mark.parametrize(("message", "named"), [("From ${user.name}", ANN), ("From someone", None)])
def test_a_sender_is_named_to_other_browsers_only_if_a_dance_there_reads_the_name(message, named):
    shows = inner(step("show", "page.notice", {"message": message}), runsOn="browser")
    server = Server(dance(send("go", "everyone")), dances={"ShowDance": shows})
    server.send()
    assert server.sent("honey")[0].body["user"] == named


def test_what_comes_later_goes_to_the_tab_of_whoever_it_is_for():
    steps = [step("wait", triggeredBy="NextHoney", from_="visitor"), sleep("nap", 5), fail()]
    server = Server(dance(*steps))
    server.send(by=ANN)
    server.send("NextHoney", by=BOB)
    server.wait(5)
    assert server.sent("notice") == [(to_tab("bob", "tab"), {"kind": "notice", "message": "It broke."})]


@pytest.mark.parametrize(("last", "told"), [(sleep("go", 5), ["ann"]), (wait("go"), [])], ids=["timer", "honey"])
def test_a_full_quota_is_told_to_whoever_moved_the_run_or_else_to_its_starter(last, told):
    hive = ServerSide(dance(wait("join"), last, create(), wait("more")), ChildDance=SLOW)
    hive.send(by=ANN)
    hive.next("join", by=BOB)
    hive.allowance = Allowance(runs=0)
    hive.next("go", by=BOB)
    hive.wait(5)
    assert [each.to for each in hive.sent("notice")] == [to_tab(who, "tab") for who in told]
    assert hive.traces[-1]["code"] == "quota"


def test_a_starter_with_no_tab_does_not_keep_others_from_being_told():
    main = dance(step("wait", triggeredBy="NextHoney", from_="visitor"), fail())
    server = Server(main)
    server.announce("GoHoney", ANN)
    server.work(lambda hive: hive.deliver(Envelope({"type": "NextHoney", "payload": {}}, BOB, "bob's tab"), 0))
    assert [each.to for each in server.sent("notice")] == ["bob's tab"]


def test_a_dance_that_the_server_starts_sets_its_senders_page():
    other = inner(step("idle"), setsPage={"text": "${user.id}"})
    dances = {"OtherDance": other, "RoomDance": dance(step("idle"), setsPage={"room": "red"})}
    server = Server(dance(send("go", "here"), setsPage={"text": "first"}), dances=dances, page=PAGE)
    server.send()
    assert server.messages == [
        (to_tab("ann", "tab"), {"kind": "reply", "id": 1, "error": None, "page": {"text": "first", "room": "red"}}),
        (to_tab("ann", "tab"), {"kind": "page", "page": {"text": "ann"}}),
    ]


def test_only_a_visitor_who_could_do_it_with_an_account_is_asked_to_sign_in():
    def refusal(by, **fields):
        return Server(dance(step("wait", triggeredBy="NextHoney", **fields))).send("NextHoney", by=by)

    not_now, sign_in, never = refusal(ANN, from_="visitor"), refusal(ANN, from_="owner"), refusal(CY, from_="owner")
    assert len({not_now, sign_in, never}) == 3
    assert (refusal(ANN, from_="starter"), refusal(ANN)) == (not_now, never)


def test_a_notification_carries_its_message():
    server = Server(dance(step("tell", "notify", {"to": "${input.people}", "message": "Hello"})))
    server.send(people=["bob", "not:an id"])
    assert server.sent("notification") == [(to_person("bob"), {"kind": "notification", "message": "Hello"})]


@pytest.mark.parametrize(("sender", "heard"), [(None, ["bob"]), ("member", ["cy"]), ("starter", ["ann"])])
def test_from_picks_whose_leaving_a_step_hears(sender, heard):
    server = Server(dance(step("wait", triggeredBy="__Left__", from_=sender), note("add", "x")))
    server.send()
    left = []
    for who in (BOB, CY, ANN):
        left += [who["id"]] * len(server.announce("__Left__", who).changes)
    assert left == heard


def test_honey_from_the_server_needs_no_from():
    server = Server(dance(step("wait", triggeredBy="NextHoney", from_="owner"), note("add", "woken")))
    server.send()
    server.announce("NextHoney", BOB)
    assert server.texts == ["woken"]


def test_the_right_to_wake_one_branch_does_not_wake_another():
    closed = step("closed", triggeredBy="NextHoney", from_="owner")
    opened = step("open", triggeredBy="NextHoney", from_="visitor", onSuccess=END)
    server = Server(dance(step("split", fork="closed"), opened, closed, note("add", "woken")))
    server.send()
    assert (server.send("NextHoney"), server.notes) == (None, [])


def test_a_dance_started_by_name_takes_its_honey_and_user_and_is_followed_up():
    other = inner(note("add", "${user.id} ${input.text} ${now}"))
    server = Server(dance(send("go", "here", text="${input.text}")), dances={"OtherDance": other})
    envelope = Envelope({"type": "GoHoney", "payload": {"text": "hi"}}, BOB)
    server.work(lambda hive: hive.start("MainDance", envelope, 7))
    assert server.texts == ["bob hi 7"]


def test_honey_sent_by_a_timer_or_a_schedule_is_followed_up_at_that_time():
    ticks = dance(sleep("nap", 5), send("go", "here"), schedule={"interval": 10}, input=None)
    server = Server(ticks, dances={"OtherDance": inner(note("add", "at ${now}"))}, access={"read": [], "change": []})
    server.wait(25)
    assert server.texts == ["at 15", "at 25"]


def test_each_schedule_is_one_run_until_it_is_terminated():
    every = {f"{name}Dance": dance(note("add", name), schedule={"interval": 10}, input=None) for name in "AB"}
    server = Server(dances=every)
    server.wait(20)
    first, second = server.storage.runs.values()
    assert server.work(lambda hive: hive.terminate(first, "release", 20)).runs == {first.number: None}
    server.wait(10)
    assert "".join(server.texts) == "ABABB"
    assert list(server.storage.runs) == [second.number]


def test_waking_stops_at_its_limit_and_when_it_proves_costly(monkeypatch):
    server = ServerSide(dance(sleep("nap", 5), note("add", "x")))
    for _run in range(4):
        server.send()

    def after_costly_work(hive):
        hive.instructions = MAX_CHAIN_INSTRUCTIONS
        hive.wake(5, 2)

    server.work(after_costly_work)
    assert len(server.runs) == 2
    monkeypatch.setattr("apps.runtime.hive.MAX_CHAIN_INSTRUCTIONS", 0)
    server.work(lambda hive: hive.wake(5, 2))
    assert len(server.runs) == 1


def test_a_run_that_has_ended_does_not_keep_later_ones_from_waking():
    hive = ServerSide(dance(each(wait=False), sleep("nap", 5), note("add", "x")), ChildDance=child(sleep("nap", 6)))
    hive.send(people=["a"])
    hive.now = 2
    hive.send(people=[])
    hive.work(lambda work: work.wake(7, 10))
    assert hive.texts == ["x", "x"]


def test_a_clean_up_is_told_why_and_when():
    tidy = child(wait("hold", onSuccess=END), clean_up("${event.reason} ${now}"))
    hive = ServerSide(dance(create(), wait("go")), ChildDance=tidy, StopDance=STOP)
    hive.send()
    hive.send("StopHoney")
    hive.send()
    parent = max(hive.storage.runs.values(), key=lambda run: (run.state["dance"], run.number))
    hive.work(lambda work: work.terminate(parent, "release", 1))
    hive.send()
    [kid] = (run for run in hive.storage.runs.values() if run.state["dance"] == "ChildDance")
    hive.work(lambda work: work.terminate(kid, "release", 2))
    assert hive.said == ["n=1", "queen-bee 0", "parent 1", "release 2"]


def test_the_queen_lists_waiting_runs_but_not_the_one_that_asks():
    lists = dance(wait("ask"), queen("list", "list"), say("all", "=${steps.list.instances}"), input="StopHoney")
    hive = ServerSide(dance(create(), cascadeTermination=False), ChildDance=SLOW, ListDance=lists)
    hive.send()
    hive.send("StopHoney")
    hive.next("ask")
    assert hive.said[-1] == '=[{"danceName":"ChildDance","instanceId":"it"}]'


def test_a_commit_counts_what_it_added_less_what_it_removed():
    steps = [note("a", "x"), note("b", "y"), wait("one"), wait("two"), store("drop", "remove", {"where": {}})]
    hive = ServerSide(
        dance(*steps), StopDance=dance(note("a", "z"), store("b", "remove", {"where": {}}), fail(), input="StopHoney")
    )

    def twice(work):
        for _run in range(2):
            work.deliver(Envelope({"type": "GoHoney", "payload": {}}, ANN), 0)

    commits = [hive.work(twice), hive.announce("StopHoney")]
    commits += [hive.announce("NextHoney", text=text) for text in ("one", "two")]
    assert [(each.records_added, each.runs_added) for each in commits] == [(4, 2), (0, 0), (0, 0), (-4, -2)]
    assert commits[0].instructions > 0


def test_the_quota_of_runs_counts_those_of_the_same_commit():
    server = Server(dance(sleep("nap", 5)), dances={name: dance(sleep("nap", 5)) for name in ("ADance", "BDance")})
    server.allowance = Allowance(runs=2)
    server.send()
    assert [trace["status"] for trace in server.traces] == ["waiting", "waiting", "failed"]


@pytest.mark.parametrize(("limit", "most", "notes"), [("MAX_CHAIN", 2, 3), ("MAX_CHAIN_INSTRUCTIONS", 1, 1)])
def test_a_chain_of_honey_is_cut_off_at_either_limit_and_the_trace_says_so(monkeypatch, limit, most, notes):
    monkeypatch.setattr(f"apps.runtime.hive.{limit}", most)
    server = Server(dance(note("add", "x"), send("again", "here", "GoHoney")))
    server.send()
    cut = {"dance": "GoHoney", "at": 0, "op": "start", "status": "failed", "code": "limit"}
    assert (len(server.notes), server.traces[-1]) == (notes, server.traces[-1] | cut)
    assert "dropped" in server.traces[-1]["detail"]


def test_a_run_too_large_to_keep_fails_and_leaves_nothing(monkeypatch):
    monkeypatch.setattr("apps.runtime.hive.MAX_RUN_BYTES", 2000)
    hive = ServerSide(dance(note("add", "x"), wait("hold")))
    assert "nothing was changed" in hive.send(text="x" * 2000)
    assert (hive.traces[-1]["code"], hive.notes, hive.runs) == ("limit", [], [])
    assert hive.outcome(text="x") == "waiting"


def test_a_run_whose_kernel_keeps_failing_is_dropped_with_its_children_and_writes(monkeypatch):
    hive = ServerSide(dance(create(), wait("go"), note("add", "x")), ChildDance=SLOW)
    hive.send()
    call = hive.program.guest.call

    def faulty(op, **request):
        outcome = call(op, **request)
        if op == "offer":
            raise KernelFault("Out of memory.")
        return outcome

    monkeypatch.setattr(hive.program.guest, "call", faulty)
    commit = hive.announce("NextHoney", text="go")
    assert (hive.runs, hive.notes, hive.said[-1]) == ([], [], "cleaned")
    assert (commit.traces[0]["code"], commit.traces[0]["detail"]) == ("limit", "Out of memory.")
    assert commit.instructions >= 2 * MAX_CHAIN_INSTRUCTIONS


def test_a_trace_names_its_run_release_and_time():
    hive = ServerSide(dance(sleep("nap", 5), instanceId="job"))
    hive.program.release = 3
    hive.send()
    [run] = hive.runs
    hive.wait(5)
    assert [[trace[key] for key in ("run", "release", "dance", "at", "op", "status")] for trace in hive.traces] == [
        [run["id"], 3, "MainDance", 0, "start", "waiting"],
        [run["id"], 3, "MainDance", 5, "wake", "done"],
    ]


def test_a_replay_gives_the_store_answers_in_order_and_needs_them_all():
    hive = ServerSide(
        dance(note("a", "at ${now}"), store("b", "find", {}), say("n", "=${steps.b.count}"), log="detail")
    )
    hive.now = 5
    hive.send()
    [trace] = hive.traces
    assert replays_the_same(hive.program, trace)
    trace["replay"]["answers"].pop()
    assert not replays_the_same(hive.program, trace)
