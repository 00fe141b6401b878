import pytest

from apps.formats.pins import blob_of
from apps.git import errors
from apps.git.paths import check_path
from apps.git.pulls import Pulls
from apps.git.remote import Remote
from apps.git.repository import Repository
from tests.git.forge import belongings, commit, git


@pytest.fixture
def repository(forge):
    return Repository.at(forge.clone(files={"a.py": "one\ntwo\n", "src/é b.py": "two\n"}) / "src")


SHA1 = "0" * 40


def test_a_commit_leaves_the_persons_work_alone(repository):
    (repository.root / "a.py").write_text("unsaved")
    before = belongings(repository.root)
    files = {"a.py": b"new\r\n", "src/é b.py": None, "c/d": b""}
    made = repository.commit("HEAD", files, "Subject", when=1_800_000_000)
    repository.set_branch("waggle/x", made)
    assert made == repository.commit("HEAD", files, "Subject", when=1_800_000_000)
    changes = {path: entry and entry.blob for path, entry in repository.changes("HEAD", "waggle/x").items()}
    assert changes == {"a.py": blob_of(b"new\r\n", SHA1), "src/é b.py": None, "c/d": blob_of(b"", SHA1)}
    assert repository.show(made).parents == (repository.resolve(),)
    assert repository.blob(changes["a.py"]) == repository.read(made, "a.py") == b"new\r\n"
    assert "+new" in repository.diff("HEAD", made)
    assert repository.search("HEAD", "two") == ["a.py", "src/é b.py"]
    assert repository.uncommitted() == ["a.py"]
    assert belongings(repository.root) == before


@pytest.mark.parametrize(
    "path",
    ["", "/a", "../a", "a/./b", "a//b", ".GIT/x", "a/.git", ".g\u200cit/x", "git~1/x", "-a", "a\\b", "a\n", "c:a"],
)
def test_a_path_that_could_leave_the_tree_is_refused(path):
    with pytest.raises(errors.UnsafePath):
        check_path(path)


def test_nothing_is_written_through_a_link_or_over_a_folder(repository):
    (repository.root / "link").symlink_to("src")
    commit(repository.root, {})
    for path in ("link", "link/x", "LINK/x", "src", "A.py", "a.py/x"):
        with pytest.raises(errors.UnsafePath):
            repository.commit("HEAD", {path: b""}, "No")


def test_a_push_only_adds_to_a_branch_of_waggles(repository, forge):
    remote = Remote.of(repository)
    first, rival = (repository.commit("HEAD", {"a.py": text}, "Change") for text in (b"1", b"2"))
    remote.push(first, "waggle/x")
    repository.set_branch("waggle/x", first)
    for branch in ("waggle/x", "main", "+waggle/x", "waggle/../main"):
        with pytest.raises(errors.Refused):
            remote.push(rival, branch)
        with pytest.raises(errors.Refused):
            repository.set_branch(branch, rival)
    with pytest.raises(errors.NoCommit):
        remote.push("", "waggle/x")
    git(forge.bare, "symbolic-ref", "HEAD", "refs/heads/waggle/x")
    with pytest.raises(errors.Refused, match="default branch"):
        remote.push(repository.commit(first, {"b": b""}, "More"), "waggle/x")
    assert remote.tip("waggle/x") == first
    assert repository.try_merge(first, rival).conflicts == ["a.py"]


@pytest.mark.slow
def test_a_pull_request_is_opened_once(repository, forge):
    remote = Remote.of(repository)
    remote.push(repository.commit("HEAD", {"a.py": b"1"}, "Change"), "waggle/x")
    opened = [Pulls(remote).open("waggle/x", "main", "--web", "Body") for _ in range(2)]
    assert opened == Pulls(remote).all_open() * 2
    assert (opened[0].title, opened[0].files) == ("--web", ("a.py",))
    forge.remove_gh()
    with pytest.raises(errors.NoGh):
        Pulls(remote)


@pytest.mark.slow
def test_a_fetch_moves_no_name_and_a_worktree_goes_without_trace(repository, forge, tmp_path):
    forge.clone("other", {"new": "x"})
    names = git(repository.root, "show-ref")
    tip = Remote.of(repository).fetch("main")
    assert (repository.add_worktree(tmp_path / "tree", tip).root / "new").read_text() == "x"
    repository.keep("waggle/run/1", tip)
    repository.release("waggle/run")
    repository.remove_worktrees([tmp_path / "tree"])
    assert (repository.worktrees(), git(repository.root, "show-ref")) == ([repository.root], names)


def test_what_is_missing_is_named(forge, monkeypatch):
    with pytest.raises(errors.NotARepository):
        Repository.at(forge.folder)
    git(forge.folder, "init", "-q", "new")
    new = Repository.at(forge.folder / "new")
    with pytest.raises(errors.NoCommit, match="no commit yet"):
        new.resolve()
    with pytest.raises(errors.NoRemote):
        Remote.of(new)
    (forge.folder / "gitconfig").write_text("")
    with pytest.raises(errors.NoIdentity):
        new.commit(None, {"a": b""}, "First")
    monkeypatch.setenv("PATH", "")
    with pytest.raises(errors.NoGit):
        Repository.at(new.root)
