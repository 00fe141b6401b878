"""Who may have an uploaded file. Knowing its id, or its whole FileHoney, gives nothing.

- A person may read a file if they may receive a record that holds it.
- A browser may send only files that its person uploaded or may read. Whoever lets its Honey in asks `may_send`.
- A segment of a Dance may pass on only the files that it was given or has read, unchanged. So every file in a
  record, a waiting run or a Honey is a real one, put there by someone who had it.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from apps.formats.compiler import Bundle
from apps.formats.files import Json
from apps.formats.uploads import files_in
from apps.runtime.access import EVERYTHING, has_role, resolve
from apps.runtime.feeds import LiveFeed, query_for
from apps.runtime.storage import Records
from apps.runtime.values import file_entry, token
from apps.wording import _, english

PERMISSION = "files"


class Uploaded(NamedTuple):
    file: Json
    by: str


def _holds(value: Json, file_id: str) -> bool:
    return any(each["id"] == file_id for each in files_in(value))


def holders(records: Records, collections: Iterable[str], file_id: str) -> Iterator[tuple[str, Json]]:
    for name in collections:
        candidates = records.scan(name, [file_entry(file_id)], newest_first=True)
        yield from ((name, row.data) for row in candidates if _holds(row.data, file_id))


def upload_refusal(bundle: Bundle, user: Json) -> str | None:
    """Someone who could never send a file would only use up the app's room."""
    roles = bundle["permissions"][PERMISSION]["senders"]
    if any(has_role(user, role) for role in roles):
        return None
    return _("Sign in to do that.") if roles and user["role"] == "visitor" else _("You are not allowed to do that.")


@dataclass(frozen=True)
class FileAccess:
    bundle: Bundle
    records: Records
    find: Callable[[str], Uploaded | None]
    user: Json
    now: int

    def may_read(self, upload: Uploaded, page: Json) -> bool:
        """Its uploader sees it until a record holds it. `page` is the untrusted page state that feeds read."""
        file_id, grants = upload.file["id"], {}
        for name, record in holders(self.records, self.bundle["collections"], file_id):
            if name not in grants:
                grants[name] = resolve(self.bundle["access"][name]["read"], self.user, self.records)
            if grants[name].allows(record):
                return True
        if not grants:
            return bool(upload.by == self.user["id"])
        open_feeds = (feed for feed in self.bundle["feeds"].values() if "as" in feed and feed["collection"] in grants)
        return any(_holds(self._sent_by(feed, page), file_id) for feed in open_feeds)

    def _sent_by(self, spec: Json, page: Json) -> list[Json]:
        feed = LiveFeed(spec, query_for(spec, {"user": self.user, "page": page, "now": self.now}), EVERYTHING)
        feed.load(self.records)
        feed.take_patch()
        return feed.shown

    def may_send(self, payload: Json, page: Json) -> bool:
        for file in {token(each): each for each in files_in(payload)}.values():
            upload = self.find(file["id"])
            if not upload or upload.file != file or not (upload.by == self.user["id"] or self.may_read(upload, page)):
                return False
        return True


def unavailable() -> str:
    """Missing and forbidden read the same."""
    return english("That file is not available. Choose it again.")


class Custody:
    """The files that one segment has been given. In an app without the permission, nothing is a file."""

    def __init__(self, bundle: Bundle) -> None:
        self._applies = PERMISSION in bundle["permissions"]
        self._given: set[str] = set()

    def receive(self, value: Json) -> None:
        if self._applies:
            self._given.update(map(token, files_in(value)))

    def breach(self, passed_on: Json) -> Json:
        """The error, if this holds any other file."""
        if not self._applies or self._given.issuperset(map(token, files_in(passed_on))):
            return None
        detail = english("It made up or altered a FileHoney. Pass on the whole file, as it was uploaded or stored.")
        return {"code": "invalid", "message": unavailable(), "detail": detail}
