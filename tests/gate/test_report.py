import pytest

from apps.gate.report import Report, report_on
from apps.gate.results import Check

FILES = "Nothing can be run until its files are corrected."
MEASURED = "How good the tests are is measured once the logic passes them."
LATER = "The stranger, the crowd and the planted mistakes come once every example is true."
ONLY_YOU = "Only you can tell whether it is the app that you meant, and whether it looks right."
TRUSTED = "The tests were taken at their word: nothing checks that they ask for the right thing."


def good(kind, **facts):
    return Check(kind, "target", True, "Fine.", facts=facts)


def bad(kind, message="Wrong.", *findings):
    return Check(kind, "target", False, message, list(findings))


def test_what_was_tried_is_added_up_over_the_checks():
    checks = [
        good("crowd", steps=400),
        good("intruder", attempts=31),
        good("golden", agreed=12),
        good("mutation", dance_mutants=11, dance_noticed=10),
        good("invariants", dance_inputs=25),
        *[good("scenario")] * 3,
        good("scenario", recorded=["not written"]),
        good("reference", compared=50),
        good("mutation", mutants=9, noticed=8, questions=[{}]),
        good("properties", inputs=300),
        good("suite", branches=6, taken=5),
        good("tests", tests=3),
        good("tests", tests=4),
        good("example"),
        bad("example"),
    ]
    assert report_on(checks).tried == [
        "Examples acted out from start to end: 2.",
        "Tests of its logic: 7, which take 5 of the 6 ways through its decisions.",
        "Made-up inputs given to its logic: 300.",
        "Mistakes planted in its logic, to test the tests: 9, of which they noticed 8.",
        "Inputs on which its logic was compared with another version: 50.",
        "Written scenarios of single actions: 3.",
        "Made-up requests sent to its actions: 25.",
        "Mistakes planted in its actions, to test the examples: 11, of which they noticed 10.",
        "Things that you approved in earlier previews, done again with the same result: 12.",
        "Attempts by a stranger to see or change what is not theirs: 31.",
        "Random presses and typing by a crowd of people: 400.",
    ]


def test_a_count_of_zero_is_not_mentioned():
    assert report_on([good("tests", tests=2, branches=0, inputs=0)]).tried == ["Tests of its logic: 2."]
    assert report_on([good("format")]).tried == ["Its files were read, and compared with the format."]


@pytest.mark.parametrize(
    ("checks", "unchecked"),
    [
        ([good("format")], []),
        ([bad("format")], [FILES]),
        ([good("tests")], [TRUSTED]),
        ([bad("tests")], [MEASURED, TRUSTED]),
        ([bad("properties")], [MEASURED]),
        ([bad("reference")], [MEASURED]),
        ([good("tests"), good("example")], [ONLY_YOU]),
        ([bad("example")], [LATER, ONLY_YOU]),
        ([bad("scenario"), good("example")], [LATER, ONLY_YOU]),
        ([bad("scenario")], []),
    ],
)
def test_the_report_says_what_was_not_reached(checks, unchecked):
    assert report_on(checks).unchecked == unchecked


def test_findings_are_caught_or_noteworthy_and_each_is_said_once():
    remark = Check("example", "one", True, "Fine.", ["Anyone can read."], ["A gap."])
    report = report_on(
        [bad("crowd", "For a model.", "A", "B"), bad("crowd", "C\n  evidence"), bad("crowd", "A"), remark, remark]
    )
    assert (report.caught, report.noteworthy) == (["A", "B", "C"], ["Anyone can read."])
    assert report.unchecked == [ONLY_YOU, "A gap."]


def test_sections_say_when_nothing_was_caught_and_leave_out_empty_remarks():
    tried, unchecked = ("What was tried", ["a"]), ("What is still unchecked", ["d"])
    assert Report(["a"], [], [], ["d"]).sections() == [tried, ("What was caught", ["Nothing."]), unchecked]
    middle = [("What was caught", ["b"]), ("What you should know", ["c"])]
    assert Report(["a"], ["b"], ["c"], ["d"]).sections() == [tried, *middle, unchecked]
