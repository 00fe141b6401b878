"""Gives an export to someone who may see the project, and audits projects in place for their owner."""

import threading
from collections.abc import Iterable
from datetime import timedelta
from typing import IO
from uuid import UUID

from django.core.cache import cache
from django.http import Http404, HttpRequest, StreamingHttpResponse
from django.utils import timezone
from django.utils.translation import gettext as _

from apps.accounts.attempts import Limit
from apps.audit import exports
from apps.audit.auditor import Auditor
from apps.audit.entries import SITE
from apps.audit.readers import Readers
from apps.evidence.access import Given, files_for, reader_for
from apps.evidence.gathering import gather
from apps.formats.files import Unusable
from apps.hives.storage import snapshot
from apps.projects.access import Person
from apps.projects.changes import Refused, TooOften
from apps.projects.models import Project
from apps.records.downloads import download
from apps.registry.chain import signing_key
from apps.registry.sealing import is_anchored, own_keys, seal_for

EXPORTS = Limit("registry", 60, timedelta(hours=1))

# An export reads a whole chain, so many at once would leave a process no time or memory for its pages.
_TURNS, _SECONDS_FOR_A_TURN = threading.BoundedSemaphore(2), 5
# A seal holds the site's lock and adds an entry for ever.
_SECONDS_BETWEEN_SEALS = 10


def write_export(
    person: Person,
    project: Project | None,
    file: IO[bytes],
    *,
    files: bool = False,
    public: bool = False,
    seals: bool = True,
) -> None:
    """With no project, of the site's own chain. With `public`, of only what anyone who sees the project may read."""
    chain: UUID = project.id if project else SITE
    if seals or not is_anchored(chain):
        seal_for(chain)
    with snapshot():
        if project and not Project.objects.filter(id=chain).exists():
            raise Http404
        reader = reader_for(person, project) if project and not public else Readers.PUBLIC
        given = files_for(person, project) if project and files and not public else Given.NONE
        try:
            exports.write(gather({chain: project.slug if project else ""}, reader, given), signing_key(), file)
        except Unusable as error:
            raise Refused(str(error)) from None


def download_export(request: HttpRequest, project: Project | None, **choices: bool) -> StreamingHttpResponse:
    if not EXPORTS.allows(request):
        raise TooOften(_("You have downloaded too many registries in the last hour. Try again later."))
    name = f"{project.slug if project else 'site'}-registry-{timezone.now():%Y%m%d-%H%M%S}.jsonl"
    if not _TURNS.acquire(timeout=_SECONDS_FOR_A_TURN):
        raise TooOften(_("The site is busy making other downloads. Try again in a minute."))
    try:
        choices["seals"] = request.user.is_authenticated or cache.add("registry:sealed", True, _SECONDS_BETWEEN_SEALS)
        return download(name, exports.MEDIA_TYPE, lambda file: write_export(request.user, project, file, **choices))
    finally:
        _TURNS.release()


def faults_in(projects: Iterable[Project]) -> list[str]:
    """What `waggle audit` would tell their owner, held to the keys that this server really has."""
    slugs = {project.id: project.slug for project in projects}
    if not slugs:
        return []
    with snapshot():
        try:
            report = Auditor(key=own_keys().fingerprint, are_stored=True).audit(gather(slugs, Readers.OWNER))
        except Unusable as error:
            return [str(error)]
    return [
        f"{part.slug}: {finding.sentence}" if part.slug and len(slugs) > 1 else finding.sentence
        for part in (report.whole, *report.chains)
        for finding in part.findings
    ]
