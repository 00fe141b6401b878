from apps.gate.stages import check_suite
from apps.gate.whole import check_app
from tests.gate.sums import SUM, case, check_of, library, library_files

LOOP = "if (!numbers.length) refuse('empty'); let total = 0; for (const n of numbers) total += n; return { total };"
CAPPED = LOOP.replace("{ total }", "{ total: Math.min(total, 5000) }")


def compared(body, earlier, **options):
    checks = check_app(library_files(body), earlier=library_files(earlier, **options))
    return [check for check in checks if check.kind == "differential"]


def test_a_bee_that_agrees_with_its_reference_passes():
    found = check_of("reference", reference=LOOP)
    assert (found.passed, found.facts["compared"] > 350) == (True, True)


def test_a_bee_that_differs_from_its_reference_fails_on_a_small_input():
    found = check_of("reference", CAPPED, reference=SUM)
    assert not found.passed
    assert (
        found.message
        == 'For {"numbers": [5001]} the Bee gives {"total": 5000}, but the reference gives {"total": 5001}.'
    )


def test_rounding_and_a_reference_that_gives_up_are_no_difference():
    thirds = "if (!numbers.length) refuse('empty'); return { total: numbers.reduce((a, b) => a + b / 3, 0) * 3 };"
    assert check_of("reference", reference=thirds).passed
    assert check_of("reference", reference="if (numbers.length > 2) throw new Error();" + LOOP).passed


def test_what_chance_decides_is_not_compared_and_the_rest_is():
    def drawing(body, draw):
        return body.replace("{ total }", f"{{ total, note: String({draw}) }}").replace("5000) }", "5000), note: '' }")

    tests = [case([1], like={"total": 1})]
    reference = drawing(LOOP, "Math.random() < 0.5")
    assert check_of("reference", drawing(LOOP, "Math.random() >= 0.5"), tests, reference=reference).passed
    assert not check_of("reference", drawing(CAPPED, ""), tests, reference=reference).passed


def test_a_reference_that_never_answers_is_said_to_check_nothing():
    found = check_of("reference", reference="throw new Error();")
    assert (found.facts["compared"], "never gave an answer" in found.gaps[0]) == (0, True)


def test_a_reference_must_load_and_pass_the_tests():
    tests = library().all("tests")["SumBee"]["examples"]
    tests.append({"description": "third", "input": {"numbers": [9]}, "error": "invalid"})
    for reference, cause in (("return {", "cannot be loaded"), (LOOP, "The test “third” fails")):
        (found,) = check_suite(library(tests=tests, reference=reference), "SumBee")
        assert (found.target, cause in found.message) == ("bees/SumBee/reference.js", True)


def test_a_change_from_the_earlier_version_is_a_sentence_and_fails_nothing():
    (found,) = compared(SUM, CAPPED)
    assert found.passed
    assert found.findings == [
        "In the part “Adds”: given numbers: (5001), it gives total: 5001. The earlier version gives total: 5000."
    ]


def test_a_case_that_only_the_earlier_code_names_is_tried():
    (found,) = compared(SUM, "if (numbers.includes(654321)) refuse('invalid');" + SUM)
    assert "(654321)" in found.findings[0]
    assert "The earlier version refuses" in found.findings[0]


def test_a_rewrite_that_does_the_same_says_nothing_and_the_same_code_is_not_compared():
    assert [(each.findings, each.facts["compared"] > 350) for each in compared(SUM, LOOP)] == [([], True)]
    assert compared(SUM, SUM) == []


def test_versions_that_take_different_things_are_said_to_be_uncompared():
    (found,) = compared(SUM, LOOP, schema={"type": "string"})
    assert "not compared" in found.gaps[0]
