"""What an example forbids: a text that must not reach a person, and an attempt that must change nothing."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from apps.formats.app import Step
from apps.formats.files import Json
from apps.gate.examples import Played, Player, Production
from apps.gate.intruder.moments import Moment, Scene, from_browser, is_borrowed, present, refusal
from apps.gate.page import Page
from apps.gate.world import Turn
from apps.runtime.envelope import Envelope
from apps.runtime.values import is_number, token


@dataclass
class Screen:
    """What a person can do by ordinary means, on the page that they have."""

    page: Json = field(default_factory=dict)
    sends: set[str] = field(default_factory=set)
    sets: list[tuple[str, Json]] = field(default_factory=list)
    asks_for: set[str] = field(default_factory=set)
    """Page values that they type or choose."""

    @classmethod
    def of(cls, page: Page) -> "Screen":
        screen = cls(page.viewer.page)
        for element in page.controls.root.walk(hidden_too=True):
            for event, handler in element.on.items():
                for action in handler.values() if event == "onKey" else [handler]:
                    if "send" in action:
                        screen.sends.add(action["send"])
                    else:
                        screen.sets += [(name, value) for name, value in action["set"]]
                        screen.asks_for |= {each.attrs["name"] for each in element.walk() if "name" in each.attrs}
        return screen

    def offers(self, name: str, value: Json) -> bool:
        """A button that sets a number, such as “Show more”, is taken to lead to any number."""
        offered = [self.page.get(name), *(each for key, each in self.sets if key == name)]
        steps = is_number(value) and any(map(is_number, offered[1:]))
        cleared = value is None and "" in offered
        return name in self.asks_for or steps or cleared or token(value) in map(token, offered)


@dataclass(frozen=True)
class Claim:
    title: str
    step: Step
    moment: Moment
    received: list[Json]
    screen: Screen
    text: str = ""
    """What must not reach the person."""
    refused: Envelope | None = None
    """Or what they tried in vain."""

    @property
    def who(self) -> str:
        return str(self.step["who"])

    @property
    def user(self) -> Json:
        return self.moment.people[self.who]


def _in_vain(turn: Turn) -> Envelope | None:
    envelope = from_browser(turn)
    if envelope and not turn.commit.changes and (is_borrowed(envelope) or refusal(turn.commit)):
        return envelope
    return None


class _Witness(Player):
    """Plays an example again, because a played world keeps neither its steps' places nor its pages as they were."""

    def __init__(self, production: Production, example: Json) -> None:
        super().__init__(production.program, production.browser, example)
        self._title = example["title"]
        self._withheld: list[str] = []

    def _never_received(self, who: str, text: str) -> None:
        super()._never_received(who, text)
        self._withheld.append(text)

    def claims(self, step: Step) -> Iterator[Claim]:
        world, done = self.world, len(self.world.turns)
        self._withheld = []
        self.play(step)
        # A person whose page is closed receives nothing for that reason alone.
        if not (page := world.pages.get(step.get("who", ""))):
            return
        person = page.person
        tried = [each for turn in world.turns[done:] if (each := _in_vain(turn)) and each.user == person.user]
        if self._withheld or tried:
            setting = self._title, step, present(world), [*person.received, *person.notifications], Screen.of(page)
            yield from (Claim(*setting, text=text) for text in self._withheld)
            yield from (Claim(*setting, refused=envelope) for envelope in tried)


def claims_of(production: Production, played: Played, scenes: list[Scene]) -> Iterator[Claim]:
    steps = played.example["steps"]
    if any("neverReceives" in step for step in steps) or any(_in_vain(scene.turn) for scene in scenes):
        witness = _Witness(production, played.example)
        for step in steps:
            yield from witness.claims(step)
