"""Each rule for a Dance's steps, from both sides: the nearest wrong Dance is refused and the right one is not."""

import pytest

from tests.apps import END, NUMBER, TEXT, app_files, bee, dance, note, shape, step, store
from tests.formats.faults import MAIN, amended, assert_named, problems

CHILD = dance(step("count", "CountBee"), input="CountHoney", output="GoHoney")
ONE, BAD = {"count": 1}, {"count": "x"}
BROWSER = {"runsOn": "browser"}
TEXT_AS_RANK = "“record.rank” is of type string"
NUMBER_AS_TEXT = "“record.text” is of type number"


def app(*steps, queen=False, page=True, **fields):
    files = app_files(
        dances={"MainDance": dance(*steps, **fields), "ChildDance": CHILD},
        honey={"CountHoney": shape("count", count=NUMBER)},
        files=bee("CountBee", "return {};", takes="CountHoney") | bee("TallyBee", "return {};", gives="CountHoney"),
        page=(shape("text", text=TEXT, rank=NUMBER), {"text": ""}) if page else None,
    )
    files = amended(files, "bees/CountBee/tests.json", examples=[{"description": "A", "input": ONE, "output": {}}])
    files = amended(files, "bees/TallyBee/tests.json", examples=[{"description": "A", "input": {}, "output": ONE}])
    return amended(files, "plan.json", permissions=["queen-bee"] if queen else [])


def send(to="here", honey="CountHoney", payload=ONE, **more):
    return step("a", "hive.send", {"to": to, "honey": {"type": honey, "payload": payload} | more})


def queen(action, **given):
    return step("a", "queen-bee", {"action": action} | given)


def create(payload, name="ChildDance"):
    return queen("create", danceName=name, inputHoney={"type": "CountHoney", "payload": payload})


def each(source="${input.people}", given=None, **spec):
    return step("a", "ChildDance", given, multiplicity={"source": source, "inputTemplate": ONE} | spec)


def wait(name="a", honey="CountHoney", **fields):
    return step(name, triggeredBy=honey, **fields)


def rank(template):
    return store("z", "add", {"record": {"rank": template}})


def text(template):
    return note("z", template)


FAULTS = {
    "nothing starts it": (app(step("a"), input=None), "Nothing can start"),
    "unknown output": (app(step("a"), output="LostHoney"), "honey/LostHoney.json"),
    "unknown input of a step": (app(step("a", input="LostHoney")), "Step “a”", "honey/LostHoney.json"),
    "unknown output of a step": (app(step("a", output="LostHoney")), "honey/LostHoney.json"),
    "schedule in a browser": (app(step("a"), schedule={"interval": 9}, **BROWSER), "Only a server Dance"),
    "schedule with an input": (app(step("a"), schedule={"interval": 9}, input="CountHoney"), "“input” lacks"),
    "instance id from a step": (app(step("a"), instanceId="${steps.a}"), "there is no “a”"),
    "page that is not there": (app(step("a"), setsPage={"text": "x"}, page=False), "has no “page”"),
    "page misfit": (app(step("a"), setsPage={"text": "${now}"}), "“page.text” is of type number"),
    "page.set misfit": (app(step("a", "page.set", {"rank": "${page.text}"}), **BROWSER), "“page.rank” is of type"),
    "unknown feed": (app(step("a", "page.notice", {"message": "${feeds.lost}"}), **BROWSER), "there is: notes"),
    "Honey of the other side": (app(wait(honey="__Opened__")), "__Opened__ arrives only", "“browser”"),
    "match with no wait": (app(step("a", match={})), "belong to a wait"),
    "from with no wait": (app(step("a", from_="owner")), "belong to a wait"),
    "match misfit": (app(wait(match={"count": "${input.text}"})), "“match.count” is of type", "(CountHoney)"),
    "branch on nothing": (app(step("a", onSuccess={"on": "${input.lost}", "cases": {}})), "there is no “lost”"),
    "dangling otherwise": (app(step("a", onSuccess={"on": "x", "cases": {}, "otherwise": "b"})), "leads to “b”"),
    "refusal of nothing": (app(note("a", "x", refuse="${error.lost}")), "there is no “lost”"),
    "with and no alias": (app(step("a", None, {})), "no “alias”"),
    "stated input": (app(step("a", "CountBee", ONE, input="GoHoney")), "“input” is GoHoney"),
    "child on the other side": (app(step("a", "ChildDance", ONE), **BROWSER), "ChildDance runs on the other side"),
    "with misfit": (app(step("a", "ChildDance", BAD)), "ChildDance takes a CountHoney", "“with.count”"),
    "input misfit": (app(step("a", "CountBee")), "“input” lacks the field “count”"),
    "event misfit": (app(wait(honey="NextHoney", alias="CountBee")), "lacks the field “count”"),
    "forked misfit": (app(note("a", "x", fork="two", onSuccess=END), step("two", "CountBee")), "Step “two”"),
    "source that is no list": (app(each("${input.text}")), "“source” is of type string"),
    "source beyond its with": (app(each("$.lost", {"all": "${input.people}"})), "there is no “lost”"),
    "item misfit": (app(each(inputTemplate={"count": "${item}"})), "“inputTemplate.count”", "(CountHoney)"),
    "child id of nothing": (app(each(instanceIdTemplate="${item.lost}")), "there is no “lost”"),
    "missing key": (app(step("a", "notify", {"to": "x"})), "notify needs", "{to, message}"),
    "unknown key": (app(store("a", "find", {"id": "x"})), "{collection, where?, orderBy?, limit?}"),
    "both of a choice": (app(store("a", "get", {"id": "x", "where": {}})), "id | where"),
    "neither of a choice": (app(store("a", "get", {})), "id | where"),
    "key misfit": (app(step("a", "clock.wait", {"ms": "${input.text}"})), "“ms” is of type string"),
    "unknown collection": (app(store("a", "find", {"collection": "lost"})), "notes, seats"),
    "set misfit": (app(store("a", "update", {"id": "x", "set": {"rank": "x"}})), "“set.rank”", "(NoteHoney)"),
    "records misfit": (app(store("a", "put", {"records": [{"rank": "x"}]})), "“records.0.rank”"),
    "where on no field": (app(store("a", "find", {"where": {"lost": 1}})), "NoteHoney has no field", "id, text"),
    "contains misfit": (app(store("a", "find", {"where": {"people": {"contains": 1}}})), "“where.people.0”"),
    "in misfit": (app(store("a", "find", {"where": {"rank": {"in": ["x"]}}})), "“where.rank.0”"),
    "to the server from it": (app(send("server")), "“to” is “here” or"),
    "to everyone from a browser": (app(send("everyone"), **BROWSER), "“to” is “here” or"),
    "Honey with more": (app(send(user="x")), "{type, payload}"),
    "Honey with no name": (app(send(honey=1)), "{type, payload}"),
    "unknown Honey sent": (app(send(honey="LostHoney")), "honey/LostHoney.json"),
    "payload misfit": (app(send(payload={"count": "${input.text}"})), "“payload.count”", "(CountHoney)"),
    "create of nothing": (app(queen("create"), queen=True), "“create” needs “danceName”"),
    "terminate of nothing": (app(queen("terminate"), queen=True), "needs “instanceId”"),
    "create of no Dance": (app(create(ONE, "LostDance"), queen=True), "no Dance called “LostDance”"),
    "create on the other side": (app(create(ONE), queen=True, **BROWSER), "on this side"),
    "create misfit": (app(create({"count": "${input.text}"}), queen=True), "“inputHoney.payload.count”"),
    "create with no input": (app(queen("create", danceName="ChildDance"), queen=True), "lacks the field “count”"),
    "error with no failure": (app(step("a"), text("${error.code}")), "there is no “error”"),
    "event with no wait": (app(step("a"), text("${event.count}")), "there is no “event”"),
}

# A first step, a path that is text after it, and one that is a number.
READABLE = {
    "the person and the time": (step("a"), "user.name", "now"),
    "an event": (wait(), "eventType", "event.count"),
    "a wait": (wait(honey=["CountHoney", "NextHoney"]), "steps.a.text", "steps.a.count"),
    "a failure": (step("a", onFail="z"), "error.code", "input.rank"),
    "a Bee": (step("a", "CountBee", ONE), "steps.a.text", "steps.a.rank"),
    "get": (store("a", "get", {"id": "x"}), "steps.a.record.text", "steps.a.record.rank"),
    "find": (store("a", "find", {}), "steps.a.records.0.text", "steps.a.count"),
    "put": (store("a", "put", {"records": []}), "steps.a.records.0.text", "steps.a.records.0.rank"),
    "update": (store("a", "update", {"id": "x", "set": {}}), "user.id", "steps.a.count"),
    "remove": (store("a", "remove", {"id": "x"}), "user.id", "steps.a.count"),
    "children": (each(), "steps.a.results.0.text", "steps.a.results.0.rank"),
    "children not waited for": (each(wait=False), "steps.a.instanceIds.0", "now"),
    "the queen's list": (queen("list"), "steps.a.instances.0.danceName", "steps.a.count"),
    "the queen's instance": (create(ONE), "steps.a.instanceId", "now"),
}

LEGAL = {
    "schedule with no input": app(step("a"), schedule={"cron": "0 9 * * 1"}, input=None),
    "started only by the queen": app(step("a"), input=None, queen=True),
    "instance id from the input": app(step("a"), instanceId="${input.id}"),
    "part of the page, from any step": app(step("a", "TallyBee"), setsPage={"rank": "${steps.a.count}"}),
    "forgetting a page field": app(step("a", "page.set", {"rank": None}), **BROWSER),
    "page.set of the last result": app(step("a", "page.set"), **BROWSER),
    "page and feeds": app(step("a", "page.notice", {"message": "${page.text} ${feeds.notes.0.text}"}), **BROWSER),
    "Honey of its own side": app(wait(honey="__Opened__"), **BROWSER),
    "part of a Honey as a match": app(wait(match={}, from_="owner")),
    "branch on its own result": app(step("a", "TallyBee", onSuccess={"on": "${steps.a.count}", "cases": {}})),
    "refusal that reads the error": app(note("a", "x", refuse="${error.message} ${input.id}")),
    "error of a retried step": app(note("a", "${error.code}", retry={"maxRetries": 1})),
    "error of a retried Dance": app(note("a", "${error.code}"), retry={"maxRetries": 1}),
    "error in a rollback": app(step("a", rollback="z", onSuccess=END), text("${error.code}")),
    "any step in a clean-up": app(
        step("a", "TallyBee", onSuccess=END), wait("b", "__Terminate__"), rank("${steps.a.count}")
    ),
    "another branch's step": app(step("a", fork="z"), step("b", "TallyBee", onSuccess=END), rank("${steps.b.count}")),
    "Honey that it waits for": app(wait(alias="CountBee")),
    "Honey from an earlier wait": app(wait(), note("b", "x"), step("c", "CountBee")),
    "Honey from an earlier Bee": app(step("a", "TallyBee"), note("b", "x"), step("c", "CountBee")),
    "output from an earlier Bee": app(step("a", "TallyBee"), note("b", "x"), output="CountHoney"),
    "output of a System Bee": app(store("a", "remove", {"id": "x"}), output="CountHoney"),
    "failure in place of output": app(step("a", "dance.fail", {"code": "a", "message": "b"}), output="CountHoney"),
    "output after a fork": app(step("a", fork="z", onSuccess=END), text("x"), output="CountHoney"),
    "join": app(step("a", fork="b"), step("b", "CountBee", join=True)),
    "source in its with": app(each("$.all", {"all": "${input.people}"}, inputTemplate={"count": "${index}"})),
    "child id from its item": app(each(instanceIdTemplate="${item}")),
    "null for a missing field": app(store("a", "find", {"where": {"rank": None}, "orderBy": "added"})),
    "to the server from a browser": app(send("server"), **BROWSER),
    "to here in a browser": app(send(), **BROWSER),
    "computed recipient": app(send("${input.text}"), **BROWSER),
    "computed Honey type": app(send(honey="${input.text}", payload=BAD)),
    "Honey with no payload": app(step("a", "hive.send", {"to": "here", "honey": {"type": "EmptyHoney"}})),
    "computed Dance": app(create(BAD, "${input.text}"), queen=True),
    "terminate": app(queen("terminate", instanceId="x"), queen=True),
}


@pytest.mark.parametrize("name", FAULTS)
def test_a_faulty_step_is_named(name):
    files, *words = FAULTS[name]
    assert_named(files, MAIN, *words)


@pytest.mark.parametrize("name", LEGAL)
def test_a_legal_dance_is_accepted(name):
    assert problems(LEGAL[name]) == []


@pytest.mark.parametrize("name", READABLE)
def test_what_a_template_reads_keeps_its_type(name):
    first, words, number = READABLE[name]
    assert_named(app(first, rank(f"${{{words}}}"), queen=True), MAIN, TEXT_AS_RANK)
    assert_named(app(first, text(f"${{{number}}}"), queen=True), MAIN, NUMBER_AS_TEXT)
