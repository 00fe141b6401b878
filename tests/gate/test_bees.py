import re

import pytest

from apps.formats.honey import STRING, record
from apps.gate.stages import check_suite
from tests.gate.sums import ANY_ORDER, AT_LEAST_EACH, NUMBERS, SUM, TESTS, case, check_of, checked, library


def test_a_correct_bee_passes_its_tests_and_properties():
    checks = checked(properties=[AT_LEAST_EACH, ANY_ORDER])
    assert [(check.kind, check.passed) for check in checks] == [
        (kind, True) for kind in ("tests", "properties", "mutation", "suite")
    ]
    assert checks[0].message == "Tests passed: 2."
    assert re.fullmatch(r"Inputs tried: (39\d|40\d)\. Properties that held: 2\.", checks[1].message)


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
        ("return { total: 4 };", {"like": {}}, True),
        ("refuse('empty');", {"like": {}}, False),
        ("refuse('empty');", {"error": "empty"}, True),
        ("refuse('invalid');", {"error": "empty"}, False),
        ("return { total: 'wrong type' };", {"error": "invalid"}, False),
        ("return { total: Date.now() };", {"now": 1234, "output": {"total": 1234}}, True),
    ],
)
def test_a_case_passes_only_on_what_it_expects(monkeypatch, body, expected, passed):
    monkeypatch.setattr("apps.gate.bees.survey.GENERATED_INPUTS", 1)
    assert checked(body, [case([1], **expected)])[0].passed is passed


def test_a_failing_test_shows_its_input_and_both_outcomes():
    tests, _properties = checked("return { total: 0 };")
    assert tests.message.splitlines() == [
        'The test “adds” fails: for {"numbers": [1, 2]} it expects {"total": 3}, but the Bee gives {"total": 0}',
        'The test “none” fails: for {"numbers": []} it expects the error “empty”, but the Bee gives {"total": 0}',
    ]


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
    assert len(re.search(r'For {"numbers": (\[.*?\])}', found.message)[1]) <= len("[0, 0, 0]")


def test_a_counterexample_is_shrunk_to_the_edge_of_the_fault():
    body = "return { total: numbers.reduce((a, b) => a + b, 0) % (77 * 1001) };"
    assert 'For {"numbers": [77077]}' in check_of("properties", body, properties=[AT_LEAST_EACH]).message


def test_a_trapdoor_is_found_from_the_constants_in_the_code():
    found = check_of(
        "properties", "if (numbers.includes(731415)) return { total: 0 };" + SUM, properties=[AT_LEAST_EACH]
    )
    assert found.findings == [
        "In the part “Adds”: given numbers: (731415), it gives total: 0, which breaks the rule “at least each”."
    ]


def test_each_guard_on_the_way_to_a_fault_is_passed_in_turn():
    body = "if (numbers.length === 3 && numbers[0] === 4711 && numbers[2] === 815) throw new Error('deep');" + SUM
    assert "[4711, 0, 815]" in check_of("properties", body).message


def test_chance_is_allowed_and_reported():
    found = check_of("properties", "return { total: Math.random() };")
    assert found.passed
    assert "uses chance" in found.gaps[-1]
    assert check_of("properties", properties=[ANY_ORDER]).gaps == []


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
    assert sum(request["op"] == "trials" for request, _reply in calls) <= 8


def test_a_slow_bee_gets_fewer_inputs_and_is_told_so():
    found = checked("for (let n = 0; n < 2e6; n++);" + SUM, [case([1], output={"total": 0})])[1]
    assert found.passed
    assert 2 < int(re.search(r"Inputs tried: (\d+)", found.message)[1]) < 30
    assert "is slow, so it was tried on only" in found.gaps[-1]


def test_a_catastrophic_pattern_is_tried_only_a_few_times(calls):
    schema = record(numbers=STRING | {"pattern": "^$|^(.*)*(.*)*!$"})
    assert checked("return {};", [case("", output={})], schema=schema)[1].passed
    assert sum("limit" in str(reply) for _request, reply in calls) in range(1, 13)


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


def test_a_bee_that_reads_the_clock_is_tried_at_other_times():
    found = check_of("properties", "if (new Date().getUTCDay() === 6) throw new Error('Saturday');" + SUM)
    assert '"now": ' in found.message


def test_a_slow_property_sees_inputs_of_every_size_and_is_said_to_be_slow():
    slow = AT_LEAST_EACH.replace("(i, o) => i", "(i, o) => { for (let n = 0; n < 3e5; n++); return i")[:-1] + "} }"
    assert "are slow" in check_of("properties", properties=[slow]).gaps[0]
    assert not check_of("properties", "if (numbers.length > 3) return { total: 0 };" + SUM, properties=[slow]).passed


def test_a_field_that_no_input_fills_is_reported():
    def gaps(pattern):
        schema = NUMBERS | {"properties": NUMBERS["properties"] | {"dueDate": STRING | {"pattern": pattern}}}
        return check_of("properties", properties=[ANY_ORDER], schema=schema).gaps

    assert gaps(r"^\d{4}-\d\d-\d\d$") == []
    assert gaps("^Q{9}$") == ["The part “Adds” was never given a value for “due date”."]


def test_the_largest_number_is_varied_without_overflowing():
    schema = record(numbers={"type": "array", "items": {"type": "number"}})
    assert check_of("properties", "return {};", [case([1e308, -1e308], output={})], schema=schema).passed
