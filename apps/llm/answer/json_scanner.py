"""Reads one JSON object or list, and keeps its layout.

Each repair applies only where strict JSON would fail: curly quotes as delimiters, a trailing comma, odd spaces or a
citation mark between tokens, and Markdown's `\\_`. The standard parser then has the last word.
"""

import json
import math
import re

from apps.llm.answer.problems import Fault
from apps.llm.answer.scanner import (
    BREAK_BEFORE_SIGN,
    CITATION,
    INVISIBLE,
    MAX_DEPTH,
    ODD_SPACE,
    Refusal,
    Scanner,
    line_at,
)

_MAX_COMMENTS = 20

_GAP = rf"(?:[\s{INVISIBLE}]++|{CITATION})*+"
_SPACE = re.compile(_GAP)
_START = re.compile(
    rf"{_GAP}(?:\{{|\[{_GAP}(?:[\[\]{{\"“”]|-?\d[\d.eE+-]*+\s*+(?:,|\][^\S\n]*+$|$)|true|false|null|NaN|-?Infinity|$)|//|/\*)",
    re.MULTILINE,
)
_TOKEN = re.compile(
    r"(?=[\n\"“”„\[\]{},/.…:【]|[^\x00-\x7f])"
    rf"(?:(?P<string>\"(?:[^\"\\\n]++|\\.)*+\")|(?P<citation>{CITATION})|(?P<open>[\[{{])|(?P<close>[\]}}])"
    rf"|(?P<comma>,(?={_GAP}[\]}}]))|(?P<curly>[“”„])|(?P<unclosed>\")|(?P<space>{ODD_SPACE})"
    rf"|(?P<comment>//|/\*)|(?P<dots>\.\.\.|…)|(?P<line>{BREAK_BEFORE_SIGN}))"
)
_ESCAPE = re.compile(r"\\.")
_IN_CURLY = re.compile(r"\\.|[\"“”„\n]")
_AFTER_STRING = re.compile(rf"{_GAP}(?:[\]}}]|[,:]{_GAP}(?:[\"“”„\[\]{{}}\d/.…-]|true|false|null|\Z)|\Z)")
_MORE_JSON = re.compile(r"[,\]}{]|[\"“][^\n\"”]*+[\"”]\s*+[:,]|\[\s*+[\[{\"“]")


class JsonScanner(Scanner):
    @staticmethod
    def starts_at(text: str, position: int) -> bool:
        return bool(_START.match(text, position))

    def scan(self) -> None:
        start = self._skip_comments(self.position)
        if start == len(self.text) or self.ends_file(start, nested=False):
            raise Refusal(Fault.CUT_OFF if start == len(self.text) else Fault.EMPTY, start)
        if self.text[start] not in "{[":
            self.position = start
            if self.text.startswith(("...", "…"), start):
                raise Refusal(Fault.ELIDED, start)
            raise Refusal(Fault.NOT_JSON, start)
        self._drop_preamble(start)
        end = self._value(start)
        self._parse(end)
        self._require_nothing_after(end)
        self.position = end

    def _drop_preamble(self, start: int) -> None:
        line_start = max(self.place.start, self.text.rfind("\n", self.place.start, start) + 1)
        self.repair(self.place.start, start, " " * min(self.place.margin, start - line_start))

    def _skip_comments(self, position: int) -> int:
        """Comments around the value cannot hide a part of it, so they are dropped."""
        for _comment in range(_MAX_COMMENTS):
            space = _SPACE.match(self.text, position)
            position = self.position = space.end() if space else position
            if not self.text.startswith(("//", "/*"), position) or self.ends_file(position, nested=False):
                return position
            if self.text.startswith("/*", position) and self.text.find("*/", position) < 0:
                return len(self.text)
            position = self.skip_comment(position)
        raise Refusal(Fault.JSON_COMMENT, position)

    def _value(self, position: int) -> int:
        text, search = self.text, _TOKEN.search
        depth = 0
        while token := search(text, position):
            kind = token.lastgroup
            start, position = token.span()
            self.position = position
            if kind == "string":
                if "\\_" in token[0]:
                    self.repair(start, position, _ESCAPE.sub(_unescape, token[0]))
            elif kind == "open":
                depth += 1
                if depth > MAX_DEPTH:
                    raise Refusal(Fault.TOO_DEEP, start)
            elif kind == "close":
                depth -= 1
                if not depth:
                    return position
            elif kind in ("comma", "citation"):
                self.repair(start, position, "")
            elif kind == "space":
                self.repair_spaces(start, position)
            elif kind == "curly":
                position = self._curly_string(start)
            elif kind == "unclosed":
                raise self.cut_off_or(Fault.UNCLOSED_QUOTE, start)
            elif kind == "dots":
                raise Refusal(Fault.ELIDED, start)
            elif kind == "comment":
                self.skip_comment(start)
                raise Refusal(Fault.CUT_OFF if self.is_marker(start) else Fault.JSON_COMMENT, start)
            elif self.ends_file(position, nested=True):
                raise Refusal(Fault.CUT_OFF, start)
        self.position = len(text)
        raise Refusal(Fault.CUT_OFF, len(text))

    def _curly_string(self, start: int) -> int:
        """A quote closes the string when JSON goes on after it and it does not pair with one inside the string."""
        self.repair(start, start + 1, '"')
        inner = 0
        for found in _IN_CURLY.finditer(self.text, start + 1):
            mark = found[0]
            if mark == "\n":
                break
            if len(mark) == 2:
                self.repair(*found.span(), '\\"' if mark[1] in "“”" else _unescape(found))
            elif inner and mark == "”":
                inner -= 1
            elif not inner and _AFTER_STRING.match(self.text, found.end()):
                self.repair(*found.span(), '"')
                return found.end()
            elif mark == '"':
                self.repair(*found.span(), '\\"')
            elif mark == "“":
                inner += 1
        raise self.cut_off_or(Fault.UNCLOSED_QUOTE, start)

    def _parse(self, end: int) -> None:
        def unique_keys(pairs: list[tuple[str, object]]) -> None:
            seen = set()
            for key, _value in pairs:
                if key in seen:
                    raise Refusal(Fault.DUPLICATE_KEY, end, key)
                seen.add(key)

        def finite(number: str) -> None:
            if not math.isfinite(float(number)):
                raise Refusal(Fault.BAD_NUMBER, end, number)

        content = self.repaired(self.place.start, end)
        try:
            json.loads(
                content, object_pairs_hook=unique_keys, parse_constant=finite, parse_float=finite, parse_int=finite
            )
        except json.JSONDecodeError as error:
            # Repairs keep the value's line breaks, so the line is found by counting back from its end.
            at = end
            for _line in range(content.count("\n", error.pos)):
                at = self.text.rfind("\n", 0, at)
            quote = content[max(0, error.pos - 30) : error.pos].rpartition("\n")[2] + line_at(content, error.pos)
            raise Refusal(Fault.NOT_JSON, at, quote) from error

    def _require_nothing_after(self, end: int) -> None:
        """One bracket too many closes the value early, and what came before it would pass for the whole file."""
        after = self._skip_comments(end)
        if after == len(self.text) or self.ends_file(after, nested=False):
            return
        if self.text.startswith(("...", "…"), after):
            raise Refusal(Fault.ELIDED, after)
        in_block = self.place.fenced and self.text[after:] != "/"
        if in_block or _MORE_JSON.match(self.text, after):
            raise Refusal(Fault.LEFTOVER, after)


def _unescape(escape: re.Match[str]) -> str:
    return "_" if escape[0] == "\\_" else escape[0]
