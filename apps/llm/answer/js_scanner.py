"""Finds where a JavaScript file ends, and whether it is whole.

It follows brackets, strings, comments, nested templates and regex literals, so nothing inside them is taken for a
marker or repaired. It does not check grammar: the sandbox does.
"""

import re

from apps.llm.answer import js_lines
from apps.llm.answer.elision import stands_in_for_code
from apps.llm.answer.problems import Fault
from apps.llm.answer.scanner import (
    BREAK_BEFORE_SIGN,
    CITATION,
    INVISIBLE,
    MAX_DEPTH,
    ODD_SPACE,
    WIDE_SPACES,
    Place,
    Refusal,
    Scanner,
    line_at,
)

_TOKENS = (
    rf"(?P<citation>{CITATION})|(?P<open>[(\[{{])|(?P<close>[)\]}}])"
    r"|(?P<string>\"(?:[^\"\\\n]++|\\[\s\S])*+\"|'(?:[^'\\\n]++|\\[\s\S])*+')|(?P<unclosed>[\"'])"
    rf"|(?P<fence>```)|(?P<template>`)|(?P<comment>//|/\*)|(?P<slash>/)|(?P<space>{ODD_SPACE})|(?P<escaped>\\_)"
    r"|(?P<dots>…|\.\.\.(?=[^\S\n]*+(?:[\n)\]},;]|(?!await|new|yield)\w++ ++[a-z])))|(?P<stray>[“”‘’]|\\(?!u))"
)
_FIRST = r"(?=[\n(\[{)\]}\"'`/\\.:]|[^\x00-\x7f])"
_PLAINLY_CODE = r"[\w$.;]++(?:(?<=;)|[(\[=]\S*+(?<![.:!]))\n"
_NESTED = re.compile(rf"{_FIRST}(?:{_TOKENS}|(?P<line>{BREAK_BEFORE_SIGN}))")
_TOP_LEVEL_IN_FENCE = re.compile(rf"{_FIRST}(?:{_TOKENS}|(?P<line>{BREAK_BEFORE_SIGN}|\n(?=\{{)))")
_TOP_LEVEL = re.compile(
    rf"{_FIRST}(?:{_TOKENS}|(?P<line>{BREAK_BEFORE_SIGN}"
    rf"|(?<![=,&|])\n(?![^\S\n]*+(?:\n|\Z|{js_lines.DECLARATION}|{_PLAINLY_CODE}))))"
)
_TEMPLATE_TEXT = re.compile(r"(?:[^`\\$]++|\\[\s\S]?|\$(?!\{))*+")
_ODD_INDENT = re.compile(rf"\n *+[{WIDE_SPACES}][ {WIDE_SPACES}]*+")
_HTML_COMMENT = re.compile(r"<!--[^<>]*+>")
_REGEX = re.compile(r"/(?:[^/\\\[\n]++|\\.|\[(?:[^\]\\\n]++|\\.)*+\])++/")
_LAST_WORD = re.compile(r"(?<![\w$.])[a-z]++\Z")
_BEFORE_VALUE = {"await", "case", "delete", "do", "else", "in", "of", "return", "throw", "typeof", "void", "yield"}
_BEFORE_MORE = _BEFORE_VALUE | {"async", "class", "const", "default", "export", "function", "let", "new", "try", "var"}
_CONDITION = re.compile(r"(?<![\w$.])(?:if|for|while)\s*\Z")
_HEADER = re.compile(r"(?<![\w$.])(?:if|for|switch|catch|function[\s*]*[\w$]*)\s*\Z")
_CLASS_HEADER = re.compile(r"\bclass\s+[\w$]+(?:\s+extends(?:\s+[\w$.]+)?)?\Z")
_BLOCK_HEADER = re.compile(r"(?:\)|\bclass\b[\w$.\s]*|\b(?:else|finally|catch))\s*\Z")
_JSON_OBJECT = re.compile(r"\s*\{\s*\"[^\"\n]*\"\s*:")
_NOTHING_WHOLE = re.compile(r"\s*+(?:\.[\w$]*+)?")
_PAIRS = {")": "(", "]": "[", "}": "{"}


class JsScanner(Scanner):
    def __init__(self, place: Place) -> None:
        super().__init__(place)
        self._open: list[int] = []
        self._in_html: list[bool] = []
        self._last_opener = place.start
        self._last_regex_end = -1
        # The latest stretch of comments and spaces: where it ends, and where the code before it ended.
        self._blank = (place.start, place.start)

    @staticmethod
    def starts_at(text: str, position: int) -> bool:
        line = line_at(text, position).removeprefix("[cite_start]")
        return js_lines.is_statement(line) or js_lines.starts_chain(text, position)

    def scan(self) -> None:
        text, stack, position = self.text, self._open, self.position
        top_level = _TOP_LEVEL_IN_FENCE if self.place.fenced else _TOP_LEVEL
        while token := (_NESTED if stack else top_level).search(text, position):
            kind = token.lastgroup
            start, position = token.span()
            self.position = position
            if kind == "open":
                stack.append(start)
                if len(stack) > MAX_DEPTH:
                    raise Refusal(Fault.TOO_DEEP, start)
            elif kind == "close":
                if not stack or text[stack[-1]] != _PAIRS[text[start]]:
                    raise Refusal(Fault.UNMATCHED_BRACKET, start)
                self._last_opener = stack.pop()
                if self._in_html and text[self._last_opener - 1 : self._last_opener + 1] == "${":
                    position = self._template(position)
            elif kind == "string":
                continue
            elif kind == "line":
                if self._ends_before(position):
                    return self._finish(position)
            elif kind == "template":
                self._in_html.append(text.endswith("html", 0, start))
                position = self._template(position)
            elif kind == "slash":
                position = self._slash(start)
            elif kind == "fence" or (kind == "comment" and self._is_glued_marker(start)):
                return self._finish(start)
            else:
                position = self._between_tokens(kind, start, position)
        return self._finish(len(text))

    def _between_tokens(self, kind: str | None, start: int, end: int) -> int:
        if kind == "comment":
            end = self.skip_comment(start)
        elif kind == "space":
            self.repair_spaces(start, end)
        elif kind == "citation":
            self.repair(start, end, "")
        elif kind == "escaped":
            self.repair(start, end, "_")
            return end
        elif kind == "dots":
            raise Refusal(Fault.ELIDED, start)
        else:
            raise self.cut_off_or(Fault.UNCLOSED_QUOTE if kind == "unclosed" else Fault.STRAY_CHARACTER, start)
        self._blank = (end, self._code_end(start))
        return end

    def _is_glued_marker(self, start: int) -> bool:
        glued = start > self.place.start and not self.text[start - 1].isspace()
        return glued and "file:" in self.text[start : start + 9] and self.is_marker(start)

    def _template(self, start: int) -> int:
        """Skip template text up to the next `${` or the closing backtick."""
        text = self.text
        chunk = _TEMPLATE_TEXT.match(text, start)
        end = self.position = chunk.end() if chunk else start
        # Three bare backticks would close the template and call it as a function, so they can only be a fence.
        if end == len(text) or text.startswith("```", end):
            raise Refusal(Fault.CUT_OFF, end)
        if end > start:
            for indent in _ODD_INDENT.finditer(text, start, end):
                self.note_layout(*indent.span())
            for comment in _HTML_COMMENT.finditer(text, start, end) if self._in_html[-1] else ():
                if stands_in_for_code(comment[0], alone=True):
                    raise Refusal(Fault.ELIDED, comment.start())
        if text[end] == "`":
            self._in_html.pop()
            return end + 1
        self._open.append(end + 1)
        if len(self._open) > MAX_DEPTH:
            raise Refusal(Fault.TOO_DEEP, end)
        return end + 2

    def _slash(self, start: int) -> int:
        """A slash divides after a value, and opens a regex literal anywhere else."""
        end = self._code_end(start)
        last = self.text[end - 1] if end > self.place.start else ";"
        if last == ")":
            divides = not self._before(self._last_opener, _CONDITION, 12)
        else:
            divides = last != "}" and self._ends_value(end, _BEFORE_VALUE)
        if divides:
            return start + 1
        regex = _REGEX.match(self.text, start)
        if not regex:
            raise self.cut_off_or(Fault.UNCLOSED_QUOTE, start)
        self._last_regex_end = regex.end()
        return regex.end()

    def _code_end(self, position: int) -> int:
        """Where the last code before this position ends, not counting spaces and comments."""
        blank_end, code_end = self._blank
        end = position
        while end > blank_end and (self.text[end - 1].isspace() or self.text[end - 1] in INVISIBLE):
            end -= 1
        return end if end > blank_end else code_end

    def _before(self, position: int, pattern: re.Pattern[str], reach: int) -> re.Match[str] | None:
        return pattern.search(self.text[max(self.place.start, position - reach) : position])

    def _ends_value(self, end: int, keywords: set[str]) -> bool:
        if end == self.place.start:
            return False
        last = self.text[end - 1]
        if last.isalnum() or last in "_$":
            word = self._before(end, _LAST_WORD, 11)
            return not word or word[0] not in keywords
        return last in ")]}\"'`" or end == self._last_regex_end or self.text.endswith(("++", "--"), 0, end)

    def _statement_can_end(self, end: int) -> bool:
        if end == self.place.start or self.text[end - 1] in ";}":
            return True
        if self.text[end - 1] == ")":
            return not self._before(self._last_opener, _HEADER, 80)
        return self._ends_value(end, _BEFORE_MORE) and not self._before(end, _CLASS_HEADER, 120)

    def _ends_before(self, position: int) -> bool:
        if self._open:
            return self.ends_file(position, nested=True)
        if self.ends_file(position, nested=False):
            return True
        end = self._code_end(position)
        if not self._statement_can_end(end):
            return False
        if _JSON_OBJECT.match(self.text, position):
            raise Refusal(Fault.LEFTOVER, position)
        line = line_at(self.text, position)
        if self.place.fenced or self.starts_at(self.text, position) or line.lstrip().startswith(("...", "…")):
            return False
        after_block = self.text[end - 1] == "}" and line.lstrip()[:1] in "-+*>|"
        if self.text[end - 1] != ";" and not after_block and js_lines.continues_expression(line):
            return False
        stops_here = _NOTHING_WHOLE.fullmatch(self.text, position + len(line))
        return not (stops_here and js_lines.is_start_of_statement(line, self.text[self.place.start : position]))

    def _finish(self, position: int) -> None:
        self.position = position
        end = self._code_end(position)
        if self._open or not self._statement_can_end(end) or (position == len(self.text) and self._stops_short(end)):
            raise Refusal(Fault.CUT_OFF, position)
        self.require_closed_block()
        if end == self.place.start:
            raise Refusal(Fault.EMPTY, position)

    def _stops_short(self, end: int) -> bool:
        """When the answer stops with the file, the last statement must be one that nothing was about to continue."""
        tail = self.text[end:].rstrip(" \t")
        if end == self.place.start:
            return True
        if tail and not tail.endswith(("\n", "*/")):
            return True
        last = self.text[end - 1]
        if last == ";" or (last == "}" and self._before(self._last_opener, _BLOCK_HEADER, 120)):
            return False
        uses_semicolons = self.text.find(";\n", self.place.start, end) >= 0
        return not tail or (uses_semicolons and last not in "]}")
