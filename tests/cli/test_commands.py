import json
import shutil
import subprocess
import sys

import pytest
from allauth.mfa.models import Authenticator
from click.testing import CliRunner
from django.conf import settings

from apps.accounts.models import User
from apps.accounts.second_factors import passkeys_work_at
from apps.beehub.models import Artifact
from apps.cli import main as cli
from apps.projects.changes import create_project
from apps.projects.models import Project
from apps.projects.scope import across_projects
from apps.sandbox.guest import Guest
from apps.swarm.progress import Progress
from tests.apps import SAMPLES
from tests.swarm.building import ANSWERS, BEE, UNTRIMMED_BEE, Page, edited, reply


def waggle(*arguments, stdin=None):
    return CliRunner().invoke(cli.main, [str(each) for each in arguments], input=stdin, catch_exceptions=False)


@pytest.fixture
def app(tmp_path):
    return shutil.copytree(SAMPLES / "tasks", tmp_path / "app")


@pytest.fixture
def site(db, monkeypatch):
    """Commands use the test's database."""
    monkeypatch.setattr(cli, "set_up", lambda data: None)


def rewrite_plan(app, **fields):
    (app / "plan.json").write_text(json.dumps(edited("plan.json", **fields)["plan.json"]))


def test_check_reports_each_check_of_a_passing_app(app):
    result = waggle("check", app, "--json")
    report = json.loads(result.stdout)
    assert (result.exit_code, list(report), report["passed"]) == (0, ["passed", "checks", "report"], True)
    assert {tuple(check) for check in report["checks"]} == {("kind", "target", "passed", "message")}
    kinds = "format tests properties mutation suite example scenario invariants intruder crowd"
    assert {check["kind"] for check in report["checks"]} == set(kinds.split())
    assert list(report["report"]) == ["tried", "caught", "noteworthy", "unchecked"]


def test_check_ends_with_a_report_for_someone_who_reads_no_code(app):
    (app / BEE).write_text(UNTRIMMED_BEE[BEE])
    report = waggle("check", app).stdout.partition("What was tried")[2]
    assert "What was caught\n  - The part “Tidies a task title” fails" in report
    assert "What is still unchecked" in report
    assert [word for word in ("Bee", "Honey", "Dance", "{") if word in report] == []


def test_check_remembers_verdicts_unless_told_not_to(app, monkeypatch):
    first = waggle("check", app).stdout
    monkeypatch.setattr(Guest, "call", lambda *_args, **_request: 1 / 0)
    assert waggle("check", app).stdout == first
    with pytest.raises(ZeroDivisionError):
        waggle("check", app, "--fresh")


def test_check_compares_with_an_earlier_version(app, tmp_path):
    earlier = shutil.copytree(app, tmp_path / "earlier")
    (earlier / BEE).write_text(UNTRIMMED_BEE[BEE])
    result = waggle("check", app, "--against", earlier)
    assert (result.exit_code, "The earlier version gives title: “ ”." in result.stdout) == (0, True)
    (earlier / "plan.json").write_text("{")
    assert waggle("check", app, "--against", earlier).exit_code == 2


def test_check_records_scenarios_that_pass_and_overwrites_none(app):
    waggle("check", app, "--record")
    add, remove = sorted(app.glob("dances/*.test.dance.json"))
    add.write_text(edited_text := add.read_text() + "\n\n")
    remove.unlink()
    result = waggle("check", app, "--record")
    assert (result.exit_code, add.read_text(), remove.exists()) == (0, edited_text, True)
    assert "Written scenarios of single actions" in result.stdout


def test_check_exits_1_and_names_what_failed(app):
    (app / BEE).write_text(UNTRIMMED_BEE[BEE])
    result = waggle("check", app)
    assert result.exit_code == 1
    assert "FAIL tests      CleanTitleBee" in result.stdout


@pytest.mark.parametrize("path", ["missing", "plan.json", "honey"])
def test_check_exits_2_for_what_is_no_app_and_still_prints_json(app, path):
    result = waggle("check", app / path, "--json")
    report = json.loads(result.stdout)
    assert (result.exit_code, report["passed"]) == (2, False)
    assert "Give the folder" in report["checks"][0]["message"]


def test_read_prints_the_files_of_an_answer():
    result = waggle("read", "-", "--json", stdin=reply(ANSWERS["builder"]).replace("\n", "\r\n").encode("utf-8-sig"))
    assert (result.exit_code, json.loads(result.stdout)) == (0, {"files": ANSWERS["builder"], "problems": []})
    assert f"// file: {BEE}\nexport default" in waggle("read", "-", stdin=reply(ANSWERS["builder"])).stdout


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b'// file: plan.json\n{"name": ', "cut off"),
        ("// file: app.json\n{}".encode("utf-16"), "not UTF-8"),
        (b"a" + "é".encode() * 600_000, "larger than 1 MB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_read_exits_1_and_says_what_is_wrong(tmp_path, content, cause):
    (tmp_path / "answer.txt").write_bytes(content)
    result = waggle("read", tmp_path / "answer.txt", "--json")
    assert result.exit_code == 1
    assert cause in json.loads(result.stdout)["problems"][0]


def test_import_makes_its_data_folder_and_publishes(app, tmp_path):
    command = [sys.executable, "-m", "apps.cli", "import", app, "--slug", "todo", "--data", tmp_path / "data"]
    result = subprocess.run(command, capture_output=True, text=True, cwd=settings.BASE_DIR)
    assert (result.returncode, result.stderr) == (0, "")
    assert "Release 1 is published at /a/todo/" in result.stdout
    assert (tmp_path / "data/waggle.sqlite3").exists()


def test_importing_again_makes_the_next_release_and_keeps_the_audience(site, app, client):
    waggle("import", app, "--slug", "todo")
    assert client.get("/a/todo/").status_code == 200
    Project.objects.update(audience="member")
    rewrite_plan(app, name="Chores \ud800", summary="\0\ud800")
    assert "Release 2" in waggle("import", app, "--slug", "todo").stdout
    project = Project.objects.get()
    assert (project.name, project.audience, Progress(project).live.number) == ("Chores \ufffd", "member", 2)
    with across_projects():
        assert set(Artifact.objects.values_list("origin", "skill")) == {("prototype", "")}
    client.force_login(User.objects.get())
    assert "Its files were imported" in Page(client.get(f"/beekeeping/projects/project/{project.id}/change/")).text
    assert [client.get(url).status_code for url in ("/p/todo/", "/bee/todo/")] == [200, 200]


def test_a_failing_app_is_not_imported(site, app):
    (app / BEE).write_text(UNTRIMMED_BEE[BEE])
    result = waggle("import", app, "--slug", "todo")
    assert (result.exit_code, Project.objects.count()) == (1, 0)
    assert "Nothing was imported" in result.stderr


def test_an_app_that_fails_only_on_generated_inputs_is_imported_and_its_owner_is_told(site, app, client):
    (app / BEE).write_text(
        (app / BEE).read_text().replace("const title", "if (/🐝/.test(payload.title)) for (;;); const title"), "utf-8"
    )
    assert waggle("check", app).exit_code == 1
    result = waggle("import", app, "--slug", "todo")
    assert (result.exit_code, "50 million instructions" in result.stdout) == (0, True)
    client.force_login(User.objects.get())
    page = Page(client.get(f"/beekeeping/projects/project/{Project.objects.get().id}/change/"))
    assert "given title: “🐝”, it breaks down" in page.text


def test_import_leaves_someone_elses_project_alone(site, app):
    project = create_project(goal="Mine", by=User.objects.create(username="bob"), slug="todo")
    assert "Someone else's project" in waggle("import", app, "--slug", "todo").stderr
    assert Progress(project).live is None


@pytest.mark.parametrize("slug", ["", "a b", "a/b", "é", "x" * 61])
def test_import_refuses_a_slug_that_is_no_address(site, app, slug):
    assert waggle("import", app, "--slug", slug).exit_code == 2


def test_a_forgotten_password_is_replaced_from_the_terminal(site):
    User.objects.create_user("ann", password="forgotten by now")
    assert "Nobody here" in waggle("password", "bob").stderr
    assert "too short" in waggle("password", "ann", stdin="abc\n" * 2).stderr
    assert waggle("password", "Ann", stdin="a long passphrase\n" * 2).exit_code == 0
    assert User.objects.get().check_password("a long passphrase")


def test_rescue_removes_second_factors_and_says_when_there_are_none(site):
    Authenticator.objects.create(user=User.objects.create(username="ann"), type="totp", data={})
    assert waggle("rescue", "Ann").exit_code == 0
    assert not Authenticator.objects.exists()
    assert "no second step" in waggle("rescue", "ann").stderr


def test_by_default_the_links_name_a_host_where_passkeys_work(rf):
    host = next(option.default for option in cli.serve.params if option.name == "host")
    assert passkeys_work_at(rf.get("/", headers={"Host": host}))
