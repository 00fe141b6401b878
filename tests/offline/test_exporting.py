"""Which apps become one file, and for whom. tests/browser/test_offline.py opens the file."""

import json
import re

import pytest

from apps.accounts.models import User
from apps.formats.app import App
from apps.hives.programs import Compiled
from apps.offline.exporting import file_of_folder
from apps.projects.changes import Refused
from apps.swarm.founding import import_app
from tests.apps import TEXT, app_files, dance, sample, shape, step
from tests.cli.test_commands import site, waggle
from tests.gate.written import check_as_written
from tests.hives.driven import Driven
from tests.swarm.building import Page, client_of

__all__ = ["site"]

HOSTILE = '</script><script src="/static/site/site.js"></script> <meta charset="utf-8"> href="/etc/passwd"'
PAGE = (shape(text=TEXT), {"text": "Blank"}, "text")
VIEW = """<h1>${page.text}</h1><ul>${feeds.notes.map((note) => html`<li>${note.text}</li>`)}</ul>
  <form onSubmit=${send("GoHoney")}><label>Words <input name="text" /></label><button>Show</button></form>
  <a href="#signin">Sign in</a><button onClick=${send("NextHoney")}>Save</button>"""
_SHOWS = dance(
    step("nap", "clock.wait", {"ms": 10}),
    step("show", "page.set", {"text": "${input.text}"}),
    runsOn="browser",
    startedBy=None,
)
_SAVES = dance(
    step("save", "file.download", {"name": "notes.json", "feed": "notes"}),
    input="NextHoney",
    runsOn="browser",
    startedBy=None,
)


def planned(files, **fields):
    return files | {"plan.json": json.dumps(json.loads(files["plan.json"]) | fields)}


_DANCES, _SEEDS = {"ShowDance": _SHOWS, "SaveDance": _SAVES}, {"seed/notes.json": [{"text": HOSTILE}]}
ALONE = planned(app_files(dances=_DANCES, page=PAGE, view=VIEW, files=_SEEDS), name=HOSTILE[:60], permissions=["files"])


def setup_in(content):
    return json.loads(re.search(r'id="setup" type="application/json">(.*?)</script>', content.decode())[1])


@pytest.mark.parametrize(
    ("files", "reason"),
    [
        (sample("wall"), "“A person posts a message” happens on the server"),
        (app_files(access={"read": ["member"], "change": []}), "decides who may see the list “notes”"),
        (app_files(page=PAGE, feeds={"mine": {"collection": "notes", "where": {"text": "${page.text}"}}}), "“mine”"),
        (planned(ALONE, permissions=["files", "email"]), "“email”"),
        ({path: text for path, text in sample("newsletter").items() if "IdsBee/" in path}, "This is a library"),
    ],
    ids=["dance", "private", "query", "permission", "library"],
)
def test_an_app_that_needs_a_server_is_told_why(files, reason):
    with pytest.raises(Refused, match=reason):
        file_of_folder(Compiled(App.parse(files), 0))


def test_the_page_and_the_api_give_the_reason(db):
    app = Driven()
    data = f"/beekeeping/projects/project/{app.project.id}/data/"
    assert "happens on the server" in Page(app.client.get(data)).text
    assert "Share its address" in Page(app.client.post(f"{data[:-5]}one-file/", follow=True)).text
    refused = app.client.post("/api/v1/projects/notes/one-file/")
    assert (refused.status_code, "happens on the server" in refused.text) == (409, True)


@pytest.mark.slow
def test_the_page_the_api_and_the_command_give_the_same_file(site, tmp_path):
    ann = client_of("ann")
    files = ALONE | {"seed/seats.json": '[{"text": "In no feed"}]'}
    owner = User.objects.get(username="ann")
    project = import_app(files=files, checks=check_as_written(files), slug="alone", by=owner).project
    response = ann.post(f"/beekeeping/projects/project/{project.id}/one-file/")
    assert response["Content-Disposition"] == 'attachment; filename="alone.html"'
    assert [each["text"] for each in setup_in(response.content)["feeds"]["notes"]["all"]] == [HOSTILE]
    assert b"In no feed" not in response.content
    assert b"This file includes quickjs" in response.content
    assert waggle("export", "alone", tmp_path / "a.html").exit_code == 0
    assert (tmp_path / "a.html").read_bytes() == ann.post("/api/v1/projects/alone/one-file/").content
    assert (tmp_path / "a.html").read_bytes() == response.content
    assert "exists already" in waggle("export", "alone", tmp_path / "a.html").stderr
    assert "cannot be written" in waggle("export", "alone", tmp_path / "a.html/b.html").stderr


@pytest.mark.slow
def test_an_app_that_may_print_can_open_the_print_dialog():
    assert b'sandbox="allow-scripts allow-forms allow-modals"' in file_of_folder(Compiled(App.parse(ALONE), 0))
