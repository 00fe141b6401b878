"""Where a repository is shared. A push can only add commits to a branch of Waggle's."""

import re
from dataclasses import dataclass

from apps.git import programs
from apps.git.errors import GitError, NoRemote, Refused
from apps.git.paths import check_branch
from apps.git.repository import Repository
from apps.wording import _


@dataclass(frozen=True, slots=True)
class Remote:
    repository: Repository
    name: str

    @classmethod
    def of(cls, repository: Repository, name: str | None = None) -> "Remote":
        """With no name: `origin`, or else the only one."""
        names = repository.text("remote").split()
        name = name or (names[0] if len(names) == 1 else "origin")
        if name not in names or name.startswith("-"):
            message = _(
                "This repository has no remote called %(name)s. Add it with git remote add %(name)s ADDRESS.", name=name
            )
            raise NoRemote(message)
        return cls(repository, name)

    @property
    def address(self) -> str:
        """Without the password or token that it may hold."""
        return _without_passwords(self.repository.text("remote", "get-url", self.name))

    def default_branch(self) -> str | None:
        found = re.search(r"^ref: refs/heads/(.+)\tHEAD$", self._ask("ls-remote", "--symref", self.name, "HEAD"), re.M)
        return found[1] if found else None

    def tip(self, branch: str) -> str | None:
        """The commit that the remote has on this branch now."""
        rows = (line.split("\t") for line in self._ask("ls-remote", self.name, f"refs/heads/{branch}").splitlines())
        return next((commit for commit, name in rows if name == f"refs/heads/{branch}"), None)

    def fetch(self, branch: str) -> str | None:
        """The same, with its objects brought here. No local name moves."""
        if (tip := self.tip(branch)) and not self.repository.find(tip):
            quietly = ("--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--refmap=")
            self._ask("fetch", *quietly, self.name, f"refs/heads/{branch}")
        return tip

    def push(self, commit: str, branch: str) -> None:
        """The source is a commit's hash, so it is never empty (a deletion) and never starts with + (a force)."""
        refspec = f"{self.repository.resolve(commit)}:refs/heads/{check_branch(branch)}"
        if branch == self.default_branch():
            raise Refused(_("%(name)s is the default branch, and Waggle never pushes to that.", name=branch))
        done = self.repository.attempt(
            "push", "--porcelain", "--no-follow-tags", "--recurse-submodules=no", self.name, refspec
        )
        if b"[rejected]" in done.stdout:
            message = _("%(name)s on %(remote)s holds other work, and was left alone.", name=branch, remote=self.name)
            raise Refused(message)
        if done.returncode:
            raise self._failure(programs.complaint(done))

    def _ask(self, *arguments: str) -> str:
        done = self.repository.attempt(*arguments)
        if done.returncode:
            raise self._failure(programs.complaint(done))
        return done.stdout.decode(errors="replace")

    def _failure(self, cause: str) -> GitError:
        message = _(
            "The remote %(name)s could not be used. Check your connection and access. git said: %(cause)s",
            name=self.name,
            cause=_without_passwords(cause),
        )
        return GitError(message)


def _without_passwords(text: str) -> str:
    return re.sub(r"(https?://)[^/\s]*@", r"\1", text)
