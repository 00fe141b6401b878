import io
import json
import zipfile

import pytest
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

from apps.nectar.templatetags.nectar import grams, out_of_100, shares
from apps.personal.exporting import export_account
from apps.projects.models import Project
from tests.dispatch.asking import Helper
from tests.nectar.books import finish, person, project_of, sweep
from tests.swarm.building import Page, client_of

pytestmark = pytest.mark.django_db


@pytest.fixture
def public():
    public, private = project_of("ann", goal="<b>Open</b> garden"), project_of("bo", is_listed=False, goal="Diary")
    finish(public, "bee PruneBee", "bo")
    finish(public, "bee WaterBee", "ann")
    finish(private, "screen DiaryScreenBee", "bo", "cy")
    sweep()
    return public


def test_ones_own_page_has_everything_and_the_public_one_only_listed_work(public):
    own, shown = Page(client_of("bo").get("/nectar/mine/")), Page(Client().get("/contributors/bo/"))
    for page in (own, shown):
        assert all(each in page.text for each in ("5.4\xa0g", "0.588", "24 / 100", "<b>Open</b>", "cannot be bought"))
    assert "Diary" in own.text and "Diary" not in shown.text
    given = Client().get("/api/v1/contributors/bo/").json()
    assert (given["nectar"], len(given["recent"]), "inside" in given) == (5400, 1, False)
    assert client_of("bo").get("/api/v1/me/nectar/").json()["inside"] == 6000


@pytest.mark.parametrize("prefix", ["", "/api/v1"])
def test_someone_with_no_public_work_looks_like_nobody(public, prefix):
    assert Client().get(f"{prefix}/contributors/bo/").status_code == 200
    Project.objects.filter(id=public.id).update(listing="private")
    for name in ("bo", "cy", "ann", "nobody", "%00", "x" * 5000):
        assert Client().get(f"{prefix}/contributors/{name}/").status_code == 404
    assert Client().get("/api/v1/nectar/").json()["leaders"] == []


def test_a_project_that_went_private_leaves_the_public_page_and_loses_its_name(public):
    other = project_of("dee")
    finish(other, "design", "bo")
    sweep()
    Project.objects.filter(id=public.id).update(listing="private")
    shown, own = Client().get("/api/v1/contributors/bo/").json(), client_of("bo").get("/api/v1/me/nectar/")
    assert (shown["nectar"], shown["reputation"]) == (10_800, 2400)
    assert (own.json()["nectar"], own.json()["reputation"]) == (16_200, 2780)
    assert "garden" not in own.text and "prune" not in own.text.lower()


def test_the_site_page_has_the_leaders_the_commons_and_the_founder(public):
    page = Page(Client().get("/nectar/"))
    assert "/contributors/bo/" in page.links and "/contributors/ann/" not in page.links
    assert all(each in page.text for each in ("68.6%", "30.0%", "1.4%", "cannot be bought"))


def test_the_dashboard_shows_each_contributors_nectar(build):
    Helper("vic").take(build.make_public().until("architect")).answer()
    sweep()
    page = Page(Client().get(f"/p/{build.project.slug}/"))
    assert "10.8\xa0g" in page.text and "/contributors/vic/" in page.links and "/contributors/ann/" not in page.links


def test_ones_own_data_holds_the_awards(public):
    export_account(person("bo"), file := io.BytesIO())
    mine = json.loads(zipfile.ZipFile(file).read("nectar.json"))
    assert (mine["nectar"], [each["cause"] for each in mine["awards"]]) == (5400, ["bee", "screen"])


def test_queries_do_not_grow(public):
    client = client_of("bo")

    def count():
        with CaptureQueriesContext(connection) as queries:
            for url in ("/nectar/", "/nectar/mine/", "/contributors/bo/"):
                client.get(url)
        return len(queries)

    before = count()
    for each in range(5):
        finish(project_of("ann"), "design", "bo", f"person{each}")
    sweep()
    assert count() == before


def test_amounts_are_rounded_down():
    assert (grams(1_200_000), grams(1999), grams(0)) == ("1,200\xa0g", "1.99\xa0g", "0\xa0g")
    assert (shares(9_800_999), out_of_100(9999)) == ("9.8", "99.9")
