"""`file.*` with no server: static checks, what a Dance may pass on, the fakes, and the files that an app writes."""

import csv
import io
import json

import pytest

from apps.cells.models import Cell
from apps.formats.app import App
from apps.formats.sentences import exceptions
from apps.gate.fakes.files import Files
from apps.gate.stages import check_format
from apps.gate.whole import check_app
from apps.swarm import briefs
from tests.apps import NUMBER, TEXT, app_files, bee, dance, sample, shape, step, store
from tests.capabilities.photos import FILE, PRIVATE, with_files
from tests.gate.written import check_as_written
from tests.runtime.server import BOB, Server

CAT = {"id": "c" * 32, "name": "cat.jpg", "type": "image/jpeg", "size": 5}
FORM = """<form onSubmit=${send("GoHoney")}><label>Photo <input type="file" name="file" /></label>
  <label>More <input type="file" name="more" multiple /></label><button>Add</button></form>
  ${feeds.notes.map((note) => [note.file, ...(note.more ?? [])].map((file) => html`<img src=${file} />`))}"""
ADD, SAVE = {"who": "Ann", "press": "Add"}, {"who": "Ann", "press": "Save"}


def upload(name, field="Photo"):
    return {"who": "Ann", "upload": name, "in": field}


def faults(files):
    return " ".join(check.message for check in check_as_written(files) if not check.passed)


def saving(given, **fields):
    fields = {"runsOn": "browser", "startedBy": None, "input": "NextHoney"} | fields
    return {"SaveDance": dance(step("save", "file.download", given), **fields)}


@pytest.mark.slow
def test_the_photo_board_passes_the_whole_gate():
    assert [check for check in check_app(sample("photos")) if not check.passed] == []


def test_the_owner_is_told_what_may_be_uploaded():
    said = " ".join(exceptions(App.parse(sample("photos"))))
    assert "People may upload pictures (such as JPEG, PNG, GIF and HEIC), of up to 15 MB each" in said


@pytest.mark.parametrize(
    ("files", "words"),
    [
        (with_files(None, permissions=[]), "“FileHoney”, which is not a Honey of this app"),
        (app_files() | {"plan.json": with_files(permissions=[])["plan.json"]}, "“files”"),
        (app_files(dances=saving({"name": "a.txt", "data": ""})), "“files”"),
        (app_files(steps=[upload("cat.jpg")]), "“files”"),
        (app_files(view='<input type="file" />'), "without the permission “files”"),
        (with_files(None, steps=[upload("cat.jpg")]), '"uploads": {"kinds": ["picture"]}'),
        (with_files(honey={"OwnHoney": shape(id=TEXT, name=TEXT, type=TEXT, size=NUMBER)}), '{"$ref": "FileHoney"}'),
        (with_files(honey={"FileHoney": shape(id=TEXT)}), "built in"),
        (with_files(files={"seed/notes.json": [{"id": "1", "file": CAT}]}), "only from an upload"),
        (with_files(dances=saving({"name": "a.html", "data": ""})), "one of: csv, json"),
        (with_files(dances=saving({"name": "a.csv"})), "Give exactly one"),
        (with_files(dances=saving({"name": "a.csv", "feed": "other"})), "in app.json: notes"),
        (with_files(dances=saving({"name": "a.txt", "data": ""}, runsOn=None)), "browser"),
        (
            with_files(view=FORM.replace("src=${file}", "src=${file?.id}"), steps=[upload("a.jpg"), ADD]),
            "the whole FileHoney",
        ),
    ],
)
def test_a_likely_mistake_is_named_with_its_cure(files, words):
    assert words in faults(files)


def test_a_webhook_cannot_bring_a_file():
    files = with_files(permissions=["files", "webhooks"])
    hooks = {"plan.json": {"paid": {"description": "payments", "signedBy": "stripe"}}, "app.json": {"paid": "GoHoney"}}
    files |= {path: json.dumps(json.loads(files[path]) | {"webhooks": each}) for path, each in hooks.items()}
    assert "cannot bring a file" in str(check_format(App.parse(files)))


def test_examples_upload_and_see_pictures_under_the_servers_rules():
    steps = [upload("cat.jpg"), upload("a.png", "More"), upload("b.png", "More"), ADD]
    steps += [{"who": "Ann", "seesPicture": name} for name in ("cat.jpg", "a.png", "b.png")]
    assert faults(with_files(view=FORM, access=PRIVATE, steps=steps)) == ""
    steps += [{"who": "Bob", "seesPicture": "cat.jpg"}]
    assert "The pictures there are: none" in faults(with_files(view=FORM, access=PRIVATE, steps=steps))


def test_an_example_cannot_send_the_file_on_another_persons_page():
    view = (
        FORM + """${feeds.notes.map(({ file }) => html`<button onClick=${send("GoHoney", { file })}>Copy</button>`)}"""
    )
    steps = [upload("cat.jpg"), ADD, {"who": "Bob", "on": "Ann", "press": "Copy"}]
    steps += [{"who": "Bob", "sees": "That file is not available"}, {"who": "Bob", "doesNotSeePicture": "cat.jpg"}]
    assert faults(with_files(view=view, access=PRIVATE, steps=steps)) == ""


@pytest.mark.parametrize("kind", [Cell.Kind.TESTS, Cell.Kind.BEE])
def test_the_card_for_a_bee_that_takes_a_file_says_what_one_is(kind, monkeypatch):
    monkeypatch.setattr(briefs, "_suite", lambda *_given: {})
    files = with_files(files=bee("TakeBee", "") | bee("OtherBee", "", "DropHoney", "DropHoney"))
    take, other = (
        briefs.brief_for(Cell(kind=kind, subject=name), App.parse(files), files).task
        for name in ("TakeBee", "OtherBee")
    )
    assert 'FileHoney is built in: `{"type": "object"' in take
    assert "FileHoney" not in other


def server_with(body, then):
    adding = dance(step("make", "MakeBee"), then, input="NextHoney")
    made = bee("MakeBee", body, takes="NextHoney")
    files = with_files(
        access=PRIVATE, dances={"MakeDance": adding}, honey={"NextHoney": shape(text=TEXT, file=FILE)}, files=made
    )
    return Server(files=files)


@pytest.mark.parametrize(
    "then",
    [
        store("keep", "add", {"record": {"file": "${steps.make.file}", "owner": "${user.id}"}}),
        step("pass", "hive.send", {"to": "here", "honey": {"type": "GoHoney", "payload": "${steps.make}"}}),
        step("nap", "clock.wait", {"ms": 10}),
    ],
    ids=["store", "send", "wait"],
)
def test_a_bee_cannot_make_a_file_out_of_words_or_alter_one(then):
    server = server_with("return { file: { ...payload.file, ...JSON.parse(payload.text) } };", then)
    assert server.send(file=CAT) is None
    assert "not available" in server.send("NextHoney", BOB, text=json.dumps(CAT))
    assert "not available" in server.send("NextHoney", text='{"name": "cat.exe"}', file=CAT)
    assert len(server.notes) == 1
    assert server.send("NextHoney", text="{}", file=CAT) is None


def test_a_dance_keeps_the_files_of_a_record_that_it_changes_and_those_that_it_waited_with():
    later = dance(
        step("nap", "clock.wait", {"ms": 10}),
        store("add", "add", {"record": {"file": "${input.file}"}}),
        store("name", "update", {"where": {}, "set": {"text": "all"}}),
        input="NextHoney",
    )
    server = Server(files=with_files(dances={"LaterDance": later}, honey={"NextHoney": shape(file=FILE)}))
    server.send(file=CAT | {"id": "d" * 32})
    server.send("NextHoney", file=CAT)
    server.wait(10)
    assert [(each["text"], each["file"]["id"][0]) for each in server.notes] == [("all", "d"), ("all", "c")]


@pytest.fixture
def written(monkeypatch):
    """What a browser is given to save, for a `file.download` with these fields."""

    def write(given):
        saved, call = [], Files.call
        monkeypatch.setattr(Files, "call", lambda *taken: saved.append(taken[-1]) or call(*taken))
        view = """<button onClick=${send("NextHoney")}>Save</button>"""
        assert faults(with_files(dances=saving(given), view=view, steps=[SAVE])) == ""
        return saved[0]

    return write


def test_csv_keeps_every_text_and_runs_none(written):
    plain = ['a "b", c', "two\nlines", "汉字", "", "well-known", "ann@example.com"]
    formulas = ["=1+1", "+1", "-1+2", "@SUM(A1)", " =1", "＝1", '"=1']
    rows = [{"=text": each, "n": -5} for each in (*plain, *formulas, "a;=1", "\t=1")]
    saved = written({"name": "../a:b.csv", "data": rows})
    assert saved["name"] == ".._a_b.csv"
    heading, *read = csv.reader(io.StringIO(saved["text"], newline=""))
    assert heading == ['\ufeff"\'=text"', "n"]
    assert [text for text, _n in read] == [*plain, *(f"'{each}" for each in formulas), "a;'=1", "'\t'=1"]
    assert {number for _text, number in read} == {"-5"}


def test_json_holds_only_the_columns_asked_for(written):
    saved = written({"name": "a.json", "data": [{"a": 1, "b": 2}], "columns": ["b"]})
    assert json.loads(saved["text"]) == [{"b": 2}]


def test_nothing_is_saved_before_a_person_uses_a_control():
    dances = saving({"name": "a.txt", "data": "Hello"}, input="__Opened__")
    steps = [{"who": "Ann", "downloaded": "a.txt"}]
    assert "Their downloads are: none" in faults(with_files(dances=dances, steps=steps))
