import pytest

from apps.catalogue import views
from apps.catalogue.fields import in_words
from apps.catalogue.listing import set_listed, stock_all
from apps.swarm.founding import import_app
from tests.catalogue.hub import NEWER_BEE, bee_of, name_of, published, republished, reusing
from tests.gate.written import check_as_written
from tests.swarm.building import BEE, FILES, HIDDEN, Build, Page

REFERENCE = {"bees/CleanTitleBee/reference.js": FILES[BEE] + "// The solution"}


def test_a_visitor_finds_a_bee_and_reads_all_but_its_secrets(build, client):
    source = published(build.until("live", tester=REFERENCE))
    url = bee_of(source).get_absolute_url()
    assert url in Page(client.get("/beehub/", {"q": "tidy", "kind": "bee", "honey": "TitleHoney"})).links
    page, told = client.get(url), client.get(f"/api/v1{url}")
    for said in ("Spaces at both ends are removed.", "text, at most 200 characters", "MIT", "ann", name_of(source)):
        assert said in page.text and said in told.text
    assert "Given title: “  Buy milk”, it gives title: “Buy milk”." in told.json()["tests"]
    secrets = [*HIDDEN, "Buy milk  ", "The solution", "holds: (input"]
    assert not [each for each in secrets if each in page.text + told.text]
    everything = client.get("/api/v1/beehub/").json()["results"]
    assert {each["kind"] for each in everything} == {"bee", "honey", "dance"}
    for each in everything:
        assert each["description"] in Page(client.get(each["page"])).text
    assert url in Page(client.get(url.replace("bee/CleanTitleBee", "dance/AddTaskDance"))).links


@pytest.mark.parametrize("act", ["make_private", "delete"])
@pytest.mark.slow
def test_nothing_is_left_to_see_once_a_project_is_private_or_deleted(source, act):
    url = bee_of(source).get_absolute_url()
    lists = [f"{root}/beehub/{query}" for root in ("", "/api/v1") for query in ("", "?q=title", "?honey=TitleHoney")]
    assert all("CleanTitleBee" in source.client.get(each).text for each in lists)
    source.act(act, confirm=source.project.slug)
    assert not any("CleanTitleBee" in source.client.get(each).text for each in lists)
    assert {source.client.get(each).status_code for each in (url, f"{url}?version=1", f"/api/v1{url}")} == {404}


@pytest.mark.slow
def test_odd_questions_get_plain_answers_and_pages_lead_on(source, client, monkeypatch):
    for odd in ("\0", "9" * 5000, "-1", "²", "<b>"):
        asked = dict.fromkeys(("q", "kind", "honey", "before", "version"), odd)
        assert client.get("/beehub/", asked).status_code == 200
        assert client.get(bee_of(source).get_absolute_url(), asked).status_code == 404
    monkeypatch.setattr(views, "MOST_FOUND", 4)
    first = client.get("/beehub/")
    second = client.get("/beehub/", {"before": first.context["older"]})
    assert len({*first.context["items"], *second.context["items"]}) == 7 and not second.context["older"]


@pytest.mark.slow
def test_an_imported_app_is_never_listed(build, client):
    release = import_app(files=FILES, checks=check_as_written(FILES), slug="imported", by=build.owner)
    Build(project=release.project).make_public()
    stock_all()
    assert "imported" in client.get("/directory/").text and "BeeHub is still empty" in client.get("/beehub/").text


@pytest.mark.slow
def test_a_page_shows_each_version_and_only_public_users(source, client):
    second, url = reusing(source).until("live"), bee_of(source).get_absolute_url()
    assert second.project.slug not in Page(client.get(url)).text and "0 other public" in client.get(url).text
    second.make_public()
    assert f"/p/{second.project.slug}/" in Page(client.get(url)).links
    republished(source)
    assert client.get(f"/api/v1{url}").json()["files"][BEE] == NEWER_BEE[BEE]
    old = client.get(f"/api/v1{url}", {"version": 1}).json()
    assert (old["files"][BEE], old["is_current"], old["reuse"]) == (FILES[BEE], False, "")
    assert "no longer publishes this version" in client.get(url, {"version": 1}).text
    set_listed([bee_of(source)], False)
    assert "It is delisted" in client.get(url).text


@pytest.mark.parametrize(
    ("schema", "words"),
    [
        ({"type": ["integer", "null"], "minimum": 0}, "a whole number or nothing, 0 or more"),
        ({"type": "string", "enum": ["a", "b"]}, "“a” or “b”"),
        ({"type": "array", "items": {"$ref": "TaskHoney"}, "uniqueItems": False}, "a list (TaskHoney)"),
        ({"type": "object", "additionalProperties": {"type": "boolean"}}, "a group (any name: yes or no)"),
        ({"anyOf": [{"const": 1}, {"properties": {"dueAt": {"type": "number"}}, "type": "object"}]}, "1 or a group"),
    ],
)
def test_a_type_is_put_in_words(schema, words):
    assert in_words(schema).startswith(words)
