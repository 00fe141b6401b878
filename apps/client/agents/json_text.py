"""Adds and removes one member of a JSON text, and leaves every other character where it is."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from apps.client.agents.notation import NAME, Entry, line_end

_STRING_OR_COMMENT = re.compile(r'("(?:[^"\\]|\\.)*")|//[^\r\n]*|/\*.*?\*/', re.DOTALL)
_REST_OF_LINE = re.compile(r"[ \t]*(?://[^\r\n]*)?(?=\r?\n)")
_GAP = re.compile(r"[\s,:]*")
_DECODER = json.JSONDecoder()


class _Member(NamedTuple):
    start: int
    value: int
    end: int


class JsonText:
    table = "mcpServers"

    def __init__(self, *, has_comments: bool) -> None:
        self._has_comments = has_comments

    def read(self, text: str) -> dict[str, Any]:
        value = json.loads(_blanked(text) if self._has_comments else text) if text.strip() else {}
        if not isinstance(value, dict):
            raise ValueError
        return value

    def adding(self, text: str, entry: Entry) -> Iterator[str]:
        bare = _blanked(text := text if text.strip() else "{}\n")
        if servers := _members(bare, top := bare.index("{")).get(self.table):
            yield _with_first(text, bare, servers.value, NAME, entry, depth=2)
        else:
            yield _with_first(text, bare, top, self.table, {NAME: entry}, depth=1)

    def removing(self, text: str, *, with_table: bool) -> Iterator[str]:
        bare = _blanked(text)
        servers = _members(bare, bare.index("{"))[self.table]
        yield _without(text, bare, servers if with_table else _members(bare, servers.value)[NAME])


def _blanked(text: str) -> str:
    """With spaces for its comments, so that each place in it is the same."""
    return _STRING_OR_COMMENT.sub(lambda found: found[1] or re.sub(r"[^\r\n]", " ", found[0]), text)


def _members(bare: str, brace: int) -> dict[str, _Member]:
    def skip(place: int) -> int:
        return gap.end() if (gap := _GAP.match(bare, place)) else place

    members, start = {}, skip(brace + 1)
    while bare[start] != "}":
        key, end = _DECODER.raw_decode(bare, start)
        members[key] = _Member(start, value := skip(end), end := _DECODER.raw_decode(bare, value)[1])
        start = skip(end)
    return members


def _with_first(text: str, bare: str, brace: int, key: str, value: Entry, depth: int) -> str:
    """A first member brings its own comma, so no other line changes."""
    place, comma = brace + 1, "," if _members(bare, brace) else ""
    rest, is_shut = _REST_OF_LINE.match(text, place), text[place] == "}"
    if not rest and not is_shut:
        return f"{text[:place]}{json.dumps({key: value})[1:-1]}{comma}{text[place:]}"
    step = found[1] if (found := re.search(r'^([ \t]+)"', bare, re.MULTILINE)) else "  "
    lines = json.dumps({key: value}, indent=step).split("\n")[1:-1]
    margin = line_end(text) + step * (depth - 1)
    member = "".join(margin + line for line in lines) + comma + (margin if is_shut else "")
    place = rest.end() if rest else place
    return text[:place] + member + text[place:]


def _without(text: str, bare: str, member: _Member) -> str:
    before, after = text[: member.start], text[member.end :]
    last, following = len(bare[: member.start].rstrip()) - 1, len(bare) - len(bare[member.end :].lstrip())
    if bare[following] == ",":
        after = text[member.end : following] + text[following + 1 :]
    elif bare[last] == ",":
        before = text[:last] + text[last + 1 : member.start]
    elif not (text[last + 1 : member.start] + text[member.end : following]).strip():
        return text[: last + 1] + text[following:]
    if after.startswith(("\r", "\n")):
        head, newline, margin = before.rpartition("\n")
        before = head.removesuffix("\r") if newline and not margin.strip() else before
    return before + after
