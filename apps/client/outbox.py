"""Finished answers, from before they are checked until the site has them. Each is a file, so none can spoil another."""

from pathlib import Path
from typing import NamedTuple

from apps.client.home import Home
from apps.client.replies import CARD, NUMBER, TEXT, expect, fits, having, many
from apps.formats.files import Json
from apps.signing.client import Client
from apps.signing.statements import text_hash

ANSWER = having(id=NUMBER, card=NUMBER, status=TEXT, correction=TEXT)
_STORED = having(card=CARD, text=TEXT, model=TEXT, was_sent={"type": "boolean"})


class Parcel(NamedTuple):
    card: Json
    text: str
    model: str
    was_sent: bool = False
    """It has passed the local check, and may have reached the site."""


class Outbox:
    def __init__(self, home: Home, folder: str) -> None:
        self._home, self._folder = home, folder

    def put(self, parcel: Parcel, name: str = "") -> str:
        name = name or f"{self._folder}/kept-{parcel.card['id']}-{text_hash(parcel.text)[:12]}.json"
        self._home.write(name, parcel._asdict())
        return name

    def names(self) -> list[str]:
        return [f"{self._folder}/{path.name}" for path in sorted(self._home.folder.glob(f"{self._folder}/kept-*.json"))]

    def get(self, name: str) -> Parcel:
        if not fits(_STORED, stored := self._home.read(name, {})):
            raise self._home.damaged(name)
        return Parcel(*(stored[each] for each in Parcel._fields))

    def drop(self, name: str) -> None:
        with self._home.using(path := self._home.path(name)):
            path.unlink(missing_ok=True)

    def set_aside(self, name: str) -> Path:
        """As plain text, for the person."""
        path = self._home.path(name)
        self._home.put(aside := path.with_name(path.stem.replace("kept", "unsent") + ".txt"), self.get(name).text)
        self.drop(name)
        return aside


def last_answers(client: Client, slug: str) -> list[Json]:
    said = client.call("GET", f"projects/{slug}/answers/?page_size=10")
    return list(expect(client, having(results=many(ANSWER)), said)["results"])


def arrived(client: Client, slug: str, parcel: Parcel) -> Json:
    """The site's record of it, if only the reply was lost. Sent again, a wrong answer would fail twice."""
    for answer in last_answers(client, slug):
        if answer["card"] == parcel.card["id"] and answer["status"] != "unchecked":
            whole = expect(client, having(text=TEXT), client.call("GET", f"projects/{slug}/answers/{answer['id']}/"))
            if text_hash(whole["text"]) == text_hash(parcel.text):
                return answer
    return None
