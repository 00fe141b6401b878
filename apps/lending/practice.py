"""A job that passes. A browser runs it before it takes a seat, since a seat that is given back costs a strike."""

import json
from functools import cache

from apps.formats.app import App
from apps.formats.files import Json
from apps.gate.jobs import material_of, write_job

_TESTS = [{"description": "It echoes", "input": {"n": 1}, "output": {"n": 1}}]
_NUMBER = {"type": "object", "properties": {"n": {"type": "integer"}}, "required": ["n"]}
_FILES = {
    "honey/NumberHoney.json": json.dumps({"description": "A number", "schema": _NUMBER}),
    "bees/EchoBee/contract.json": '{"description": "Echoes", "input": "NumberHoney", "output": "NumberHoney"}',
    "bees/EchoBee/bee.js": """export default class EchoBee {
  execute({ payload }) {
    const reportHoney = { type: "ReportHoney", payload: { summary: "Echoed" } };
    return { resultHoney: { type: "NumberHoney", payload }, reportHoney };
  }
}""",
}


@cache
def practice_job() -> Json:
    return write_job(material_of(App.parse(_FILES), "EchoBee", _TESTS), "practice")
