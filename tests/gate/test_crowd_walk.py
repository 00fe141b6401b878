import pytest

from apps.formats.app import App
from apps.formats.examples import DEFAULT_NOW
from apps.gate.crowd.entries import as_typed, awkward_entries
from apps.gate.crowd.walk import Setting, Walk
from apps.gate.dom import Element
from apps.gate.examples import Production
from tests.apps import END, NUMBER, TEXT, TEXTS, app_files, bee, dance, note, shape, step, store


def walk_through(*steps, **parts):
    walk = Walk(Production(App.parse(app_files(**parts))), Setting(DEFAULT_NOW, {"Ann": "visitor"}))
    for each in [{"opens": True}, *steps]:
        walk.take({"who": "Ann"} | each)
    assert len(walk.taken) == len(steps) + 1
    return walk


def causes(walk):
    return " ".join(fault.cause for fault in walk.found)


def form(inside):
    return f'<form onSubmit=${{send("GoHoney")}}>{inside}<button>Go</button></form>'


def button(payload):
    return f'<button onClick=${{send("GoHoney", {payload})}}>Go</button>'


GO = {"press": "Go"}
FIELD = '<input aria-label="Value" name="value" />'
DRAFT = '<input aria-label="Value" name="value" onInput=${set()} />'
CHOICES = '<select aria-label="Value" name="value"><option value="">Pick</option><option>c</option></select>'
WHOLE = {"type": "integer"}


def typing(text):
    return [{"fill": "Value", "with": text}, GO]


@pytest.mark.parametrize(
    ("schema", "view", "steps", "is_fault"),
    [
        (NUMBER, form(FIELD), typing("many"), False),
        (NUMBER, form(FIELD), typing(""), False),
        (WHOLE, form(FIELD), typing("2.5"), False),
        ({"enum": ["a"]}, form(CHOICES), [GO], False),
        ({"enum": ["a"]}, form(CHOICES), [{"choose": "c", "in": "Value"}, GO], True),
        ({"enum": ["a"]}, form('<input type="radio" aria-label="A" name="value" value="a" />'), [GO], False),
        (TEXT, form(""), [GO], True),
        (TEXT, form(FIELD + '<input aria-label="More" name="more" />'), [GO], True),
        (TEXT, button("{ value: 1 }"), [GO], True),
        (WHOLE, button('{ value: "1" }'), [GO], True),
        (TEXT, button("{ value: null }"), [GO], True),
        (TEXT, DRAFT + button("{ value: page.value }"), [GO], False),
        (NUMBER, DRAFT + button("{ value: Number(page.value) }"), typing("many"), False),
        (WHOLE, DRAFT + button("{ value: Number(page.value) }"), typing("2.5"), False),
        (NUMBER | {"minimum": 0}, button("{ value: -1 }"), [GO], False),
        (NUMBER | {"maximum": 0}, button("{ value: 1 }"), [GO], False),
        (TEXT | {"minLength": 1}, button('{ value: "" }'), [GO], False),
        (TEXT | {"minLength": 3}, button('{ value: "a" }'), [GO], False),
        (TEXT | {"maxLength": 1}, button('{ value: "ab" }'), [GO], False),
        (TEXT | {"pattern": "x"}, button('{ value: "a" }'), [GO], False),
        (TEXTS | {"maxItems": 1}, button('{ value: ["a", "b"] }'), [GO], False),
        (TEXTS | {"uniqueItems": True}, button('{ value: ["a", "a"] }'), [GO], False),
    ],
)
def test_a_misfit_from_the_screen_is_a_fault_unless_the_person_can_put_it_right(schema, view, steps, is_fault):
    honey = {"GoHoney": shape("value", value=schema)}
    walk = walk_through(*steps, view=view, honey=honey, page=(shape(value=TEXT), {}))
    assert walk.world.pages["Ann"].faults
    assert "wrong fields" in causes(walk) if is_fault else not walk.found


SHORT_NOTE = {"NoteHoney": shape("id", "text", id=TEXT, text=TEXT | {"minLength": 1, "maxLength": 3})}
BROWSER = {"runsOn": "browser", "startedBy": None}


@pytest.mark.parametrize(
    ("workflow", "body", "cause"),
    [
        (dance(note("keep", "${input.text}")), "", ""),
        (dance(note("keep", "${input.rank?}")), "", ""),
        (dance(note("keep", "${input.room?}")), "", "does not fit NoteHoney"),
        (dance(store("keep", "add", {"record": {}})), "", "does not fit NoteHoney"),
        (dance(note("keep", "${user.name}")), "", "does not fit NoteHoney"),
        (dance(note("keep", "${user.name}", refuse="Sign in first")), "", ""),
        (dance(note("keep", "${input.rank}")), "", "no value"),
        (dance(note("keep", "${input.rank}", refuse="Give a rank")), "", ""),
        (dance(note("keep", "${input.rank}", onFail="skip", onSuccess=END), step("skip")), "", ""),
        (dance(step("do"), setsPage={"hint": "${input.rank}"}), "", "no value"),
        (dance(step("do", "DoBee"), note("keep", "${steps.do.text}")), "return payload", ""),
        (dance(step("do", "DoBee", refuse="Sorry")), "return payload.a.b", "(DoBee) crashes"),
        (dance(step("do", "DoBee")), "return { text: 1 }", "does not fit GoHoney"),
        (dance(step("do", "DoBee"), **BROWSER), "return payload.a.b", "in the browser crashes"),
        (dance(step("do", "page.set", {"hint": "${input.rank}"}), **BROWSER), "", "no value"),
        (dance(step("do", "page.set", {"hint": "${input.rank}"}, refuse="Give a rank"), **BROWSER), "", ""),
    ],
)
def test_a_failed_step_is_a_fault_unless_it_is_a_fair_refusal(workflow, body, cause):
    walk = walk_through(
        {"fill": "Text", "with": "Too long"},
        GO,
        view=form('<input aria-label="Text" name="text" /><input aria-label="Rank" name="rank" />'),
        dances={"GoDance": workflow},
        honey=SHORT_NOTE,
        page=(shape(hint=NUMBER), {}),
        files=bee("DoBee", body),
    )
    assert any("detail" in each for trace in walk.world.traces for each in [trace, *trace["steps"]]) or (
        walk.world.pages["Ann"].faults
    )
    assert cause in causes(walk) if cause else not walk.found


def test_dances_that_answer_each_other_for_ever_are_a_fault():
    def sending(to, honey):
        return step("send", "hive.send", {"to": to, "honey": {"type": honey, "payload": {}}})

    dances = {
        "PingDance": dance(sending("everyone", "NextHoney")),
        "PongDance": dance(sending("server", "GoHoney"), input="NextHoney", **BROWSER),
    }
    assert "never comes to rest" in causes(walk_through(GO, view=button("{}"), dances=dances))


CLICK = 'onClick=${send("GoHoney")}'


@pytest.mark.parametrize(
    ("view", "is_labelled"),
    [
        ('<input placeholder="Name" />', False),
        ("<label> <textarea /></label>", False),
        ("<select><option>One</option></select>", False),
        ('<a href="https://example.org"><svg /></a>', False),
        (f"<div {CLICK}>Open</div>", False),
        (f'<li {CLICK}>Open <button onClick=${{send("NextHoney")}}>Remove</button></li>', False),
        ('<span onDblClick=${send("GoHoney")} />', False),
        ('<label for="a">Name</label><input id="a" />', True),
        ('<input type="hidden" name="id" /><p hidden><input /></p><a id="top" />', True),
        (f'<div role="button" {CLICK}>Open</div><div aria-label="Close" {CLICK} />', True),
        (f"<li {CLICK}><button>Open</button></li>", True),
        (f"<div {CLICK} /><button {CLICK}>Close</button>", True),
        ('<span onDblClick=${send("GoHoney")}>Milk</span>', True),
    ],
)
def test_every_control_needs_a_label(view, is_labelled):
    assert ("no label" not in causes(walk_through(view=view))) == is_labelled


ENTER = {"key": "Enter", "in": "Text", "nth": 0}
LINE = '<input aria-label="Text" name="text" %s />'


@pytest.mark.parametrize(
    ("inside", "use", "sent"),
    [
        (LINE % "", ENTER, {"GoHoney"}),
        (LINE % "" + '<input aria-label="Room" name="room" />', ENTER, set()),
        (LINE % "" + "<button disabled>Go</button>", ENTER, set()),
        (LINE % 'onKey=${{ Enter: send("NextHoney") }}', ENTER, {"NextHoney"}),
        (LINE % 'onBlur=${send("NextHoney")}', {"blur": "Text", "nth": 0}, {"NextHoney"}),
        ('<p onDblClick=${send("NextHoney")}>Milk</p>', {"doubleClick": "Milk", "nth": 0}, {"NextHoney"}),
    ],
)
def test_keys_blurs_and_double_clicks_do_what_they_do_in_a_browser(inside, use, sent):
    assert walk_through(use, view=f'<form onSubmit=${{send("GoHoney")}}>{inside}</form>').sent == sent


def entries_for(**attrs):
    field = Element({"tag": "input", "attrs": attrs, "children": []}, None, bool)
    return {as_typed(field, each) for each in awkward_entries(field, 0)}


def test_people_enter_only_what_a_browser_lets_through():
    assert {"const", "Zoë "} <= entries_for(maxlength="5")
    assert max(map(len, entries_for(maxlength="5"))) == 5
    assert entries_for(type="range", min="2", max="9", step="3") == {"2", "5", "8"}
    assert min(float(each) for each in entries_for(type="number", min="1") if each) < 1
    assert all(len(each) in (0, 10) for each in entries_for(type="date"))
