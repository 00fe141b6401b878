"""What an owner approved in previews. Every later version must do the same, unless they say that it should not."""

import json
from pathlib import PurePosixPath

from django.utils.translation import gettext as _

from apps.accounts.models import User
from apps.formats.files import Json
from apps.governance.decisions import decide
from apps.governance.models import Decision
from apps.hives.models import Hive, Release
from apps.hives.takes import kept_by
from apps.projects.access import require_owner
from apps.projects.changes import Refused, changing
from apps.releases.publishing import publish_release
from apps.review.models import Golden
from apps.wording import english
from apps.wording.stored import translated


def golden_files(content_hash: str) -> dict[str, str]:
    """For the version with this hash, which need not be held to its own preview."""
    cases = Golden.objects.exclude(approved_on=content_hash).order_by("id")
    return {f"golden/{each.id}.json": json.dumps(each.content) for each in cases}


def _number(check: Json) -> int:
    return int(PurePosixPath(check["target"]).stem)


def is_binding(check: Json) -> bool:
    return Golden.objects.filter(id=_number(check), binding=True).exists()


def departures(release: Release) -> list[Json]:
    """The checks that found the release doing something other than what was approved."""
    return [check for check in release.checks if check["kind"] == "golden" and not check["passed"]]


def preview_takes(release: Release) -> list[Json]:
    """The preview's start, and its turns up to the last thing that a person did."""
    hive = Hive.objects.filter(kind=Hive.Kind.PREVIEW, release=release).first()
    takes = kept_by(hive) if hive else []
    return takes[: max((at + 1 for at, take in enumerate(takes) if take.get("fromBrowser")), default=0)]


def insist(*, release: Release, by: User, reason: str = "") -> None:
    """The owner did not want the differences, so they become failures for a repair to mend."""
    with changing(release.project):
        decide(release.project, Decision.Kind.GOLDEN_UPHELD, release.content_hash, by=by, reason=reason)
        Golden.objects.filter(id__in=map(_number, departures(release))).update(binding=True)


def publish_preview(
    *,
    release: Release,
    by: User,
    approved_hash: str,
    audience: str,
    approved_takes: int,
    changes_are_meant: bool,
    reason: str = "",
) -> None:
    """Publish, and keep as many of the preview's takes as the owner saw and approved."""
    project = release.project
    require_owner(by, project)
    if departures(release) and not changes_are_meant:
        raise Refused(_("This version does something other than what you approved before. Say whether you meant it."))
    publish_release(release=release, by=by, approved_hash=approved_hash, audience=audience, reason=reason)
    with changing(project):
        for check in departures(release):
            decide(project, Decision.Kind.GOLDEN_CHANGED, approved_hash, by=by, reason=translated(check["findings"][0]))
            _cut_short(_number(check), check["facts"]["agreed"])
        if takes := preview_takes(release)[:approved_takes]:
            start, *turns = takes
            title = english("The preview that you approved for release %(number)s", number=release.number)
            if turns:
                Golden.objects.create(
                    project=project, approved_on=approved_hash, content={"title": title, **start, "takes": turns}
                )
                decide(project, Decision.Kind.GOLDEN_KEPT, approved_hash, by=by)


def _cut_short(number: int, agreed: int) -> None:
    """What came after a difference rested on it. What came before still holds."""
    for golden in Golden.objects.filter(id=number):
        golden.content["takes"] = golden.content["takes"][:agreed]
        golden.save() if agreed else golden.delete()
