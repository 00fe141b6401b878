import pytest

from apps.formats.app import App
from apps.gate import filming
from tests.apps import app_files, dance, note, sample, step

VIEW = """<form onSubmit=${send("GoHoney")}><label>Note <input name="text" /></label><button>Add</button></form>
<button onClick=${send("NextHoney")}>Other</button>
<ul>${feeds.notes.map((each) => html`<li key=${each.id}>${each.text}</li>`)}</ul>"""
ADD = [{"who": "Ann", "fill": "Note", "with": "Milk"}, {"who": "Ann", "press": "Add"}]
OTHER = {"who": "Ann", "press": "Other"}


def strip_of(*steps, other=None, **fields):
    dances = {"AddDance": dance(note("add", "${input.text}"))} | ({"OtherDance": other} if other else {})
    return dict(filming.film(App.parse(app_files(dances=dances, view=VIEW, steps=list(steps), **fields))))["one"]


def nodes(view):
    for node in view:
        if isinstance(node, dict):
            yield node
            yield from nodes(node["children"])


def marked(shot, mark):
    return [each.get("holds", each["children"]) for each in nodes(shot["view"]) if each.get("mark") == mark]


def states(scene):
    return [(each["state"], "screen" in each) for each in scene["people"]]


def test_a_press_shows_what_was_typed_and_used_and_then_what_each_person_sees():
    [scene] = strip_of(*ADD, {"who": "Bob", "sees": "Milk"})
    ann, bob = scene["people"]
    assert marked(ann["press"], "used") == ["Milk", ["Add"]]
    assert [each["holds"] for each in nodes(ann["screen"]["view"]) if "holds" in each] == [""]
    assert (marked(ann["screen"], "used"), marked(ann["screen"], "new")) == ([], [["Milk"]])
    assert marked(bob["screen"], "seen") == [["Milk"]]
    assert not any("on" in each for each in nodes(bob["screen"]["view"]))


def test_a_screen_that_did_not_change_is_left_out_unless_someone_looks_at_it():
    strip = strip_of(
        *ADD,
        {"who": "Bob", "fill": "Note", "with": "Eggs"},
        {"who": "Bob", "doesNotSee": "Tea"},
        {"who": "Bob", "leaves": True},
        {"who": "Ann", "sees": "Milk"},
    )
    assert [states(scene) for scene in strip] == [
        [("changed", True), ("absent", False)],
        [("same", False), ("changed", True)],
        [("same", True), ("closed", False)],
    ]
    assert marked(strip[1]["people"][1]["screen"], "used") == ["Eggs"]


@pytest.mark.parametrize(
    ("doing", "refusal"),
    [
        (dance(step("no", "dance.fail", {"code": "no", "message": "Told"}), input="NextHoney"), True),
        (
            dance(step("hi", "page.notice", {"message": "Told"}), input="NextHoney", runsOn="browser", startedBy=None),
            False,
        ),
    ],
)
def test_a_refusal_is_told_from_a_notice(doing, refusal):
    [scene] = strip_of(OTHER, other=doing)
    assert scene["people"][0]["screen"]["notices"] == [{"message": "Told", "refusal": refusal}]


def test_a_notification_appears_once_in_the_scene_that_sent_it():
    tell = dance(step("tell", "notify", {"to": "${user.id}", "message": "Ping"}), input="NextHoney")
    assert [scene["people"][0]["notified"] for scene in strip_of(OTHER, *ADD, other=tell)] == [["Ping"], []]


def test_a_press_on_a_copy_shows_the_other_persons_page():
    strip = dict(filming.film(App.parse(sample("tasks"))))["private"]
    bob = strip[-1]["people"][1]
    assert (bob["press"]["on"], marked(bob["press"], "used")) == ("Ann", [["Remove"]])
    assert "Buy milk" in str(bob["press"]) and "Buy milk" not in str(bob["screen"])


def test_a_strip_ends_at_the_step_that_does_not_come_true():
    [scene] = strip_of(*ADD, wrong := {"who": "Ann", "sees": "Tea"}, {"who": "Ann", "sees": "Milk"}, *ADD)
    assert scene["failed"] and scene["steps"] == [*ADD, wrong]


@pytest.mark.parametrize(("limit", "size"), [("MOST_SCENES", 2), ("MOST_STRIP_BYTES", 3000), ("MOST_FILM_BYTES", 3000)])
def test_a_strip_stops_early_at_a_limit(monkeypatch, limit, size):
    monkeypatch.setattr(filming, limit, size)
    assert len(strip_of(*ADD * 4)) == 2


def test_every_step_of_a_rich_app_is_played_in_order():
    app = App.parse(sample("bookings"))
    for name, strip in filming.film(app):
        assert [each for scene in strip for each in scene["steps"]] == app.all("example")[name]["steps"]
        assert not any("failed" in scene for scene in strip)
