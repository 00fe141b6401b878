"""Finds where a CSS file ends, and whether it is whole.

It follows braces, strings, comments and `url(…)`. A file is whole when its last rule is closed.
"""

import re

from apps.llm.answer.problems import Fault
from apps.llm.answer.scanner import BREAK_BEFORE_SIGN, CITATION, ODD_SPACE, Refusal, Scanner, line_at
from apps.llm.answer.signs import is_label

_TOKENS = (
    rf"(?P<citation>{CITATION})|(?P<open>\{{)|(?P<close>\}})|(?P<comment>/\*)|(?P<space>{ODD_SPACE})"
    r"|(?P<literal>\"(?:[^\"\\\n]++|\\[\s\S])*+\"|'(?:[^'\\\n]++|\\[\s\S])*+'|url\([^\s()\"']++\)|\\.)"
    r"|(?P<unclosed>[\"'])|(?P<dots>\.\.\.|…)|(?P<stray>[“”‘’])|(?P<fence>```)|(?P<slashes>//)"
)
_FIRST = r"(?=[\n{};\"'`/\\.:\[u]|[^\x00-\x7f])"
_IN_RULE = re.compile(rf"{_FIRST}(?:{_TOKENS}|(?P<semicolon>;)|(?P<line>{BREAK_BEFORE_SIGN}))")
_IN_BLOCK = re.compile(rf"{_FIRST}(?:{_TOKENS}|(?P<line>{BREAK_BEFORE_SIGN}))")
_BETWEEN_RULES = re.compile(
    rf"(?P<citation>{CITATION})|(?P<comment>/\*)|(?P<space>{ODD_SPACE})|(?P<fence>```)"
    r"|(?P<line>\n(?![ \t]*+(?:\n|\Z|[\w.#-]++ ?(?:\{[}\n]|;\n))))|(?P<rule>[^\s;])"
)
_SELECTOR = re.compile(r"[.#][A-Za-z_-]|[:\[@]|\*(?!\*| \w)|[a-z]|[.#/]$")
_SENTENCE = re.compile(r"`|\w[.!?](?:\s|$)|(?:(?<![^ ])[a-z']++ ){4}")
_RULE = re.compile(r"[^{}`]*+\{(?:\s*$|.*[:;].*[;}]\s*$|\s*\}\s*$)")
_OPENS_RULE = re.compile(r"^[.#:@a-z][^{}\n]*+\{(?:[^\S\n]*+$|[^{}\n]*+\}$)", re.MULTILINE)


class CssScanner(Scanner):
    @staticmethod
    def starts_at(text: str, position: int) -> bool:
        line = line_at(text, position).strip().removeprefix("[cite_start]")
        if line.startswith(("/*", "@", "}", "...", "…")) or _RULE.match(line):
            return True
        stops_here = position + len(line_at(text, position)) == len(text)
        prose = _SENTENCE.search(line.partition("{")[0].rstrip(".") if stops_here else line.partition("{")[0])
        return bool(_SELECTOR.match(line)) and not prose and not is_label(line)

    def scan(self) -> None:
        text, position = self.text, self.position
        depth, tokens = 0, _BETWEEN_RULES
        while token := tokens.search(text, position):
            kind = token.lastgroup
            start, position = token.span()
            self.position = position
            if kind == "rule":
                tokens, position = _IN_RULE, start
            elif kind == "open":
                depth, tokens = depth + 1, _IN_BLOCK
            elif kind == "close":
                if not depth:
                    raise Refusal(Fault.UNMATCHED_BRACKET, start)
                depth -= 1
                tokens = _IN_BLOCK if depth else _BETWEEN_RULES
            elif kind == "semicolon":
                tokens = _BETWEEN_RULES
            elif kind == "fence":
                position = start
                break
            elif kind == "line":
                if self._ends_before(position, nested=tokens is not _BETWEEN_RULES):
                    break
            elif kind != "literal":
                position = self._between_tokens(kind, start, position)
        else:
            position = len(text)
        self.position = position
        if tokens is not _BETWEEN_RULES:
            raise Refusal(Fault.CUT_OFF, position)
        self.require_closed_block()

    def _ends_before(self, position: int, *, nested: bool) -> bool:
        if self.ends_file(position, nested=nested):
            return True
        if nested or self.place.fenced or line_at(self.text, position).lstrip().startswith("//"):
            return False
        return not self.starts_at(self.text, position)

    def _between_tokens(self, kind: str | None, start: int, end: int) -> int:
        if kind in ("comment", "slashes"):
            # CSS has no `//` comment, but a model writes one to leave rules out.
            return self.skip_comment(start) if kind == "comment" or self.text[start - 1].isspace() else end
        if kind == "space":
            self.repair_spaces(start, end)
        elif kind == "citation":
            self.repair(start, end, "")
        elif kind == "dots":
            raise Refusal(Fault.ELIDED, start)
        else:
            raise self.cut_off_or(Fault.UNCLOSED_QUOTE if kind == "unclosed" else Fault.STRAY_CHARACTER, start)
        return end


def stray_rule(after: str) -> str | None:
    """A rule in the text after a file, which may be a part of it."""
    rule = _OPENS_RULE.search(after)
    return rule[0] if rule else None
