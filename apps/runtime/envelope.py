"""A Honey on its way to the server's Hive, with who sent it."""

from dataclasses import dataclass, field

from apps.formats.capabilities import RESULT
from apps.formats.files import Json


@dataclass(frozen=True)
class Envelope:
    honey: Json
    user: Json
    """None when the app itself sent it."""
    tab: str | None = None
    """The address that hears of failures."""
    reply_id: int | None = None
    """Set when a browser sent it, which is also what makes it untrusted."""
    languages: list[str] = field(default_factory=list)

    @property
    def sender(self) -> str | None:
        return str(self.user["id"]) if self.user else None

    @property
    def people(self) -> dict[str, Json]:
        return {self.user["id"]: {"user": self.user, "tab": self.tab, "languages": self.languages}} if self.user else {}


def result_of(call: str, outcome: Json) -> Envelope:
    """What ends a step's wait for its errand. `outcome` is `{"result"}` or `{"error": {code, message}}`."""
    return Envelope({"type": RESULT, "payload": {"call": call, **outcome}}, None)
