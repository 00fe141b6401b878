"""`waggle join` and `waggle leave`, with Django's test client in place of the network."""

import json
from functools import partial
from types import SimpleNamespace

import httpx2
import pytest
from click.testing import CliRunner
from django.core.cache import cache
from django.test import Client

from apps.accounts.guests import guests
from apps.accounts.models import User
from apps.cli import consent, devices, enlisting
from apps.cli.main import main
from apps.client import projects, settings
from apps.client.desk import Desk, Task
from apps.client.mcp import owning
from apps.guards import sweeping
from apps.identity import pairings
from apps.identity.devices import revoke_every_key
from apps.projects.access import part_in
from apps.projects.scope import across_projects
from apps.signing.client import Failure
from apps.teams.invitations import accept, invite, still_open
from tests.client.desks import Lender, Line, reply
from tests.goals.growing import code
from tests.identity.signing import URL
from tests.lending.site import library

pytestmark = pytest.mark.django_db


@pytest.fixture(autouse=True)
def line(monkeypatch):
    cache.clear()
    line = Line()
    monkeypatch.setattr(httpx2, "Client", partial(httpx2.Client, transport=httpx2.MockTransport(line)))
    return line


@pytest.fixture(autouse=True)
def config(tmp_path):
    (config := tmp_path / ".claude.json").write_text('{\n  "theme": "dark"\n}\n')
    return config


@pytest.fixture
def project():
    return library(1)


@pytest.fixture
def waggle(monkeypatch):
    def run(*words, typing=None):
        monkeypatch.setattr(consent, "has_terminal", lambda: typing is not None)
        return CliRunner().invoke(main, words, input=typing, catch_exceptions=False)

    return run


@pytest.fixture
def ann(monkeypatch):
    """She types the code that the terminal shows."""
    ann = User.objects.create_user("ann")
    clock = SimpleNamespace(sleep=lambda _seconds: pairings.confirm(pairings.waiting().get(), by=ann, name="Desk"))
    monkeypatch.setattr(devices, "time", clock)
    return ann


def link(project):
    return f"{URL}/join/{project.slug}/"


def invitation(project, role="member"):
    with across_projects():
        return invite(project=project, by=project.memberships.get(role="owner").user, role=role)


def everything(folder):
    return {each: each.read_bytes() for each in folder.rglob("*") if each.is_file() and each.suffix != ".lock"}


def unplug(request):
    raise httpx2.ConnectError("No route")


@pytest.mark.parametrize("typing", [None, "n\n", "\n", ""])
def test_nothing_changes_without_a_yes(waggle, project, tmp_path, config, typing):
    before, result = everything(tmp_path), waggle("join", link(project), typing=typing)
    assert result.exit_code == 1 and "strangers" in result.output and str(config) in result.output
    assert everything(tmp_path) == before and not guests().exists()


def test_a_guest_joins_once_and_leaves_with_their_key(waggle, project, home, tmp_path, config):
    (codex := tmp_path / "bin/codex").parent.mkdir()
    codex.touch(0o755)
    before, result = config.read_text(), waggle("join", link(project), "--preset", "night", typing="y\n")
    assert result.exit_code == 0 and f"joined “Sums” as {guests().get().username}" in result.output
    assert "Claude Code / Codex" in result.output and not (tmp_path / ".gemini").exists()
    assert json.loads(config.read_text())["mcpServers"]["waggle"]["args"][-1] == "mcp"
    assert settings.load(home) == settings.PRESETS["night"]

    joined, again = everything(tmp_path), waggle("join", link(project))
    assert (again.exit_code, everything(tmp_path)) == (0, joined) and "already" in again.output
    assert (waggle("leave").exit_code, everything(tmp_path)) == (1, joined)

    assert waggle("leave", "--yes").exit_code == 0
    assert config.read_text() == before and not (tmp_path / ".codex/config.toml").exists()
    assert not projects.chosen(home) and "no project" in waggle("leave").output
    assert waggle("join", project.slug, "--site", URL, "--yes", "--agent", "none").exit_code == 0
    assert guests().count() == 1 and config.read_text() == before


def test_the_agents_keep_waggle_until_the_last_project_is_left(waggle, project, home, config):
    other = library(2, name="More")
    assert link(other).replace("/join/", "/p/") in waggle("join", f"{URL}/bee/", "--yes").output
    assert waggle("join", f"{URL}/bee/", typing="1\ny\n").exit_code == 0
    assert len(projects.chosen(home)) == 1
    assert [waggle("join", link(each), "--yes").exit_code for each in (project, other)] == [0, 0]
    assert "Say which" in waggle("leave", "nothing", "--yes").output
    waggle("leave", "sums", "--yes")
    assert [each.name for each in projects.chosen(home)] == ["More"] and "waggle" in config.read_text()
    waggle("leave", link(other), "--yes")
    assert "waggle" not in config.read_text()


def test_a_damaged_file_does_not_hold_up_the_other_agents(waggle, project, tmp_path, config):
    config.write_text("{")
    result = waggle("join", link(project), "--yes", "--agent", "claude", "--agent", "gemini")
    assert result.exit_code == 1 and result.output.count("is damaged") == 1
    assert config.read_text() == "{" and "waggle" in (tmp_path / ".gemini/settings.json").read_text()


@pytest.mark.parametrize(
    "form", ["--invite {code} --site {site}", "--invite {site}/invite/#{code}", "{site}/invite/#{code}"]
)
def test_an_invitation_pairs_the_device_and_works_twice(waggle, ann, home, tmp_path, form):
    words = form.format(site=URL, code=invitation(project := library(1, is_public=False))).split()
    assert waggle("join", *words).exit_code == 1 and not part_in(ann, project)
    assert "joined “Sums” as ann" in waggle("join", *words, "--yes").output
    assert part_in(ann, project) == "member" and projects.chosen(home)[0].is_private and not guests().exists()
    joined = everything(tmp_path)
    assert "already" in waggle("join", *words, "--yes").output and everything(tmp_path) == joined


def test_the_invitation_may_be_accepted_in_the_browser_while_the_terminal_waits(waggle, ann, line):
    code = invitation(project := library(1, is_public=False))

    def press(request):
        if request.url.path.endswith("/pairings/"):
            accept(invitation=still_open(project=project), by=ann)

    line.fault = press
    assert "joined “Sums” as ann" in waggle("join", f"{URL}/invite/#{code}", "--yes").output


def test_an_account_can_be_used_and_a_revoked_key_replaced(waggle, ann, project):
    assert "as ann" in waggle("join", link(project), "--account", "--yes").output
    revoke_every_key(ann)
    assert "revoked" in waggle("join", link(project), "--yes").output
    assert "as ann" in waggle("join", link(project), "--account", "--yes").output


def test_a_guest_who_is_invited_signs_up_and_keeps_their_key(waggle, project, home, line, monkeypatch):
    waggle("join", link(project), "--yes")
    key, private, said = home.keyring.find(URL).key.id, library(2, name="Ours", is_public=False), []

    def sign_up(_seconds):
        password = "a long enough secret"
        (browser := Client()).post("/guest/", {"code": next(each for each in said if each.startswith("    ")).strip()})
        browser.post("/accounts/signup/", {"username": "bob", "password1": password, "password2": password})
        assert not guests().exists()

    monkeypatch.setattr(enlisting, "say", lambda *lines: said.extend(each for each in lines if " + " not in each))
    monkeypatch.setattr(enlisting, "time", SimpleNamespace(sleep=sign_up, monotonic=lambda: 0))
    assert waggle("join", "--invite", invitation(private), "--site", URL, "--yes").exit_code == 0
    assert part_in(User.objects.get(username="bob"), private) == "member" and home.keyring.find(URL).key.id == key


def test_bad_input_gets_one_line_and_changes_nothing(waggle, line, tmp_path):
    private, before = library(1, is_public=False), everything(tmp_path)

    def said(*words):
        result = waggle("join", *words, "--yes")
        assert (result.exit_code, result.output.count("\n"), everything(tmp_path)) == (1, 1, before)
        return result.output

    assert "Say what to join" in said()
    assert "--site" in said("--invite", "ABCDE-FGHJK")
    assert "names no project" in said(f"{URL}/accounts/")
    assert "No public project" in said(URL)
    assert "--account" in said(link(private))
    assert "wrong, used up" in said(f"{URL}/invite/#ABCDE-FGHJK")
    assert "observer" in said(f"{URL}/invite/#{invitation(private, 'observer')}")
    line.fault = lambda request: httpx2.Response(429, json={"code": "too_often", "message": "Wait\x1b[2J\na bit."})
    assert "Wait [2J a bit." in said(link(private))
    line.fault = unplug
    assert "cannot be reached" in said(link(private))


def test_leaving_gives_back_the_card(waggle, project, home, tmp_path):
    waggle("join", link(project), "--yes")
    with Desk(home, *projects.chosen(home)) as desk, Lender(tmp_path / "other", project).desk() as other:
        assert isinstance(desk.next(), Task) and not isinstance(other.next(), Task)
        waggle("leave", "--yes")
        assert isinstance(other.next(), Task)


def test_leaving_with_a_revoked_key_keeps_the_unsent_answer_and_says_so(waggle, project, home):
    waggle("join", link(project), "--yes")
    with Desk(home, *projects.chosen(home)) as desk:
        task = desk.next()
        desk.client.call("DELETE", "me/device/")
        with pytest.raises(Failure):
            desk.submit(task, reply(code(1)))
    assert "It is kept" in waggle("leave", "--yes").output
    assert not projects.chosen(home) and list(home.folder.rglob("kept-*"))


@pytest.fixture
def guard(waggle, project, home, tmp_path):
    """A desk of the home that has joined, with a sealed verdict."""
    with Lender(tmp_path / "builder", project).desk() as builder:
        builder.submit(builder.next(), reply(code(1)))
    sweeping.sweep()
    waggle("join", link(project), "--yes", "--preset", "light")
    with Desk(home, *projects.chosen(home)) as desk:
        assert desk.next().code == "guarded" and desk.finish(0) == 1
        yield desk


@pytest.mark.slow
def test_leaving_waits_until_the_sealed_verdicts_are_revealed(waggle, guard, line, home, config, monkeypatch):
    line.fault = unplug
    assert "You have not left" in waggle("leave", "--yes").output
    assert projects.chosen(home) and "waggle" in config.read_text()
    line.fault = None
    monkeypatch.setattr("apps.guards.verdicts._seconds_to_wait", lambda *_seat: 0)
    assert waggle("leave", "--yes").exit_code == 0
    line.fault = unplug
    assert guard.finish(0) == 0 and not projects.chosen(home)


@pytest.mark.slow
def test_a_dead_site_can_be_left_by_force_and_the_verdict_is_kept(waggle, guard, line, home):
    line.fault = unplug
    assert waggle("leave", "--yes", "--force").exit_code == 0 and not projects.chosen(home)
    line.fault = None
    assert guard.finish(0) == 1


@pytest.mark.parametrize("has_joined", [True, False])
def test_leaving_everything_ends_the_leave_to_start_projects(waggle, project, home, has_joined):
    owning.set_allowed(home, URL, is_allowed=True)
    if has_joined:
        other = library(2, name="More")
        for each in (project, other):
            waggle("join", link(each), "--yes")
        assert waggle("leave", other.slug, "--yes").exit_code == 0
    assert waggle("leave", typing="n\n").exit_code == 1 and owning.allowed_sites(home) == [URL]
    assert f"{URL}/accounts/devices/" in waggle("leave", "--yes").output and not owning.allowed_sites(home)


@pytest.mark.parametrize("words", [[f"{URL}/invite/#\udcff"], ["--invite", "\udcff", "--site", URL]])
def test_an_invitation_in_another_encoding_gives_one_line(waggle, words):
    result = waggle("join", *words, "--yes")
    assert (result.exit_code, len(result.output.splitlines())) == (1, 1)
