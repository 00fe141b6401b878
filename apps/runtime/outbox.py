"""What people are to be told when a Commit is saved: Honey, notifications, replies and failures."""

import re

from apps.formats.files import Json
from apps.runtime.access import has_role
from apps.runtime.envelope import Envelope
from apps.runtime.program import Program
from apps.runtime.storage import EVERYONE, Message, to_person
from apps.wording import english

PASSED_OVER = ("unmatched", "duplicate")
"""The outcomes of a Honey that moved nothing."""

_USER_ID = re.compile(r"[A-Za-z0-9_-]{1,64}")


class Outbox:
    def __init__(self, program: Program) -> None:
        self._program = program
        self.messages: list[Message] = []

    def address(self, to: Json, body: Json) -> None:
        if to == EVERYONE:
            self.messages.append(Message(EVERYONE, body))
        else:
            ids = dict.fromkeys(to if isinstance(to, list) else [to])
            self.messages += [Message(to_person(each), body) for each in ids if _USER_ID.fullmatch(each)]

    def tell(self, outcome: Json, but: str | None = None) -> None:
        """Tell people what came of their work, except the one who is about to get a reply."""
        for person, known in outcome["people"].items():
            if person == but or not (tab := known["tab"]):
                continue
            if page := _page_fields([outcome], person):
                self.messages.append(Message(tab, {"kind": "page", "page": page}))
            if outcome["status"] == "failed" and outcome["error"].get("by", person) == person:
                self.messages.append(Message(tab, {"kind": "notice", "message": outcome["error"]["message"]}))

    def reply(self, envelope: Envelope, outcomes: list[Json]) -> None:
        taken = [outcome for outcome in outcomes if outcome["status"] not in PASSED_OVER]
        error = next((outcome["error"]["message"] for outcome in taken or outcomes if "error" in outcome), None)
        if not taken and error is None:
            error = self._refusal(envelope)
        body = {"kind": "reply", "id": envelope.reply_id, "error": error, "page": _page_fields(taken, envelope.sender)}
        assert envelope.tab is not None
        self.messages.append(Message(envelope.tab, body))

    def _refusal(self, envelope: Envelope) -> str:
        honey, user = envelope.honey["type"], envelope.user
        roles = {self._program.dances[name].get("startedBy") for name in self._program.starts.get(honey, [])}
        roles |= {wait.sender for wait in self._program.waits.get(honey, [])}
        if any(role == "starter" or (role and has_role(user, role)) for role in roles):
            return english("That is not possible just now.")
        if user["role"] == "visitor" and any(roles):
            return english("Sign in to do that.")
        return english("You are not allowed to do that.")


def _page_fields(outcomes: list[Json], person: str | None) -> Json:
    fields: Json = {}
    for effect in (effect for outcome in outcomes for effect in outcome["effects"]):
        if effect["kind"] == "page" and effect.get("by") == person:
            fields |= effect["fields"]
    return fields or None
