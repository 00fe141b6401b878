"""Fields of the page state that a browser keeps from one visit to the next."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, ClassVar

from apps.formats.capabilities.base import Capability
from apps.formats.check_queries import unknown_fields
from apps.formats.files import Json, Problem
from apps.formats.fit import Types
from apps.formats.schemas import TEXT, list_of
from apps.wording import _

if TYPE_CHECKING:
    from apps.formats.app import App


class BrowserStorage(Capability):
    permission = "storage"
    title = "Browser storage"
    config_fields: ClassVar = {"keep": list_of(TEXT, 1, 50)}

    def sentences(self, app: "App") -> list[str]:
        return [_("The app may keep up to 64 KB in each person's browser. You cannot see that, or back it up.")]

    def design_problems(self, app: "App") -> Iterator[Problem]:
        return (Problem("app.json", cause) for cause in _faults(app))

    def compiled(self, app: "App", side: str) -> Json:
        kept, initial = app.config.get("keep", []), app.config.get("page", {}).get("initial", {})
        return {"keep": kept, "initial": {name: initial.get(name) for name in kept}}


def _faults(app: "App") -> Iterator[str]:
    page, kept = app.config.get("page"), app.config.get("keep")
    if not page or not kept:
        yield _("The plan keeps things in the browser. Put them in “page”, and list those fields in “keep”, beside it.")
        return
    yield from unknown_fields(Types(app.schemas), page["type"], kept)
    for name in sorted({*kept} & {*page.get("url", [])}):
        yield _("“%(field)s” is in both “keep” and “url”. The address outlasts a reload, so choose one.", field=name)
