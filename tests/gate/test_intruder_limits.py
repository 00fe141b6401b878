"""Correct apps that look like breaches, and the bounds on the intruder's work."""

import copy

import pytest

from apps.formats.app import App
from apps.gate.examples import Production
from apps.gate.intruder import check_intruder, server
from tests.apps import TEXT, app_files, dance, sample, shape, step, store
from tests.gate.test_intruder import as_app, failures, findings, intrude

PRIVATE = {"read": [{"own": "owner"}], "change": [{"own": "owner"}]}
WRITE = dance(
    store("add", "add", {"record": {"text": "${input.text}", "room": "${input.room}", "owner": "${user.id}"}})
)
FORM = """<form onSubmit=${send("GoHoney")}>
  <input name="text" aria-label="Text" /><input name="room" aria-label="Room" />
  <button>Save</button></form>${Object.values(feeds).flat().map((each) => html`<p>${each.text}</p>`)}"""
BY_ROOM = {"notes": {"collection": "notes", "as": "app", "where": {"room": "${page.room}"}}}
PAGE = (shape(room=TEXT, tab=TEXT), {})
REVEAL = dance(
    as_app("read", "get", "notes", where={}),
    step("tell", "notify", {"to": "${user.id}", "message": "${steps.read.record.text}"}),
    input="NextHoney",
)
REVEAL_BUTTON = '<button onClick=${send("NextHoney")}>Reveal</button>'


def kept_from_bob(view="", *, room="attic", then=(), dances=(), **parts):
    steps = [
        {"who": "Ann", "fill": "Text", "with": "Under the mat"},
        {"who": "Ann", "fill": "Room", "with": room},
        {"who": "Ann", "press": "Save"},
        {"who": "Bob", "neverReceives": "Under the mat"},
        *then,
    ]
    dances = {"WriteDance": WRITE} | dict(dances)
    return intrude(
        app_files(dances=dances, access=PRIVATE, view=f"<main>{FORM}{view}</main>", steps=steps, page=PAGE, **parts)
    )


@pytest.mark.parametrize("room", ["attic", "屋根裏"])
def test_a_passphrase_that_was_never_sent_is_not_used_against_the_app(room):
    checks = kept_from_bob(feeds=BY_ROOM, room=room)
    assert failures(checks) == {}
    assert findings(checks) == [
        "A stranger who knows or guesses the right “room”, which they are not sent, can see private “notes” in full."
    ]


LISTED = BY_ROOM | {"rooms": {"collection": "notes", "as": "app", "fields": ["room"]}}
OPEN_ROOM = {"OpenDance": dance(step("open"), input="NextHoney", setsPage={"room": "${input.room}"})}


@pytest.mark.parametrize(
    ("view", "dances", "failing"),
    [
        ("", {}, ["app.json"]),
        ('<button onClick=${set({ room: "hall" })}>Hall</button>', {}, ["app.json"]),
        ("${feeds.rooms.map(({ room }) => html`<button onClick=${set({ room })}>Open</button>`)}", {}, []),
        ('<input name="room" aria-label="Open" onChange=${set()} />', {}, []),
        ('<button onClick=${send("NextHoney", { room: "hall" })}>Open</button>', OPEN_ROOM, []),
    ],
)
def test_a_known_page_value_is_a_breach_unless_the_screen_leads_there(view, dances, failing):
    assert list(failures(kept_from_bob(view, feeds=LISTED, dances=dances))) == failing


def test_an_action_is_a_breach_unless_the_screen_offers_it():
    assert list(failures(kept_from_bob(dances={"RevealDance": REVEAL}))) == ["RevealDance"]
    assert failures(kept_from_bob(REVEAL_BUTTON, dances={"RevealDance": REVEAL})) == {}


def test_an_action_on_another_tab_is_ordinary_if_an_example_shows_it():
    view = '<button onClick=${set({ tab: "help" })}>Help</button>${page.tab ? html`' + REVEAL_BUTTON + "` : null}"
    then = [{"who": "Cy", "press": "Help"}, {"who": "Cy", "press": "Reveal"}]
    assert failures(kept_from_bob(view, dances={"RevealDance": REVEAL}, then=then)) == {}
    by_the_owner = [each | {"who": "Owner"} for each in then]
    assert list(failures(kept_from_bob(view, dances={"RevealDance": REVEAL}, then=by_the_owner))) == ["RevealDance"]


def test_a_persons_id_is_a_secret_where_the_app_hands_it_over_as_a_code():
    feeds = {"notes": {"collection": "notes", "as": "app", "where": {"owner": "${page.room}"}}}
    view = '<button onClick=${set({ tab: "visit" })}>Visit</button>'
    view += '${page.tab ? html`<input name="room" aria-label="Code" onChange=${set()} />` : null}'
    then = [{"who": "Cy", "press": "Visit"}, {"who": "Cy", "fill": "Code", "with": "${Ann.id}"}]
    assert list(failures(kept_from_bob(view, feeds=feeds))) == ["app.json"]
    assert failures(kept_from_bob(view, feeds=feeds, then=[*then, {"who": "Cy", "sees": "Under the mat"}])) == {}


def test_wording_that_happens_to_match_a_secret_is_no_leak():
    hint = dance(step("tell", "notify", {"to": "${user.id}", "message": "Under the mat, say"}), input="NextHoney")
    checks = kept_from_bob(dances={"HintDance": hint})
    assert (failures(checks), findings(checks)) == ({}, [])


def test_private_data_with_no_example_of_privacy_is_a_gap():
    (check,) = intrude(app_files(dances={"WriteDance": WRITE}, access=PRIVATE, view="<p>Notes</p>"))
    assert check.gaps == ["No example says what a person must not see or do. Add one, and the app is held to it."]


def test_it_stops_at_its_budget_and_says_so(monkeypatch):
    production = Production(App.parse(sample("poll")))
    whole = check_intruder(production)[0]
    monkeypatch.setattr(server, "MOST_WORK", 5_000_000)
    part = check_intruder(production)[0]
    assert 0 < part.facts["attempts"] < whole.facts["attempts"]
    assert "Only part of it was tried" in part.gaps[0]


def test_it_repeats_itself_and_leaves_the_worlds_alone():
    production = Production(App.parse(sample("orders")))

    def state():
        return [(vars(played.world.storage), played.world.turns) for played in production.examples.values()]

    before = copy.deepcopy(state())
    assert check_intruder(production) == check_intruder(production)
    assert state() == before
