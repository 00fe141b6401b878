"""All that a Bee's jobs are made from.

It is kept as text, because a database may reorder the keys of JSON or refuse a NUL, and a Bee can tell.
"""

import json

from apps.formats.app import App
from apps.formats.files import Json
from apps.gate.bees.subject import types_of_bee

_MOST_TESTS = 100
_MOST_TEST_BYTES = 200_000
# The only pack that the gate's Bees are ever answered from.
_LANGUAGE = "en-us"


def _first_of(tests: list[Json]) -> list[Json]:
    kept, room = [], _MOST_TEST_BYTES
    for test in tests[:_MOST_TESTS]:
        if (size := len(json.dumps(test))) <= room:
            kept.append(test)
            room -= size
    return kept


def material_of(app: App, bee: str, visible_tests: list[Json]) -> Json:
    parts = {
        kind: {bee: app.all(kind)[bee]}
        for kind in ("contract", "bee", "properties", "reference")
        if bee in app.all(kind)
    }
    parts["honey"] = {name: {"schema": schema} for name, schema in sorted(types_of_bee(app, bee).items())}
    parts["tests"] = {bee: {"examples": _first_of(visible_tests)}}
    parts["language"] = {tag: pack for tag, pack in app.all("language").items() if tag.lower() == _LANGUAGE}
    return {"bee": bee, "parts": json.dumps(parts, separators=(",", ":"))}


class Material:
    """Opened: a library of the one Bee."""

    def __init__(self, material: Json) -> None:
        self.name: str = material["bee"]
        self.app = App(json.loads(material["parts"]))
        self.contract = self.app.contracts[self.name]
        self.schemas = {name: honey["schema"] for name, honey in self.app.all("honey").items()}
        self.source: str = self.app.all("bee").get(self.name, "")
        self.properties: str | None = self.app.all("properties").get(self.name)
        self.tests: list[Json] = self.app.all("tests")[self.name]["examples"]
