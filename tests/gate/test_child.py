import json

from apps.gate import child
from apps.gate.memory import Memory
from apps.gate.results import Check
from tests.apps import app_files, dance, note
from tests.gate.sums import TESTS, case, library_files

TINY = {"type": "object", "required": ["numbers"], "additionalProperties": False}
TINY["properties"] = {"numbers": {"enum": [[], [1, 2], [7]]}}
BODY = "return numbers[0] === 7 ? { total: 7 * 1 + 0 } : { total: 3 };"
ADDS, SEVEN = TESTS[0], case([7], output={"total": 7})


def run(stage, files, **job):
    return child.run_job({"stage": stage, "files": files, **job}, Memory())


def messages(checks):
    return [check.message for check in checks]


def review(*cases):
    return run("review", library_files(), cases=[{"bee": "SumBee"} | each for each in cases])


def test_only_the_cases_that_the_bee_fails_are_objections():
    said = 'The test “a case” fails: for {"numbers": [2]} it expects %s, but the Bee gives {"total": 2}'
    assert review(ADDS, case([2], output={"total": 5}), case([2], error="empty")) == [
        Check("objection", "1", False, said % '{"total": 5}'),
        Check("objection", "2", False, said % "the error “empty”"),
    ]


def test_a_case_that_no_bee_could_pass_voids_the_review():
    objection = case([2], output={"total": 5})
    said = "review.json: “ScreenBee” has no contract, so it can have no case. Make it a remark."
    assert review(objection, ADDS | {"bee": "ScreenBee"}) == [Check("format", "review.json", False, said)]
    said = "review.json: The test “a case” expects the error “odd”, which the contract does not list."
    assert review(objection, case([2], error="odd")) == [Check("format", "review.json", False, said)]


def small_bee(stage, body=BODY, extra=(), **job):
    files = library_files(body, [ADDS], schema=TINY)
    contract = {"description": "Adds", "input": "NumbersHoney", "output": "TotalHoney"}
    files["bees/SumBee/contract.json"] = json.dumps(contract)
    return run(stage, files, subject="SumBee", suites={"SumBee": {"hidden": [], "extra": list(extra)}}, **job)


def test_tests_must_notice_mutants_only_once_the_bee_is_built():
    assert small_bee("tests") == []
    (check,) = small_bee("tests", built=True)
    assert (check.kind, check.passed) == ("mutation", False)
    assert {"numbers": [7]} in [question["input"] for question in check.facts["questions"]]
    assert small_bee("tests", built=True, extra=[SEVEN]) == []


def test_only_its_builder_hears_that_a_built_bee_fails_its_tests():
    wrong = "return { total: 4 };"
    assert small_bee("tests", wrong, built=True) == []
    assert [check.kind for check in small_bee("bee", wrong) if not check.passed] == ["tests"]


def test_a_design_must_give_its_screen_a_bees_name():
    files = app_files(dances={"GoDance": dance(note("add", "Hi"))})
    assert run("plan", files) == run("design", files) == run("screen", files) == []
    files["app.json"] = files["app.json"].replace("ScreenBee", "S" * 81 + "Bee")
    said = "app.json: “screen” is not the name of a Bee. Write one such as TasksScreenBee."
    assert messages(run("design", files)) == [said]


def test_a_repair_is_not_shown_the_tests_that_its_types_broke():
    files = library_files(tests=[case(["secret"], output={"total": 1}), case("secret", output={"total": 1})])
    assert messages(run("repair", files, earlier={}, suites={})) == [
        "bees/SumBee/tests.json: Its tests no longer fit the Honey types of its contract. "
        "Put those types back as they were."
    ]
