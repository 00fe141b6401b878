"""Pull requests, through the person's own `gh`. They are listed and opened, and never merged."""

import json
import shutil
from dataclasses import dataclass

from apps.git import programs
from apps.git.errors import GitError, NoGh
from apps.git.paths import check_branch
from apps.git.remote import Remote
from apps.wording import _

_FIELDS = "number,url,state,title,headRefName,baseRefName,mergeCommit,files,isCrossRepository"


@dataclass(frozen=True, slots=True)
class Pull:
    number: int
    url: str
    state: str
    """`open`, `merged` or `closed`."""
    title: str
    head: str
    base: str
    merge_commit: str | None
    files: tuple[str, ...]
    from_fork: bool


class Pulls:
    def __init__(self, remote: Remote) -> None:
        if not shutil.which("gh"):
            message = _("gh is not installed, so pull requests are left to you. It is at https://cli.github.com.")
            raise NoGh(message)
        self.remote = remote

    def all_open(self) -> list[Pull]:
        return self._list("--state=open")

    def find(self, branch: str) -> Pull | None:
        """The newest of this branch, in any state. A stranger's fork may have a branch of the same name."""
        ours = [pull for pull in self._list("--state=all", f"--head={branch}") if not pull.from_fork]
        return max(ours, key=lambda pull: pull.number, default=None)

    def open(self, branch: str, base: str, title: str, body: str) -> Pull:
        """The branch's open pull request, which is made if there is none. Push the branch first."""
        found = self.find(check_branch(branch))
        if found is None or found.state != "open":
            title = " ".join(title.replace("\0", "").split())[:200]
            self._gh("create", f"--head={branch}", f"--base={base}", f"--title={title}", "--body-file=-", given=body)
            found = self.find(branch)
        if found is None:
            raise GitError(_("gh does not list the pull request of %(name)s yet. Try again.", name=branch))
        return found

    def _list(self, *filters: str) -> list[Pull]:
        listed = self._gh("list", *filters, "--limit=100", f"--json={_FIELDS}")
        try:
            return [
                Pull(
                    number=row["number"],
                    url=row["url"],
                    state=row["state"].lower(),
                    title=row["title"],
                    head=row["headRefName"],
                    base=row["baseRefName"],
                    merge_commit=(row["mergeCommit"] or {}).get("oid"),
                    files=tuple(file["path"] for file in row["files"] or ()),
                    from_fork=row["isCrossRepository"],
                )
                for row in json.loads(listed)
            ]
        except (ValueError, KeyError, TypeError):
            raise GitError(_("gh gave an answer that Waggle cannot read. Update gh, and try again.")) from None

    def _gh(self, *arguments: str, given: str = "") -> bytes:
        # Left to itself, gh prefers a remote called upstream to the one that was pushed to.
        argv = ["gh", "pr", *arguments, f"--repo={self.remote.address}"]
        done = programs.run(argv, self.remote.repository.root, given=given.encode(errors="replace"))
        if done.returncode:
            message = _(
                "gh could not reach the pull requests. Check gh auth status. It said: %(cause)s",
                cause=programs.complaint(done),
            )
            raise GitError(message)
        return done.stdout
