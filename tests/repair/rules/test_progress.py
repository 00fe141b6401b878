import re

from apps.repair.progress import telling
from apps.repair.rules.repair import Repair
from tests.repair.rules.pretend import FILES, GOAL, Workshop, drive, problems


def told(repair):
    return "\n".join(filter(None, (telling(entry, repair.state) for entry in repair.journal)))


def test_a_good_run_is_told_with_no_codes_and_no_alarm():
    lines = told(drive(workshop=Workshop(checks=("tests", "lint"))))
    assert not re.search(r"\w\.\w|rc-\d|fail(?!ed before, and passes now)", lines)
    for line in ("p1: a new test shows the fault", "fix-3 is planned for p3", "p4 was a false lead", "“lint” passes"):
        assert line in lines


def test_setbacks_are_told_and_an_old_failure_is_not_taken_for_a_new_one():
    old = "def test_old():\n    assert False\n"
    fail = "!why No.\n!issue important Name the sum.\n!verdict fail"
    says = {"planner": [problems("total", "label")], "scout": ["?", "!search total"], "reviewer": [fail]}
    lines = told(drive(workshop=Workshop({**FILES, "tests/test_old.py": old}), says=says))
    for line in ("already fails", "scout-1 is asked again", "what it asked for", "Name the sum", "no worse than"):
        assert line in lines
    either = "def test_either():\n    assert total([1]) == 0 or label('A') == 'a'\n"
    shop = Workshop({**FILES, "tests/test_old.py": old + either})
    assert "has a new failure" in told(drive(Repair.open(GOAL, "r", rounds=1), shop))
