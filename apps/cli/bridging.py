"""`waggle bridge`. It never starts Django."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from apps.cli.talking import explaining, printable, say, yes_option
from apps.wording import _

if TYPE_CHECKING:
    from apps.client.bridge.clone import Clone
    from apps.client.bridge.site import Site
    from apps.signing.client import Client


@click.command(help=_("Commit the verified cells and published releases of the project at LINK, with your own git."))
@click.argument("link")
@click.option("--clone", type=click.Path(path_type=Path), default=".", help=_("The repository. By default, this one."))
@click.option("--remote", help=_("Where to push. By default, origin."))
@click.option("--base", default="", help=_("The branch that pull requests are for. By default, the remote's own."))
@click.option("--folder", help=_("Where releases go, or . for the top. By default, a folder named after the project."))
@click.option("--afresh", multiple=True, metavar="BRANCH", help=_("Give this branch up, and commit its work again."))
@click.option("--dotfiles", is_flag=True, help=_("Allow paths that start with a dot, such as .github/workflows."))
@yes_option
@explaining()
def bridge(
    link: str,
    clone: Path,
    remote: str | None,
    base: str,
    folder: str | None,
    afresh: tuple[str, ...],
    dotfiles: bool,
    yes: bool,
) -> None:
    from apps.client.bridge import bridging
    from apps.client.bridge.clone import Clone
    from apps.client.bridge.line import Choices
    from apps.client.projects import project_at
    from apps.git.errors import GitError
    from apps.git.repository import Repository

    url, slug = project_at(link)
    choices = Choices(folder and folder.removeprefix("./").rstrip("/").removesuffix("."), afresh, dotfiles)
    try:
        git = Repository.at(clone.absolute())
        with _client(url) as client:
            site = _site(client, slug)
            if not site.works:
                say(_("Nothing is ready to commit: no cell is verified, and no release of yours is published."))
                return
            if base and site.base and base != site.base:
                raise GitError(_("This project's work goes to the branch %(base)s. Leave out --base.", base=site.base))
            earlier = next((receipt.base for receipt in reversed(site.receipts.values())), "")
            here = Clone(git, say, remote=remote, base=base or site.base or earlier)
            if not (yes or site.receipts):
                _confirm(site, here)
            is_whole = bridging.bridge(site, here, choices, say)
    except GitError as error:
        raise click.ClickException(printable(str(error))) from None
    counts = {"done": len(site.receipts), "merged": sum(bool(each.merge) for each in site.receipts.values())}
    say(_("Committed: %(done)s of %(all)s. Merged: %(merged)s.", all=len(site.works), **counts))
    sys.exit(0 if is_whole else 1)


def _client(url: str) -> "Client":
    from apps.signing.client import Client
    from apps.signing.keyring import Keyring

    if not (kept := Keyring().find(url)):
        raise click.ClickException(_("This device has no key for %(site)s. Run “waggle key add %(site)s”.", site=url))
    return Client(kept.key, url)


def _site(client: "Client", slug: str) -> "Site":
    from apps.client.bridge.site import Site
    from apps.signing.client import Failure

    try:
        return Site(client, slug)
    except Failure as failure:
        if failure.code not in ("not_found", "beyond_key"):
            raise
    said = _("Only the owner and members of “%(slug)s” may do this. Check the link, and “waggle key”.", slug=slug)
    raise click.ClickException(said)


def _confirm(site: "Site", clone: "Clone") -> None:
    """Once for a project. A push from the wrong folder could make private work public."""
    place = clone.remote.address if clone.remote else clone.git.root
    if any(work.is_release for work in site.works):
        say(_("A release holds the tests that Builders are not shown. Whoever reads the repository can see them."))
    question = _("Put the work of “%(slug)s” on new branches of %(place)s?", slug=site.slug, place=place)
    click.confirm(printable(question), abort=True)
