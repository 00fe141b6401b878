"""Who is in which voice room, and the signals between their pages.

A person has at most one seat, which one of their tabs holds. Its `state` is `joining` until that tab arrives, then
`present`, and `away` if the tab drops. A seat that is not present is kept only for a while. Its `line` is new each time
that a tab arrives, so that a signal for an earlier connection reaches nobody.
"""

from apps.formats.capabilities.voice import HOLD, LARGEST_ROOM, LEAVE, LEFT_ROOM, SEATS
from apps.formats.files import Json
from apps.runtime.access import EVERYTHING
from apps.runtime.calls.base import Calling, Handler
from apps.runtime.envelope import Envelope
from apps.runtime.query import Query
from apps.runtime.refusal import Refusal
from apps.runtime.storage import Message, Records
from apps.wording import english

TIME_TO_ARRIVE_MS = 60_000
TIME_TO_RETURN_MS = 30_000
_LONGEST_NAME, _LONGEST_ROOM = 80, 200


def seat_of(records: Records, person: str) -> Json:
    row = records.record(SEATS, person)
    return row and row.data


def held_seat(records: Records, person: str, tab: str | None) -> Json:
    """The person's seat, if the tab at this address holds it."""
    seat = seat_of(records, person)
    return seat if seat and seat["tab"] == tab else None


def departure(seat: Json) -> Envelope:
    """Delivered to the Hive, it takes the seat's person out of their room."""
    return Envelope({"type": LEAVE, "payload": {}}, seat["user"])


def _seats(calling: Calling, **where: str) -> list[Json]:
    query = Query(SEATS, tuple((field, "is", value) for field, value in where.items()))
    return [row.data for row in query.run(calling.overlay, EVERYTHING)]


def _own_id(calling: Calling) -> str:
    return str(calling.user["id"]) if calling.user else ""


def _save(calling: Calling, person: str, seat: Json) -> None:
    calling.overlay.write(SEATS, person, calling.overlay.record(SEATS, person), seat)


def _keep_for(calling: Calling, seat: Json, ms: int) -> None:
    _save(calling, seat["id"], seat)
    calling.deeds.append(Envelope({"type": HOLD, "payload": {"line": seat["line"], "ms": ms}}, None))


def _remove(calling: Calling, seat: Json) -> None:
    _save(calling, seat["id"], None)
    calling.deeds.append(Envelope({"type": LEFT_ROOM, "payload": {"room": seat["room"]}}, seat["user"]))


def _not_in_a_room() -> Refusal:
    return Refusal("not_in_room", english("That works only for someone who is in a voice room. Join one first."))


def join(calling: Calling, given: Json) -> Json:
    """Only the person who acted can be put in a room, so nobody's microphone opens by another's doing."""
    if not calling.tab:
        detail = english("rtc.join must follow something that the joining person did on their own page.")
        raise Refusal("invalid", english("Something went wrong in this app, and nothing was changed."), detail)
    person, room = _own_id(calling), given["room"]
    if not room.strip() or len(room) > _LONGEST_ROOM:
        raise Refusal("bad_room", english("Give the room a name of 1 to %(most)s characters.", most=_LONGEST_ROOM))
    before, limit = seat_of(calling.overlay, person), min(given.get("limit", LARGEST_ROOM), LARGEST_ROOM)
    stays = bool(before) and before["room"] == room
    if not stays and len(_seats(calling, room=room)) >= limit:
        raise Refusal("full", english("This room is full. Try again when someone has left."))
    if not before and len(_seats(calling)) >= calling.allowance.voices:
        raise Refusal("full", english("Too many people are talking in this app just now. Try again later."))
    name = given.get("name", calling.user["name"]).strip()[:_LONGEST_NAME]
    seat = {"id": person, "user": calling.user, "room": room, "name": name, "listed": given.get("listed", False)}
    if stays and before["tab"] == calling.tab:
        _save(calling, person, before | seat)
        return {}
    if before and not stays:
        _remove(calling, before)
    seat |= {
        "tab": calling.tab,
        "line": calling.new_id(),
        "state": "joining",
        "muted": bool(before and before["muted"]),
    }
    _keep_for(calling, seat, TIME_TO_ARRIVE_MS)
    return {}


def leave(calling: Calling, given: Json) -> Json:
    if seat := seat_of(calling.overlay, given.get("person", _own_id(calling))):
        _remove(calling, seat)
    return {}


def close(calling: Calling, given: Json) -> Json:
    for seat in _seats(calling, room=given["room"]):
        _remove(calling, seat)
    return {}


def people(calling: Calling, given: Json) -> Json:
    ids = [seat["id"] for seat in _seats(calling, room=given["room"])]
    return {"ids": ids, "count": len(ids)}


def mute(calling: Calling, given: Json) -> Json:
    person = given.get("person", _own_id(calling))
    if not (seat := seat_of(calling.overlay, person)):
        raise _not_in_a_room()
    if not given["muted"] and person != _own_id(calling):
        raise Refusal("forbidden", english("Only they can turn their microphone back on."))
    _save(calling, person, seat | {"muted": given["muted"]})
    return {}


def arrive(calling: Calling, given: Json) -> Json:
    """Any tab of a person whom the app has let in may take their seat."""
    if not (seat := seat_of(calling.overlay, _own_id(calling))):
        raise _not_in_a_room()
    _save(calling, seat["id"], seat | {"tab": calling.tab, "line": calling.new_id(), "state": "present"})
    return {}


def drop(calling: Calling, given: Json) -> Json:
    seat = seat_of(calling.overlay, _own_id(calling))
    # A golden case keeps no tabs.
    if seat and seat["state"] == "present" and calling.tab in (None, seat["tab"]):
        _keep_for(calling, seat | {"state": "away"}, TIME_TO_RETURN_MS)
    return {}


def expire(calling: Calling, given: Json) -> Json:
    for seat in _seats(calling, line=given["line"]):
        _remove(calling, seat)
    return {}


def signal(calling: Calling, given: Json) -> Json:
    sender, hearer = held_seat(calling.overlay, _own_id(calling), calling.tab), seat_of(calling.overlay, given["to"])
    if not sender or sender["state"] != "present":
        raise _not_in_a_room()
    if not hearer or (hearer["room"], hearer["line"], hearer["state"]) != (sender["room"], given["line"], "present"):
        raise Refusal("not_found", english("They are no longer in this room."))
    body = {"kind": "signal", "from": sender["id"], "lines": [sender["line"], hearer["line"]], "data": given["data"]}
    calling.deeds.append(Message(hearer["tab"], body))
    return {}


HANDLERS: dict[str, Handler] = {
    f"rtc.{each.__name__}": each for each in (join, leave, close, people, mute, arrive, drop, expire, signal)
}
