"""What a browser needs to run a Bee in its own sandbox. Nothing that a visitor tries reaches the server."""

from apps.catalogue.describing import shown_tests
from apps.catalogue.fields import fields_of
from apps.catalogue.models import Version
from apps.formats.app import App
from apps.formats.compiler import bee_signature
from apps.formats.files import Json, of_kinds
from apps.formats.honey import types_of
from apps.formats.text import legible
from apps.formats.validators import compile_validator
from apps.gate.bees.subject import types_of_bee
from apps.hives.views import engine_urls

_CONTROLS = {"string": "text", "number": "number", "integer": "number", "boolean": "boolean"}


def _control(schema: Json) -> str:
    """Whatever has no simpler one is typed as JSON."""
    kinds = types_of(schema)
    return _CONTROLS.get(kinds[0], "json") if len(kinds) == 1 else "json"


def box_for(version: Version) -> Json:
    app, name = App.parse(of_kinds(version.files, "contract", "honey", "bee")), version.item.name
    schemas, tests = types_of_bee(app, name), shown_tests(version)
    taken = schemas[app.contracts[name]["input"]]
    fields = fields_of(taken)
    for field in fields:
        field["control"] = _control(taken["properties"][field["name"]]) if field["name"] else "json"
    bundle = {
        "types": {each: compile_validator(schema) for each, schema in schemas.items()},
        "modules": {name: app.all("bee")[name]},
    }
    return {
        "fields": legible(fields),
        "examples": legible([test["description"] for test in tests]),
        "has_clock": any("now" in test for test in tests),
        "receives": app.contracts[name].get("receives", []),
        "job": {
            "engine": engine_urls(),
            "bundle": bundle,
            "bee": bee_signature(app, name),
            "fields": [{key: field[key] for key in ("name", "control", "is_required")} for field in fields],
            "examples": [{key: test[key] for key in ("input", "now", "then") if key in test} for test in tests],
        },
    }
