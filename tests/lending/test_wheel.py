"""The site's own wheel, and the command that names it. tests/operations/installed.py runs that command."""

import html
import io
import os
import re
import shlex
import subprocess
import tomllib
import zipfile
from importlib import metadata

import pytest
from django.contrib.sessions.models import Session

from apps.lending.wheel import LIST, Wheel, own_wheel
from tests.lending import listing
from tests.lending.site import library
from tests.server import ROOT, write_app
from tests.swarm.building import client_of
from tests.teams.test_invitations import invite

PROJECT = (ROOT / "pyproject.toml").read_text()


def command_in(page):
    found = re.search(r'<textarea id="command"[^>]*>(.*?)</textarea>', page)
    return found and html.unescape(found[1])


def opened(content):
    return zipfile.ZipFile(io.BytesIO(content))


@pytest.mark.django_db
def test_each_page_prints_a_command_that_names_the_sites_wheel(client):
    slug, source = library(1).slug, f"http://testserver/get/{own_wheel().digest}/{own_wheel().name}"
    for page, link in {"/bee/": "/bee/", f"/bee/{slug}/": f"/join/{slug}/", f"/join/{slug}/": f"/join/{slug}/"}.items():
        assert command_in(client.get(page).text) == f"uvx --from {source} waggle join http://testserver{link}"
    assert command_in(client_of("ann").get(f"/join/{slug}/").text).endswith("/ --account")
    assert client.get(source).content == own_wheel().content
    assert source.endswith(client.get("/get/older/waggle-0.0.1-py3-none-any.whl").url)


def test_an_invitations_page_prints_its_code_which_the_database_never_holds(build, client):
    code = invite(build).replace("-", "")
    page = client.post("/invite/", {"code": f"$({code.lower()})"}, follow=True)
    assert shlex.split(command_in(page.text))[-1] == f"http://testserver/invite/#{code}"
    assert code not in str([each.get_decoded() for each in Session.objects.all()])
    client.cookies["waggle_invitation"] = invite(build)
    assert not command_in(client.get("/invite/accept/").text)
    assert not command_in(client.post("/invite/", {"code": invite(build, role="observer")}, follow=True).text)


def test_an_installation_hands_out_the_wheel_that_it_came_from(tmp_path):
    opened(own_wheel().content).extractall(tmp_path)
    write_app(tmp_path, {"apps/other_package.py": ""})
    assert Wheel(tmp_path).content == own_wheel().content
    [package] = metadata.distributions(path=[str(tmp_path)])
    project = tomllib.loads(PROJECT)["project"]
    optional = {f"{each}; extra == 'meaning'" for each in project["optional-dependencies"]["meaning"]}
    assert set(package.requires) == {*project["dependencies"], *optional}
    assert package.metadata.get_all("Provides-Extra") == ["meaning"]


@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="It compares with what git tracks.")
def test_it_lacks_nothing_that_a_built_wheel_has_but_the_deployment():
    parts = tomllib.loads(PROJECT)["tool"]["hatch"]["build"]["targets"]["wheel"]["only-include"]
    tracked = subprocess.check_output(["git", "ls-files", *parts], cwd=ROOT, text=True).splitlines()
    wanted = {each for each in tracked if not each.startswith("config/deploy/") and (ROOT / each).exists()}
    assert {each for each in opened(own_wheel().content).namelist() if ".dist-info/" not in each} == wanted


@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="It compares with what git tracks.")
def test_the_list_of_waggles_own_files_is_up_to_date():
    assert LIST.read_text("utf-8") == listing.due(), "Run: python -m tests.lending.listing"


def test_it_holds_nothing_that_an_operator_left_in_the_checkout(tmp_path):
    def own():
        return [each for each in opened(Wheel(tmp_path).content).namelist() if ".dist-info/" not in each]

    left = ["manage.py", "notes.txt", "config/.env", "config/deploy/compose.yaml", "apps/db.sqlite3", "apps/.x/a.py"]
    write_app(tmp_path, dict.fromkeys([*left, "apps/a.py"], "") | {"pyproject.toml": PROJECT})
    (tmp_path / "apps/link.txt").symlink_to(tmp_path / "notes.txt")
    for words in (["init"], ["add", "."]):
        subprocess.run(["git", *words], cwd=tmp_path, check=True, capture_output=True)
    before = Wheel(tmp_path).digest
    write_app(tmp_path, {"config/secrets.json": "{}", "apps/a.py": "changed = True"})
    assert own() == ["apps/a.py"] and Wheel(tmp_path).digest != before


def test_a_checkout_of_another_users_still_gives_only_what_git_tracks(tmp_path, monkeypatch):
    write_app(tmp_path, {"manage.py": "", "apps/a.py": "", "pyproject.toml": PROJECT})
    for words in (["init"], ["add", "."]):
        subprocess.run(["git", *words], cwd=tmp_path, check=True, capture_output=True)
    write_app(tmp_path, {"config/secrets.json": "{}"})
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    assert [each for each in opened(Wheel(tmp_path).content).namelist() if ".dist-info/" not in each] == ["apps/a.py"]


@pytest.mark.parametrize("marks", [["manage.py"], ["manage.py", ".git/broken"], []], ids=["archive", "no git", "built"])
def test_where_git_lists_nothing_only_waggles_own_files_are_given(tmp_path, marks):
    left = ["apps/mine.py", "static/customers.json", "templates/notes.txt", "config/settings/mine.py"]
    about = "Name: waggle\nVersion: 1\nRequires-Python: >=3\n"
    installed = {
        "waggle-1.dist-info/METADATA": about,
        "waggle-1.dist-info/RECORD": ",,\n".join([*left, "apps/disk.py"]),
    }
    write_app(tmp_path, dict.fromkeys([*marks, *left, "apps/disk.py"], "") | installed | {"pyproject.toml": PROJECT})
    assert [each for each in opened(Wheel(tmp_path).content).namelist() if ".dist-info/" not in each] == [
        "apps/disk.py"
    ]
