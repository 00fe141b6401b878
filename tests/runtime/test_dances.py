import pytest

from apps.runtime.storage import EVERYONE, to_person
from tests.apps import END, TEXT, bee, dance, note, shape, step, store
from tests.runtime.server import ANN, BOB, Server, person

OWN = {"read": ["visitor"], "change": [{"own": "owner"}]}


def fail(name="fail", **fields):
    return step(name, "dance.fail", {"code": "no", "message": "Not today."}, **fields)


def pause(name="pause", ms=1000, **fields):
    return step(name, "clock.wait", {"ms": ms}, **fields)


def send(name, to, honey="NextHoney", **payload):
    return step(name, "hive.send", {"to": to, "honey": {"type": honey, "payload": payload}})


def inner(*steps, **fields):
    """A Dance that only the server can start."""
    return dance(*steps, **{"input": "NextHoney", "startedBy": None} | fields)


def test_a_browser_cannot_start_a_dance_without_started_by():
    server = Server(dance(note("add", "x"), startedBy=None))
    assert server.send(by=person("cy", "owner")) == "You are not allowed to do that."
    assert server.notes == []


def test_started_by_is_the_least_role():
    server = Server(dance(note("add", "${user.name}"), startedBy="member"))
    refusals = [server.send(by=person(role, role)) for role in ("visitor", "signedIn", "member", "owner")]
    assert refusals == ["Sign in to do that.", "You are not allowed to do that.", None, None]
    assert server.texts == ["Member", "Owner"]


@pytest.mark.parametrize("honey", ["__Joined__", "__Left__", "__Terminate__"])
def test_a_browser_cannot_send_the_hives_own_honey(honey):
    waiting = dance(step("wait", triggeredBy=honey, from_="visitor"), note("add", "woken"))
    server = Server(waiting, dances={"OtherDance": dance(note("add", "started"), input=honey)})
    server.send()
    assert server.send(honey, **({"reason": "x"} if honey == "__Terminate__" else {}))
    assert server.notes == []


def test_honey_that_does_not_fit_starts_nothing():
    server = Server(dance(note("add", "x")))
    assert server.send(rank="one") == "“rank” must be a number."
    assert server.send(extra=1) == "“extra” is not expected here."
    assert server.notes == []


def test_one_honey_starts_every_dance_that_takes_it():
    server = Server(dance(note("add", "one")), dances={"OtherDance": dance(note("add", "two"))})
    server.send()
    assert sorted(server.texts) == ["one", "two"]


def test_a_failed_dance_undoes_its_writes_sends_and_notifications():
    main = dance(
        note("add", "new"),
        store("drop", "remove", {"id": "old"}),
        send("all", "everyone"),
        send("here", "here"),
        step("tell", "notify", {"to": "bob", "message": "Hello"}),
        fail(),
        setsPage={"text": "x"},
    )
    server = Server(
        main, notes=[{"id": "old"}], dances={"OtherDance": inner(note("add", "x"))}, page=(shape(text=TEXT), {})
    )
    server.send()
    assert server.notes == [{"id": "old"}]
    assert [body for _to, body in server.messages] == [{"kind": "reply", "id": 1, "error": "Not today.", "page": None}]


def test_a_failure_undoes_only_as_far_as_the_last_wait():
    server = Server(dance(note("one", "kept"), pause(), note("two", "undone"), fail()))
    assert server.send() is None
    server.wait(1000)
    assert server.texts == ["kept"]
    assert server.sent("notice")[0].body["message"] == "Not today."


def test_on_fail_keeps_earlier_work_and_reads_the_error():
    server = Server(dance(note("one", "kept"), fail(onFail="two"), note("two", "${error.code}: ${error.message}")))
    assert server.send() is None
    assert server.texts == ["kept", "no: Not today."]


def test_refuse_replaces_the_message():
    server = Server(dance(store("get", "get", {"id": "${input.id}"}, refuse="There is no ${input.id}.")))
    assert server.send(id="pie") == "There is no pie."


@pytest.mark.parametrize(
    ("body", "code"),
    [
        ("for (;;);", "limit"),
        ("const dive = () => dive() + 1; return dive();", "crashed"),
        ("return null.x;", "crashed"),
        ("return { rank: 'one' };", "invalid"),
    ],
)
def test_a_broken_bee_fails_only_its_step(body, code):
    main = dance(note("one", "before"), step("bee", "BadBee", onFail="two"), note("two", "${error.code}"))
    server = Server(main, files=bee("BadBee", body))
    assert server.send() is None
    assert server.texts == ["before", code]


def test_templates_keep_types_index_lists_and_leave_out_optional_fields():
    record = {"id": "a", "rank": "${input.rank}", "text": "${input.people.1} ${now}", "room": "${input.room?}"}
    server = Server(dance(store("add", "add", {"record": record})))
    assert server.outcome(rank=2, people=["x"]) == "no_value"
    server.send(rank=2, people=["x", "y"])
    assert server.notes == [{"id": "a", "rank": 2, "text": "y 0"}]


@pytest.mark.parametrize("name", ["constructor", "toString", "0", "two-words"])
def test_any_step_id_can_be_read(name):
    server = Server(dance(note(name, "x"), note("again", f"${{steps.{name}.record.text}}!")))
    server.send()
    assert server.texts == ["x", "x!"]


@pytest.mark.parametrize(
    ("rank", "otherwise", "texts"), [(1, {}, ["one"]), (2, {}, []), (2, {"otherwise": "other"}, ["other"])]
)
def test_cases_compare_as_text(rank, otherwise, texts):
    branch = {"on": "${input.rank}", "cases": {"1": "one", "true": "other"}} | otherwise
    server = Server(dance(step("pick", onSuccess=branch), note("one", "one", onSuccess=END), note("other", "other")))
    assert server.outcome(rank=rank) == "done"
    assert server.texts == texts


def test_without_with_a_bee_takes_the_newest_honey_of_its_type():
    main = dance(step("a", "LoudBee"), note("between", "x"), step("b", "LoudBee"), note("add", "${steps.b.text}"))
    server = Server(main, files=bee("LoudBee", "return { text: payload.text + '!' };"))
    server.send(text="hi")
    assert server.texts == ["x", "hi!!"]


def test_without_such_honey_a_bee_takes_the_previous_result():
    main = dance(store("drop", "remove", {"where": {}}), step("say", "SayBee"), note("add", "${steps.say.text}"))
    server = Server(
        main,
        notes=[{"id": "a"}],
        honey={"CountHoney": shape(count={"type": "integer"})},
        files=bee("SayBee", "return { text: `${payload.count} gone` };", takes="CountHoney"),
    )
    server.send()
    assert server.texts == ["1 gone"]


def test_an_instance_id_is_held_until_the_instance_ends():
    server = Server(dance(note("add", "${input.id}"), pause(), instanceId="job-${input.id}"))
    assert [server.send(id=name) for name in "aab"] == [None, "That is already under way.", None]
    server.wait(1000)
    server.send(id="a")
    assert server.texts == ["a", "b", "a"]


def test_sets_page_comes_once_at_the_first_wait():
    main = dance(note("add", "x"), pause(), setsPage={"text": "${steps.add.record.text}"})
    server = Server(main, page=(shape(text=TEXT), {}))
    server.send()
    server.wait(1000)
    assert [body["page"] for _to, body in server.messages] == [{"text": "x"}]


@pytest.mark.parametrize(
    ("sender", "by", "woken"),
    [
        (None, ANN, False),
        ("starter", ANN, True),
        ("starter", person("cy", "owner"), False),
        ("signedIn", BOB, False),
        ("signedIn", person("cy", "member"), True),
    ],
)
def test_from_says_which_browsers_may_wake_a_step(sender, by, woken):
    server = Server(dance(step("wait", triggeredBy="NextHoney", from_=sender), note("add", "${user.id}")))
    server.send()
    assert (server.send("NextHoney", by=by) is None) == woken
    assert server.texts == ([by["id"]] if woken else [])


def test_match_picks_the_instance_and_the_event_is_readable():
    wait = step("wait", triggeredBy=["NextHoney", "NoteHoney"], match={"id": "${input.id}"}, from_="visitor")
    server = Server(dance(wait, note("add", "${input.id} ${eventType} ${event.text}")))
    server.send(id="a")
    server.send(id="b")
    assert server.send("NextHoney", id="c", text="lost")
    assert server.send("NextHoney", id="b", text=5)
    server.send("NoteHoney", id="b", text="first")
    server.send("NextHoney", id="a", text="second")
    assert server.texts == ["b NoteHoney first", "a NextHoney second"]


def test_the_user_and_their_rights_last_across_a_wait_without_from():
    main = dance(step("wait", triggeredBy="NextHoney"), store("add", "add", {"record": {"owner": "${user.id}"}}))
    server = Server(main, dances={"WakeDance": dance(send("wake", "here"), input="EmptyHoney")}, access=OWN)
    server.send(by=ANN)
    server.send("EmptyHoney", by=BOB)
    assert [each["owner"] for each in server.notes] == ["ann"]


def test_honey_sent_here_carries_the_user_and_acts_after_the_commit():
    other = inner(store("get", "get", {"id": "a"}), note("add", "${user.id}"))
    server = Server(dance(send("go", "here"), store("add", "add", {"record": {"id": "a"}})), dances={"Other": other})
    server.send(by=BOB)
    assert server.texts == [None, "bob"]


def test_a_person_cannot_name_here_as_a_recipient():
    server = Server(dance(send("go", "${input.text}")), dances={"OtherDance": inner(note("add", "x"))})
    assert server.outcome(text="here") == "invalid"
    assert server.notes == []


@pytest.mark.parametrize(
    ("to", "addresses"),
    [("everyone", [EVERYONE]), ("bob", [to_person("bob")]), (["a", "b", "a"], [to_person("a"), to_person("b")])],
)
def test_sends_and_notifications_reach_exactly_their_recipients(to, addresses):
    server = Server(dance(send("go", to), step("tell", "notify", {"to": to, "message": "Hello"})))
    server.send()
    assert [each.to for each in server.sent("honey")] == [each.to for each in server.sent("notification")] == addresses


def test_dances_that_start_each_other_for_ever_are_stopped():
    server = Server(dance(send("again", "here", "GoHoney")))
    assert server.outcome() == "limit"


def test_a_step_timeout_counts_waiting():
    wait = step("wait", triggeredBy="NextHoney", from_="visitor", timeout=500, onFail="late", onSuccess=END)
    server = Server(dance(wait, note("late", "${error.code} at ${now}")))
    server.send()
    server.wait(499)
    assert server.notes == []
    server.wait(1)
    assert server.texts == ["timeout at 500"]
    assert server.send("NextHoney") == "That is not possible just now."


def test_a_dance_timeout_ends_the_instance():
    server = Server(dance(pause(), note("add", "too late"), timeout=500))
    server.send()
    server.wait(2000)
    assert (server.notes, server.storage.runs) == ([], {})


def test_a_waiting_step_can_hear_terminate_beside_a_match():
    wait = step("wait", triggeredBy=["NextHoney", "__Terminate__"], match={"id": "a"})
    server = Server(dance(wait, note("add", "${eventType} ${event.reason}"), timeout=500))
    server.send()
    server.wait(500)
    assert server.texts == ["__Terminate__ timeout"]


def test_waiting_until_a_past_time_goes_on_at_once():
    server = Server(dance(step("wait", "clock.wait", {"until": 5}), note("add", "at ${now}")))
    server.wait(100)
    server.send()
    server.wait(0)
    assert server.texts == ["at 100"]


@pytest.mark.parametrize(
    ("schedule", "hours"),
    [({"interval": 36_000_000}, [10, 20]), ({"cron": "0 9 * * *", "timezone": "Europe/Paris"}, [8])],
)
def test_a_schedule_runs_as_the_app(schedule, hours):
    main = dance(store("add", "add", {"record": {"rank": "${now}"}}), schedule=schedule, input=None, startedBy=None)
    server = Server(main, access={"read": [], "change": []})
    server.wait(86_400_000)
    assert [each["rank"] / 3_600_000 for each in server.notes] == hours


def test_a_child_takes_the_user_waits_and_gives_its_output():
    child = inner(pause(), step("name", "SameBee", {"text": "${user.id}"}), output="GoHoney")
    main = dance(step("call", "ChildDance", {}), note("add", "${steps.call.text}"))
    server = Server(main, dances={"ChildDance": child}, files=bee("SameBee", "return payload;"))
    server.send(by=BOB)
    assert server.notes == []
    server.wait(1000)
    assert server.texts == ["bob"]


def test_a_child_is_undone_with_its_parent():
    server = Server(dance(step("call", "ChildDance", {}), fail()), dances={"ChildDance": inner(note("add", "x"))})
    assert server.send() == "Not today."
    assert server.notes == []


def test_a_failed_child_is_undone_and_fails_its_step():
    main = dance(note("one", "kept"), step("call", "ChildDance", {}, onFail="two"), note("two", "${error.code}"))
    server = Server(main, dances={"ChildDance": inner(note("add", "undone"), fail())})
    server.send()
    assert server.texts == ["kept", "no"]


def test_a_step_timeout_ends_the_child_inside_it():
    main = dance(step("call", "ChildDance", {}, timeout=10, onFail="late"), note("late", "${error.code}"))
    server = Server(main, dances={"ChildDance": inner(pause(), note("add", "child"))})
    server.send()
    server.wait(2000)
    assert server.texts == ["timeout"]
