"""The payloads and page states that an intruder tries. The server has the last word on whether they fit."""

from collections.abc import Iterable, Iterator
from itertools import combinations, islice, product

from apps.formats.files import Json
from apps.formats.honey import forms, types_of
from apps.formats.shapes import MAX_FEED_LIMIT, ROLES
from apps.gate.examples import Production
from apps.gate.inputs import InputMaker
from apps.gate.intruder.habits import PEOPLE, Habits
from apps.gate.intruder.knowledge import Place, field_at, places, put
from apps.gate.intruder.moments import Moment
from apps.runtime.values import is_number, token
from apps.sandbox.guest import KernelFault

_MOST_ORIGINALS = 2
_MOST_VARIANTS = 40
_MOST_PLACES = 12
_MOST_PAGES = 24
_RECORDS_A_COLLECTION = 3
_INVENTIONS = 12
_FAR = 2**53


def distinct(values: Iterable[Json]) -> list[Json]:
    return list({token(value): value for value in values}.values())


def page_fields(feed: Json) -> list[str]:
    return [keys[1] for keys in feed["reads"] if keys[0] == "page" and keys[1:]]


def _page_place(node: Json) -> Place | None:
    """Where in the page state a feed's operand comes from, if it is exactly one page value that must be there."""
    return tuple(node[1][1:]) if node[0] == "path" and node[1][0] == "page" and not node[2] else None


def _admitting(held: Json, test: str) -> Json:
    """An operand with which a record that holds this passes the test."""
    if test in ("gt", "gte"):
        return -_FAR if is_number(held) else ""
    if test in ("lt", "lte"):
        return _FAR if is_number(held) else "\uffff"
    if test == "contains":
        return held[0] if isinstance(held, list) and held else None
    return {"is": held, "in": [held], "not": not held}[test]


class Forger:
    def __init__(self, production: Production, habits: Habits) -> None:
        self._program, self._schemas, self._habits = production.program, production.app.schemas, habits
        program = production.program
        started = [dance["input"] for dance in program.dances.values() if "startedBy" in dance and "input" in dance]
        awaited = [honey for honey, waits in program.waits.items() if any(wait.sender for wait in waits)]
        self.types = sorted({honey for honey in started + awaited if not honey.startswith("__")})
        """All that a browser may send, whether or not a screen ever does."""
        self._invented: dict[str, list[Json]] = {}

    def originals(self, honey: str, moment: Moment) -> list[Json]:
        """Payloads from the example itself, else from another, else made from the type."""
        own = [envelope.honey["payload"] for envelope in moment.sent if envelope.honey["type"] == honey]
        others = [envelope.honey["payload"] for _before, envelope in self._habits.uses.get(honey, [])]
        return distinct(own)[-_MOST_ORIGINALS:] or others[:1] or self._invent(honey)

    def _invent(self, honey: str) -> list[Json]:
        if honey not in self._invented:
            maker = InputMaker(self._schemas, [], honey)
            made = [maker.next(self._schemas[honey]) for _try in range(_INVENTIONS)]
            try:
                errors = self._program.guest.call("check", type=honey, payloads=made)["errors"]
            except KernelFault:
                errors = [True] * len(made)
            fitting = [payload for payload, error in zip(made, errors, strict=True) if not error]
            # Blank text is what Bees most often refuse.
            fitting.sort(key=lambda payload: sum(not str(leaf).strip() for _place, leaf in places(payload)))
            self._invented[honey] = fitting[:1]
        return self._invented[honey]

    def payloads(self, honey: str, moment: Moment, user: Json) -> list[Json]:
        originals = self.originals(honey, moment)
        return distinct(each for original in originals for each in self.variants(honey, original, moment, user))

    def variants(self, honey: str, payload: Json, moment: Moment, user: Json) -> list[Json]:
        """The payload, and then with one, two or three of its ids and choices replaced."""
        options = dict(islice(self._options(honey, payload, moment, user), _MOST_PLACES))

        def replaced() -> Iterator[Json]:
            for chosen in (chosen for size in range(4) for chosen in combinations(options, size)):
                for values in product(*(options[place] for place in chosen)):
                    variant = payload
                    for place, value in zip(chosen, values, strict=True):
                        variant = put(variant, place, value)
                    yield variant

        return distinct(islice(replaced(), _MOST_VARIANTS))

    def _options(self, honey: str, payload: Json, moment: Moment, user: Json) -> Iterator[tuple[Place, list[Json]]]:
        fields = forms(self._schemas[honey], self._schemas)[0].get("properties", {})
        held: dict[Place, Json] = {(name,): None for name in fields if name not in payload} | dict(places(payload))
        for place, leaf in held.items():
            form = forms(fields[place[0]], self._schemas)[0] if len(place) == 1 and place[0] in fields else {}
            if "enum" in form:
                values = form["enum"]
            elif isinstance(leaf, bool) or "boolean" in types_of(form):
                values = [True, False]
            elif isinstance(leaf, str) or "string" in types_of(form):
                values = [*(ROLES if leaf in ROLES else ()), *self._references(honey, field_at(place), moment, user)]
            else:
                continue
            if others := [value for value in distinct(values) if value != leaf]:
                yield place, others

    def _references(self, honey: str, field: str, moment: Moment, user: Json) -> Iterator[Json]:
        """The ids that a field might hold. One that no example fills might hold any, as might a new record's id."""
        targets = self._habits.refers_to.get((honey, field))
        if field == "id" and not targets:
            targets = None
        for collection in moment.storage.rows:
            for record in moment.records(collection)[-_RECORDS_A_COLLECTION:]:
                if targets is None or collection in targets:
                    yield record["id"]
                if targets is None and isinstance(record.get(field), str):
                    yield record[field]
        if targets is None or PEOPLE in targets:
            yield from [*moment.ids, user["id"]]

    def pages(self, feed: Json, moment: Moment) -> list[Json]:
        """Page states for one feed: with every filter that can be dropped left out, and aimed at each record."""
        if not (read := page_fields(feed)):
            return [{}]
        widest: Json = {}
        settings = [(feed.get("limit"), MAX_FEED_LIMIT), (feed.get("orderBy"), "added")]
        for node, value in [*settings, (feed.get("search", {}).get("text"), "")]:
            if node and (place := _page_place(node)):
                widest = put(widest, place, value)
        aimed = []
        for record in moment.records(feed["collection"])[-_MOST_PAGES:]:
            page = widest
            for field, test, operand in feed["where"]:
                if place := _page_place(operand):
                    page = put(page, place, _admitting(record.get(field), test))
            aimed.append(page)
        seen = [self._habits.initial_page, *self._habits.pages]
        seen = distinct({key: page[key] for key in page if key in read} for page in seen)
        return distinct([*seen[:_MOST_PAGES], widest, *aimed])
