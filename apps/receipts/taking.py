"""Takes in a receipt. The site never sees the repository, so it checks the hashes, and an audit checks the commit."""

import hashlib
from dataclasses import asdict

from django.utils.translation import gettext as _

from apps.accounts.models import User
from apps.audit import works
from apps.formats.pins import blob_of
from apps.identity.signatures import BadSignature, key_that_signed
from apps.projects.access import access_within
from apps.projects.changes import Refused, changing, record
from apps.projects.models import Project
from apps.receipts.access import access_work, bridged_by, files_of
from apps.receipts.models import Receipt
from apps.signing import statements


def take_receipt(*, project: Project, by: User, receipt: works.Receipt, signature: str, site: str) -> Receipt:
    """One that says nothing new changes nothing, so it may be sent again."""
    with changing(project):
        access_within(bridged_by, by, project.slug)
        _check(project, access_work(by, project, receipt.work), receipt)
        facts = asdict(receipt)
        try:
            key, value = key_that_signed(by, statements.receipt(site, project=str(project.id), **facts), signature)
        except BadSignature:
            message = _("The signature does not fit this receipt. Sign exactly what is sent, with a device of yours.")
            raise Refused(message) from None
        if kept := Receipt.objects.filter(work=receipt.work).first():
            if _is_known(kept, receipt):
                return kept
            if not works.may_follow(kept.said, receipt):
                raise Refused(_("That work has a receipt for another commit. Run “waggle bridge” again."))
        row = facts | {"key": key, "signature": value, "by": by}
        kept = Receipt.objects.update_or_create(project=project, work=receipt.work, defaults=row)[0]
        signed = {"key": key.id, "site": site, "signature": hashlib.sha256(value).hexdigest()}
        record(project, works.MERGED if receipt.merge else works.COMMITTED, actor=by, **facts, **signed)
        return kept


def _is_known(kept: Receipt, receipt: works.Receipt) -> bool:
    adds_nothing = not receipt.merge and receipt.pull in ("", kept.pull) and receipt.branch == kept.branch
    return kept.commit == receipt.commit and (bool(kept.merge) or adds_nothing)


def _check(project: Project, work: works.Work, receipt: works.Receipt) -> None:
    blobs = {path: blob_of(works.to_bytes(text), receipt.commit) for path, text in files_of(work).items()}
    deleted = [] if work.is_release else work.facts["deletions"]
    if receipt.blobs != works.blobs_hash(dict.fromkeys(deleted) | blobs):
        raise Refused(_("The receipt's files are not the verified ones. Run “waggle bridge” again."))
    turn = works.turn_of(receipt.branch)
    if not turn or receipt.branch != works.branch_name(project.slug, work.line, turn):
        raise Refused(_("That is not this work's branch. Update Waggle, and run “waggle bridge” again."))
    if (base := project.base_branch) and receipt.base != base:
        raise Refused(_("This project's work goes to the branch %(base)s. Leave out --base.") % {"base": base})
