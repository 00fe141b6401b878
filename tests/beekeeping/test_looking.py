import json
import subprocess

import pytest
from django.test import Client

from apps.accounts.models import User
from apps.beekeeping import films
from apps.projects.models import Membership
from apps.projects.scope import in_projects
from apps.swarm.founding import import_app
from tests.apps import app_files
from tests.gate.written import check_as_written
from tests.swarm.building import Page, client_of

pytestmark = pytest.mark.django_db

WAITING = "acting the examples out"


class Imported:
    def __init__(self, **fields):
        self.client, owner = client_of("ann"), User.objects.get(username="ann")
        files = app_files(**fields)
        self.project = import_app(files=files, checks=check_as_written(files), slug="notes", by=owner).project
        self.url = f"/beekeeping/projects/project/{self.project.id}/"

    def get(self, page="examples/one/", *, htmx=False):
        return self.client.get(self.url + page, headers={"HX-Request": "true"} if htmx else {})


@pytest.fixture
def plays(monkeypatch):
    """Each time that a child process was started."""
    started, run = [], subprocess.run
    monkeypatch.setattr(subprocess, "run", lambda *words, **options: started.append(words) or run(*words, **options))
    return started


def test_only_the_owner_may_look():
    app, member = Imported(), client_of("member")
    with in_projects(app.project.id):
        Membership.objects.create(project=app.project, user=User.objects.get(username="member"), role="member")
    for page in ("examples/", "examples/one/", "together/"):
        people = (Client(), client_of("stranger"), member, app.client)
        assert [each.get(app.url + page).status_code for each in people] == [302, 404, 404, 200]
    assert app.get("examples/two/").status_code == 404
    assert "There is no preview" in app.get("together/").text


def test_a_release_is_played_once_and_its_screens_reach_the_page_only_as_data(plays):
    hostile = "</script><marquee>\ud800"
    example = json.dumps({"title": hostile, "steps": [{"who": hostile, "doesNotSee": hostile}]})
    app = Imported(
        view='<kbd>${"</script><marquee>"}</kbd>',
        files={"style.css": "/*</script><marquee>*/", "examples/a?b #.json": example},
    )
    assert WAITING in app.get().text and plays == []
    app.get(htmx=True)
    links = [link.removeprefix(app.url) for link in Page(app.get("examples/")).links if "/examples/" in link]
    assert len(links) == 2
    for link in ("examples/", *links):
        page = Page(app.get(link, htmx=True))
        assert "app-screen" in page.tags and not {"kbd", "marquee"} & set(page.tags)
        assert WAITING not in page.text
    assert len(plays) == 1


def test_a_request_does_not_wait_while_another_app_is_played(plays):
    app = Imported()
    with films._filming:
        assert WAITING in app.get(htmx=True).text
    assert plays == []


def test_an_app_that_takes_too_long_is_stopped_and_its_steps_are_still_listed(plays, monkeypatch):
    monkeypatch.setattr(films, "TIME_LIMIT_SECONDS", 0.01)
    app = Imported()
    for _visit in range(2):
        text = Page(app.get(htmx=True)).text
        assert "could not draw this example" in text and "Ann does not see “Nothing”." in text
    assert len(plays) == 1


def test_examples_that_were_finished_outlast_the_time_limit(monkeypatch):
    def cut_off(words, **options):
        raise subprocess.TimeoutExpired(words, 1, output=b'["one", []]\n["two", [{"st')

    monkeypatch.setattr(subprocess, "run", cut_off)
    assert Imported().get(htmx=True).context["showing"].film == {"one": []}


def test_examples_are_sentences_until_the_app_is_built(build):
    url = build.admin_url.replace("change/", "examples/")
    assert "No examples yet" in build.page(url).text
    text = build.until("approve").page(f"{url}private/").text
    assert "not built yet" in text and "Ann presses “Add”." in text and WAITING not in text
    text = build.until("publish").page(f"{url}private/").text
    assert "on preview" in text and WAITING in text and "has been changed" not in text


def test_an_imported_app_offers_no_way_to_ask_for_a_change():
    page = Imported().client.get("/a/notes/")
    assert "Manage" in page.text and "Ask for a change" not in page.text
