from collections import defaultdict
from typing import TYPE_CHECKING

from apps.formats.app import Step
from apps.formats.capabilities.email import OWNER
from apps.formats.files import Json
from apps.gate.dom import StepFailed, holds_words, tidy
from apps.gate.fakes.base import Fake
from apps.gate.page import Page
from apps.runtime.storage import EVERYONE, Errand
from apps.wording import _

if TYPE_CHECKING:
    from apps.gate.examples import Player
    from apps.gate.world import World


class Mailboxes(Fake):
    def __init__(self, world: "World") -> None:
        super().__init__(world)
        self._agreed: set[str] = set()
        self._received: dict[str, list[str]] = defaultdict(list)

    def opened(self, page: Page) -> None:
        page.devices = page.devices | {"email": {"agreed": page.person.user["id"] in self._agreed}}

    def serve(self, errand: Errand) -> Json:
        to = errand.input["to"]
        for user in (person.user for person in self.world.people.values() if person.user["id"] in self._agreed):
            if to == EVERYONE or user["id"] in to or (OWNER in to and user["role"] == OWNER):
                self._received[user["id"]].append(tidy(f"{errand.input['subject']} | {errand.input['text']}"))
        return {"result": {}}

    def play(self, player: "Player", verb: str, step: Step) -> None:
        person = self.world.meet(step["who"]).user["id"]
        if verb in ("isEmailed", "isNotEmailed"):
            received = self._received[person]
            if any(holds_words(each, step[verb]) for each in received) != (verb == "isEmailed"):
                raise StepFailed(_("Their emails are: %(all)s.", all="; ".join(received)[:1200] or _("none")))
            return
        (self._agreed.add if verb == "agreesToEmail" else self._agreed.discard)(person)
        if page := self.world.pages.get(step["who"]):
            self.opened(page)
            page.events.append({"kind": "devices"})
