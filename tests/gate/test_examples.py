import pytest

from tests.apps import FLAG, NUMBER, TEXT, TEXTS, app_files, dance, note, shape, step, store
from tests.gate.written import check_as_written

LIST = "<ul>${feeds.notes.map((note) => html`<li key=${note.id}>${note.text}</li>`)}</ul>"
FORM = '<form onSubmit=${send("GoHoney")}><label>Text <input name="text" /></label><button>Add</button></form>'
ADD = {"AddDance": dance(note("add", "${input.text}"))}
REFUSE = {"AddDance": dance(step("no", "dance.fail", {"code": "no", "message": "Not ${input.text}."}))}


def does(who, **fields):
    return {"who": who} | {key.rstrip("_"): value for key, value in fields.items()}


def ann(**fields):
    return does("Ann", **fields)


def bob(**fields):
    return does("Bob", **fields)


def adds(text, who="Ann"):
    return [does(who, fill="Text", with_=text), does(who, press="Add")]


def failure(view, *steps, **parts):
    """Why the example fails, or ""."""
    checks = check_as_written(app_files(view=view, steps=list(steps), **parts))
    assert checks[0].passed, checks[0].message
    return "" if checks[-1].passed else checks[-1].message


def in_browser(*steps, **fields):
    return dance(*steps, runsOn="browser", startedBy=None, **fields)


def send(to, honey, **payload):
    return step("send", "hive.send", {"to": to, "honey": {"type": honey, "payload": payload}})


@pytest.mark.parametrize(
    ("view", "text", "seen"),
    [
        ("<p>Buy milk.</p>", "milk", True),
        ("<p>Buy milkshake</p>", "milk", False),
        ("<p>Buy milk</p>", "Milk", False),
        ("<p><b>Buy</b>milk</p>", "Buy milk", True),
        ("<p><b>Buy</b>milk</p>", "Buymilk", False),
        ("<p>${1}${2} left</p>", "12 left", True),
        ("<p>${'<b>x</b>'}</p>", "<b>x</b>", True),
        ("<p hidden>milk</p>", "milk", False),
        ("<p hidden=${''}>milk</p>", "milk", True),
        ("<p style='display: none'>milk</p>", "milk", False),
        ("<details><summary>More</summary>milk</details>", "milk", False),
        ("<p aria-label='milk'></p>", "milk", False),
        ("<time datetime=${now} />", "2030", True),
        ("<p>${user.role} [${user.name}]</p>", "visitor []", True),
    ],
)
def test_sees_matches_visible_whole_words(view, text, seen):
    assert (failure(view, ann(sees=text)) == "") == seen


def test_people_have_their_roles_and_the_clock_moves_only_at_a_wait():
    view = "<p>${user.role} ${user.name} ${new Date(now).toISOString()}</p>"
    steps = [ann(sees="member Ann 2031-02-03T04:05:00.000Z"), {"wait": 60_000}, ann(sees="2031-02-03T04:06:00.000Z")]
    steps.append(does("Owner", sees="owner Owner"))
    assert failure(view, *steps, people={"Ann": "member"}, now="2031-02-03T04:05Z") == ""


@pytest.mark.parametrize(
    "view",
    [
        "<ul><li><b>Tea</b> hot</li><li><b>Milk</b> cold</li></ul>",
        "<table><tr><td key='t'>Tea</td><td>hot</td></tr><tr><td key='m'>Milk</td><td>cold</td></tr></table>",
        "<main><div><h2>Tea</h2><p>hot</p></div><div><h2>Milk</h2><p>cold</p></div></main>",
    ],
)
def test_near_narrows_what_is_seen_to_one_item(view):
    assert failure(view, ann(sees="hot", near="Tea"), ann(doesNotSee="cold", near="Tea")) == ""
    assert "not there" in failure(view, ann(sees="cold", near="Tea"))


def test_a_label_must_match_exactly_one_element_unless_near_picks_one():
    row = '<p>%s <button onClick=${send("GoHoney", { text: "%s chosen" })}>Pick</button></p>'
    view = row % ("Tea", "tea") + row % ("Milk", "milk") + LIST
    assert failure(view, ann(press="Pick", near="Milk"), ann(sees="milk chosen"), dances=ADD) == ""
    assert "2 things are labelled" in failure(view, ann(press="Pick"), dances=ADD)
    assert "The labels are: “Pick”" in failure(view, ann(press="Pic"), dances=ADD)


def test_an_aria_label_replaces_the_text():
    view = "<button aria-label='Close'>X</button>"
    assert failure(view, ann(press="Close")) == ""
    assert failure(view, ann(press="X"))


@pytest.mark.parametrize(
    ("field", "schema", "steps", "sent"),
    [
        ("<input aria-label='X' name='x' />", NUMBER, [ann(fill="X", with_="2.5")], "2.5"),
        ("<input aria-label='X' name='x' type='number' />", TEXT, [ann(fill="X", with_="2")], '"2"'),
        ("<input name='x' type='number' />", NUMBER, [], "undefined"),
        ("<input name='x' type='number' />", {"type": ["number", "null"]}, [], "null"),
        ("<input name='x' type='hidden' value=${7} />", NUMBER, [], "7"),
        (
            "<input aria-label='X' name='x' type='date' />",
            NUMBER,
            [ann(fill="X", with_="1970-01-02T09:00")],
            "86400000",
        ),
        (
            "<input aria-label='X' name='x' type='datetime-local' />",
            NUMBER,
            [ann(fill="X", with_="1970-01-01T00:01")],
            "60000",
        ),
        ("<input aria-label='X' name='x' type='checkbox' />", FLAG, [ann(press="X")], "true"),
        ("<input aria-label='X' name='x' type='checkbox' />", FLAG, [ann(press="X")] * 2, "false"),
        ("<input name='x' type='checkbox' value='a' />", TEXTS, [], "[]"),
        (
            "${[1, 2, 3].map((n) => html`<label><input name='x' type='checkbox' value=${n} />${n}</label>`)}",
            {"type": "array", "items": NUMBER},
            [ann(press="3"), ann(press="1")],
            "[1,3]",
        ),
        (
            "<fieldset><legend>X</legend>"
            "${[1, 2].map((n) => html`<label><input name='x' type='radio' value=${n} />${n}</label>`)}</fieldset>",
            NUMBER,
            [ann(press="1"), ann(choose="2", in_="X")],
            "2",
        ),
        (
            "<label>X <select name='x'><option>a</option><option value='2'>b</option></select></label>",
            {"enum": ["a", 2]},
            [ann(choose="b", in_="X")],
            "2",
        ),
        (
            "<select name='x'><option selected=${'selected'}>a</option><option selected=${''}>b</option></select>",
            TEXT,
            [],
            '"a"',
        ),
    ],
)
def test_a_form_converts_its_fields_to_the_schemas_types(field, schema, steps, sent):
    view = f"<form onSubmit=${{set()}}>{field}<button>Go</button></form>"
    view += "<p>sent ${String(JSON.stringify(page.x))} !</p>"
    assert failure(view, *steps, ann(press="Go"), ann(sees=f"sent {sent} !"), page=(shape(x=schema), {})) == ""


@pytest.mark.parametrize(
    ("names", "schema", "sent"),
    [
        (["v.tea", "v.a.b"], {"type": "object", "additionalProperties": NUMBER}, '{"tea":1,"a.b":2}'),
        (["v.0.n", "v.1.n"], {"type": "array", "items": shape("n", n=NUMBER)}, '[{"n":1},{"n":2}]'),
        (["v.n", "v.inner.text"], shape(n=NUMBER, inner=shape(text=TEXT)), '{"n":1,"inner":{"text":"2"}}'),
    ],
)
def test_a_dotted_name_fills_a_part_of_a_field(names, schema, sent):
    fields = "".join(f'<input aria-label="F" name="{name}" value="{at}" />' for at, name in enumerate(names, 1))
    view = f'<form onSubmit=${{send("GoHoney")}}>{fields}<button>Go</button></form>'
    echo = {"EchoDance": dance(step("no", "dance.fail", {"code": "no", "message": "Got ${input.v}"}))}
    assert failure(view, ann(press="Go"), ann(sees=sent), dances=echo, honey={"GoHoney": shape(v=schema)}) == ""


def test_a_form_that_sends_on_change_adds_all_its_fields():
    view = """<form onChange=${send("GoHoney")}>
      <input name="text" type="hidden" value="Tea" /><input name="rank" aria-label="Cups" /></form>"""
    dances = {"AddDance": dance(note("add", "${input.rank} ${input.text}"))}
    assert failure(view + LIST, ann(fill="Cups", with_="2"), ann(sees="2 Tea"), dances=dances) == ""


def test_a_form_clears_on_success_and_typed_text_survives_redraws():
    steps = [ann(fill="Text", with_="Tea"), *adds("Milk", "Bob"), ann(press="Add"), ann(sees="Milk Tea")]
    steps += [ann(remembers="Text", as_="left"), *adds("(${left})"), ann(sees="()")]
    assert failure(LIST + FORM, *steps, dances=ADD) == ""


def test_a_choice_survives_a_new_first_option():
    view = """<form onSubmit=${set()}><select name="text" aria-label="Note">
      ${feeds.notes.toReversed().map((note) => html`<option>${note.text}</option>`)}</select><button>Go</button></form>
      <p>Chose ${page.text}</p>"""
    steps = [*adds("a"), *adds("b"), ann(choose="a", in_="Note"), *adds("c", "Bob"), ann(press="Go")]
    assert failure(view + FORM, *steps, ann(sees="Chose a"), dances=ADD, page=(shape(text=TEXT), {})) == ""


def test_a_refusal_shows_until_the_next_press_and_keeps_the_form():
    steps = [*adds("tea"), ann(sees="Not tea."), bob(doesNotSee="Not tea."), ann(press="Other")]
    steps += [ann(doesNotSee="Not tea."), ann(press="Add"), ann(sees="Not tea.")]
    assert failure(f"{FORM}<button>Other</button>", *steps, dances=REFUSE) == ""


@pytest.mark.parametrize("record", [{"text": "my secrets"}, {"votes": {"secret": 1}}])
def test_never_receives_notices_what_the_screen_hides(record):
    honey = {"NoteHoney": shape("id", id=TEXT, text=TEXT, votes={"type": "object", "additionalProperties": NUMBER})}
    parts = {"honey": honey, "files": {"seed/notes.json": [record]}}
    assert "It has reached" in failure("<p />", ann(neverReceives="secret"), **parts)
    assert failure("<p />", ann(neverReceives="secret"), feeds={}, **parts) == ""


def test_on_sends_as_who_and_shows_them_nothing():
    dances = {"AddDance": dance(store("add", "add", {"record": {"text": "${input.text}", "owner": "${user.id}"}}))}
    parts = {"dances": dances, "access": {"read": [{"own": "owner"}], "change": [{"own": "owner"}]}}
    steps = [*adds("Secret"), ann(fill="Text", with_="Typed"), bob(press="Add", on="Ann"), bob(sees="Typed")]
    assert failure(LIST + FORM, *steps, ann(doesNotSee="Typed"), bob(neverReceives="Secret"), **parts) == ""


def test_a_copy_lasts_until_it_sends_something():
    view = f"<button onClick=${{set({{ open: true }})}}>Edit</button>${{page.open && html`{FORM}`}}{LIST}"
    steps = [bob(press="Edit", on="Ann"), bob(fill="Text", with_="Tea", on="Ann"), ann(doesNotSee="Add")]
    steps += [bob(press="Add", on="Ann"), bob(sees="Tea", on="Ann")]
    assert failure(view, *steps, dances=ADD, page=(shape(open=FLAG), {})) == ""


def test_a_lagging_page_presses_its_stale_view_and_then_catches_up():
    view = '<button onClick=${send("GoHoney", { text: `saw ${feeds.notes.length}` })}>Go</button>' + LIST
    steps = [bob(lags=True), ann(press="Go"), bob(doesNotSee="saw 0"), bob(press="Go"), bob(sees="saw 0 saw 0")]
    assert failure(view, *steps, dances=ADD) == ""


@pytest.mark.parametrize("before", [[], [ann(leaves=True)]])
def test_a_reload_keeps_only_the_url_fields(before):
    view = "<button onClick=${set({ a: 1, b: 1 })}>Go</button><p>${page.a + 1} and ${page.b + 1}</p>"
    page = (shape(a=NUMBER, b=NUMBER), {"a": 0, "b": 0}, "a")
    assert failure(view, ann(press="Go"), *before, ann(reloads=True), ann(sees="2 and 1"), page=page) == ""


PRESENCE = {
    "InDance": dance(note("add", "in"), input="__Joined__", startedBy=None),
    "OutDance": dance(note("add", "out"), input="__Left__", startedBy=None),
}


def test_a_page_opens_when_first_named_and_stays_closed_after_leaving():
    steps = [bob(isNotNotified="x"), bob(reloads=True), bob(leaves=True), bob(neverReceives="x")]
    steps += [bob(isNotNotified="x"), ann(sees="[ in out in ]")]
    assert failure(f"[{LIST}]", *steps, dances=PRESENCE) == ""


def test_a_page_hears_what_is_sent_as_it_joins():
    dances = {
        "GreetDance": dance(send("${user.id}", "NextHoney"), input="__Joined__", startedBy=None),
        "ShowDance": in_browser(step("show", "page.notice", {"message": "Welcome"}), input="NextHoney"),
    }
    assert failure("<p />", ann(sees="Welcome"), dances=dances) == ""


def test_the_sender_travels_through_one_browser_dance_to_the_next():
    dances = {
        "WaveDance": dance(send("everyone", "NextHoney")),
        "HearDance": in_browser(send("here", "EmptyHoney"), input="NextHoney"),
        "ShowDance": in_browser(step("show", "page.notice", {"message": "${user.name} waves"}), input="EmptyHoney"),
    }
    steps = [bob(doesNotSee="waves"), *adds("x"), bob(sees="Ann waves")]
    assert failure(FORM, *steps, dances=dances, people={"Ann": "signedIn"}) == ""


def test_a_failed_browser_dance_undoes_its_page_state_and_sends():
    steps = [step("set", "page.set", {"text": "changed"}), send("server", "NextHoney"), *REFUSE["AddDance"]["steps"]]
    dances = {"TryDance": in_browser(*steps), "AddDance": dance(note("add", "changed"), input="NextHoney")}
    steps = [*adds("tea"), ann(sees="Not tea."), ann(doesNotSee="changed")]
    assert failure(FORM + LIST + "<p>${page.text}</p>", *steps, dances=dances, page=(shape(text=TEXT), {})) == ""


def test_a_browser_dance_reads_the_page_and_the_feeds():
    dances = {"ShowDance": in_browser(step("show", "page.notice", {"message": "${page.text} ${feeds.notes.0.text}"}))}
    parts = {"page": (shape(text=TEXT), {"text": "Green"}), "files": {"seed/notes.json": [{"text": "tea"}]}}
    assert failure(FORM, ann(press="Add"), ann(sees="Green tea"), dances=dances, **parts) == ""


def test_a_screen_cannot_send_the_hives_own_honey():
    dances = {"OpenDance": in_browser(send("server", "GoHoney", text="opened"), input="__Opened__")} | ADD
    view = f'<button onClick=${{send("__Opened__")}}>Go</button>[{LIST}]'
    assert failure(view, ann(press="Go"), ann(sees="[ opened ]"), dances=dances) == ""


def test_a_long_wait_runs_every_turn_of_a_schedule():
    tick = store("put", "put", {"record": {"id": "a", "text": "at ${now}"}})
    dances = {"TickDance": dance(tick, input=None, startedBy=None, schedule={"interval": 1000})}
    assert failure(LIST, {"wait": 5_100_500}, ann(sees="at 5100000"), dances=dances, now="1970-01-01T00:00Z") == ""


def test_a_failure_shows_the_step_the_page_and_the_trace():
    message = failure(FORM, *adds("tea"), ann(sees="Saved"), dances=REFUSE)
    assert "fails at step 3: Ann sees “Saved”." in message
    assert "The page read: “Text Add Not tea.”" in message
    assert "AddDance: no (no) [failed]" in message
