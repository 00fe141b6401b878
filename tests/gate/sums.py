"""A library of one Bee, which adds numbers."""

import json

from apps.formats.app import App
from apps.formats.honey import record
from apps.gate.stages import check_bee

NUMBERS = record(numbers={"type": "array", "items": {"type": "integer", "minimum": 0, "maximum": 10**6}})
TOTAL = {"type": "object", "properties": {"total": {"type": "number"}, "note": {"type": ["string", "null"]}}}
SUM = "if (!numbers.length) refuse('empty'); return { total: numbers.reduce((a, b) => a + b) };"
TESTS = [
    {"description": "adds", "input": {"numbers": [1, 2]}, "output": {"total": 3}},
    {"description": "none", "input": {"numbers": []}, "error": "empty"},
]
AT_LEAST_EACH = "{ description: 'at least each', holds: (i, o) => i.numbers.every((n) => o.output.total >= n) }"
ANY_ORDER = """{ description: 'any order', vary: ({ numbers }) => ({ numbers: numbers.reverse() }),
                 relates: (a, b) => a.output?.total === b.output?.total }"""


def bee(body):
    return f"""const refuse = (code) => {{ throw {{ errorHoney: {{ payload: {{ code, message: "No." }} }} }}; }};
      const work = ({{ numbers }}) => {{ {body} }};
      export default class {{ execute(honey) {{
        return {{ resultHoney: {{ type: "TotalHoney", payload: work(honey.payload) }} }};
      }} }}"""


def library_files(body=SUM, tests=TESTS, properties=(), schema=NUMBERS, reference=None):
    files = {
        "honey/NumbersHoney.json": {"description": "Numbers", "schema": schema},
        "honey/TotalHoney.json": {"description": "A total", "schema": TOTAL},
        "bees/SumBee/contract.json": {
            "description": "Adds",
            "input": "NumbersHoney",
            "output": "TotalHoney",
            "errors": {"empty": "No numbers.", "invalid": "A code that the kernel also uses."},
        },
        "bees/SumBee/tests.json": {"examples": tests},
    }
    code = {"bees/SumBee/bee.js": bee(body), "bees/SumBee/properties.js": f"export default [{','.join(properties)}];"}
    code |= {"bees/SumBee/reference.js": bee(reference)} if reference else {}
    return {path: json.dumps(content) for path, content in files.items()} | code


def library(*args, **options):
    app = App.parse(library_files(*args, **options))
    assert app.problems == []
    return app


def checked(*args, hidden=(), **options):
    return check_bee(library(*args, **options), "SumBee", hidden)


def check_of(kind, *args, **options):
    (found,) = [check for check in checked(*args, **options) if check.kind == kind]
    return found


def case(numbers, **expected):
    return {"description": "a case", "input": {"numbers": numbers}, **expected}
