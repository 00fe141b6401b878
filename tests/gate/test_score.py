from apps.formats.honey import record
from tests.gate.sums import ANY_ORDER, AT_LEAST_EACH, SUM, TESTS, case, check_of

ANSWERS = [([17, 25], 42), ([300, 33], 333), ([8, 9, 11], 28)]
LISTED = [case(numbers, output={"total": total}) for numbers, total in ANSWERS]


def score(*args, **options):
    return check_of("suite", *args, **options).facts["score"]


def test_the_score_is_the_sum_of_its_parts():
    assert score(properties=[AT_LEAST_EACH, ANY_ORDER]) == {
        "schema": 0.67,  # No test says anything of “note”.
        "boundary": 0.33,  # The empty list, but neither 0 nor a million.
        "errors": 0.5,
        "properties": 1,
        "relations": 1,
        "coupling": 0,
        "score": 3.5,
    }


def test_tests_at_the_edges_raise_it():
    assert score(SUM, [*TESTS, case([0, 10**6], output={"total": 10**6})])["boundary"] == 1


def test_each_choice_of_a_type_must_be_used():
    choices = record(numbers={"type": "array", "items": {"enum": [1, 2, 3, 4, 5]}})
    assert score(schema=choices)["schema"] == 0.5


def test_a_property_that_cannot_fail_earns_nothing():
    vacuous = ["{ description: 'a', holds: () => true }", "{ description: 'b', vary: (i) => i, relates: () => true }"]
    assert score(properties=vacuous) == score()


def test_a_bee_that_lists_the_answers_loses_a_point_and_is_pointed_out():
    table = "return { total: { '17,25': 42, '300,33': 333, '8,9,11': 28 }[numbers] ?? 0 };"
    chain = "".join(
        f"if ({' && '.join(f'numbers.includes({n})' for n in given)}) return {{ total: {total} }};"
        for given, total in ANSWERS
    )
    for body in (table, chain + "return {};"):
        found = check_of("suite", body, LISTED)
        assert found.facts["score"]["coupling"] == 1
        assert "may only be repeating their answers" in found.findings[0]
    assert check_of("suite", SUM, LISTED).findings == []
