"""What every answer of a team has in common: a chat's wrapping, and lines that begin with `!`."""

import re
from collections.abc import Collection
from typing import NamedTuple

from apps.formats.text import encodable
from apps.llm.answer.reasoning import OPENING, reasoning_end
from apps.wording import english

MOST_ANSWER = 60_000

_FENCE = re.compile(r"\s{0,3}(`{3,}+|~{3,}+)\s*+([\w-]*+)\s*+")
_WRAPPERS = ("", "markdown", "md", "text", "txt", "plaintext", "json")
_LONGEST_CHATTER = 400
_MARKED = re.compile(r"(?:[\s>*_`•+-]|\d{1,3}[.)]\s){0,12}\\?[!！] ?([A-Za-z]+(?:(?:\\?_|-)[A-Za-z]+)?)[*_`:：]*(.*)")


class Refused(Exception):
    """Nothing was written. The text gives the cause and the cure, in English."""


class Marked(NamedTuple):
    word: str
    rest: str


def cleaned(answer: str) -> str:
    """Without a model's reasoning, or what a clipboard adds."""
    if len(answer) > MOST_ANSWER:
        raise Refused(english("The answer is over %(n)s characters. Send a shorter one.", n=MOST_ANSWER))
    text = encodable(answer.replace("\0", "")).lstrip("\ufeff")
    text = text.replace("\r\n", "\n").replace("\r", "\n").strip()
    if opening := OPENING.match(text):
        text = text[reasoning_end(text, opening.end()) or len(text) :].strip()
    if text.startswith("# You are the seat"):
        raise Refused(english("This is the card itself. Give it to a model, and paste the model's reply here."))
    return text


def unwrapped(answer: str) -> str:
    """Cleaned, and without the fence around the whole answer and the chatter outside it."""
    if not (text := _inside_fence(cleaned(answer)).strip()):
        raise Refused(english("The answer is empty. Copy the model's whole reply, and paste it again."))
    return text


def _inside_fence(text: str) -> str:
    lines = text.split("\n")
    fences = [(at, found) for at, line in enumerate(lines) if (found := _FENCE.fullmatch(line))]
    if not fences:
        return text
    (first, opening), (last, closing) = fences[0], fences[-1]
    before, after = lines[:first], lines[last + 1 :]
    if opening[2].lower() not in _WRAPPERS or not _is_chatter(before):
        return text
    is_closed = last > first and closing[1].startswith(opening[1]) and not closing[2]
    if not is_closed and (len(opening[1]) > 3 or last == first):
        raise Refused(english("The answer stops before its end. Ask for it again, whole and a little shorter."))
    return "\n".join(lines[first + 1 : last]) if len(opening[1]) > 3 or _is_chatter(after) else text


def _is_chatter(lines: list[str]) -> bool:
    return sum(map(len, lines)) <= _LONGEST_CHATTER and not any(line.startswith(("#", "!")) for line in lines)


def marked(line: str, words: Collection[str]) -> Marked | None:
    """A line such as `- **!Alignment-request:** …`, if its word is one of these."""
    if not (found := _MARKED.fullmatch(line)):
        return None
    word = found[1].lower().replace("\\", "").replace("-", "_")
    return Marked(word, found[2].strip().rstrip("`").strip()) if word in words else None


def slug(name: str) -> str:
    return "-".join(re.findall(r"[^\W_]+", name.casefold()))[:40].rstrip("-")
