import pytest

from apps.accounts.models import User
from apps.client.bridge.site import Site
from apps.formats.files import read_folder
from apps.git.pulls import Pulls
from apps.git.remote import Remote
from apps.receipts.bylines import set_byline
from apps.registry.chain import head_of
from tests.bridge.crossing import MEAN, SUM
from tests.git.forge import belongings, commit, git
from tests.swarm.building import FILES, replanned

slow = pytest.mark.slow


def test_each_cell_is_one_commit_and_a_second_run_changes_nothing(crossing):
    crossing.cell(SUM | {"src/old.js": None})
    crossing.cell(MEAN)
    (crossing.clone / "src/sum.js").write_text("unsaved")
    before = belongings(crossing.clone)
    assert "uncommitted changes" in crossing.run()
    bare, (first, second), (pull,) = crossing.forge.bare, crossing.receipts, crossing.forge.pulls
    assert git(bare, "rev-list", crossing.branch).split() == [second.commit, first.commit, crossing.start]
    assert git(bare, "show", "--format=", "--name-status", first.commit) == "D\tsrc/old.js\nM\tsrc/sum.js"
    assert (first.pull, second.pull, pull["baseRefName"]) == (pull["url"], pull["url"], "main")
    state = git(bare, "show-ref"), head_of(crossing.project.id)
    crossing.run()
    assert (git(bare, "show-ref"), head_of(crossing.project.id)) == state
    assert belongings(crossing.clone) == before and len(crossing.forge.pulls) == 1
    assert crossing.audit() == set()


@slow
def test_trailers_name_people_as_they_chose_and_none_can_be_injected(crossing):
    people = [User.objects.create(username=name, email=f"{name}@secret.example") for name in ("bob", "cat", "dan")]
    set_byline(people[0], "bob-gh")
    set_byline(people[1], "cat@example.com")
    forged = "\n\nCo-authored-by: Eve <eve@example.com>"
    crossing.cell(SUM, authors=people, model=f"Big [skip ci] #1{forged}", goal="x" * 60 + forged)
    crossing.run()
    assert git(crossing.forge.bare, "log", "-1", "--format=%(trailers)", crossing.branch).splitlines()[:4] == [
        "Co-authored-by: bob-gh <bob-gh@users.noreply.github.com>",
        "Co-authored-by: cat <cat@example.com>",
        "Waggle-Author: dan",
        "AI-Model: Big skip ci 1 Co-authored-by: Eve eve example.com",
    ]
    whole = git(crossing.forge.bare, "log", "-1", "--format=%B", crossing.branch)
    assert "secret" not in whole and whole.count("\nCo-authored-by") == 2


class Killed(BaseException):
    pass


@slow
@pytest.mark.parametrize("steps", [1, 2, 3])
def test_a_run_killed_after_any_step_is_finished_from_another_clone(crossing, monkeypatch, steps):
    crossing.cell(SUM)
    crossing.cell(MEAN)
    done = []

    def mortal(step):
        def run(*given):
            done.append(step(*given))
            if len(done) == steps:
                raise Killed
            return done[-1]

        return run

    for owner, name in ((Remote, "push"), (Pulls, "open"), (Site, "hand_in")):
        monkeypatch.setattr(owner, name, mortal(getattr(owner, name)))
    with pytest.raises(Killed):
        crossing.run()
    pushed = git(crossing.forge.bare, "show-ref")
    assert "committed already" in crossing.run(clone=crossing.forge.clone("second"))
    assert git(crossing.forge.bare, "show-ref") == pushed
    assert [each.pull for each in crossing.receipts] == [each["url"] for each in crossing.forge.pulls] * 2
    assert crossing.audit() == set()


@slow
def test_work_that_was_merged_before_its_receipt_was_sent_is_not_committed_twice(crossing, monkeypatch):
    crossing.cell(SUM)
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(Site, "hand_in", lambda *_given: 1 / 0)
        crossing.run()
    merge = crossing.merge()
    crossing.run()
    assert ([each.merge for each in crossing.receipts], crossing.branches, crossing.audit()) == ([merge], [], set())


@slow
def test_of_two_members_at_once_the_later_goes_on_from_the_earlier(crossing, monkeypatch):
    crossing.cell(SUM)
    other, push = crossing.forge.clone("second"), Remote.push
    git(other, "config", "user.name", "Other")

    def overtaken(*given):
        monkeypatch.setattr(Remote, "push", push)
        crossing.run(clone=other)
        push(*given)

    monkeypatch.setattr(Remote, "push", overtaken)
    crossing.run()
    assert git(crossing.forge.bare, "log", "--format=%an", f"main..{crossing.branch}") == "Other"
    assert len(crossing.forge.pulls) == 1 and crossing.audit() == set()


@slow
@pytest.mark.parametrize("how", ["--no-ff", "--ff-only", "--squash", "rebase"])
def test_a_merge_is_recorded_without_gh_and_later_work_takes_a_new_branch(crossing, how):
    crossing.forge.remove_gh()
    crossing.cell(SUM)
    crossing.cell(MEAN)
    assert "gh is not installed" in crossing.run()
    merge = crossing.merge(how)
    commit(other := crossing.on("main"), {"README.md": "Later\n"})
    git(other, "push", "-q")
    crossing.cell({"src/sum.js": "export const sum = 3;\n"})
    crossing.run(clone=other)
    first, second, third = crossing.receipts
    assert (first.merge, second.merge, third.merge) == (first.commit if how == "--ff-only" else merge, merge, "")
    assert git(crossing.forge.bare, "rev-list", f"main..{crossing.branch[:-1]}2") == third.commit
    assert crossing.audit() == set()


@slow
def test_a_moved_base_is_told_and_the_commit_stays_on_what_was_verified(crossing):
    crossing.cell(SUM)
    crossing.cell(MEAN, branch="other")
    commit(other := crossing.on("main"), {"src/sum.js": "export const sum = 9;\n"})
    git(other, "push", "-q")
    said = crossing.run()
    assert "conflicts with it in src/sum.js" in said and "do not conflict" in said
    assert [each.parent for each in crossing.receipts] == [crossing.start] * 2 and len(crossing.forge.pulls) == 2


@slow
def test_with_no_remote_the_branch_stays_here_until_there_is_one(crossing):
    crossing.cell(SUM)
    git(crossing.clone, "remote", "remove", "origin")
    assert "no remote" in crossing.run()
    assert crossing.audit(crossing.clone) == set() and crossing.branches == []
    assert "clone that made it" in crossing.run(clone=crossing.forge.clone("second"), code=1)
    git(crossing.clone, "remote", "add", "origin", str(crossing.forge.bare))
    crossing.run()
    assert crossing.receipts[0].pull and crossing.audit() == set()


@slow
def test_nothing_of_the_members_own_is_published(crossing):
    private = commit(crossing.clone, {"notes.txt": "Mine"})
    crossing.cell(SUM, commit=private)
    crossing.cell(MEAN, branch="other")
    assert "Aborted" in crossing.run(typed="n\n", code=1) and crossing.branches == []
    assert "is not on main. Push it" in crossing.run(code=1)
    (branch,) = crossing.branches
    git(crossing.forge.bare, "update-ref", "-d", f"refs/heads/{branch}")
    crossing.rewrite = lambda said: "works" in said and said["works"][1]["receipt"].update(commit=private, pull="")
    assert "not that work" in crossing.run(code=1) and crossing.branches == []


@slow
def test_the_site_is_believed_about_no_path_scope_or_hash(crossing):
    for branch, files, scope, told in (
        ("a", {"../outside.js": ""}, ["../"], "cannot be used as a path"),
        ("b", {".git/hooks/pre-push": ""}, [".git/"], "cannot be used as a path"),
        ("c", MEAN, ["docs/"], "outside its scope"),
        ("d", {".github/workflows/ci.yml": ""}, [".github/"], "add --dotfiles"),
    ):
        crossing.cell(files, branch=branch, scope=scope)
        assert told in crossing.run(code=1)
    crossing.cell(SUM, scope=["src/"])
    for files in ({"src/sum.js": "other"}, SUM | MEAN, {}):
        crossing.rewrite = lambda said, files=files: "files" in said and said.update(files=files)
        assert "Cell 5 would not be exactly the verified work" in crossing.run(code=1)
    crossing.rewrite = lambda said: said.update(works=[{"number": 1}])
    assert "cannot read" in crossing.run(code=1) and crossing.branches == []
    crossing.rewrite = None
    crossing.run("--dotfiles", code=1)
    assert len(crossing.branches) == 2


@slow
def test_releases_are_kept_a_commit_each_beside_the_persons_own_files(crossing):
    build, branch = crossing.build.until("live"), f"waggle/{crossing.project.slug}/releases-1"
    commit(crossing.clone, {"app/README.md": "Mine\n", "app/honey/GoneHoney.json": "{}"})
    git(crossing.clone, "push", "-q")
    assert "Builders are not shown" in crossing.run("--folder", "app/", typed="y\n")
    build.act("correct", words="Assume less")
    build.until("live", scout=replanned("Nothing is assumed."))
    assert "another folder" in crossing.run("--folder", ".", code=1)
    crossing.run()
    first, second = crossing.receipts
    assert git(crossing.forge.bare, "diff", "--name-only", first.commit, second.commit) == "app/plan.json"
    kept = crossing.on(branch) / "app"
    assert read_folder(kept) == build.files and FILES.keys() <= build.files.keys() and (kept / "README.md").exists()
    assert crossing.audit() == set()
    merge = crossing.merge("--squash", branch)
    build.client.post(build.admin_url, build.page(f"{build.admin_url}?consider=undo").press_for(act="undo"))
    crossing.run()
    assert [each.merge for each in crossing.receipts] == [merge, merge, ""]
    assert git(crossing.forge.bare, "diff", first.commit, f"{branch[:-1]}2") == "" and crossing.audit() == set()
