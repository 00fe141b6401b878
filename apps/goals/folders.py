"""A library's release as a folder, which `waggle check` reads and any JavaScript program can import from."""

import io
import json
import zipfile
from collections.abc import Collection
from functools import lru_cache
from uuid import UUID

from django.http import HttpResponse
from django.utils.http import content_disposition_header

from apps.gate.published import PUBLISHED, published_text
from apps.hives.models import Release
from apps.projects.models import Project
from apps.review.suites import sealed_bees, without_secrets


def folder_of(release: Release, slug: str, sealed: Collection[str] = ()) -> dict[str, str]:
    files = without_secrets(release.files(), sealed)
    package = {"name": slug, "version": f"{release.number}.0.0", "type": "module", "private": True}
    return files | {"package.json": json.dumps(package, indent=2) + "\n", PUBLISHED: published_text(files)}


@lru_cache(maxsize=8)
def _zipped(project_id: UUID, release_id: int, slug: str, sealed: frozenset[str]) -> bytes:
    release, file = Release.objects.defer("checks").get(project=project_id, id=release_id), io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for path, text in sorted(folder_of(release, slug, sealed).items()):
            # With the release's own date, so that every download has the same bytes.
            entry = zipfile.ZipInfo(f"{slug}/{path}", release.created.timetuple()[:6])
            entry.external_attr = 0o100644 << 16
            archive.writestr(entry, text, zipfile.ZIP_DEFLATED)
    return file.getvalue()


def download_of(release: Release, project: Project) -> HttpResponse:
    name = content_disposition_header(True, f"{project.slug}-{release.number}.zip") or ""
    content = _zipped(
        project.id, release.id, project.slug, sealed_bees(release.artifacts.values_list("path", flat=True))
    )
    return HttpResponse(content, "application/zip", headers={"Content-Disposition": name})
