import pytest

from apps.gate.crowd.entries import as_typed, awkward_entries, usual_entries, utmost_entries
from tests.gate.drawn import drawn, node

NOON = 1_893_499_200_000  # 2030-01-01, in UTC.
NUMBERS = ["", "-3", "1000000000", "2.5", "0", "99999999999999999999"]


def field(tag="input", **attrs):
    form = node("form", node(tag, **attrs), on={"onSubmit": {"send": "GoHoney"}})
    return list(drawn(form).root.walk())[-1]


@pytest.mark.parametrize(
    ("attrs", "entries"),
    [
        ({}, ["Apples", "Blue team", "See you at noon", "12"]),
        ({"type": "email"}, ["ann@example.org", "bob@example.org"]),
        ({"inputmode": "numeric"}, ["1", "2", "7", "40"]),
        ({"inputmode": "decimal"}, ["1", "2", "7", "40"]),
        ({"type": "datetime-local"}, ["2030-01-01T14:00", "2030-01-02T14:00", "2030-02-10T12:00"]),
        ({"type": "week"}, ["2030-W01", "2030-W01", "2030-W06"]),
    ],
)
def test_usual_entries_fit_the_field_and_moments_lie_ahead(attrs, entries):
    assert usual_entries(field(**attrs), NOON) == entries


@pytest.mark.parametrize(
    ("attrs", "stops"),
    [
        ({}, ["0", "1", "50", "100"]),
        ({"min": "2", "max": "13", "step": "2"}, ["2", "4", "6", "12"]),
        ({"max": "0.3", "step": "0.1"}, ["0", "0.1", "0.1", "0.3"]),
        ({"min": "5", "max": "1"}, ["5", "5", "5", "5"]),
        ({"min": "low", "max": "1e99", "step": "0"}, ["0", "1", "50", "100"]),
    ],
)
def test_a_slider_only_rests_on_its_stops(attrs, stops):
    slider = field(type="range", **attrs)
    assert usual_entries(slider, NOON) == awkward_entries(slider, NOON) == stops


@pytest.mark.parametrize(
    ("attrs", "entries"),
    [
        ({"type": "number"}, NUMBERS),
        ({"inputmode": "numeric"}, [*NUMBERS, "1,5"]),
        ({"inputmode": "decimal"}, [*NUMBERS, "1,5"]),
        ({"type": "color"}, ["#336699", "#000000"]),
        (
            {"type": "datetime-local"},
            ["", "2030-01-01T12:00", "2029-12-31T06:00", "1960-02-29T00:00", "2099-12-31T23:59"],
        ),
    ],
)
def test_awkward_entries_are_only_those_that_a_browser_lets_through(attrs, entries):
    assert awkward_entries(field(**attrs), NOON) == entries


def test_only_a_textarea_gets_line_breaks():
    line = awkward_entries(field(), NOON)
    assert {"", "   ", "constructor", "__proto__"} <= set(line)
    assert "\n" not in "".join(line)
    assert awkward_entries(field("textarea"), NOON) == [*line, "One\n\nTwo\n"]


@pytest.mark.parametrize(
    ("kind", "schema", "entries"),
    [
        ("text", {"maxLength": 12}, ["AbcdefghijAb"]),
        ("text", {"maxLength": 10**6}, ["Abcdefghij" * 500]),
        ("text", {"maximum": 9}, []),
        ("number", {"maximum": 9}, ["9"]),
        ("number", {"maxLength": 12}, []),
    ],
)
def test_the_utmost_entry_comes_from_the_type_that_the_form_sends(kind, schema, entries):
    assert utmost_entries(field(type=kind, name="f"), {"GoHoney": {"properties": {"f": schema}}}) == entries


def test_a_field_outside_a_form_or_its_type_has_no_utmost_entry():
    schemas = {"GoHoney": {"properties": {"f": {"maxLength": 3}}}}
    (alone,) = drawn(node("input", name="f")).root.children
    assert utmost_entries(alone, schemas) == utmost_entries(field(name="g"), schemas) == []


@pytest.mark.parametrize(
    ("attrs", "text", "kept"),
    [
        ({}, " abc ", " abc "),
        ({"maxlength": "0"}, "abc", ""),
        ({"maxlength": "2"}, "a🐝b", "a"),
        ({"maxlength": "3"}, "a🐝b", "a🐝"),
        ({"maxlength": "2"}, "a\ud83dbc", "ab"),
        ({"maxlength": "few"}, "abc", "abc"),
        ({"maxlength": "1", "type": "number"}, "123", "123"),
        ({"type": "email"}, " a ", "a"),
        ({"type": "url"}, " a ", "a"),
    ],
)
def test_a_field_keeps_as_much_as_a_browser_would(attrs, text, kept):
    assert as_typed(field(**attrs), text) == kept
