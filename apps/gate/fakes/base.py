from typing import TYPE_CHECKING

from apps.formats.app import Step
from apps.formats.files import Json
from apps.gate.page import Page
from apps.runtime.storage import Errand

if TYPE_CHECKING:
    from apps.gate.examples import Player
    from apps.gate.world import World


class Fake:
    """Stands in for the devices and services behind one permission. The same steps always give the same results."""

    def __init__(self, world: "World") -> None:
        self.world = world

    def serve(self, errand: Errand) -> Json:
        """`{"result"}` or `{"error": {code, message}}`, which a step hears if it waits."""
        raise NotImplementedError

    def call(self, page: Page, alias: str, given: Json) -> Json:
        """The same, for a System Bee in the browser."""
        raise NotImplementedError

    def play(self, player: "Player", verb: str, step: Step) -> None:
        """Raises StepFailed."""
        raise NotImplementedError

    def opened(self, page: Page) -> None:
        """The page has yet to run."""

    def settle(self) -> bool:
        """Does what its devices would do by themselves. Returns whether there was anything."""
        return False

    def hear(self, page: Page, message: Json) -> None:
        """The server has sent this to the page."""

    def refusal(self, page: Page, honey: Json) -> str | None:
        """Why the server would not take this from the page's socket."""
        return None
