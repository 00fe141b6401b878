import re

import pytest

from apps.formats.app import App
from apps.formats.compiler import browser_bundle
from apps.gate.dom import Element
from apps.sandbox.guest import Guest
from apps.skills.library import format_sections, shipped
from tests.apps import app_files


def draw(view, notes=()):
    guest = Guest(browser_bundle(App.parse(app_files(view=view))))
    request = {"user": {"id": "ann", "name": "", "role": "visitor"}, "feeds": {"notes": notes}, "draw": True}
    state = guest.call("tab", state=None, events=[], **request)["state"]
    return guest.call("tab", state=state, events=[{"kind": "answered", "asked": 1}], **request)


@pytest.mark.parametrize(
    "view",
    [
        *(f"<{tag} />" for tag in ("script", "style", "iframe", "object", "link", "meta", "base", "video", "SCRIPT")),
        *(f"<svg><{tag} /></svg>" for tag in ("foreignObject", "image", "animate", "set")),
        "<input type='password' />",
        "<input type='PassWord' />",
        "<input type='image' />",
        "<p onclick='run()' />",
        "<p onClick=${() => 1} />",
        "<p onClick=${{ send: 'GoHoney' }} />",
        "<p onClick=${send()} />",
        "<p onMouseOver=${set()} />",
        "<p>${{ tag: 'b', props: {}, children: [] }}</p>",
    ],
)
def test_a_screen_with_something_forbidden_is_not_drawn(view):
    reply = draw(view)
    assert "view" not in reply
    assert reply["broken"]


@pytest.mark.parametrize(
    "view",
    [
        "<a href='javascript:run()' />",
        "<a href=' JavaScript:run()' />",
        "<a href='data:text/html,x' ping='https://example.invalid' />",
        "<img src='https://example.invalid/a.png' srcset='https://example.invalid/a.png' ONERROR='run()' />",
        "<form action='https://example.invalid' />",
        "<button formaction='https://example.invalid' />",
        "<input autocomplete='current-password' TYPE='password' />",
        "<p innerHTML='x' dangerouslySetInnerHTML=${{ __html: 'x' }} />",
        "<p style='background: URL( //example.invalid/a.png)' />",
        "<p style=${{ backgroundImage: 'image-set(\"a.png\" 1x)' }} />",
        r"<p style=${'background: u\\72l(a.png)'} />",
        "<rect fill='url(https://example.invalid/a.svg#x)' />",
        "<use href='https://example.invalid/a.svg#x' />",
    ],
)
def test_an_attribute_that_runs_or_loads_something_is_dropped(view):
    assert draw(view)["view"][0]["attrs"] == {}


@pytest.mark.parametrize(
    ("view", "attrs"),
    [
        ("<a href='#signin' aria-current=${false} />", {"href": "#signin", "aria-current": "false"}),
        (
            "<p className='a' style=${{ marginTop: 2, opacity: 1 }} />",
            {"class": "a", "style": "margin-top:2px;opacity:1"},
        ),
        ("<rect fill='url(#sky)' strokeWidth=${2} />", {"fill": "url(#sky)", "stroke-width": "2"}),
        ("<use href='#piece' />", {"href": "#piece"}),
        ("<input required disabled=${''} />", {"required": True, "disabled": False}),
    ],
)
def test_ordinary_attributes_are_kept(view, attrs):
    assert draw(view)["view"][0]["attrs"] == attrs


def test_markup_in_a_record_stays_text():
    assert draw("<p>${feeds.notes[0].text}</p>", [{"text": "<b>x</b>"}])["view"][0]["children"] == ["<b>x</b>"]


def test_each_row_gets_its_own_values():
    row = "<li key=${n} class='a ${n % 2}' style=${style} onClick=${send('GoHoney', { n })}>#${n}<input /></li>"
    rows = draw("${((style) => [1, 2, 3].map((n) => html`" + row + "`))({ top: 1 })}")["view"]
    assert rows == [
        {
            "tag": "li",
            "key": str(n),
            "attrs": {"class": f"a {n % 2}", "style": "top:1px"},
            "on": {"onClick": {"send": "GoHoney", "payload": {"n": n}}},
            "children": [f"#{n}", {"tag": "input", "attrs": {}, "id": f"/{n}|input|||||1", "children": []}],
        }
        for n in (1, 2, 3)
    ]


@pytest.mark.parametrize(
    "view",
    [
        "<p ...${{ id: 'a' }}>x${1}</p>",
        "<${'p'} id='a'>x1<//>",
        "<${({ children }) => html`<p id='a'>${children}</p>`}>x${1}<//>",
        "<p id=${'a'}><>x</>${[1]}</p>",
        "${'}`' && html`<p id=${'{' && 'a'}>x1</p>`}",
        r"${html`<p id='\x61'>x1</p>`}",
        "${html`<script />` && html`<p id='a'>x1</p>`}",
    ],
)
def test_a_template_that_cannot_be_read_ahead_is_drawn_the_same(view):
    assert draw(view)["view"] == [{"tag": "p", "attrs": {"id": "a"}, "children": ["x1"]}]


def test_no_value_can_break_out_of_the_text_of_a_view():
    text = '"}]\n,"view":[\\\0\ud800'
    view = "<input key=${t} name=${t} title='${t}!' onKey=${{ [t]: set({ [t]: t }) }} /><b>${t}</b>"
    [row] = draw("${feeds.notes.map(({ text: t }) => html`<p>" + view + "${t}</p>`)}", [{"text": text}])["view"]
    field, bold, after = row["children"]
    assert (field["key"], field["attrs"]) == (text, {"name": text, "title": f"{text}!"})
    assert field["on"] == {f"onKey:{text}": {"set": [[text, text]]}}
    assert field["id"].count(text) == 2
    assert bold["children"] == [after] == [text]


def test_an_element_that_the_screen_has_altered_cannot_write_its_own_text():
    children = "Object.defineProperty([{ write: () => '1' }], 'every', { value: () => true })"
    assert "can show only" in draw("${Object.assign(html`<p ...${{}} />`, { children: " + children + " })}")["broken"]


def test_a_template_that_is_too_slow_to_read_does_not_stop_its_app_from_loading():
    reply = draw("${false && html`<p>a" + "\n" * 5000 + "b</p>`}<p />")
    assert reply["view"][0]["tag"] == "p"
    assert reply["cost"] < 1_000_000


def test_a_long_list_costs_few_instructions():
    row = "<li key=${id}><b class='name'>${text}</b><button data-icon='x' onClick=${send('GoHoney', { id })} /></li>"
    reply = draw(
        "${feeds.notes.map(({ id, text }) => html`" + row + "`)}", [{"id": n, "text": "a"} for n in range(200)]
    )
    assert len(reply["view"]) == 200
    assert reply["cost"] < 1_500_000


def test_an_endless_screen_is_stopped():
    assert "endless loop" in draw("${(() => { for (;;); })()}")["broken"]


def shown(view):
    return Element({"tag": "body", "attrs": {}, "children": draw(view)["view"]}, None, lambda _details: True)


def chart(kind, values, *more):
    rows = f"{values}.map((value, at) => ({{ label: `n${{at}}`, value }}))"
    return shown("${this.tools.chart(" + ", ".join([repr(kind), rows, *more]) + ")}")


def attributes(root, tag, name):
    return [each.attrs.get(name) for each in root.walk() if each.tag == tag]


def test_icons_and_avatars_add_no_text():
    root = shown("<button data-icon='plus'><i data-avatar=' ann lee' /><i data-avatar='' /> Add</button>")
    assert root.text == "Add"
    assert attributes(root, "i", "data-initials") == ["AL", "?"]
    assert len(attributes(root, "path", "d")) == 1


@pytest.mark.parametrize(
    "view", ["<i data-icon='unheard-of' />", "<i data-icon='constructor' />", "<input data-icon='x' />"]
)
def test_an_icon_that_cannot_be_drawn_is_left_out(view):
    assert draw(view)["view"][0]["children"] == []


@pytest.mark.parametrize(("columns", "labels"), [("abc", [None] * 3), ("abcd", list("abcd"))])
def test_the_cells_of_a_wide_table_name_their_columns(columns, labels):
    head = "".join(f"<th><b>{name}</b></th>" for name in columns)
    root = shown(f"<table><thead><tr>{head}</tr></thead><tr>{'<td />' * len(columns)}</tr></table>")
    assert attributes(root, "td", "data-label") == labels


def test_a_cell_keeps_its_own_label_and_an_inner_table_takes_none():
    row = f"<tr><td data-label='own' /><td class='a' /><td /><td><table><tr>{'<td />' * 4}</tr></table></td></tr>"
    root = shown(f"<table><tr>{'<th>a</th>' * 4}</tr>{row}</table>")
    assert attributes(root, "td", "data-label") == ["own", "a", "a", "a", None, None, None, None]


@pytest.mark.parametrize("kind", ["bar", "line", "donut"])
@pytest.mark.parametrize(
    ("values", "text"),
    [
        ("[]", ""),
        ("[0, -0]", "n0 0 n1 0"),
        ("[1234.567, '2']", "n0 1,234.57 n1 2"),
        ("[-5, 0.001]", "n0 -5 n1 1e-3"),
        ("[1.7e308, 1.7e308, -1.7e308]", "n0 1.7e+308 n1 1.7e+308 n2 -1.7e+308"),
        ("[null, NaN, Infinity, 3]", "n3 3"),
    ],
)
def test_a_chart_prints_its_values_and_has_finite_measures(kind, values, text):
    root = chart(kind, values)
    assert root.text.endswith(text)
    assert not re.search("NaN|Infinity", str([root.text, *(each.attrs for each in root.walk())]))


def test_bars_grow_both_ways_from_zero():
    root = chart("bar", "[3, -1]", "(value) => `£${value}`")
    assert root.text == "n0 £3 n1 £-1"
    assert attributes(root, "li", "style") == ["--from:25.00%;--size:75.00%", "--from:0.00%;--size:25.00%"]


def test_a_line_runs_from_its_least_value_to_its_greatest():
    assert attributes(chart("line", "[80, 82, 81]"), "polyline", "points") == ["0,1000 500,0 1000,500"]


def test_a_donuts_slices_follow_each_other():
    root = chart("donut", "[1, 3]")
    assert attributes(root, "circle", "stroke-dasharray")[1:] == ["0.2500 2", "0.7500 2"]
    assert attributes(root, "circle", "stroke-dashoffset")[1:] == ["0.0000", "-0.2500"]


@pytest.mark.parametrize(
    ("kind", "ending"), [("bar", "n49 1 … +4950"), ("line", "n4999 1"), ("donut", "n6 1 … +4993 4,993")]
)
def test_a_chart_of_the_longest_feed_stays_short_and_accounts_for_the_rest(kind, ending):
    root = chart(kind, "Array(5000).fill(1)")
    assert root.text.endswith(ending)
    assert len(attributes(root, "li", "style")) <= 50


def test_an_unknown_chart_says_which_there_are():
    assert '"donut"' in draw("${this.tools.chart('pie', [])}")["broken"]


def test_the_look_and_its_skill_fit_a_card():
    assert len(format_sections()["The look"] + shipped()["ui-design"].instructions) <= 3400
