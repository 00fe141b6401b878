"""Holds a clone to a project's receipts. It reads the clone as it stands, and asks no remote.

Each commit is exactly its work, and rests on the base branch or on another such commit. Its branch ends at such a
commit too, so nothing can have come between. A merge brings in that work and nothing else.
"""

import re
from collections import defaultdict
from collections.abc import Iterator

from apps.audit.commits import Commits, blob_at, listed, usual_mode, writes
from apps.audit.entries import Finding
from apps.audit.receipts import Receipts
from apps.audit.report import Part
from apps.audit.works import Receipt, Work, blobs_hash, changing_something
from apps.git.errors import GitError
from apps.git.repository import Repository
from apps.wording import _

_REF = re.compile(r"refs/(?:heads|remotes/[^/]+)/(.+)")


class CloneCheck:
    def __init__(self, repository: Repository, receipts: Receipts, part: Part) -> None:
        self._git, self._commits, self._receipts, self._part = repository, Commits(repository), receipts, part
        self._signed = {receipt.commit for receipt in receipts.current.values()}
        self._tips: dict[str, dict[str, str]] = defaultdict(dict)
        for row in repository.text("for-each-ref", "--format=%(objectname) %(refname)").splitlines():
            commit, ref = row.split(" ", 1)
            if found := _REF.fullmatch(ref):
                self._tips[found[1]][ref] = commit

    def findings(self) -> Iterator[Finding]:
        works, current = self._receipts.works, self._receipts.current
        if not current:
            yield Finding("clone.empty", _("Nothing has a receipt, so the clone proves nothing. Run “waggle bridge”."))
            return
        merges: dict[tuple[str, str], list[Work]] = defaultdict(list)
        for number, receipt in sorted(current.items()):
            yield from self._of_commit(works[number], receipt)
            if receipt.merge:
                merges[receipt.merge, receipt.base].append(works[number])
        for branch in sorted({receipt.branch for receipt in current.values() if not receipt.merge}):
            yield from self._of_branch(branch)
        for (merge, base), merged in merges.items():
            yield from self._of_merge(merge, base, merged)
        bases = listed(sorted({receipt.base for receipt in current.values()}))
        said = _("Works compared with the clone: %(count)s, for %(bases)s.", count=len(current), bases=bases)
        self._part.note(said)
        if left := [str(each) for each in changing_something(works.values()) if each.number not in current]:
            self._part.note(_("Not committed yet: %(works)s.", works=listed(left)))

    def _has(self, commit: str) -> bool:
        """A receipt could name a branch or a tag in place of a hash."""
        return self._git.find(commit) == commit

    def _is_on(self, commit: str, *branches: str) -> bool:
        tips = {tip for branch in branches for tip in self._tips[branch].values()}
        return self._has(commit) and any(self._git.is_ancestor(commit, tip) for tip in tips)

    def _of_commit(self, work: Work, receipt: Receipt) -> Iterator[Finding]:
        words = {"work": work, "commit": receipt.commit[:10], "branch": receipt.branch, "base": receipt.base}
        # A squash or a rebase leaves the commit behind. Then the merge has to hold the work.
        if receipt.merge and not self._has(receipt.commit):
            return
        if not receipt.merge and not self._is_on(receipt.commit, receipt.branch, receipt.base):
            said = _(
                "%(work)s: its commit %(commit)s is on neither %(branch)s nor %(base)s. It was altered or removed, "
                "unless this clone only needs “git fetch”, or a merge needs recording with “waggle bridge”.",
                **words,
            )
            yield Finding("commit.missing", said, work.number)
            return
        faults = list(self._commits.faults(receipt.commit, work, receipt.folder))
        blobs = blobs_hash(self._commits.blobs(receipt.commit, work, receipt.folder))
        if not faults and (self._git.show(receipt.commit).parents, blobs) != ((receipt.parent,), receipt.blobs):
            faults = [_("It is not as its receipt says.")]
        for fault in faults:
            said = _("%(work)s: commit %(commit)s is not exactly the verified work. %(fault)s", **words, fault=fault)
            yield Finding("commit.differs", said, work.number)
        if not (receipt.parent in self._signed or self._is_on(receipt.parent, receipt.base)):
            said = _("%(work)s: commit %(commit)s rests on a commit that is neither verified nor on %(base)s.", **words)
            yield Finding("commit.unfounded", said, work.number)

    def _of_branch(self, branch: str) -> Iterator[Finding]:
        for ref, tip in self._tips[branch].items():
            if tip not in self._signed:
                said = _(
                    "%(ref)s ends at commit %(commit)s, which has no receipt. It was added or altered, unless "
                    "“waggle bridge” was interrupted and needs to run again.",
                    ref=ref,
                    commit=tip[:10],
                )
                yield Finding("branch.extra", said)

    def _of_merge(self, merge: str, base: str, works: list[Work]) -> Iterator[Finding]:
        words = {"works": listed(map(str, works)), "merge": merge[:10], "base": base}
        if not (self._is_on(merge, base) and (parents := self._git.show(merge).parents)):
            said = _("%(works)s: the merge %(merge)s is not on %(base)s in this clone. Try “git fetch”.", **words)
            yield Finding("merge.missing", said)
            return
        receipts = {work.number: self._receipts.current[work.number] for work in works}
        before, after = self._commits.tree(parents[0]), self._commits.tree(merge)
        wrong = []
        for path in self._commits.changed(parents[0], merge):
            is_theirs = any(writes(work, receipts[work.number].folder, path) for work in works)
            if not is_theirs or (path in after and after[path].mode != usual_mode(before.get(path))):
                wrong.append(path)
        for line in dict.fromkeys(work.line for work in works):
            wrong += self._unexplained(merge, parents[0], [work for work in works if work.line == line])
        if wrong:
            said = _(
                "%(works)s: the merge %(merge)s is not exactly the verified work. It differs in %(paths)s.",
                **words,
                paths=listed(dict.fromkeys(wrong)),
            )
            yield Finding("merge.differs", said)

    def _unexplained(self, merge: str, onto: str, works: list[Work]) -> list[str]:
        """Where the merge is not these works of one line, nor differs because the base had changed the same file."""
        first, last = (self._receipts.current[work.number] for work in (works[0], works[-1]))
        if not (lacking := self._commits.lacking(merge, works, first.folder)):
            return []
        words = {"works": listed(map(str, works)), "merge": merge[:10]}
        if not self._has(last.commit):
            if not self._moved(onto, works, first).issuperset(lacking):
                return lacking
            said = _(
                "%(works)s: not checked in %(paths)s, which the merge %(merge)s joined with others' changes. Fetch the "
                "pull request's head to check it."
            )
            self._part.note(said % (words | {"paths": listed(lacking)}))
            return []
        try:
            tree, conflicts = self._git.try_merge(onto, last.commit)
        except GitError:
            return lacking
        if wrong := [path for path in self._commits.changed(tree, merge) if path not in conflicts]:
            return wrong
        if conflicts:
            said = _("%(works)s: a person settled a conflict in %(paths)s, in %(merge)s. The result is not verified.")
        else:
            said = _("%(works)s: git's merge joined others' changes to %(paths)s.")
        self._part.note(said % (words | {"paths": listed(conflicts or lacking, most=64)}))
        return []

    def _moved(self, onto: str, works: list[Work], first: Receipt) -> set[str]:
        """What the base had changed of the files that these works began with, as `lacking` names it."""
        if works[0].is_release:
            changed = self._commits.changed(first.parent, onto) if self._is_on(first.parent, first.base) else []
            return {f"{first.folder or '.'}/" for path in changed if writes(works[0], first.folder, path)}
        began = {path: work.facts["reads"].get(path) for work in reversed(works) for path in work.blobs}
        return {path for path, blob in began.items() if blob_at(self._commits.tree(onto), path) != blob}
