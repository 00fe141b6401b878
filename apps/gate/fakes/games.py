"""A loudspeaker that only counts."""

from typing import TYPE_CHECKING

from apps.formats.app import Step
from apps.formats.files import Json
from apps.gate.dom import StepFailed
from apps.gate.fakes.base import Fake
from apps.gate.page import Page
from apps.wording import _

if TYPE_CHECKING:
    from apps.gate.examples import Player
    from apps.gate.world import World


class Loudspeaker(Fake):
    def __init__(self, world: "World") -> None:
        super().__init__(world)
        self._sounded: set[Page] = set()
        """Since a step last asked."""

    def call(self, page: Page, alias: str, given: Json) -> Json:
        if any(given["notes"]):
            self._sounded.add(page)
        return {"result": {}}

    def play(self, player: "Player", verb: str, step: Step) -> None:
        page = self.world.open(step["who"])
        if (page in self._sounded) != (verb == "hearsTone"):
            raise StepFailed(_("No tone has played.") if verb == "hearsTone" else _("A tone has played."))
        self._sounded.discard(page)
