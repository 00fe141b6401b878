"""The member's clone, and where its branches go: to its remote if it has one, and otherwise nowhere but here."""

import re
from collections.abc import Callable
from contextlib import suppress

from apps.audit.commits import Commits
from apps.git.errors import GitError, NoRemote
from apps.git.pulls import Pulls
from apps.git.remote import Remote
from apps.git.repository import Repository
from apps.wording import _

Tell = Callable[[str], None]


class Clone:
    """Raises GitError."""

    def __init__(self, git: Repository, tell: Tell, *, remote: str | None = None, base: str = "") -> None:
        self.git, self.commits, self._tell = git, Commits(git), tell
        self.remote = self._remote(remote)
        self.base = base or (self.remote and self.remote.default_branch()) or git.current_branch() or "main"
        if not (tip := self.tip(self.base)):
            words = {"base": self.base, "place": self.remote.name if self.remote else git.root}
            raise GitError(_("%(place)s has no branch %(base)s. Give it a first commit, or choose --base.", **words))
        self.base_tip = tip
        self.pulls = self._pulls()
        # A bare repository has no working tree.
        with suppress(GitError):
            if git.uncommitted():
                tell(_("You have uncommitted changes. They stay as they are, and go into no commit."))

    def _remote(self, name: str | None) -> Remote | None:
        try:
            return Remote.of(self.git, name)
        except NoRemote:
            if name or self.git.text("remote"):
                raise
        self._tell(_("This repository has no remote, so its new branches stay here. Add one and run this again."))
        return None

    def _pulls(self) -> Pulls | None:
        try:
            return Pulls(self.remote) if self.remote else None
        except GitError as error:
            self._tell(str(error))
            return None

    def tip(self, branch: str) -> str | None:
        return self.remote.fetch(branch) if self.remote else self.git.branch(branch)

    def put(self, commit: str, branch: str) -> None:
        if self.remote:
            self.remote.push(commit, branch)
        else:
            self.git.set_branch(branch, commit)

    def has(self, commit: str) -> bool:
        return self.git.find(commit) == commit

    def is_on_base(self, commit: str) -> bool:
        return self.git.is_ancestor(commit, self.base_tip)

    def marked(self, tip: str, line: str) -> str | None:
        """The latest commit of that history whose message has this line."""
        wanted = "--grep=^" + re.sub(r"[^\w :/-]", ".", line) + "$"
        return self.git.text("rev-list", "--max-count=1", wanted, tip, "--") or None
