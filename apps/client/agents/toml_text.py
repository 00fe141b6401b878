"""Adds and removes one table of a TOML text.

Lines are tried first, since tomlkit takes the comments above the next table for part of the one that it deletes.
"""

import re
from collections.abc import Iterator
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from apps.client.agents.notation import NAME, Entry, line_end

# Our header with the empty line above it, and what follows as far as the last setting before another header.
_OUR_TABLE = re.compile(
    rf"""(?:^\r?\n)?^[ \t]*\[\s*mcp_servers\s*\.\s*["']?{NAME}["']?\s*[].].*\n?"""
    r"(?:(?:[ \t]*(?:#.*)?\r?\n)*[ \t]*[^\s#[].*\n?)*",
    re.MULTILINE,
)


class TomlText:
    table = "mcp_servers"

    def read(self, text: str) -> dict[str, Any]:
        try:
            return tomlkit.parse(text).unwrap()
        except TOMLKitError as error:
            raise ValueError from error

    def adding(self, text: str, entry: Entry) -> Iterator[str]:
        (inline := tomlkit.inline_table()).update(entry)
        lines = [f"{key.as_string().strip()} = {value.as_string()}" for key, value in inline.value.body if key]
        end = line_end(text)
        gap = "" if not text else end if text.endswith("\n") else end * 2
        yield text + gap + end.join([f"[{self.table}.{NAME}]", *lines, ""])
        # Servers that are written as an inline table take no header.
        document: Any = tomlkit.parse(text)
        document[self.table][NAME] = inline
        yield tomlkit.dumps(document)

    def removing(self, text: str, *, with_table: bool) -> Iterator[str]:
        yield _OUR_TABLE.sub("", text)
        # The others may be inside a string.
        yield from (text[: found.start()] + text[found.end() :] for found in _OUR_TABLE.finditer(text))
        document: Any = tomlkit.parse(text)
        del document[self.table][NAME]
        yield tomlkit.dumps(document)
