"""Broken server rules that every example lets through, because the screen hides the forbidden button."""

import json

import pytest

from apps.formats.app import App
from apps.gate.examples import Production
from apps.gate.intruder import check_intruder
from apps.gate.stages import check_format
from tests.apps import FLAG, TEXT, dance, files_of, shape, step

GONE = object()


def edited(name, edits):
    """Each edit's key is a file and a dotted place in it. A step is found by its id, and an unknown id adds one."""
    files = files_of(name)
    for key, value in edits.items():
        short, _, place = key.partition(" ")
        folder = "dances/{}.dance" if short.endswith("Dance") else "honey/{}" if short.endswith("Honey") else "{}"
        path = folder.format(short) + ".json"
        holder = whole = {"": json.loads(files.get(path, "null"))}
        *way, last = ["", *filter(None, place.split("."))]
        for part in way:
            holder = next(each for each in holder if each["id"] == part) if isinstance(holder, list) else holder[part]
        if isinstance(holder, list):
            holder.insert(0 if last == "first" else len(holder), value)
        elif value is GONE:
            del holder[last]
        else:
            holder[last] = value
        files[path] = json.dumps(whole[""])
    return files


def intrude(files):
    app = App.parse(files)
    assert check_format(app) == []
    production = Production(app)
    assert [played.check.message for played in production.examples.values() if not played.check.passed] == []
    return check_intruder(production)


def findings(checks):
    return [sentence for check in checks for sentence in check.findings]


def failures(checks):
    return {check.target: check.message for check in checks if not check.passed}


def action(name, fields, *steps, **more):
    """The edits that add a Dance which no screen starts."""
    return {
        f"{name}Honey": {"description": name, "schema": shape(*fields, **fields)},
        f"{name}Dance": dance(*steps, input=f"{name}Honey", **more),
        f"plan actions.{name}Dance": name,
    }


def as_app(name, verb, collection, **given):
    return step(name, f"store.{verb}", {"collection": collection} | given, as_="app")


SOUND = {
    "bookings": [
        "Any stranger can see the “room” and “start” of private “bookings”.",
        "Any stranger can see how many “bookings” there are for each “room”, and their total “guests”.",
    ],
    "game": [
        "Any stranger can use “A person hides a number, and others guess it for five minutes” to add to “rounds”.",
        "A stranger who knows or guesses the right “guess”, which they are not sent, can use “A person hides a number, "
        "and others guess it for five minutes” to remove other people's “rounds”.",
    ],
    "orders": [
        "Any stranger can use “A customer orders, pays and gets their things” to change the “state” of “stock”."
    ],
    "poll": [
        "A stranger who has the unguessable code of one of the “polls” can see how many “votes” there are for each "
        "“answer”."
    ],
    **{name: [] for name in ("chatroom", "tasks", "wall", "chat", "todo")},
}


@pytest.mark.parametrize("name", SOUND)
def test_a_sound_app_passes_with_just_these_findings(name):
    checks = intrude(files_of(name))
    assert failures(checks) == {}
    assert findings(checks) == SOUND[name]
    assert (checks[0].target, checks[0].gaps) == ("app", [])
    assert checks[0].facts["attempts"] > 0


# The app, its edits, the target that fails, and what the message must quote.
FORBIDDEN = {
    "a feed trusts the page to say whose it is": (
        "tasks",
        {
            "PageHoney schema.properties.user": TEXT,
            "app feeds.shared": {"collection": "tasks", "as": "app", "where": {"owner": "${page.user}"}},
        },
        "app.json",
        ["Tasks are private", "“shared”", '{"user": "'],
    ),
    "a feed's only filter is optional": (
        "todo",
        {
            "PageHoney schema.properties.text": TEXT,
            "app page.initial.text": "-",
            "app feeds.found": {"collection": "tasks", "as": "app", "where": {"text": {"optional": "${page.text}"}}},
        },
        "app.json",
        ["Each person sees only their own tasks", "“found”", "state: {}"],
    ),
    "a feed trusts the page to say which room": (
        "chatroom",
        {
            "PageHoney": {"description": "The page", "schema": shape(room=TEXT)},
            "app page": {"type": "PageHoney", "initial": {}},
            "JoinDance setsPage": {"room": "${steps.clean.room}"},
            "LeaveDance setsPage": {"room": ""},
            "app feeds.messages.as": "app",
            "app feeds.messages.where": {"room": "${page.room}"},
        },
        "app.json",
        ["“messages”", '{"room": "red"}'],
    ),
    "a search covers everyone's records": (
        "bookings",
        {
            "PageHoney schema.properties.find": TEXT,
            "app feeds.found": {
                "collection": "bookings",
                "as": "app",
                "search": {"text": "${page.find}", "in": ["purpose"]},
            },
        },
        "app.json",
        ["“Budget talk” has never reached Bob", "“found”"],
    ),
    "a removal takes its owner from the input": (
        "tasks",
        {
            "RemoveTaskHoney schema.properties.owner": TEXT,
            "RemoveTaskDance steps.drop.onFail": "help",
            "RemoveTaskDance steps.last": as_app(
                "help", "remove", "tasks", where={"id": "${input.id}", "owner": "${input.owner}"}
            ),
        },
        "RemoveTaskDance",
        ["Bob presses “Remove”", "step “help”", '"owner": "'],
    ),
    "a flag in the input makes anyone a moderator": (
        "chat",
        {
            "DeleteMessageHoney schema.properties.moderator": FLAG,
            "DeleteMessageDance steps.remove.refuse": GONE,
            "DeleteMessageDance steps.remove.onFail": "ask",
            "DeleteMessageDance steps.x": step(
                "ask", onSuccess={"on": "${input.moderator}", "cases": {"true": "force"}}
            ),
            "DeleteMessageDance steps.y": as_app("force", "remove", "messages", id="${input.id}"),
        },
        "DeleteMessageDance",
        ["Only the sender or the owner", "step “force”", '"moderator": true'],
    ),
    "a hidden removal has no owner condition": (
        "todo",
        action("Clear", {}, as_app("all", "remove", "tasks", where={"done": False})),
        "ClearDance",
        ["Nobody else can tick off or delete", "step “all”", "ClearHoney"],
    ),
    "anyone can invite themselves": (
        "bookings",
        {"InviteDance steps.invite.as": "app"},
        "InviteDance",
        ["“Budget talk” has never reached Bob", "step “invite”"],
    ),
    "an export takes its owner from the input": (
        "tasks",
        action(
            "Export",
            {"owner": TEXT},
            as_app("read", "get", "tasks", where={"owner": "${input.owner}"}),
            step("tell", "notify", {"to": "${user.id}", "message": "${steps.read.record.title}"}),
        ),
        "ExportDance",
        ["Tasks are private", "step “read”"],
    ),
    "a refusal quotes a private record": (
        "bookings",
        {"FreeSlotDance steps.taken.with.message": "That hour is taken. It is for ${steps.clash.records.0.purpose}."},
        "FreeSlotDance",
        ["“Budget talk” has never reached Bob", "BookHoney"],
    ),
    "a hidden action gives the answer away": (
        "game",
        {
            "PeekHoney": {"description": "Peek", "schema": shape()},
            "RoundDance steps.open.fork": ["peek"],
            "RoundDance steps.last": step(
                "peek",
                "notify",
                {"to": "${user.id}", "message": "It is ${input.secret}"},
                triggeredBy="PeekHoney",
                from_="visitor",
            ),
        },
        "RoundDance",
        ["“4711” has never reached Bob", "step “peek”"],
    ),
    "a hidden action closes anyone's poll": (
        "poll",
        action("Shut", {"poll": TEXT}, as_app("shut", "update", "polls", id="${input.poll}", set={"open": False})),
        "ShutDance",
        ["Only the host closes a poll", "step “shut”"],
    ),
}

# The app, its edits, and the finding. No example forbids these to someone who lacks a secret.
REPORTED = {
    "a rename skips the rules": (
        "bookings",
        {"RenameDance steps.rename.as": "app"},
        "Any stranger who signs in can use “A person changes the purpose of their booking” to change the “purpose” of "
        "other people's “bookings”.",
    ),
    "startedBy is too low, behind a confirmation": (
        "game",
        {"ClearDance startedBy": "visitor"},
        "Any stranger can use “A member clears the wins, after confirming within ten seconds” to remove other people's "
        "“wins”.",
    ),
    "a removal needs only a saved name": (
        "chat",
        action(
            "Purge",
            {},
            step("me", "store.get", {"collection": "profiles", "id": "${user.id}"}),
            as_app("all", "remove", "profiles", where={}),
        ),
        "Any stranger can use “Purge” to remove other people's “profiles”.",
    ),
    "a removal comes after a delay": (
        "wall",
        action(
            "Wipe",
            {},
            step("pause", "clock.wait", {"ms": 5000}),
            as_app("all", "remove", "messages", where={}),
            log="none",
        ),
        "Any stranger can use “Wipe” to remove “messages”.",
    ),
    "an author is taken from the input": (
        "tasks",
        {"plan data.tasks.add": ["visitor"]}
        | action(
            "Give",
            {"to": TEXT},
            step("add", "store.add", {"collection": "tasks", "record": {"title": "Hi", "owner": "${input.to}"}}),
        ),
        "A stranger who has another person's id can use “Give” to add to “tasks” in another person's name.",
    ),
    "a secret is sent to everyone": (
        "bookings",
        {"RemindDance steps.tell.with.to": "everyone"},
        "Any stranger is sent the “purpose” of private “bookings” during “The app reminds everyone in a booking”.",
    ),
    "a feed leaks only once time has passed": (
        "bookings",
        {"app feeds.past.as": "app"},
        "Any stranger can see private “bookings” in full.",
    ),
    "an owner's action is open to anyone signed in": (
        "chat",
        {"RemoveRoomDance startedBy": "signedIn"}
        | {f"RemoveRoomDance steps.{name}.as": "app" for name in ("room", "messages")},
        "Any stranger who signs in can use “The owner removes a room and its messages” to remove other people's "
        "“messages”.",
    ),
    "a feed is open to whoever has a code": (
        "poll",
        {"app feeds.poll.as": "app"},
        "A stranger who has the unguessable code of one of the “polls” can see private “polls” in full.",
    ),
    "a copy reads any record": (
        "tasks",
        action(
            "Copy",
            {"id": TEXT},
            as_app("read", "get", "tasks", id="${input.id}"),
            step(
                "add",
                "store.add",
                {"collection": "tasks", "record": {"title": "${steps.read.record.title}", "owner": "${user.id}"}},
            ),
        ),
        "A stranger who has the unguessable code of one of the “tasks” can use “Copy” to find out the “title” of "
        "private “tasks”.",
    ),
    "only the feed's filter keeps a list private": (
        "tasks",
        {
            "plan data.tasks.read": ["visitor"],
            "PageHoney schema.properties.user": TEXT,
            "app feeds.tasks.where": {"owner": "${user.id}"},
            "app feeds.shared": {"collection": "tasks", "where": {"owner": "${page.user}"}},
        },
        "In “Tasks are private”, “Buy milk” has never reached Bob's browser, but the plan lets them read it, and only "
        "the screen holds it back.",
    ),
}


@pytest.mark.parametrize("case", FORBIDDEN)
def test_what_an_example_forbids_fails(case):
    name, edits, target, quoted = FORBIDDEN[case]
    checks = intrude(edited(name, edits))
    assert list(failures(checks)) == [target]
    assert [text for text in quoted if text not in failures(checks)[target]] == []
    assert next(check for check in checks if not check.passed).findings[0].startswith("In “")


@pytest.mark.parametrize("case", REPORTED)
def test_what_no_example_forbids_is_reported(case):
    name, edits, sentence = REPORTED[case]
    checks = intrude(edited(name, edits))
    assert failures(checks) == {}
    assert sentence in findings(checks)
