"""What the examples show about an app's ordinary use, which is what forgeries are made from."""

import re
from collections import defaultdict
from itertools import islice

from apps.formats.compiler import browser_bundle
from apps.formats.files import Json
from apps.formats.shapes import ROLES
from apps.gate.examples import Production
from apps.gate.intruder.knowledge import field_at, places, plain
from apps.gate.intruder.moments import Moment, Scene, from_browser, is_borrowed, refusal, scenes
from apps.runtime.envelope import Envelope
from apps.runtime.values import token

MOST_SCENES = 200
PEOPLE = ""
"""Among the collections that a field refers to: it holds a person's id."""

_QUOTED = re.compile(r"""(?=["'`]([^"'`\n]{1,80})["'`])""")


class Habits:
    def __init__(self, production: Production) -> None:
        app = production.app
        self.scenes = {
            name: list(islice(scenes(played.world), MOST_SCENES)) for name, played in production.examples.items()
        }
        choices = [leaf for place, leaf in places(app.schemas) if field_at(place) in ("enum", "const")]
        self.states = {token(leaf) for leaf in choices}
        self.initial_page: Json = app.config.get("page", {}).get("initial", {})
        quoted = [text for source in browser_bundle(app)["modules"].values() for text in _QUOTED.findall(source)]
        self.public = {plain(leaf) for _place, leaf in places([choices, quoted, self.initial_page, list(ROLES)])}
        """Values that every browser is given with the app's code."""
        self.uses: dict[str, list[tuple[Moment, Envelope]]] = defaultdict(list)
        """By type, the Honey that people sent from their own pages and that was accepted."""
        self.refers_to: dict[tuple[str, str], set[str]] = {}
        """For each (type, field) that an example fills, the collections whose ids it held."""
        self.handed_over: set[str] = set()
        """Fields in which one person uses another's id, as a code that they were given."""
        self.authors: dict[str, set[str]] = {}
        """For each collection, the fields that always name whoever adds a record."""
        self.pages: list[Json] = []
        for name, played in production.examples.items():
            for scene in self.scenes[name]:
                if envelope := from_browser(scene.turn):
                    self._note(scene, envelope)
            ids = [person.user["id"] for person in played.world.people.values()]
            for user, page in played.world.page_states:
                self.pages.append(page)
                self._note_codes(page, user, ids)

    def _note(self, scene: Scene, envelope: Envelope) -> None:
        honey, before = envelope.honey, scene.before
        if is_borrowed(envelope) or refusal(scene.turn.commit):
            return
        self.uses[honey["type"]].append((before, envelope))
        self._note_codes(honey["payload"], envelope.user, before.ids)
        for place, leaf in places(honey["payload"]):
            targets = self.refers_to.setdefault((honey["type"], field_at(place)), set())
            targets.update(name for name, rows in before.storage.rows.items() if leaf in rows)
            targets.update([PEOPLE] if leaf in before.ids else [])
        for change in scene.turn.commit.changes:
            if change.after and not change.before:
                fields = {field for field, held in change.after.data.items() if held == envelope.sender}
                self.authors[change.collection] = self.authors.get(change.collection, fields) & fields

    def _note_codes(self, given: Json, user: Json, ids: list[str]) -> None:
        self.handed_over |= {field_at(place) for place, leaf in places(given) if leaf in ids and leaf != user["id"]}
