import json

import pytest

from apps.deliberation.folders import SHIPPED, read_folder
from tests.deliberation.test_command import service, waggle
from tests.llm.service import Says

__all__ = ["service"]


@pytest.fixture
def folder(tmp_path):
    journal = json.loads(waggle("run", "self-improving", "--json").stdout)["journal"]
    (tmp_path / "edit.json").write_text(next(each["data"]["patch"] for each in journal if each["kind"] == "patch"))
    (tmp_path / "cases.txt").write_text("One and three? => 4\nTwo and two? => 4\nEight halved? => 4\n")
    assert waggle("copy", "self-improving", tmp_path / "mine").exit_code == 0
    return tmp_path / "mine"


def test_a_copy_is_whole_and_never_replaces_a_folder(tmp_path):
    assert "review-board" in waggle("copy", "../packages", tmp_path / "mine").output
    waggle("copy", "review-board", tmp_path / "mine")
    again = waggle("copy", "math-panel", tmp_path / "mine")
    assert again.exit_code == 2 and "exists already" in again.output
    assert read_folder(tmp_path / "mine").files == read_folder(SHIPPED / "review-board").files


@pytest.mark.slow
@pytest.mark.parametrize(("before", "after", "is_adopted"), [(5, 4, True), (4, 4, False)])
def test_a_folder_takes_a_patch_only_if_it_passes_and_keeps_the_record(folder, service, before, after, is_adopted):
    service.script += [Says(f"!propose #{topic} ^1") for topic in (before, after) for _call in range(12)]
    there = folder.parent
    how = ["--cases", there / "cases.txt", "--live", "--address", service.url, "--model", "m", "--keep", there / "kept"]
    if is_adopted:
        assert "may be adopted" in waggle("patch", folder, there / "edit.json", *how).output
        assert "No patch" in waggle("lineage", folder).output
    assert waggle("patch", folder, there / "edit.json", *how, "--adopt").exit_code == (0 if is_adopted else 1)
    assert ("second-route" in read_folder(folder).files["context/playbook.md"]) == is_adopted
    lineage = json.loads(waggle("lineage", folder, "--json").stdout)
    assert lineage["head"] == lineage["records"][is_adopted]["id"]
    again = json.loads(waggle("patch", folder, there / "edit.json", "--json").stdout)
    assert again["refused"] == ("stale" if is_adopted else "duplicate")


def test_a_patch_is_not_adopted_without_its_evaluation(folder):
    was = read_folder(folder).files
    assert "The guard allows" in waggle("patch", folder, folder.parent / "edit.json").output
    assert waggle("patch", folder, folder.parent / "edit.json", "--adopt").exit_code == 2
    assert read_folder(folder).files == was
