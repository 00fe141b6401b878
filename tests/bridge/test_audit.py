"""Whatever is done to a branch after the bridge, or signed for falsely, fails `waggle audit --clone`."""

from dataclasses import replace
from subprocess import CalledProcessError

import pytest

from apps.audit.works import Receipt, blobs_hash
from apps.client.bridge.site import Site
from apps.projects.scope import in_projects
from apps.receipts import models
from tests.audit.exporting import audit, codes, export
from tests.bridge.crossing import MEAN, SUM
from tests.git.forge import commit, git

pytestmark = pytest.mark.slow


def edit(clone):
    (clone / "src/sum.js").write_text("export const sum = 666;\n")


def add(clone):
    (clone / "extra.js").write_text("")


def make_executable(clone):
    (clone / "src/sum.js").chmod(0o755)


def amend(clone, change):
    change(clone)
    git(clone, "add", "-A")
    git(clone, "commit", "-q", "--amend", "--no-edit")
    git(clone, "push", "-qf")
    return git(clone, "rev-parse", "HEAD")


@pytest.fixture
def bridged(crossing):
    crossing.cell(SUM)
    crossing.run()
    assert crossing.audit() == set()
    return crossing


def test_a_commit_altered_after_the_bridge_fails_until_the_work_is_committed_afresh(bridged):
    altered = amend(bridged.on(bridged.branch), edit)
    git(bridged.clone, "fetch", "-q")
    assert bridged.audit() == bridged.audit(bridged.clone) == {"commit.missing", "branch.extra"}
    assert "left alone" in bridged.run(code=1)
    for _again in range(2):
        bridged.run("--afresh", bridged.branch)
    assert bridged.audit() == set() and len(bridged.branches) == 2
    assert git(bridged.forge.bare, "rev-parse", bridged.branch) == altered


@pytest.mark.parametrize("change", [edit, add, make_executable])
def test_a_members_signature_does_not_make_an_altered_commit_pass(bridged, change):
    altered, (receipt,) = amend(bridged.on(bridged.branch), change), bridged.receipts
    Site(bridged.device, bridged.project.slug).hand_in(replace(receipt, commit=altered, replaces=receipt.commit))
    assert bridged.audit() == {"commit.differs"}


@pytest.mark.parametrize("how", ["--no-ff", "--squash"])
def test_a_commit_slipped_into_the_branch_fails_before_and_after_the_merge(bridged, how):
    commit(other := bridged.on(bridged.branch), {"extra.js": ""} if how == "--no-ff" else {"src/sum.js": "666"})
    git(other, "push", "-q")
    assert bridged.audit() == {"branch.extra"}
    bridged.merge(how)
    bridged.run()
    assert bridged.audit() == {"merge.differs"}


def test_a_commit_does_not_pass_for_having_once_had_a_receipt(bridged):
    extra, (receipt,) = commit(other := bridged.on(bridged.branch), {"extra.js": ""}), bridged.receipts
    git(other, "push", "-q")
    site = Site(bridged.device, bridged.project.slug)
    site.hand_in(replace(receipt, commit=extra, replaces=receipt.commit))
    site.hand_in(replace(receipt, replaces=extra))
    assert bridged.audit() == {"branch.extra"}


def test_a_commit_slipped_in_underneath_fails(crossing):
    crossing.cell(SUM)
    assert crossing.audit() == {"clone.empty"}
    under, made = (commit(crossing.clone, files) for files in ({"extra.js": ""}, SUM))
    git(crossing.clone, "push", "-q", "origin", f"HEAD:refs/heads/{crossing.branch}")
    site = Site(crossing.device, crossing.project.slug)
    (work,) = site.works
    site.hand_in(Receipt(work.number, made, under, blobs_hash(work.blobs), crossing.branch, "main"))
    assert crossing.audit() == {"commit.unfounded"}


def test_a_merge_that_git_joined_with_other_changes_holds_and_is_noted(crossing):
    lines = "".join(f"// {number}\n" for number in range(9))
    start = commit(crossing.clone, {"src/long.js": lines})
    crossing.cell({"src/long.js": lines + "// ours\n"}, commit=start)
    commit(crossing.clone, {"src/long.js": "// theirs\n" + lines})
    git(crossing.clone, "push", "-q")
    crossing.run()
    crossing.merge()
    crossing.run()
    assert crossing.audit() == set() and "joined others' changes to src/long.js" in crossing.notes


@pytest.mark.parametrize("is_honest", [True, False])
@pytest.mark.parametrize("how", ["--no-ff", "--squash"])
def test_a_conflict_that_a_person_settled_is_noted_and_excuses_no_other_file(crossing, how, is_honest):
    crossing.cell(SUM | MEAN)
    crossing.run()
    commit(other := crossing.on("main"), {"src/sum.js": "theirs\n"})
    with pytest.raises(CalledProcessError):
        git(other, "merge", how, f"origin/{crossing.branch}")
    merge = commit(other, {"src/sum.js": "settled\n"} | ({} if is_honest else {"src/mean.js": "666"}))
    git(other, "push", "-q", "origin", "main", f":{crossing.branch}")
    crossing.forge.change_pull(1, state="MERGED", mergeCommit={"oid": merge})
    crossing.run()
    git(crossing.clone, "fetch", "-q")
    settled = "a person settled a conflict in src/sum.js"
    for clone, note in (
        (crossing.clone, settled),
        (None, settled if how == "--no-ff" else "not checked in src/sum.js"),
    ):
        assert crossing.audit(clone) == (set() if is_honest else {"merge.differs"})
        assert (note in crossing.notes) == is_honest


def test_an_altered_release_fails(crossing):
    crossing.build.until("live")
    crossing.run("--folder", ".")
    (receipt,) = crossing.receipts
    altered = amend(crossing.on(receipt.branch), lambda clone: (clone / "style.css").write_text("a {}"))
    Site(crossing.device, crossing.project.slug).hand_in(replace(receipt, commit=altered, replaces=receipt.commit))
    assert crossing.audit() == {"commit.differs"}


def test_a_stored_receipt_cannot_be_changed_unnoticed(bridged):
    bridged.cell(MEAN)
    assert bridged.audit() == set() and "Not committed yet: Cell" in bridged.notes
    for change, code in (({"signature": bytes(3373)}, "receipt.forged"), ({"commit": "0" * 40}, "receipt.differs")):
        with in_projects(bridged.project.id):
            models.Receipt.objects.update(**change)
        assert codes(audit(export(bridged.project, bridged.build.owner))) == {code}
