"""The server's fixture fails if anything here leaves a traceback in its log."""

import json
from http.cookiejar import CookieJar

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from websockets.exceptions import ConnectionClosed

from apps.hives.faults import BROWSER_PLACES
from apps.hives.sockets import BAD_FRAME
from tests.apps import TEXT, app_files, dance, note, shape
from tests.fuzzing.values import EXAMPLES, texts, values
from tests.server import Tab

_FEED = {"collection": "notes", "where": {"room": "${page.room}"}, "search": {"text": "${page.text}", "in": ["text"]}}
NOTES = app_files(
    dances={"AddDance": dance(note("add", "${input.text}"))},
    page=(shape(room=TEXT, text=TEXT), {}),
    feeds={"notes": _FEED},
)


def _frame(kind, **fields):
    """Each field is mostly of the right sort, so that the frame gets past the first check."""
    mixed = {name: st.one_of(each, each, values) for name, each in fields.items()}
    return st.fixed_dictionaries({"type": st.just(kind)} | mixed)


_fields = st.dictionaries(st.sampled_from(["text", "room"]), texts | values)
_honey = st.fixed_dictionaries({"type": st.just("GoHoney") | texts, "payload": _fields | values})
frames = st.one_of(
    _frame("honey", id=st.integers(min_value=2), honey=_honey),
    _frame("page", page=_fields, asked=st.integers()),
    _frame("fault", place=st.sampled_from(sorted(BROWSER_PLACES)), error=texts),
    _frame("open", tab=texts, since=st.integers()),
    _frame("relays"),
    values,
)


@pytest.fixture(scope="module")
def visitor(server):
    return server, server.publish(NOTES), CookieJar()


@pytest.mark.slow
@settings(max_examples=EXAMPLES, deadline=None)
@given(st.lists(frames, min_size=1, max_size=3))
def test_after_any_frames_a_socket_works_or_is_closed_as_a_bad_one(visitor, sent):
    tab = Tab(*visitor)
    try:
        for frame in sent:
            tab.socket.send(json.dumps(frame))
        tab.watch({})
    except ConnectionClosed as closed:
        assert closed.rcvd.code == BAD_FRAME
    tab.close()
