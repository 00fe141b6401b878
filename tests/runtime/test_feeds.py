from functools import cache
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from apps.formats.templates import parse
from apps.runtime.audience import Audience, Viewer
from apps.runtime.feeds import patched, query_for
from apps.runtime.overlay import Overlay
from apps.runtime.storage import Commit, MemoryStorage
from apps.runtime.values import rank, token
from tests.apps import NUMBER, OPEN, TEXT, TEXTS, shape
from tests.runtime.server import ANN, BOB, bundle_of

PAGE = (shape(room=TEXT, text=TEXT, rank=NUMBER, order=TEXT, rooms=TEXTS), {})


class Watched:
    """One feed of the notes, and what each viewer's browser makes of the patches."""

    def __init__(self, bundle):
        self.audience, self.storage, self.shown, self.now = Audience(bundle), MemoryStorage(), {}, 0

    def write(self, *writes):
        """One commit of (collection, id, fields), where None as the fields removes the record."""
        overlay = Overlay(self.storage, self.storage.counter)
        for collection, name, fields in writes:
            data = None if fields is None else {"id": name} | fields
            overlay.write(collection, name, overlay.record(collection, name), data)
        commit = Commit(overlay.counter, overlay.changes())
        self.storage.save(commit)
        self.audience.apply(commit.changes, [])

    def publish(self):
        if self.audience.needs_records:
            self.audience.refresh(self.storage, self.now)
        updates = self.audience.take_updates()
        for viewer, update in updates:
            if "notes" in update["feeds"]:
                self.shown[viewer] = patched(self.shown.get(viewer, []), update["feeds"]["notes"])
        return updates


def watching(feed, notes=(), page=(), access=OPEN):
    watched = Watched(bundle_of(feeds={"notes": {"collection": "notes"} | feed}, page=PAGE, access=access))
    watched.write(*(("notes", each["id"], each) for each in notes))
    viewer = Viewer(ANN, "tab")
    watched.audience.watch(viewer, dict(page), 1)
    watched.publish()
    return watched, viewer


def shown(*arguments, **options):
    watched, viewer = watching(*arguments, **options)
    return watched.shown[viewer]


NOTES = [
    {"id": "a", "room": "red", "rank": 2, "text": "Green tea", "owner": "ann"},
    {"id": "b", "room": "blue", "rank": 5, "text": "Black tea", "owner": "bob"},
    {"id": "c", "room": "red", "rank": 4, "text": "Coffee", "owner": "bob", "people": ["cy"]},
]


@pytest.mark.parametrize(
    ("feed", "page", "ids"),
    [
        ({"where": {"room": "${page.room}"}}, {"room": "red"}, "ac"),
        ({"where": {"room": "${page.room}"}}, {}, ""),
        ({"where": {"room": {"not": "${page.room}"}}}, {}, ""),
        ({"where": {"room": "${page.room}"}}, {"room": {"not": "red"}}, ""),
        ({"where": {"room": {"optional": "${page.room}"}}}, {}, "abc"),
        ({"where": {"room": {"optional": "${page.room}"}}}, {"room": ""}, "abc"),
        ({"where": {"rank": {"gt": {"optional": "${page.rank}"}}}}, {"rank": 2}, "bc"),
        ({"where": {"rank": {"optional": {"gt": "${page.rank}"}}}}, {"rank": 4}, "b"),
        ({"where": {"rank": {"optional": {"gt": "${page.rank}"}}}}, {}, "abc"),
        ({"where": {"owner": "${user.id}"}}, {}, "a"),
        ({"search": {"text": "${page.text}", "in": ["text", "room"]}}, {"text": "TEA red"}, "a"),
        ({"search": {"text": "${page.text}", "in": ["text"]}}, {"text": ""}, "abc"),
        ({"search": {"text": "${page.text}", "in": ["text"]}}, {}, ""),
        ({"search": {"text": {"optional": "${page.text}"}, "in": ["text"]}}, {}, "abc"),
        ({"orderBy": "${page.order}", "limit": "${page.rank}"}, {"order": "-rank", "rank": 2}, "bc"),
        ({"orderBy": "${page.order}", "fields": ["text"]}, {"order": "-rank"}, "abc"),
        ({"orderBy": "${page.order}", "fields": ["rank"]}, {"order": "-rank"}, "bca"),
        ({"orderBy": "${page.order}", "fields": []}, {"order": "-added"}, "cba"),
        ({"orderBy": "${page.order}", "fields": []}, {"order": "-id"}, "cba"),
        ({"limit": "${page.rank}"}, {"rank": -1}, ""),
        ({"where": {"room": "${page.room?}"}}, {}, "abc"),
        ({"where": {"room": "${page.room?}"}}, {"room": "blue"}, "b"),
        ({"where": {"room": "${page.rooms.1}"}}, {"rooms": ["red", "blue"]}, "b"),
        ({"where": {"room": "${page.rooms.1}"}}, {"rooms": ["red"]}, ""),
        ({"where": {"room": "${page.rooms.1}"}}, {"rooms": "red"}, ""),
        ({"where": {"room": "${page.room}"}}, {"room": ["red"]}, ""),
        ({"where": {"room": {"in": "${page.rooms}"}}}, {"rooms": 1}, ""),
        ({"where": {"room": {"in": ["${page.room}", "${page.text?}"]}}}, {"room": "blue"}, "b"),
        ({"where": {"text": "${page.text} tea"}}, {"text": "Black"}, "b"),
        ({"where": {"rank": {"lt": "${page.rank}"}}}, {"rank": "9"}, ""),
        ({"search": {"text": "${page.text}", "in": ["rank"]}}, {"text": "5"}, "b"),
        ({"search": {"text": "${page.text}", "in": ["people"]}}, {"text": "cy"}, "c"),
    ],
)
def test_a_feed_follows_the_page_state(feed, page, ids):
    assert "".join(each["id"] for each in shown(feed, NOTES, page)) == ids


def test_a_feed_compares_with_an_object_made_from_the_page():
    where = [["at", "is", parse({"x": "${page.x}", "y": "${page.y?}"})]]
    assert query_for({"collection": "notes", "where": where}, {"page": {"x": 1}}).where == (("at", "is", {"x": 1}),)


def test_a_feed_holds_two_hundred_records_unless_it_says_otherwise():
    notes = [{"id": str(number)} for number in range(201)]
    assert [len(shown(feed, notes)) for feed in ({}, {"limit": 10_000})] == [200, 201]


def test_only_the_listed_fields_are_sent_and_the_others_cause_no_update():
    watched, viewer = watching({"fields": ["room"]}, NOTES[:1])
    assert watched.shown[viewer] == [{"id": "a", "room": "red"}]
    watched.write(("notes", "a", NOTES[0] | {"text": "Secret"}))
    assert watched.publish() == []


def test_totals_count_what_the_person_may_read_unless_the_feed_is_the_apps():
    feed, access = {"totals": {"by": "room", "sum": "rank"}}, {"read": [{"own": "owner"}], "change": []}
    assert shown(feed, NOTES, access=access) == [{"room": "red", "count": 1, "sum": 2}]
    assert shown(feed | {"as": "app"}, NOTES, access=access) == [
        {"room": "red", "count": 2, "sum": 6},
        {"room": "blue", "count": 1, "sum": 5},
    ]


@pytest.mark.parametrize(
    ("order", "rooms"),
    [("count", ["green", "blue"]), ("-count", ["red", "blue"]), ("sum", ["blue", "red"]), ("-sum", ["green", "red"])],
)
def test_totals_are_ordered_before_they_are_limited(order, rooms):
    ranks = [("red", 2), ("red", 2), ("red", 2), ("green", 9), ("blue", 1), ("blue", 1)]
    notes = [{"id": str(index), "room": room, "rank": rank} for index, (room, rank) in enumerate(ranks)]
    totals = shown({"totals": {"by": "room", "sum": "rank"}, "orderBy": order, "limit": 2}, notes)
    assert [each["room"] for each in totals] == rooms


def test_totals_count_beyond_the_limit_and_are_sent_only_when_they_change():
    watched, viewer = watching({"totals": {"by": "room"}, "limit": 1}, NOTES)
    watched.write(("notes", "d", {"room": "red"}))
    watched.publish()
    assert watched.shown[viewer] == [{"room": "red", "count": 3, "sum": 0}]
    watched.write(("notes", "d", {"room": "red", "text": "Secret"}))
    assert watched.publish() == []


def test_a_record_that_drops_to_the_end_of_a_full_feed_may_give_way_to_one_beyond_it():
    watched, viewer = watching({"orderBy": "rank", "limit": 2}, NOTES)
    watched.write(("notes", "a", {"rank": 9}))
    watched.publish()
    assert [each["id"] for each in watched.shown[viewer]] == ["c", "b"]


def test_true_in_place_of_one_is_a_change():
    watched, viewer = watching({}, [{"id": "a", "rank": 1}])
    watched.write(("notes", "a", {"rank": True}))
    watched.publish()
    assert watched.shown[viewer][0]["rank"] is True


def test_a_feed_that_reads_the_clock_updates_at_a_tick():
    watched, viewer = watching({"where": {"rank": {"lte": "${now}"}}}, NOTES)
    assert watched.shown[viewer] == []
    watched.now = 2
    watched.audience.tick()
    watched.publish()
    assert watched.shown[viewer] == NOTES[:1]


def test_a_record_stamped_with_the_present_appears_before_the_next_tick():
    watched, viewer = watching({"where": {"rank": {"lte": "${now}"}}})
    watched.now = 2
    watched.write(("notes", "a", NOTES[0]))
    watched.publish()
    assert watched.shown[viewer] == NOTES[:1]


def test_equal_numbers_are_equal_at_any_depth_but_true_is_not_one():
    assert token({"sums": [2.0], "a": 1}) == token({"a": 1, "sums": [2]})
    assert token([True]) != token([1])


def test_values_of_every_kind_have_one_order():
    ordered = [None, False, True, -1, 2, 10, "a", "B", "b", [1], [2]]
    assert all(rank(low) < rank(high) for low, high in pairwise(ordered))


RULES = [
    "visitor",
    "member",
    {"own": "owner"},
    {"own": "people"},
    {"via": "seats", "same": "room", "own": "owner"},
    {"via": "seats", "same": ["id", "room"], "own": "people"},
    {"via": "notes", "same": "room", "own": "owner"},
]
WHERES = [
    ({}, lambda note, page: True),
    ({"room": "${page.room}"}, lambda note, page: "room" in page and note.get("room") == page["room"]),
    ({"room": {"optional": "${page.room}"}}, lambda note, page: "room" not in page or note.get("room") == page["room"]),
    ({"rank": {"gte": 1}}, lambda note, page: note.get("rank", -1) >= 1),
    ({"rank": {"not": 1}}, lambda note, page: note.get("rank") != 1),
    ({"id": {"in": ["a", "b", "e"]}}, lambda note, page: note["id"] in "abe"),
    ({"people": {"contains": "ann"}}, lambda note, page: "ann" in note.get("people", [])),
]


def random_write(random):
    """Few ids and few values, so that writes keep crossing the edges of limits and rules."""
    choices = {"room": "ab", "owner": ["ann", "bob"], "people": [[], ["ann"], ["bob", "ann"]], "rank": range(4)}
    fields = {name: random.choice(values) for name, values in choices.items() if random.random() < 0.85}
    collection, ids = random.choice([("notes", "abcde"), ("notes", "abcde"), ("seats", "ab")])
    return collection, random.choice(ids), None if random.random() < 0.2 else fields


@cache
def compiled_feed(where):
    return bundle_of(feeds={"notes": {"collection": "notes", "where": WHERES[where][0]}}, page=PAGE)["feeds"]["notes"]


def may_read(rule, note, user, tables):
    def named(record):
        return user["id"] in ([record.get("owner")] if rule["own"] == "owner" else record.get("people", []))

    if isinstance(rule, str):
        return rule == "visitor"
    if "via" not in rule:
        return named(note)
    here, there = [rule["same"]] * 2 if isinstance(rule["same"], str) else rule["same"]
    return any(named(row) and here in note and row.get(there) == note[here] for row in tables[rule["via"]].values())


def brute_force(tables, viewer, rules, where, order, limit, form):
    notes = [each for each in tables["notes"].values() if WHERES[where][1](each, viewer.page)]
    notes = [each for each in notes if any(may_read(rule, each, viewer.user, tables) for rule in rules)]
    if order.endswith("rank"):
        notes.sort(key=lambda each: each.get("rank", -1))
    if order.startswith("-"):
        notes.reverse()
    if "totals" in form:
        groups = {each.get("room"): [n for n in notes if n.get("room") == each.get("room")] for each in notes}
        notes = [{"room": k, "count": len(v), "sum": sum(n.get("rank", 0) for n in v)} for k, v in groups.items()]
    if "fields" in form:
        notes = [{key: each[key] for key in each if key in ("id", "room")} for each in notes]
    return notes[:limit]


@settings(max_examples=300, deadline=None)
@given(
    rules=st.just(["visitor"]) | st.lists(st.sampled_from(RULES), max_size=2),
    where=st.integers(0, len(WHERES) - 1),
    order=st.sampled_from(["added", "-added", "rank", "-rank"]),
    limit=st.sampled_from([1, 2, 3, 200]),
    form=st.sampled_from([{}, {"fields": ["room"]}, {"totals": {"by": "room", "sum": "rank"}}]),
    random=st.randoms(use_true_random=True),
)
def test_a_patched_feed_always_equals_a_fresh_reading(rules, where, order, limit, form, random):
    feed = compiled_feed(where) | form | {"orderBy": ["value", order], "limit": ["value", limit]}
    watched = Watched({"feeds": {"notes": feed}, "access": {"notes": {"read": rules}}})
    viewers, tables = [Viewer(ANN, "1"), Viewer(BOB, "1"), Viewer(ANN, "2")], {"notes": {}, "seats": {}}
    for viewer in viewers[:2]:
        watched.audience.watch(viewer, {"room": "a"}, 1)
    for _turn in range(40):
        for _commit in range(random.randint(1, 2)):
            writes = [random_write(random) for _write in range(random.randint(1, 2))]
            watched.write(*writes)
            for collection, name, fields in writes:
                if fields is None:
                    tables[collection].pop(name, None)
                else:
                    tables[collection][name] = {"id": name} | fields
        if random.random() < 0.15:
            watched.audience.watch(random.choice(viewers), random.choice([{}, {"room": "a"}, {"room": "b"}]), 1)
        watched.publish()
        for viewer in watched.audience.viewers:
            assert watched.shown[viewer] == brute_force(tables, viewer, rules, where, order, limit, form)


def test_a_feed_of_large_records_stops_short_of_what_a_screen_can_take_and_says_so_once():
    watched, viewer = watching({"limit": 5000, "orderBy": "-added"}, [{"id": "first", "text": "small"}])
    watched.write(*(("notes", str(n), {"text": "x" * 60_000}) for n in range(300)))
    [(_viewer, update)] = watched.publish()
    assert [each["id"] for each in watched.shown[viewer]] == [str(n) for n in range(299, 233, -1)]
    assert ["too large" in each["message"] for each in update["messages"]] == [True]
    watched.write(("notes", "299", None))
    [(_viewer, update)] = watched.publish()
    assert (watched.shown[viewer][-1]["id"], update["messages"]) == ("233", [])
