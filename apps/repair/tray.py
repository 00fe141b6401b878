"""How anything outside the driver takes part in a run: through files, so that neither side needs the other alive.

- An open card is `.swarm/cards/NAME.card`, with its role and tier in `NAME.json`. Anyone answers it by putting
  `NAME.answer` beside it, after `NAME.model` if they would name the model.
- A program calls `Tray`, whose messages wait in `.swarm/inbox/` until the journal has them.
"""

import time
import uuid
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field, TypeAdapter, ValidationError

from apps.deliberation.teams.answers import MOST_ANSWER
from apps.disk import put
from apps.formats.files import text_of
from apps.formats.text import encodable
from apps.repair.folder import Folder
from apps.repair.rules.repair import Refused, Repair
from apps.repair.rules.state import Card, Tier
from apps.repair.rules.wants import Answer, Question, Value
from apps.wording import _

PERSON = "person"
SETTLE_SECONDS = 1.0
"""A file that was changed more lately than this may be only half written."""


class OpenCard(Value):
    name: str
    role: str
    tier: Tier
    unlike: tuple[str, ...] = ()
    """The models whose work it judges."""
    text: str = ""


class Said(Value):
    kind: Literal["said"] = "said"
    card: str
    text: str
    model: str = ""
    door: str = "tray"
    tokens: tuple[int, int] | None = None
    """In and out, where a service counted them."""


class Decided(Value):
    kind: Literal["decided"] = "decided"
    request: int
    answer: Answer
    author: str


class Told(Value):
    kind: Literal["told"] = "told"
    text: str
    author: str


class Stopped(Value):
    kind: Literal["stopped"] = "stopped"
    reason: str


Message = Said | Decided | Told | Stopped
_MESSAGE: TypeAdapter[Message] = TypeAdapter(Annotated[Message, Field(discriminator="kind")])


class Tray:
    """A method that raises `Refused` has sent nothing."""

    def __init__(self, root: Path) -> None:
        self.folder = Folder(root)

    def repair(self, at: int = 0) -> Repair | None:
        """The run as the journal has it now, or after `at` entries. It is shared, so it must only be read."""
        try:
            file = self.folder.journal_file.stat()
        except FileNotFoundError:
            return None
        return _folded(self.folder.root, (file.st_ino, file.st_size, file.st_mtime_ns), at)

    def cards(self) -> list[OpenCard]:
        """Those that nobody has answered yet."""
        names = [path.stem for path in sorted(self.folder.cards.glob("*.card"))]
        found = []
        for name in names:
            with suppress(FileNotFoundError):
                if not (self._file(name, "answer").exists() or (self.folder.inbox / f"{name}.json").exists()):
                    about = OpenCard.model_validate_json(self._file(name, "json").read_bytes())
                    found.append(about.model_copy(update={"text": self._file(name, "card").read_text("utf-8")}))
        return found

    def questions(self) -> dict[int, Question]:
        """Those that nobody has answered yet."""
        # An answer moves from the inbox to the journal, so they are read in that order.
        decided = {message.request for _path, message in self.arrived() if isinstance(message, Decided)}
        asked = repair.questions if (repair := self.repair()) else {}
        return {seq: each for seq, each in asked.items() if seq not in decided}

    def answer(self, name: str, text: str, *, model: str = "", door: str = "tray") -> None:
        if name not in [card.name for card in self.cards()]:
            raise Refused(_("The card “%(name)s” is not open. It may have been answered already.", name=name[:80]))
        if not text.strip():
            raise Refused(_("The answer is empty. Paste the model's whole reply."))
        if len(text) > MOST_ANSWER:
            raise Refused(_("The answer is over %(n)s characters. Ask the model for a shorter one.", n=MOST_ANSWER))
        self.send(Said(card=name, text=encodable(text), model=encodable(model), door=door))

    def decide(self, request: int, option: str, text: str = "", *, author: str = PERSON) -> None:
        """Answers one of `Repair.questions`."""
        repair, answer = self._unfinished(), Answer(option=encodable(option), text=encodable(text))
        if request not in repair.questions:
            raise Refused(_("That question is not open. It may have been answered already."))
        repair.resolve(request, answer, author)
        self.send(Decided(request=request, answer=answer, author=author))

    def tell(self, text: str, *, author: str = PERSON) -> None:
        self._unfinished().tell(author, text)
        self.send(Told(text=encodable(text), author=author))

    def stop(self, reason: str = "You stopped it.") -> None:
        self._unfinished()
        self.send(Stopped(reason=encodable(reason)))

    @property
    def is_paused(self) -> bool:
        """Work that has begun is finished and kept, and nothing new begins."""
        return (self.folder.path / "paused").exists()

    def pause(self) -> None:
        self._unfinished()
        (self.folder.path / "paused").touch()

    def resume(self) -> None:
        (self.folder.path / "paused").unlink(missing_ok=True)

    def send(self, message: Message) -> None:
        name = message.card if isinstance(message, Said) else f"{time.time_ns()}-{uuid.uuid4().hex}"
        put(self.folder.inbox / f"{name}.json", message.model_dump_json())

    # The driver's side

    def lay(self, card: Card) -> None:
        if not self._file(card.name, "card").exists():
            about = OpenCard(name=card.name, role=card.role, tier=card.tier, unlike=card.unlike)
            put(self._file(card.name, "json"), about.model_dump_json(exclude={"text"}))
            put(self._file(card.name, "card"), card.text)

    def withdraw(self, name: str) -> None:
        """An answer that was not taken stays, as a stray."""
        for ending in ("card", "json", "model"):
            self._file(name, ending).unlink(missing_ok=True)

    def strays(self) -> list[Path]:
        """Answer files that have no open card."""
        found = []
        for path in sorted(self.folder.cards.glob("*.answer")):
            with suppress(OSError):
                if not path.with_suffix(".card").exists() and _has_settled(path):
                    found.append(path)
        return found

    def set_aside(self, answer: Path) -> Path:
        self._file(answer.stem, "model").unlink(missing_ok=True)
        self.folder.unused.mkdir(exist_ok=True)
        return answer.replace(self.folder.unused / answer.name)

    def arrived(self) -> list[tuple[Path, Message]]:
        """Each message with its file, which the driver deletes once the journal has it."""
        found: list[tuple[Path, Message]] = []
        for path in sorted(self.folder.inbox.glob("*.json")):
            with suppress(OSError, ValidationError):
                found.append((path, _MESSAGE.validate_json(path.read_bytes())))
        # An answer under a mistaken name is left for its author to rename.
        for path in sorted(card.with_suffix(".answer") for card in self.folder.cards.glob("*.card")):
            with suppress(OSError):
                if _has_settled(path) and (text := _start_of(path)).strip():
                    model = _start_of(named) if (named := self._file(path.stem, "model")).exists() else ""
                    found.append((path, Said(card=path.stem, text=text, model=model)))
        return found

    def _file(self, name: str, ending: str) -> Path:
        return self.folder.cards / f"{name}.{ending}"

    def _unfinished(self) -> Repair:
        """A copy, on which a message can be tried."""
        if (repair := self.repair()) is None or repair.ending:
            raise Refused(_('No run is under way here. Begin one with: waggle repair "what is wrong"'))
        return Repair(repair.journal)


@lru_cache(maxsize=2)
def _folded(root: Path, _version: object, at: int) -> Repair | None:
    return Repair(journal[: at or None]) if (journal := Folder(root).journal()) else None


def _has_settled(path: Path) -> bool:
    return abs(time.time() - path.stat().st_mtime) >= SETTLE_SECONDS


def _start_of(path: Path) -> str:
    """Enough to tell one that is too long. A character takes at most eight bytes, as a Windows line end in UTF-32."""
    with path.open("rb") as file:
        return text_of(file.read(8 * (MOST_ANSWER + 2)), "replace")[: MOST_ANSWER + 1]
