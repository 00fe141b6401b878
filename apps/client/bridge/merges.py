"""Finds where a line's commits reached the base branch. It judges nothing: the audit does that."""

from contextlib import suppress

from apps.audit.works import Receipt, Work
from apps.client.bridge.clone import Clone
from apps.git.errors import GitError

Open = list[tuple[Work, Receipt]]


def merges_of(clone: Clone, unmerged: Open) -> dict[int, str]:
    """By work, the base branch's commit that first holds it. `unmerged` are of one branch, in order."""
    found = {work.number: merge for work, each in unmerged if (merge := _by_descent(clone, each.commit))}
    if rest := [(work, receipt) for work, receipt in unmerged if work.number not in found]:
        found |= _by_content(clone, rest) or _by_pull(clone, rest)
    return found


def _main_line(clone: Clone, since: str, *paths: str) -> list[str]:
    options = ("--literal-pathspecs", "rev-list", "--first-parent", "--reverse", "--ignore-missing")
    return clone.git.text(*options, clone.base_tip, f"^{since}", "--", *paths).split()


def _by_descent(clone: Clone, commit: str) -> str | None:
    """A merge commit, or the commit itself after a fast-forward."""
    if not clone.is_on_base(commit):
        return None
    heirs = set(clone.git.text("rev-list", "--ancestry-path", clone.base_tip, f"^{commit}", "--").split())
    first = next((each for each in _main_line(clone, commit) if each in heirs), None)
    return first if first and clone.git.show(first).parents[0] != commit else commit


def _by_content(clone: Clone, unmerged: Open) -> dict[int, str]:
    """A squash or a rebase makes other commits, so the files are all that shows it."""
    works, (first, receipt) = [work for work, _receipt in unmerged], unmerged[0]
    paths = [receipt.folder or "."] if first.is_release else [path for work in works for path in work.blobs]
    candidates = _main_line(clone, receipt.parent, *paths)
    while works:
        for commit in candidates:
            if not clone.commits.lacking(commit, works, receipt.folder):
                parents = clone.git.show(commit).parents
                if parents and clone.commits.lacking(parents[0], works, receipt.folder):
                    return dict.fromkeys((work.number for work in works), commit)
        works.pop()
    return {}


def _by_pull(clone: Clone, unmerged: Open) -> dict[int, str]:
    """A squash that was joined with other changes to the same files."""
    if clone.pulls and any(receipt.pull for _work, receipt in unmerged):
        with suppress(GitError):
            pull = clone.pulls.find(unmerged[0][1].branch)
            if pull and pull.merge_commit and clone.is_on_base(pull.merge_commit):
                return {work.number: pull.merge_commit for work, receipt in unmerged if receipt.pull == pull.url}
    return {}
