import json
import re

import pytest

from apps.formats.examples import people_in, role_in, start_time
from apps.formats.scripts import NotUnderstood, read_script, script_of
from tests.apps import SAMPLES

EXAMPLES = [json.loads(path.read_text("utf-8")) for path in sorted(SAMPLES.glob("*/examples/*.json"))]
PLAIN = [each for each in EXAMPLES if not re.search(r'\\"|"(replies|delivers)":', json.dumps(each))]


def meaning(example):
    steps = [{"wait": step["wait"]} if "wait" in step else step for step in example["steps"]]
    return example["title"], steps, start_time(example), {who: role_in(example, who) for who in people_in(example)}


def test_every_sample_example_is_read_back_from_its_sentences():
    assert len(PLAIN) > 35
    assert [meaning(read_script("\n".join(script_of(each)))) for each in PLAIN] == [meaning(each) for each in PLAIN]


def test_a_line_that_is_left_alone_keeps_whatever_its_text_holds():
    example = {"title": "Odd", "steps": [{"who": "Ann Lee", "fill": "Note", "with": 'two\nlines, "quoted"'}]}
    assert read_script("\r\n".join(script_of(example)), example) == example


@pytest.mark.parametrize(
    ("line", "step"),
    [
        ('- bob  presses "Save" next to "Tea"', {"who": "bob", "press": "Save", "near": "Tea"}),
        ("Bob presses “Go”, on a copy of Ann’s page", {"who": "Bob", "press": "Go", "on": "Ann"}),
        ("Time passes: 1.5 hours", {"wait": 5_400_000}),
        ("小明 sees “牛奶”.", {"who": "小明", "sees": "牛奶"}),
    ],
)
def test_a_sentence_is_read_as_people_type_it(line, step):
    assert read_script(f"Title\n\n{line}\n")["steps"] == [step]


@pytest.mark.parametrize(
    "line",
    [
        "Ann presses Add",
        "Then Ann sees “A”",
        "Ann sees “A” and Bob sees “B”",
        "Time passes: 2 moons",
        "Nobody sees “A”",
        "She does not see “A”",
        f"Time passes: {'9' * 400} days",
    ],
)
def test_nothing_is_guessed(line):
    with pytest.raises(NotUnderstood, match=line):
        read_script(f"Title\nAnn sees “A”.\n{line}")


def test_a_name_is_one_person_in_any_case_and_a_first_step_is_never_lost_as_a_title():
    steps = read_script("Ann presses “Add”\nann sees “A”\nOWNER sees “A”")["steps"]
    assert [step["who"] for step in steps] == ["Ann", "Ann", "Owner"]
