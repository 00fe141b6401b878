import json
import subprocess
from pathlib import Path

import httpx2
import pytest

from apps.accounts.owner import site_owner
from apps.cells.models import Cell
from apps.cli import launching
from apps.cli.prepared import FOLDER, NAMES
from apps.cli.prepared.recordings import Recording, answers_in
from apps.formats.app import App
from apps.gate.jobs import material_of, run_job, write_job
from apps.goals.models import Feature
from apps.goals.splits import approve_split, split_hash
from apps.projects.changes import changing, create_project
from apps.projects.models import Project
from apps.projects.scope import in_projects
from apps.swarm.answers import submit_answer
from apps.swarm.cards import card_holding
from apps.swarm.pipeline import advance
from apps.swarm.progress import Progress
from apps.swarm.verdicts import inspect_all
from tests.cli.test_commands import waggle
from tests.goals import growing
from tests.server import write_app
from tests.services import PATIENCE, eventually

SEEDS = Path(__file__).parent / "seeds"


@pytest.fixture
def site(db, monkeypatch):
    monkeypatch.setattr(launching, "set_up", lambda data: None)


def own_folder(path, outline=None, **changes):
    files = growing.TYPES | growing.contract(1) | growing.call(1) | growing.suite(1) | changes
    return write_app(path, growing.texts(files | {"library.json": outline or {"name": "Sums", "goal": "Ways to add"}}))


def assert_audit_passes(server):
    line = [*server.program, "audit", server.data]
    audit = subprocess.run(line, cwd=server.folder, env=server.environment, capture_output=True, text=True)
    assert audit.returncode == 0, audit.stdout + audit.stderr


def rows(project, model, **filters):
    with in_projects(project.id):
        return list(model.objects.filter(**filters))


def test_with_no_name_it_lists_them_and_touches_no_data(tmp_path):
    said = waggle("launch", "--data", tmp_path / "data").output
    assert all(name in said for name in NAMES) and "Money · Calendar" in said
    assert not (tmp_path / "data").exists()


def test_a_folder_is_launched_once_as_a_public_project(site, tmp_path):
    folder = own_folder(tmp_path / "My Sums")
    assert "“Sums” is open to volunteers at /p/my-sums/" in waggle("launch", folder).output
    again = waggle("launch", folder)
    assert again.exit_code == 0 and "already" in again.output and "start it with: waggle serve" in again.output
    project = Project.objects.get()
    assert project.is_listed and not project.is_replay
    assert [cell.label for cell in rows(project, Cell, status="open")] == ["bee Add1Bee"]
    waggle("launch", folder, "--slug", "more")
    assert Project.objects.count() == 2


def test_one_taken_address_stops_them_all(site, tmp_path):
    create_project(goal="Another", by=site_owner(), slug="b")
    result = waggle("launch", own_folder(tmp_path / "a"), own_folder(tmp_path / "b"))
    assert result.exit_code == 2 and "Another project has the address “b”" in result.output
    assert [project.slug for project in Project.objects.all()] == ["b"]


@pytest.mark.parametrize(
    ("outline", "changes", "said"),
    [
        ({"name": "Sums"}, {}, "library.json"),
        ({"name": "S", "goal": "G", "features": [{"title": "T", "goal": "G", "bees": ["NoBee"]}]}, {}, "NoBee"),
        (None, growing.suite(2), "Add2Bee"),
        (None, {"calls/add-1.json": growing.call(1)["calls/add-1.json"] | {"input": {"n": -1}}}, "Ten and 1"),
    ],
    ids=["no goal", "no such Bee", "tests with no contract", "an example that misfits"],
)
def test_an_unfit_folder_is_refused_with_its_fault(site, tmp_path, outline, changes, said):
    result = waggle("launch", own_folder(tmp_path, outline, **changes))
    assert result.exit_code == 2 and "Nothing was launched" in result.output and said in result.output
    assert not Project.objects.exists()


def test_a_wrong_name_or_option_says_what_to_give(tmp_path):
    assert ", ".join(NAMES) in waggle("launch", "app-part").output
    assert "has no library.json" in waggle("launch", tmp_path).output
    assert "exactly one" in waggle("launch", "--all", "--slug", "x").output


@pytest.mark.parametrize("name", NAMES)
def test_each_has_a_feature_that_no_shipped_answer_builds(name):
    whole = json.loads((FOLDER / name / "library.json").read_text("utf-8"))["features"]
    assert Recording(name).library().features == whole[:-1]
    assert Recording(name).tries(f"split {len(whole)}") == []


@pytest.mark.slow
@pytest.mark.parametrize("name", NAMES)
def test_a_prepared_library_can_be_built_and_its_slips_are_refused(site, name):
    """The open-ended feature is built no further than its one example."""
    assert waggle("launch", name).exit_code == 0
    project, owner, recording = Project.objects.get(), site_owner(), Recording(name)
    seed, refused = answers_in((SEEDS / f"{name}.txt").read_text("utf-8")), 0
    while cells := rows(project, Cell, status="open"):
        tries = recording.tries(label := cells[0].label) or [seed[label]]
        for text in tries:
            answer = submit_answer(card=card_holding(project, [label]), by=owner, text=text, model="recording")
            inspect_all()
            with in_projects(project.id):
                answer.refresh_from_db()
            assert answer.status == ("accepted" if text == tries[-1] else "rejected"), (label, answer.problems)
        refused += len(tries) - 1
        for feature in rows(project, Feature, state=Feature.State.PROPOSED):
            with changing(project):
                approve_split(project=project, by=owner, path=feature.path, seen_hash=split_hash(feature))
                advance(project)
        inspect_all()
    assert refused == 3 and {cell.status for cell in rows(project, Cell)} == {"done"}
    with in_projects(project.id):
        app = App.parse({each.path: each.text for each in Progress(project).unpublished.artifacts.all()})
    assert len(app.contracts) >= 9
    for bee in app.contracts:
        assert [run_job(write_job(material_of(app, bee, []), f"{n:064x}", None)) for n in range(3)] == [None] * 3, bee


@pytest.mark.slow
def test_a_running_server_shows_what_is_launched_beside_it(own_server):
    own_server.start()
    launched = own_server.run("launch", "--all")
    assert launched.stdout.count("is open to volunteers") == 3, launched.stderr
    assert own_server.run("launch", "--all").stdout.count("already") == 3
    with httpx2.Client(base_url=own_server.url, trust_env=False, timeout=PATIENCE) as visitor:
        eventually(lambda: "Fresh puzzles" in visitor.get("/directory/").text)
    assert_audit_passes(own_server)
