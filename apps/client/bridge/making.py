"""Makes one work's commit, on no branch. Whatever the site sent, the commit is then held to the work's own entry."""

from apps.audit.commits import app_in, inside, listed
from apps.audit.works import Work, to_bytes
from apps.client.bridge.clone import Clone
from apps.client.bridge.messages import commit_message
from apps.client.bridge.site import Site
from apps.formats.pins import in_scope
from apps.git.paths import check_path
from apps.signing.client import Failure
from apps.wording import _


class Held(Exception):
    """A line can go no further. The text says why, and what to do."""


def make_commit(site: Site, clone: Clone, work: Work, parent: str, folder: str, allows_dotfiles: bool) -> str:
    """Raises Held, GitError or Failure."""
    try:
        contents = site.contents(work)
    except Failure as failure:
        if failure.code != "refused":
            raise
        raise Held(str(failure)) from None
    written = {path: to_bytes(text) for path, text in contents.files.items()}
    files: dict[str, bytes | None]
    if work.is_release:
        files = dict.fromkeys(inside(folder, name) for name in app_in(clone.commits.tree(parent), folder))
        files |= {inside(folder, name): content for name, content in written.items()}
    else:
        files = dict.fromkeys(work.facts["deletions"]) | written
        if strays := [path for path in files if not in_scope(path, work.facts["scope"])]:
            said = _("%(work)s writes outside its scope, to %(paths)s. Tell the project's owner.")
            raise Held(said % {"work": work, "paths": listed(strays)})
    if (dotfiles := [path for path in map(check_path, files) if "/." in f"/{path}"]) and not allows_dotfiles:
        said = _(
            "%(work)s changes %(paths)s. A push can run such a file with the repository's secrets. "
            "If you trust the work, add --dotfiles."
        )
        raise Held(said % {"work": work, "paths": listed(dotfiles)})
    commit = clone.git.commit(parent, files, commit_message(site, work, contents))
    if fault := next(clone.commits.faults(commit, work, folder), None):
        said = _("%(work)s would not be exactly the verified work. %(fault)s Tell the project's owner.")
        raise Held(said % {"work": work, "fault": fault})
    return commit
