"""Each person has one browser, which keeps what their last page held."""

from typing import TYPE_CHECKING

from apps.gate.fakes.base import Fake
from apps.gate.page import Page, Person

if TYPE_CHECKING:
    from apps.gate.world import World


class BrowserStore(Fake):
    def __init__(self, world: "World") -> None:
        super().__init__(world)
        self._last: dict[Person, Page] = {}

    def opened(self, page: Page) -> None:
        if last := self._last.get(page.person):
            names = self.world.program.bundle["permissions"]["storage"]["keep"]
            page.events.insert(0, {"kind": "kept", "fields": {name: last.state.get(name) for name in names}})
        self._last[page.person] = page
