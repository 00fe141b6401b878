import json
import re

import pytest

from apps.formats.app import App
from apps.formats.honey import STRING, record
from apps.gate.stages import check_bee, check_suite
from apps.sandbox.guest import Guest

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


def library(body=SUM, tests=TESTS, properties=(), schema=NUMBERS):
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
    source = f"""const refuse = (code) => {{ throw {{ errorHoney: {{ payload: {{ code, message: "No." }} }} }}; }};
      const work = ({{ numbers }}) => {{ {body} }};
      export default class {{ execute(honey) {{
        return {{ resultHoney: {{ type: "TotalHoney", payload: work(honey.payload) }} }};
      }} }}"""
    code = {"bees/SumBee/bee.js": source, "bees/SumBee/properties.js": f"export default [{','.join(properties)}];"}
    app = App.parse({path: json.dumps(content) for path, content in files.items()} | code)
    assert app.problems == []
    return app


def checked(*args, hidden=(), **options):
    return check_bee(library(*args, **options), "SumBee", hidden)


def case(numbers, **expected):
    return {"description": "a case", "input": {"numbers": numbers}, **expected}


@pytest.fixture
def calls(monkeypatch):
    """Each request that a guest was sent, with its reply."""
    log, call = [], Guest.call

    def recording(self, op, **request):
        log.append((request, reply := call(self, op, **request)))
        return reply

    monkeypatch.setattr(Guest, "call", recording)
    return log


def test_a_correct_bee_passes_its_tests_and_properties():
    assert [(check.passed, check.message) for check in checked(properties=[AT_LEAST_EACH, ANY_ORDER])] == [
        (True, "Tests passed: 2."),
        (True, "Inputs tried: 200. Properties that held: 2."),
    ]


@pytest.mark.parametrize(
    ("body", "expected", "passed"),
    [
        ("return { note: 'n', total: 3 };", {"output": {"total": 3.0, "note": "n"}}, True),
        ("return { note: 'n', total: 3 };", {"output": {"total": 3}}, False),
        ("return { note: 'n', total: 3 };", {"like": {"total": 3}}, True),
        ("return { total: 4 };", {"like": {"total": 3}}, False),
        ("return { total: 1 };", {"like": {"total": True}}, False),
        ("return { total: 3 };", {"like": {"note": None}}, False),
        ("refuse('empty');", {"like": {"note": None}}, False),
        ("refuse('empty');", {"error": "empty"}, True),
        ("refuse('invalid');", {"error": "empty"}, False),
        ("return { total: 'wrong type' };", {"error": "invalid"}, False),
        ("return { total: Date.now() };", {"now": 1234, "output": {"total": 1234}}, True),
    ],
)
def test_a_case_passes_only_on_what_it_expects(monkeypatch, body, expected, passed):
    monkeypatch.setattr("apps.gate.bees.GENERATED_INPUTS", 1)
    assert checked(body, [case([1], **expected)])[0].passed is passed


def test_a_failing_test_shows_its_input_and_both_outcomes():
    tests, _properties = checked("return { total: 0 };")
    assert tests.message.splitlines() == [
        'The test “adds” fails: for {"numbers": [1, 2]} it expects {"total": 3}, but the Bee gives {"total": 0}',
        'The test “none” fails: for {"numbers": []} it expects the error “empty”, but the Bee gives {"total": 0}',
    ]


def test_hidden_tests_give_only_a_count_and_seed_no_input(calls):
    secret = case([424242, 1], output={"total": 424243}) | {"description": "secret"}
    body = "if (numbers.some((n) => Math.abs(n - 424242) < 2)) throw new Error(numbers);" + SUM
    tests, properties = checked(body, [*TESTS, secret], hidden=[2])
    assert tests.message == "Hidden tests that fail: 1. Go through each rule of the contract again."
    assert (tests.passed, properties.passed) == (False, True)
    assert sum("42424" in json.dumps(request) for request, _reply in calls) == 1
    assert "42424" in checked(body, [*TESTS, secret])[1].message


@pytest.mark.parametrize(
    ("body", "properties", "cause"),
    [
        ("return { total: numbers.reduce((a, b) => a + b) };", [], "a crash: TypeError"),
        ("if (numbers.length > 2) refuse('many');" + SUM, [], "“many”, which its contract lacks. It must"),
        ("return { total: numbers.length ? numbers[0] / numbers[0] : 0 };", [], "“total” must be a number"),
        ("return { total: numbers.reduce((a, b) => a + b, 0) % 100 };", [AT_LEAST_EACH], "“at least each” is false"),
        ("return { total: numbers[0] };", [ANY_ORDER], "“any order” is false"),
    ],
)
def test_a_wrong_bee_is_caught_with_a_small_input(body, properties, cause):
    found = checked(body, properties=properties)[1]
    assert not found.passed
    assert cause in found.message
    assert len(re.search(r'For {"numbers": (\[.*?\])}', found.message)[1]) <= len("[1, 2, 3]")


def test_the_verdict_is_the_same_every_time():
    body = "return { total: Math.random() * 1000 };"
    assert checked(body, properties=[AT_LEAST_EACH]) == checked(body, properties=[AT_LEAST_EACH])


@pytest.mark.parametrize("holds", ["(input) => input.a.b", "() => { for (;;); }"])
def test_a_property_that_crashes_is_blamed_instead_of_the_bee(holds):
    assert "“odd” itself crashes" in checked(properties=[f"{{ description: 'odd', holds: {holds} }}"])[1].message


def test_a_variation_that_never_fits_is_not_counted_as_holding():
    found = checked(properties=["{ description: 'idle', vary() {}, relates: () => false }"])[1]
    assert "Properties that held: 0.\n“idle” checked nothing" in found.message


def test_an_endless_bee_is_run_only_a_few_times(calls):
    tests, properties = checked("for (;;);", [case([n], output={"total": n}) for n in range(50)], hidden=range(25))
    assert "50 million instructions" in tests.message
    assert "50 million instructions" in properties.message
    assert sum("bee" in request for request, _reply in calls) <= 5


def test_a_slow_bee_gets_fewer_inputs_and_is_told_so():
    found = checked("for (let n = 0; n < 1e6; n++);" + SUM, TESTS[:1])[1]
    assert found.passed
    assert 2 < int(re.search(r"Inputs tried: (\d+)", found.message)[1]) < 30


def test_a_catastrophic_pattern_is_tried_only_a_few_times(calls):
    schema = record(numbers=STRING | {"pattern": "^$|^(.*)*(.*)*!$"})
    assert checked("return {};", [case("", output={})], schema=schema)[1].passed
    assert sum("limit" in json.dumps(reply) for _request, reply in calls) in range(1, 5)


@pytest.mark.parametrize(
    ("tests", "properties", "cause"),
    [
        ([case(["1"], output={"total": 1})], [], "wrong type in “input”"),
        ([case([1], output={"total": "1"})], [], "wrong type in “output”"),
        ([case([1], like={"sum": 1})], [], "“sum” is not expected"),
        ([case([1], like={"total": "1"})], [], "“total” must be a number"),
        ([case([1], error="other")], [], "does not list"),
        (TESTS, ["{ description: 'no function' }"], "either holds"),
        (TESTS, ["{"], "SyntaxError"),
    ],
)
def test_a_suite_that_no_bee_could_pass_is_refused(tests, properties, cause):
    assert cause in check_suite(library(tests=tests, properties=properties), "SumBee")[0].message


def test_a_sound_suite_is_accepted():
    tests = [*TESTS, case([1], like={"total": 1}), case([2], error="invalid")]
    assert check_suite(library(tests=tests, properties=[ANY_ORDER]), "SumBee") == []
