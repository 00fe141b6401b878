"""Reads a seat's reply: lines that begin with `!`, each with the prose or the code that follows it.

Chatter, Markdown around a marker and a fence around the whole reply are passed over. Code is never altered, and
nothing inside it is taken for a marker.
"""

import re
from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

from apps.deliberation.teams.answers import Marked, Refused, cleaned, marked
from apps.repair.rules.state import Place
from apps.repair.rules.wants import Edit

LOOKUPS = ("read", "search")
_FILES = ("test", "create")
_WORDS = (
    *LOOKUPS,
    *_FILES,
    *("finding", "none", "problem", "at", "after", "verdict", "cause", "why", "title", "plan", "file"),
    *("question", "option", "status", "edit", "delete", "issue", "learn"),
)
_FENCE = re.compile(r"( *+)(`{3,}+|~{3,}+)\s*+([^`\s]*+)[^`]*+")
_HEADING = re.compile(r"^#{1,6} ")
_BARE = re.compile(r"[\s*_#-]{0,8}(verdict|status)[*_]{0,2}[:：][*_ ]{0,4}([\w -]{2,24}?)[*_. ]{0,4}", re.IGNORECASE)
_BUTTONS = re.compile(r"(?i)\s*+(python|py|javascript|typescript|js|go|rust|copy|copy code|edit|run|download)?\s*+")
_LEAD_IN = re.compile(r"[A-Z][a-z'’]*+( .*)?:")
_OPEN, _CLOSE = re.compile(r"\s*+<{5,9} ?(SEARCH|FIND)\s*+", re.I), re.compile(r"\s*+>{5,9} ?REPLACE\s*+", re.I)
_PLACE = re.compile(r"(.+?)(?:(?::L?|#L|,? \(?lines? )(\d{1,7})(?: ?[-–—] ?L?(\d{1,7}))?\)?(?!\w).*)?")
_CUT_SHORT = "The answer stops before its end. Send it again, whole and a little shorter."


class Part(NamedTuple):
    word: str
    head: str
    """The rest of the marker's line."""
    body: str = ""
    edits: tuple[Edit, ...] = ()

    @property
    def text(self) -> str:
        return f"{self.head}\n{self.body}".strip()


class Reply(NamedTuple):
    parts: list[Part]

    def all(self, *words: str) -> list[Part]:
        return [part for part in self.parts if part.word in words]

    def text(self, word: str) -> str:
        return "\n".join(part.text for part in self.all(word)).strip()

    def need(self, word: str) -> str:
        if not (text := self.text(word)):
            raise Refused(f"The answer has no `!{word}` line with words after it.")
        return text

    def choice(self, word: str, options: Sequence[str]) -> str:
        said = {_choice(part.text, options) for part in self.all(word)}
        if len(said) != 1 or "" in said:
            raise Refused(f"The answer needs one `!{word}` line, with just one of these: {', '.join(options)}.")
        return said.pop()

    def reasons(self) -> str:
        """Chats often give them straight after the verdict."""
        after = (part.text for part in self.all("verdict", "status") if len(part.text.split()) > 3)
        return self.text("why") or next(after, "") or self.need("why")

    @property
    def is_lookup(self) -> bool:
        return bool(self.all(*LOOKUPS)) and not self.all("verdict", "problem", "none", "edit", "create", "plan")


def read_reply(answer: str) -> Reply:
    if "\ufffd" in answer:
        raise Refused("Some letters of the answer were lost, as when it is saved in an older encoding. Use UTF-8.")
    lines = deque(cleaned(answer).split("\n"))
    parts: list[Part] = []
    outer = [fence[2] for line in lines if (fence := _FENCE.fullmatch(line)) and len(fence[2]) > 3]
    if len(outer) == 1:
        raise Refused(_CUT_SHORT)
    while lines:
        if not (found := _marker(lines.popleft())):
            continue
        if found.word in _FILES:
            parts.append(Part(found.word, found.rest, _file(lines)))
        elif found.word == "edit":
            parts.append(Part(found.word, found.rest, edits=_edits(lines)))
        else:
            parts.append(Part(found.word, found.rest.removesuffix("**"), _prose(lines)))
    if not parts:
        raise Refused("The answer has no line that begins with `!`. Reply in the form that the card shows.")
    return Reply(parts)


def place_in(text: str) -> Place:
    """From `path`, `path:12` or `path:12-30`, perhaps with a remark after it."""
    text = re.sub(r"[`*\"“”]", "", text[:400]).replace("\\_", "_").strip().removeprefix("./")
    if not (found := _PLACE.fullmatch(text)):
        return Place("")
    first, last = sorted((int(found[2] or 0), int(found[3] or found[2] or 0)))
    return Place(re.split(r" [-–—(]|: ", found[1])[0].strip(), max(first, 1) if last else 0, last)


def _choice(text: str, options: Sequence[str]) -> str:
    line = text.partition("\n")[0]
    words = "-".join(re.findall(r"[a-z]+", line.lower())) + "-"
    if "|" in line[:30]:
        return ""
    return max((each for each in options if words.startswith(f"{each}-")), key=len, default="")


def _marker(line: str) -> Marked | None:
    if found := _BARE.fullmatch(line):
        return Marked(found[1].lower(), found[2])
    return marked(_HEADING.sub("", line), _WORDS)


def _prose(lines: deque[str]) -> str:
    kept: list[str] = []
    while lines and not _marker(lines[0]):
        line = lines.popleft()
        if (fence := _FENCE.fullmatch(line)) and len(fence[2]) > 3:
            break
        kept.append(line)
    fences = [at for at, line in enumerate(kept) if _FENCE.fullmatch(line)]
    return "\n".join(kept[: fences[-1]] if len(fences) % 2 else kept).strip()


def _file(lines: deque[str]) -> str:
    while lines and (_BUTTONS.fullmatch(lines[0]) or _LEAD_IN.fullmatch(lines[0])):
        lines.popleft()
    kept: list[str] = []
    if not lines or not (opening := _FENCE.fullmatch(lines[0])):
        # Selecting a chat's answer by hand loses its fences.
        while lines and not (lines[0].startswith("```") or (lines[0].startswith("!") and _marker(lines[0]))):
            kept.append(lines.popleft())
        return "\n".join(kept).rstrip() + "\n"
    lines.popleft()
    while lines:
        line = lines.popleft()
        if line.rstrip() == opening[1] + opening[2] or line.rstrip() == opening[2]:
            return "\n".join(kept).rstrip("\n") + "\n"
        kept.append(line.removeprefix(opening[1]))
    raise Refused(_CUT_SHORT)


def _edits(lines: deque[str]) -> tuple[Edit, ...]:
    edits = []
    while lines and not _marker(lines[0]):
        if not _OPEN.fullmatch(opening := lines.popleft()):
            continue
        indent, block = opening[: len(opening) - len(opening.lstrip())], []
        while lines and not _CLOSE.fullmatch(lines[0]):
            block.append(lines.popleft().removeprefix(indent) + "\n")
        if not lines:
            raise Refused("An edit has no `>>>>>>> REPLACE` line. Send the whole answer again.")
        dividers = [at for at, line in enumerate(block) if line.rstrip() == "======="]
        if len(dividers) != 1:
            raise Refused("Each edit needs exactly one line `=======`, between the old lines and the new.")
        edits.append(Edit(find="".join(block[: dividers[0]]), replace="".join(block[dividers[0] + 1 :])))
    if not edits:
        raise Refused("After `!edit`, give `<<<<<<< SEARCH`, the old lines, `=======`, the new and `>>>>>>> REPLACE`.")
    return tuple(edits)
