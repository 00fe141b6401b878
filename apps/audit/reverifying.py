"""Runs the gate again on a published release."""

from apps.audit.entries import Finding
from apps.audit.report import Part
from apps.formats.files import Files
from apps.gate.whole import check_app
from apps.wording import _
from apps.wording.stored import translated


def reverify(part: Part, release: int, files: Files) -> None:
    """An owner may accept weak tests, and an import is held only to what it comes with. So only those are faults."""
    failed = [check for check in check_app(files) if not check.passed]
    part.reverified.append(release)
    for check in (check for check in failed if check.stops_import):
        cause = translated(check.message.partition("\n")[0])
        said = _("Release %(release)s fails the gate: %(cause)s", release=release, cause=cause)
        part.find(Finding("release.fails", said))
    if others := sorted({f"{check.kind} {check.target}" for check in failed if not check.stops_import}):
        said = _(
            "Release %(release)s fails checks that an import or its owner may pass over: %(checks)s.",
            release=release,
            checks=", ".join(others),
        )
        part.note(said)
