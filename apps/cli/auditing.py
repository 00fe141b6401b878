"""`waggle audit`. It sets Django up only for a data folder."""

import json
import os
import re
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import IO, TYPE_CHECKING

import click

from apps.cli.options import json_option
from apps.cli.terminal import UNUSABLE, echo
from apps.wording import _

if TYPE_CHECKING:
    from apps.audit.report import Part, Report


@click.command()
@click.argument("target")
@click.option("--key", default="", metavar="FINGERPRINT", help=_("Fail unless the site's keys have this fingerprint."))
@click.option("--since", type=click.Path(path_type=Path), help=_("An earlier export, which the history must continue."))
@click.option("--save", type=click.Path(path_type=Path), help=_("Keep an address's export in this new file."))
@click.option("--reverify", is_flag=True, help=_("Run the gate again on the published releases that you may have."))
@click.option("--token", is_flag=True, help=_("Send the API token in WAGGLE_TOKEN, as a private project needs."))
@click.option("--clone", type=click.Path(path_type=Path), help=_("A git clone, to hold its commits to the receipts."))
@json_option
def audit(
    target: str,
    key: str,
    since: Path | None,
    save: Path | None,
    reverify: bool,
    token: bool,
    clone: Path | None,
    as_json: bool,
) -> None:
    """Check a registry: a project's or site's address, a data folder, or an exported file.

    Exits 0 if everything holds, 1 if not, 2 if TARGET cannot be used.
    """
    from apps.audit.report import plain
    from apps.formats.files import Unusable
    from apps.git.errors import GitError

    try:
        report = _audit(target, key.strip().lower(), since, save, reverify, token, clone)
    except (GitError, Unusable, OSError) as error:
        cause = str(error)
        if isinstance(error, OSError):
            words = {"path": error.filename or target, "cause": error.strerror}
            cause = _("%(path)s cannot be used: %(cause)s. Check the name.", **words)
        echo(json.dumps({"holds": False, "error": plain(cause)}) if as_json else plain(cause))
        sys.exit(UNUSABLE)
    echo(json.dumps({"holds": report.holds, **asdict(report)}) if as_json else "\n".join(_told(report, bool(key))))
    sys.exit(0 if report.holds else 1)


def _audit(
    target: str, key: str, since: Path | None, save: Path | None, reverify: bool, token: bool, clone: Path | None
) -> "Report":
    from apps.audit.auditor import Auditor
    from apps.audit.exports import read
    from apps.formats.files import Unusable
    from apps.git.repository import Repository

    is_address = target.lower().startswith(("http://", "https://"))
    if key and not re.fullmatch("[0-9a-f]{64}", key):
        raise Unusable(_("--key must be the 64 hex digits that an earlier audit printed."))
    if (save or token) and not is_address:
        raise Unusable(_("--save and --token are for an address. Leave them out for a file or a folder."))
    repository = Repository.at(clone) if clone else None
    earlier = None
    if since:
        with since.open("rb") as file:
            earlier = Auditor().remember(read(file))
    is_folder = not is_address and Path(target).is_dir()
    auditor = Auditor(key=key, since=earlier, reverify=reverify, are_stored=is_folder, clone=repository)
    if is_folder:
        from apps.cli.stored import stored_records

        with stored_records(Path(target), with_files=reverify) as records:
            return auditor.audit(records)
    if not is_address:
        with Path(target).open("rb") as file:
            return auditor.audit(read(file))
    with _new_file(save) if save else tempfile.TemporaryFile() as download:
        try:
            slug = _fetch(target, download, token, reverify)
            report = auditor.audit(read(download))
            if report.chains[0].slug != slug:
                raise Unusable(_("The site sent the registry of something else. Check the address."))
        except Unusable:
            if save:
                download.close()
                save.unlink()
            raise
    return report


def _new_file(path: Path) -> IO[bytes]:
    """Only this account can read it, since an owner's export holds their reasons."""
    path.touch(mode=0o600, exist_ok=False)
    return path.open("r+b")


def _fetch(target: str, file: IO[bytes], sends_token: bool, with_files: bool) -> str:
    from apps.audit.fetching import address_of, fetch
    from apps.formats.files import Unusable

    token = os.environ.get("WAGGLE_TOKEN", "").strip() if sends_token else ""
    if sends_token and not re.fullmatch("[!-~]+", token):
        raise Unusable(_("Set WAGGLE_TOKEN to an API token from your account page."))
    address = address_of(target)
    fetch(address, file, token=token, with_files=with_files)
    return address.slug


def _told(report: "Report", is_pinned: bool) -> Iterator[str]:
    yield _("The site's keys: %(fingerprint)s", fingerprint=report.fingerprint)
    if not is_pinned:
        yield _("Keep that fingerprint, and give it as --key next time, so that other keys are noticed.")
    yield {
        "public": _("The site gave what anyone who sees it may read."),
        "members": _("The site gave what the project's team may read."),
        "owner": _("The site gave what the project's owner may read."),
        "sealed": _("Every body that the database holds was read."),
    }[report.reader]
    if report.sealed_at:
        yield _("Last sealed at %(time)s, by the site's clock.", time=report.sealed_at)
    yield from _remarks(report.whole)
    for part in report.chains:
        yield "\n" + click.style(part.slug or _("The site's own chain"), bold=True)
        yield from (f"  {line}" for line in (*_seen(part), *_remarks(part)))
    count = len(report.findings) + sum(part.more_findings for part in report.chains)
    yield "\n" + (_("The audit failed. Findings: %(count)s.", count=count) if count else _("Everything holds."))


def _seen(part: "Part") -> Iterator[str]:
    yield _("Entries checked: %(count)s.", count=f"{part.entries:,}")
    if part.sealed < part.entries:
        yield _("Not covered by the seal: entry %(first)s and any after it.", first=part.sealed + 1)
    if part.withheld:
        yield _("Entries whose kind and body are not yours to read: %(count)s.", count=f"{part.withheld:,}")
    if part.erased:
        yield _("Entries whose body was erased: %(count)s.", count=f"{part.erased:,}")
    if part.replayed:
        yield _("Worked out from the entries, and compared with the site: %(names)s.", names=", ".join(part.replayed))
    if part.reverified:
        yield _("Releases run through the gate again: %(releases)s.", releases=", ".join(map(str, part.reverified)))


def _remarks(part: "Part") -> Iterator[str]:
    yield from part.notes
    yield from (f"{click.style(_('FAIL'), fg='red')} {finding.sentence}" for finding in part.findings)
    if part.more_findings:
        yield _("Further findings, not shown: %(count)s.", count=part.more_findings)
