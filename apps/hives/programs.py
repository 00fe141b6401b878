"""A release, compiled. Only its files are stored, so a newer Waggle compiles them for its own kernel."""

import gzip
import json
from functools import cached_property, lru_cache
from uuid import UUID

from apps.formats.app import App
from apps.formats.compiler import browser_bundle, server_bundle
from apps.hives.models import Release
from apps.runtime.program import Program


class Compiled:
    def __init__(self, app: App, release_id: int) -> None:
        self.app = app
        self._release_id = release_id

    @cached_property
    def program(self) -> Program:
        return Program(server_bundle(self.app), self._release_id)

    @cached_property
    def for_browser(self) -> bytes:
        """Compressed JSON."""
        style = self.app.all("style").get("style.css", "")
        return gzip.compress(json.dumps({"bundle": browser_bundle(self.app), "style": style}).encode())


@lru_cache(maxsize=256)
def compiled(project_id: UUID, release_id: int) -> Compiled:
    """The project must be in scope."""
    release = Release.objects.get(project=project_id, id=release_id)
    return Compiled(App.parse(release.files()), release_id)
