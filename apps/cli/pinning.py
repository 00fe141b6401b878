"""`waggle pin`. It never starts Django, and loads the rest only when run."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from apps.cli.talking import explaining, printable, say, yes_option
from apps.wording import _

if TYPE_CHECKING:
    from apps.client.pinning import Pinned
    from apps.formats.files import Json
    from apps.signing.client import Client

# About as much as a free chat takes.
_ROOMY_BYTES = 24_000


def _project(client: "Client", slug: str) -> "Json":
    from apps.client.replies import TEXT, expect, having, maybe

    shape = having(name=TEXT, listing=TEXT, repository=TEXT, base_branch=TEXT, role=maybe(TEXT))
    project = expect(client, shape, client.call("GET", f"projects/{slug}/"))
    if not project["repository"]:
        message = _("That project is not on a repository. Start one that is, at %(site)s/create/.", site=client.url)
        raise click.ClickException(message)
    if project["role"] not in ("owner", "member"):
        raise click.ClickException(_("Only the project's members can pin files. Ask its owner for an invitation."))
    return project


def _start_of(client: "Client", slug: str, branch: str) -> str | None:
    from urllib.parse import quote

    from apps.client.replies import TEXT, expect, having, many

    said = client.call("GET", f"projects/{slug}/repository/cells/?page_size=1&branch={quote(branch, safe='')}")
    cells = expect(client, having(results=many(having(commit=TEXT | {"pattern": "^[0-9a-f]{40,64}$"}))), said)
    return next((cell["commit"] for cell in cells["results"]), None)


def _require_no_secret(pinned: "Pinned") -> None:
    from apps.repair.secrets import is_secret_file, secrets_in

    for path, text in ((pin["path"], pin.get("text", "")) for pin in pinned.reads):
        if text and (is_secret_file(path) or secrets_in(text)):
            message = _(
                "%(path)s seems to hold a secret, so nothing was sent. Leave it out or, if it holds none, add "
                "--no-secret-check.",
                path=printable(path),
            )
            raise click.ClickException(message)


def _tell(project: "Json", site: str, commit: str, pinned: "Pinned") -> None:
    words = {"project": project["name"], "address": project["repository"], "commit": commit[:12], "site": site}
    say(_("A cell for “%(project)s” (%(address)s), from commit %(commit)s.", **words))
    say(_("It may write:"), *(f"  {entry}" for entry in pinned.scope))
    if not (sent := [pin["path"] for pin in pinned.reads if "text" in pin]):
        return
    say(_("These files will be sent to %(site)s:", **words), *(f"  {path}" for path in sent))
    if project["listing"] == "private":
        say(_("Its members, their AIs and whoever runs the site can read them. So could anyone, were it made public."))
    else:
        say(_("The project is public, or about to be: anyone who volunteers can read them, and so can their AI."))
    if pinned.size > _ROOMY_BYTES:
        say(_("They come to %(size)s KB, so the cards may be too long for a free chat.", size=pinned.size // 1000))


@click.command(
    help=_("Propose a cell for the project at LINK, from the clone that you are in. GOAL says what to change.")
)
@click.argument("link")
@click.argument("goal")
@click.option("--write", "-w", multiple=True, required=True, help=_("A file or folder that it may change. Repeatable."))
@click.option("--read", "-r", multiple=True, help=_("A file or folder that it also needs to see. Repeatable."))
@click.option("--branch", help=_("Its branch of the work. By default, that of a cell it overlaps, or a new one."))
@click.option("--commit", help=_("Where a new branch starts. By default, the tip of the project's base branch."))
@click.option("--no-secret-check", is_flag=True, help=_("Send even files that seem to hold a key or a password."))
@yes_option
@explaining()
def pin(
    link: str,
    goal: str,
    write: tuple[str, ...],
    read: tuple[str, ...],
    branch: str | None,
    commit: str | None,
    no_secret_check: bool,
    yes: bool,
) -> None:
    from apps.cli.consent import ask
    from apps.client.pinning import base_of, gather
    from apps.client.projects import project_at
    from apps.client.replies import NUMBER, TEXT, expect, having
    from apps.git.errors import GitError
    from apps.git.repository import Repository
    from apps.signing.client import Client
    from apps.signing.keyring import Keyring

    site, slug = project_at(link)
    if not (kept := Keyring().find(site)):
        raise click.ClickException(_("This device has no key there. Run “waggle key add %(site)s” first.", site=site))
    with Client(kept.key, site) as client:
        try:
            repository, project = Repository.at(Path.cwd()), _project(client, slug)
            named = commit or (branch and _start_of(client, slug, branch))
            start = repository.resolve(named) if named else base_of(repository, project["base_branch"])
            pinned = gather(repository, start, read=read, write=write)
        except GitError as error:
            raise click.ClickException(printable(str(error))) from None
        if not no_secret_check:
            _require_no_secret(pinned)
        _tell(project, site, start, pinned)
        if pinned.stale:
            say(_("Your own copies of these differ, and are left out: %(paths)s", paths=", ".join(pinned.stale)))
        ask(yes=yes)
        body = {"goal": goal, "commit": start, "reads": pinned.reads, "scope": pinned.scope}
        said = client.call(
            "POST", f"projects/{slug}/repository/proposals/", body | ({"branch": branch} if branch else {})
        )
        cell = expect(client, having(number=NUMBER, branch=TEXT), said)
    words = {
        "number": cell["number"],
        "branch": cell["branch"],
        "link": f"{site}/p/{slug}/repository/{cell['number']}/",
    }
    say(_("It is cell %(number)s, on the branch “%(branch)s”. The owner approves it at %(link)s", **words))
