import pytest

from apps.gate.dom import StepFailed
from tests.gate.drawn import drawn, node

CHANGE = {"onChange": "changed"}
RED, BLUE, GREY = node("option", "Red", value="r"), node("option", "Blue"), node("option", "Grey", disabled=True)


def sent(events):
    return [(event["action"], [field["value"] for field in event["fields"]]) for event in events]


def selected(option):
    return option | {"attrs": option["attrs"] | {"selected": True}}


@pytest.mark.parametrize(
    ("field", "value"),
    [
        (node("input", name="F"), ""),
        (node("input", name="F", value="a"), "a"),
        (node("input", name="F", type="checkbox", checked=True), "True"),
        (node("textarea", "a", "b", name="F"), "ab"),
        (node("textarea", "a", name="F", value="b"), "b"),
        (node("select", GREY, name="F"), ""),
        (node("select", GREY, RED, BLUE, name="F"), "r"),
        (node("select", RED, BLUE, name="F", value="Blue"), "Blue"),
        (node("select", selected(RED), selected(BLUE), name="F"), "Blue"),
        (node("select", RED, BLUE, name="F", multiple=True), "[]"),
    ],
)
def test_an_untouched_field_holds_what_a_browser_would_show(field, value):
    assert drawn(field).read("F", None) == value


@pytest.mark.parametrize(
    ("kind", "typed", "held"),
    [
        ("time", "2030-01-02T09:30", "09:30"),
        ("time", "09:30", "09:30"),
        ("date", "2030-01-02T09:30", "2030-01-02"),
        ("month", "2030-01-02", "2030-01"),
        ("datetime-local", "2030-01-02", "2030-01-02T00:00"),
        ("datetime-local", "2030-01-02T09:30", "2030-01-02T09:30"),
        ("text", "2030-01-02", "2030-01-02"),
    ],
)
def test_a_field_takes_its_own_part_of_a_moment(kind, typed, held):
    controls = drawn(node("input", name="F", type=kind, on=CHANGE | {"onInput": "typed"}))
    assert sent(controls.fill("F", typed, None)) == [("typed", [held]), ("changed", [held])]


@pytest.mark.parametrize("lock", ["disabled", "readonly"])
def test_a_locked_field_cannot_be_typed_into(lock):
    with pytest.raises(StepFailed, match=r"^“F” cannot be typed into\.$"):
        drawn(node("input", name="F", **{lock: True})).fill("F", "a", None)


@pytest.mark.parametrize(
    ("attrs", "values"),
    [
        ({}, ["Blue", "r", "Blue"]),
        ({"multiple": True}, [["Blue"], ["Blue", "r"], ["Blue", "r"]]),
        ({"disabled": True}, []),
    ],
)
def test_a_choice_replaces_the_last_or_joins_it_unless_the_list_is_disabled(attrs, values):
    controls = drawn(node("select", RED, BLUE, name="F", on=CHANGE, **attrs))
    events = [event for choice in ("Blue", " Red ", "Blue") for event in controls.choose(choice, "F", None)]
    assert sent(events) == [("changed", [value]) for value in values]


def test_a_disabled_option_is_not_offered():
    with pytest.raises(StepFailed, match=r"^“F” offers no “Grey”, only: “Red”, “Blue”\.$"):
        drawn(node("select", RED, GREY, BLUE, name="F")).choose("Grey", "F", None)


def test_moving_to_another_control_blurs_the_last():
    controls = drawn(node("input", name="A", on={"onBlur": "left"}), node("select", RED, name="B", on=CHANGE))
    assert controls.fill("A", "a", None) == controls.fill("A", "ab", None) == []
    assert sent(controls.choose("Red", "B", None)) == [("left", ["ab"]), ("changed", ["r"])]


def test_near_tells_apart_controls_with_one_label():
    def row(who):
        parts = [
            node("input", name="Note", on={"onChange": who}),
            node("select", RED, BLUE, name="Team", on={"onChange": who}),
            node("fieldset", node("input", name="Tea", type="radio", on={"onChange": who}), name="Drink"),
            node("button", name="Go", on={"onClick": who}),
        ]
        return node("li", who, *(each | {"id": who + each["id"]} for each in parts))

    controls = drawn(row("Ann"), row("Bob"))
    assert sent(controls.fill("Note", "Hi", "Bob")) == [("Bob", ["Hi"])]
    assert (controls.read("Note", "Ann"), controls.read("Note", "Bob")) == ("", "Hi")
    assert sent(controls.choose("Blue", "Team", "Ann")) == [("Ann", ["Blue"])]
    assert sent(controls.choose("Tea", "Drink", "Bob")) == [("Bob", ["on"])]
    assert sent(controls.press("Go", "Ann")) == [("Ann", [""])]
    with pytest.raises(StepFailed, match=r"^2 things are labelled “Go”"):
        controls.press("Go", None)


def test_typing_lasts_until_the_screen_draws_another_value():
    controls = drawn(node("input", name="F", value="a"))
    controls.fill("F", "typed", None)
    controls.draw(["News", node("input", name="F", value="a")])
    assert controls.read("F", None) == "typed"
    controls.draw([node("input", name="F", value="b")])
    assert controls.read("F", None) == "b"


def test_a_choice_lasts_while_it_is_offered():
    controls = drawn(node("select", RED, BLUE, name="F"))
    controls.choose("Blue", "F", None)
    controls.draw([node("select", node("option", "Green"), RED, BLUE, name="F")])
    assert controls.read("F", None) == "Blue"
    controls.draw([node("select", RED, name="F")])
    assert controls.read("F", None) == "r"


def test_a_form_is_sent_with_its_enabled_fields_and_can_be_reset():
    fields = [node("input", name="F"), node("input", name="Off", disabled=True)]
    buttons = [node("button", "Save"), node("button", "Undo", type="reset")]
    controls = drawn(node("form", *fields, *buttons, name="form", on={"onSubmit": "saved"}))
    controls.fill("F", "Hi", None)
    assert controls.press("Save", None) == [
        {"kind": "act", "action": "saved", "fields": [{"name": "F", "type": "text", "value": "Hi"}], "form": "form"}
    ]
    controls.press("Undo", None)
    assert controls.read("F", None) == ""
