"""What each open tab is sent, and when records must be read to know it."""

import pytest

from apps.runtime.audience import Viewer
from apps.runtime.storage import EVERYONE, Message, to_person, to_tab
from tests.runtime.server import ANN, BOB
from tests.runtime.test_feeds import NOTES, Watched, watching

TIMED = {"where": {"room": "red", "rank": {"lte": "${now}"}}}
BY_SEAT = {"read": [{"via": "seats", "same": "room", "own": "owner"}, {"own": "owner"}], "change": []}


@pytest.mark.parametrize(
    ("feed", "write"),
    [
        ({"limit": 1}, ("notes", "a", NOTES[0] | {"text": "Edited in its place"})),
        ({"limit": 1}, ("notes", "d", {"owner": "ann"})),
        ({}, ("notes", "a", None)),
        ({}, ("seats", "a", {"owner": "bob", "room": "red"})),
        (TIMED, ("notes", "d", {"owner": "bob", "room": "red", "rank": 9})),
        (TIMED, ("notes", "d", {"owner": "ann", "room": "blue", "rank": 9})),
        (TIMED, ("notes", "d", {"owner": "ann", "room": "red", "rank": 0})),
        (TIMED, ("notes", "a", None)),
    ],
)
def test_a_change_that_leaves_no_doubt_is_applied_without_reading_records(feed, write):
    watched, _viewer = watching(feed, NOTES, access=BY_SEAT)
    watched.write(write)
    assert not watched.audience.needs_records


def test_a_feed_that_is_the_same_after_a_tick_or_a_new_page_state_is_not_sent_again():
    watched, viewer = watching({}, NOTES)
    watched.audience.tick()
    assert not watched.audience.needs_records
    watched.audience.watch(viewer, {"room": "red"}, 2)
    assert watched.publish() == [(viewer, {"feeds": {}, "messages": [{"kind": "answered", "asked": 2}]})]


def test_after_unknown_changes_every_feed_is_read_again():
    watched, viewer = watching({}, NOTES)
    watched.storage.rows.clear()
    watched.audience.apply(None, [])
    watched.publish()
    assert watched.shown[viewer] == []


@pytest.mark.parametrize(
    ("to", "tabs"),
    [
        (EVERYONE, {"ann1", "ann2", "bob1"}),
        (to_person("ann"), {"ann1", "ann2"}),
        (to_tab("ann", "1"), {"ann1"}),
        (to_tab("bob", "gone"), set()),
    ],
)
def test_a_message_reaches_only_the_open_tabs_that_it_is_for(to, tabs):
    watched = Watched({"feeds": {}, "access": {}})
    viewers = [Viewer(ANN, "1"), Viewer(ANN, "2"), Viewer(BOB, "1"), Viewer(BOB, "gone")]
    for viewer in viewers:
        watched.audience.watch(viewer, {}, 1)
    watched.publish()
    watched.audience.leave(viewers[-1])
    watched.audience.apply([], [Message(to, {"kind": "honey"})])
    heard = {viewer.user["id"] + viewer.tab: update["messages"] for viewer, update in watched.publish()}
    assert heard == {tab: [{"kind": "honey"}] for tab in tabs}
