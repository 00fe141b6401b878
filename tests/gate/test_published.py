import pytest

from apps.gate.published import PUBLISHED, excused, is_as_published, published_text
from apps.gate.results import Check

FILES = {"bees/ABee/bee.js": "one\ntwo\n", "style.css": ""}


@pytest.mark.parametrize(
    ("kind", "facts", "is_excused"),
    [
        ("mutation", {"dance_mutants": 3}, True),
        ("mutation", {"questions": [{"n": 1}]}, True),
        ("mutation", {"questions": []}, False),
        ("properties", {}, False),
        ("intruder", {}, False),
    ],
)
def test_only_weak_tests_and_examples_are_excused(kind, facts, is_excused):
    assert excused(Check(kind, "A", False, "Wrong", facts=facts)).passed is is_excused


def test_a_folder_is_as_published_until_what_was_judged_is_edited(tmp_path):
    assert not is_as_published(tmp_path, FILES)
    (tmp_path / PUBLISHED).write_text(published_text(FILES), newline="\r\n")
    assert is_as_published(tmp_path, {"bees/ABee/bee.js": "one\r\ntwo\r\n", "style.css": "p {}"})
    assert not is_as_published(tmp_path, FILES | {"bees/ABee/bee.js": "three"})
    (tmp_path / PUBLISHED).write_bytes(b"\xff")
    assert not is_as_published(tmp_path, FILES)
