"""Uploads, downloads and a printer. A file is what its name says, and the server's own rules say who may have it."""

import hashlib
from collections import defaultdict
from typing import TYPE_CHECKING

from apps.formats.app import Step
from apps.formats.files import Json
from apps.formats.uploads import is_picture, kind_refusal, tidy_name, type_by_name
from apps.gate.dom import Element, StepFailed, holds_words, parts_near, tidy
from apps.gate.fakes.base import Fake
from apps.gate.page import Page, Person
from apps.runtime.files import PERMISSION, FileAccess, Uploaded, unavailable, upload_refusal
from apps.wording import _

if TYPE_CHECKING:
    from apps.gate.examples import Player
    from apps.gate.world import World

SIZE = 120_000


class Files(Fake):
    def __init__(self, world: "World") -> None:
        super().__init__(world)
        self._policy = world.program.bundle["permissions"][PERMISSION]
        self._uploads: dict[str, Uploaded] = {}
        self._active: set[str] = set()
        """The tabs in which a control has been used."""
        self._written: dict[Person, dict[str, str]] = defaultdict(dict)
        self._printed: dict[Person, list[str]] = defaultdict(list)
        self.found: list[Element] = []
        """What the latest step about a picture found."""

    def opened(self, page: Page) -> None:
        page.prepare = self._prepare

    def _prepare(self, page: Page, act: Json) -> Json:
        self._active.add(page.viewer.tab)

        def sent(field: Json) -> Json:
            return field | {"value": [self._upload(page, **choice) for choice in field["value"]]}

        return act | {"fields": [sent(each) if each["type"] == "file" else each for each in act.get("fields", [])]}

    def _upload(self, page: Page, name: str = "", who: str = "") -> Json:
        """With no name, it is any file that the app takes."""
        user = (self.world.people[who] if who else page.person).user
        name = tidy_name(name or ("notes.pdf" if self._policy["kinds"] == ["document"] else "photo.jpg"))
        kind = type_by_name(name)
        if error := upload_refusal(self.world.program.bundle, user) or kind_refusal(self._policy, name, kind):
            return {"error": error}
        file_id = hashlib.blake2b(f"{user['id']} {len(self._uploads)}".encode(), digest_size=16).hexdigest()
        self._uploads[file_id] = Uploaded({"id": file_id, "name": name, "type": kind, "size": SIZE}, user["id"])
        return self._uploads[file_id].file

    def _access(self, page: Page) -> FileAccess:
        world = self.world
        return FileAccess(world.program.bundle, world.storage, self._uploads.get, page.person.user, world.now)

    def refusal(self, page: Page, honey: Json) -> str | None:
        return None if self._access(page).may_send(honey["payload"], page.viewer.page) else unavailable()

    def _opened(self, page: Page, ids: list[str]) -> list[Json]:
        """Those of these files that the server would give the page."""
        known = [self._uploads[each] for each in ids if each in self._uploads]
        return [each.file for each in known if self._access(page).may_read(each, page.viewer.page)]

    def call(self, page: Page, alias: str, given: Json) -> Json:
        if page.viewer.tab not in self._active:
            return {"error": {"code": "forbidden", "message": _("Press a button to download or print.")}}
        if alias == "file.print":
            self._printed[page.person].append(page.controls.root.text)
        else:
            self._written[page.person][given["name"]] = given["text"]
        return {"result": {}}

    def play(self, player: "Player", verb: str, step: Step) -> None:
        page = self.world.open(step["who"])
        if verb == "downloaded":
            self._check_download(page, step)
        elif verb != "printed":
            self._check_picture(page, step, verb)
        elif not any(holds_words(text, step[verb]) for text in self._printed[page.person]):
            raise StepFailed(_("Nothing with that text was printed. A browser Dance prints with file.print."))

    def _check_picture(self, page: Page, step: Step, verb: str) -> None:
        parts = parts_near(page.controls.root, step["near"]) if "near" in step else [page.controls.root]
        ids = {each: each.attrs.get("data-file", "") for part in parts for each in part.walk() if each.tag == "img"}
        shown = {file["id"]: file["name"] for file in self._opened(page, [*ids.values()]) if is_picture(file["type"])}
        self.found = [each for each in ids if shown.get(ids[each]) == tidy_name(step[verb])]
        if bool(self.found) != (verb == "seesPicture"):
            message = _(
                "The pictures there are: %(all)s. One shows as <img src=${file} />, to those who may read a record "
                "that holds it."
            )
            raise StepFailed(message % {"all": ", ".join(shown.values()) or _("none")})

    def _check_download(self, page: Page, step: Step) -> None:
        saved = {file["name"]: "" for file in self._opened(page, list(page.controls.saved))}
        saved |= self._written[page.person]
        if (text := saved.get(step["downloaded"])) is None:
            raise StepFailed(_("Their downloads are: %(all)s.", all=", ".join(saved) or _("none")))
        if tidy(step.get("containing", "")) not in tidy(text):
            raise StepFailed(_("That text is not in the file, which reads: %(text)s", text=text[:600]))
