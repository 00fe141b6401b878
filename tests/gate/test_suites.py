import pytest

from apps.gate.bees.suites import suite_problems, weak_suite_problems
from tests.gate.sums import SUM, TESTS, case, library

ADDS, EMPTY = TESTS
WHOLE = [*TESTS, case([9], error="invalid")]
UNTESTED = "tests.json: No test or property expects the error “%s”. Add one."


def holds(description, condition):
    return f"{{ description: '{description}', holds: (i, o) => {condition} }}"


def problems(find=weak_suite_problems, **options):
    return [str(each).removeprefix("bees/SumBee/") for each in find(library(**options), "SumBee")]


def test_a_sound_suite_has_no_problems():
    options = {"tests": WHOLE, "properties": [holds("positive", "!!o.error || o.output.total > 0")]}
    assert problems(**options) == problems(suite_problems, **options, reference=SUM) == []


def test_each_declared_error_needs_a_test_or_a_property():
    assert problems(tests=[ADDS]) == [UNTESTED % "empty", UNTESTED % "invalid"]
    assert problems(tests=TESTS) == [UNTESTED % "invalid"]
    assert problems(tests=TESTS, properties=[holds("valid", "o.error !== 'invalid'")]) == []


def test_a_suite_must_expect_a_result_that_is_not_its_input():
    assert problems(tests=WHOLE[1:]) == ["tests.json: Every test expects an error. Add some that expect a result."]
    assert problems(tests=[case([1], output={"numbers": [1]})]) == [
        "tests.json: A Bee that does nothing would pass. Add tests whose result differs from the input.",
        UNTESTED % "empty",
        UNTESTED % "invalid",
    ]


@pytest.mark.parametrize(
    ("condition", "tests"),
    [("o.output?.total !== 3", ["adds"]), ("!o.error", ["none", "a case"]), ("i.numbers.length > 0", ["none"])],
)
def test_a_property_that_contradicts_a_test_names_both(condition, tests):
    found = problems(tests=WHOLE, properties=[holds("harmless", "true"), holds("strict", condition)])
    assert found == [f"properties.js: “strict” contradicts the test “{test}”. Correct one." for test in tests]


def test_a_test_that_gives_only_part_of_the_result_contradicts_nothing():
    tests = [*WHOLE, case([5], like={"total": 5})]
    assert problems(tests=tests, properties=[holds("not five", "i.numbers[0] !== 5")]) == []


def test_a_property_that_crashes_is_reported_once():
    (found,) = problems(tests=WHOLE, properties=[holds("careless", "o.output.total > 0")])
    assert found.startswith(
        'properties.js: The property “careless” itself crashes on [{"numbers": []}, {"error": "empty"}]: '
    )


def test_the_reference_must_pass_the_tests():
    assert problems(tests=WHOLE, reference=SUM) == [
        'reference.js: The test “a case” fails: for {"numbers": [9]} it expects the error “invalid”, '
        'but the Bee gives {"total": 9}. Correct one of them.'
    ]


def test_properties_and_a_reference_must_load():
    found = problems(suite_problems, properties=["("], reference="return (")
    assert [each.partition(" SyntaxError")[0] for each in found] == [
        "properties.js: It cannot be loaded:",
        "reference.js: It cannot be loaded:",
    ]
    assert all(each.endswith(". Correct it.") for each in found)
