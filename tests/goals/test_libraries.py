import io
import json
import shutil
import subprocess
import zipfile

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from apps.cells.models import Cell
from apps.formats.files import read_folder
from apps.gate.whole import check_app
from apps.hives.models import Hive, Release
from apps.projects.changes import Refused
from apps.projects.scope import in_projects
from apps.records.exporting import export_folder
from apps.registry.models import Entry
from apps.review.queue import platform_fault
from apps.review.suites import hidden_tests
from apps.swarm import verdicts
from apps.swarm.answers import submit_answer
from apps.swarm.pipeline import advance
from tests.goals.growing import Tree, code, contract, design, honey, split
from tests.swarm.building import gate_in_process, reply

pytestmark = pytest.mark.usefixtures("quick_gate")


def designing():
    """Feature 1 is designed, and feature 2 waits for its Architect."""
    tree = Tree.split_in_two()
    tree.accept("split 2", split())
    tree.accept("design 1", design(1))
    return tree


def test_a_design_is_held_to_its_calls_and_kept_from_other_features():
    tree = designing()
    assert "honey/NumberHoney.json" in tree.card_of("design 2").text
    for files, said in [
        (design(2), "Add3Bee/contract.json: An example calls this Bee"),
        (design(1, 2, 3), "Another feature has a Bee of this name"),
        ({"honey/NumberHoney.json": honey(5)}, "Another feature uses this type"),
        (design(*range(2, 15)), "at most 12 Bees"),
    ]:
        assert said in " ".join(tree.answer("design 2", files).problems)
    tree.accept("design 2", {f"bees/Add{k}Bee/contract.json": {"delete": True} for k in range(4, 15)})
    assert tree.labels() == {"tests Add1Bee", "tests Add2Bee", "tests Add3Bee"}


def test_of_two_designs_at_the_gate_together_only_one_gets_a_name():
    tree = Tree.split_in_two()
    tree.accept("split 2", split())
    tree.add("bob").post(tree.bee_url, {"card": tree.card_of("design 1").id, "answer": reply(design(1, 7))})
    assert "Another feature has a Bee of this name" in tree.answer("design 2", design(2, 3, 7)).problems[0]
    assert [cell.feature for cell in tree.rows(Cell, subject="Add7Bee")] == ["1"]
    lost = json.loads(Entry.objects.filter(kind="cell.checked").latest("number").body.text)
    assert (lost["cell"], lost["status"], "failed" in lost) == ("design 2", "open", False)


def test_a_bee_is_held_to_its_calls_as_well_as_its_tests():
    tree = Tree.launched([1])
    assert "Ten and 1" in tree.answer("bee Add1Bee", code(1, "payload.n === 10 ? 0 : payload.n + 1")).problems[0]


def test_a_wrong_call_stops_only_its_bee_until_the_owner_removes_it():
    tree = Tree.launched([1], [2])
    tree.answer("bee Add1Bee", {"bees/Add1Bee/dispute.json": {"test": "Ten and 1", "reason": "It is twelve."}})
    assert (tree.labels("stuck"), tree.labels()) == ({"bee Add1Bee"}, {"bee Add2Bee"})
    tree.press_at("1", act="remove_call", name="add-1")
    assert "Ten and 1" not in tree.card_of("bee Add1Bee").text
    assert list(tree.feature("").examples) == ["calls/add-2.json"]
    tree.finish().press(act="publish_library")
    assert "Ten and 1" not in tree.page(tree.url("library/")).text


def test_a_disputed_test_is_ruled_on_while_the_rest_goes_on():
    tree = Tree.launched([1, 2])
    tree.answer("bee Add1Bee", {"bees/Add1Bee/dispute.json": {"test": "From 0", "reason": "Zero is special."}})
    assert (tree.next, tree.labels()) == ("card", {"ruling Add1Bee", "bee Add2Bee"})
    tree.press(test_is_wrong="yes")
    assert tree.labels() == {"tests Add1Bee", "bee Add2Bee"}
    assert tree.finish().next == "publish"


def test_a_reviewers_failing_case_reopens_its_bee():
    tree = Tree.launched([1])
    tree.accept("bee Add1Bee", code(1))
    case = {"bee": "Add1Bee", "description": "Five", "input": {"n": 5}, "output": {"n": 7}}
    tree.accept("review", {"review.json": {"summary": "One doubt.", "cases": [case]}})
    assert (tree.labels(), tree.rows(Release)) == ({"bee Add1Bee"}, [])


def test_a_change_builds_only_the_bees_that_it_touches_and_waits_to_be_published():
    tree = Tree.launched([1, 2], [3]).finish()
    tree.press(act="publish_library")
    tree.press_at("1", {"words": "Add seven too"}, act="redesign")
    assert tree.labels() == {"design 1"} and "Add seven too" in tree.card.text
    tree.accept("design 1", contract(7))
    assert tree.labels() == {"tests Add7Bee"}
    assert tree.finish().next == "publish"
    assert "Add7Bee" not in tree.page(tree.url("library/")).text
    tree.press(act="publish_library")
    assert "Add7Bee" in tree.page(tree.url("library/")).text


def test_a_feature_that_waggle_could_not_check_waits_for_the_owners_word(monkeypatch):
    def failing_on_the_whole(jobs, known):
        return ([platform_fault()], {}) if jobs[0]["stage"] == "whole" else gate_in_process(jobs, known)

    tree = Tree.launched([1], [2])
    monkeypatch.setattr(verdicts, "run_gate", failing_on_the_whole)
    tree.accept("bee Add1Bee", code(1))
    monkeypatch.setattr(verdicts, "run_gate", gate_in_process)
    assert (tree.finish().states["1"], tree.next) == ("interrupted", "interrupted")
    tree.press(act="check_library")
    assert tree.finish().next == "publish"


def test_only_the_release_that_was_seen_is_published_and_never_as_an_app():
    tree = Tree.launched([1]).finish()
    press = tree.page(tree.admin_url).press_for(act="publish_library")
    for wrong in ({"hash": "0"}, {"release": 2}, {"act": "publish", "audience": "visitor"}):
        assert tree.client.post(tree.admin_url, press | wrong).status_code == 400
    tree.act("redesign", words="Not yet")
    assert tree.client.post(tree.admin_url, press).status_code == 400
    assert tree.client.get(tree.url("library/download/")).status_code == 404
    assert not tree.rows(Hive)


def test_the_download_and_the_export_are_one_folder_that_passes_the_gate(tmp_path):
    tree = Tree.launched([1, 2], slug="sums").finish()
    with pytest.raises(Refused, match="has not been published"):
        export_folder(tree.project, tmp_path / "export", by=tree.owner)
    assert tree.press(act="publish_library").url == tree.url("library/")
    zipfile.ZipFile(io.BytesIO(tree.client.get(tree.url("library/download/")).content)).extractall(tmp_path)
    export_folder(tree.project, tmp_path / "export", by=tree.owner)
    files = read_folder(tmp_path / "sums")
    assert files == read_folder(tmp_path / "export") == tree.files
    assert all(check.passed for check in check_app(files))
    wrong = files | {"calls/add-1.json": files["calls/add-1.json"].replace("11", "12")}
    assert not all(check.passed for check in check_app(wrong))


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("node"), reason="It needs Node.js")
def test_the_sample_on_a_librarys_page_runs(tmp_path):
    tree = Tree.launched([1], slug="sums").finish()
    tree.press(act="publish_library")
    zipfile.ZipFile(io.BytesIO(tree.client.get(tree.url("library/download/")).content)).extractall(tmp_path)
    (tmp_path / "sums/use.js").write_text(tree.client.get(tree.url("library/")).context["usage"])
    assert subprocess.check_output(["node", tmp_path / "sums/use.js"], text=True) == "{ n: 11 }\n"


def test_a_bee_costs_the_same_few_queries_in_a_library_of_any_size():
    def cost(tree):
        with CaptureQueriesContext(connection) as queries:
            submit_answer(card=tree.card_of("bee Add1Bee"), by=tree.owner, text=reply(code(1)))
            verdicts.inspect_all()
        assert "bee Add1Bee" in tree.labels("done")
        return len(queries)

    small, large = Tree.launched([1, 2]), Tree.launched(*(range(at, at + 12) for at in (1, 13, 25)))
    assert cost(small) == cost(large)
    with CaptureQueriesContext(connection) as queries:
        advance(large.project)
    assert len(queries) <= 7


def test_the_download_has_no_hidden_test_while_its_bee_is_built_again():
    def downloaded():
        archive = zipfile.ZipFile(io.BytesIO(tree.client.get(tree.url("library/download/")).content))
        return [json.loads(archive.read(f"sums/bees/Add{k}Bee/tests.json"))["examples"] for k in (1, 2)]

    tree = Tree.launched([1, 2], slug="sums").finish()
    tree.press(act="publish_library")
    whole, other = downloaded()
    with in_projects(tree.project.id):
        Cell.objects.filter(kind=Cell.Kind.BEE, subject="Add1Bee").update(status=Cell.Status.OPEN)
    assert hidden_tests(whole)
    assert downloaded() == [[test for at, test in enumerate(whole) if at not in hidden_tests(whole)], other]
