"""A small app around one Dance, for the tests of the Dance checks."""

from apps.formats.app import App
from apps.formats.check_dances import dance_problems
from apps.gate.dances import check_dances
from apps.gate.examples import Production
from tests.apps import app_files

VIEW = """<main>
  <button onClick=${send("GoHoney", { text: "Hello", room: "red" })}>Go</button>
  <button onClick=${send("GoHoney", { text: "Other", room: "blue" })}>Go elsewhere</button>
  <button onClick=${send("NextHoney", { id: "a", room: "red" })}>Next</button>
  <button onClick=${set({ rank: 2 })}>Two</button>
  ${feeds.notes.map((note) => html`<p>${note.text}</p>`)}</main>"""
PRESS, ELSEWHERE = {"who": "Ann", "press": "Go"}, {"who": "Ann", "press": "Go elsewhere"}
SEES = {"who": "Ann", "sees": "Hello"}


def notes_app(go, steps=(PRESS,), dances=(), **more):
    return app_files(dances={"GoDance": go} | dict(dances), view=VIEW, steps=list(steps), **more)


def produce(files, *, passing=True):
    app = App.parse(files)
    assert [*app.problems, *dance_problems(app)] == []
    production = Production(app)
    assert all(each.check.passed == passing for each in production.examples.values())
    return production


def verdict(files, kind, target="GoDance"):
    (check,) = (each for each in check_dances(produce(files)) if (each.kind, each.target) == (kind, target))
    return check
