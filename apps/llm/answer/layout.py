"""Walks the text between files: it pairs each name with the code that follows, and hands that code to a scanner.

- A marker always names a file. A heading names one only if code follows within a few lines.
- Reasoning is skipped, drafts included.
- After a broken file the walk goes back to that file's start, because its scanner may have run over the next
  name. Reading again has a budget, which keeps the whole walk linear.
"""

import re
from dataclasses import dataclass

from apps.llm.answer import problems, reasoning
from apps.llm.answer.copies import Copy
from apps.llm.answer.css_scanner import CssScanner, stray_rule
from apps.llm.answer.elision import stands_in_for_code
from apps.llm.answer.js_lines import stray_code
from apps.llm.answer.js_scanner import JsScanner
from apps.llm.answer.json_scanner import JsonScanner
from apps.llm.answer.paths import path_fault
from apps.llm.answer.problems import Fault, Problem, about_file
from apps.llm.answer.scanner import INVISIBLE, Place, Refusal, Scanner, is_half_a_sign, line_at
from apps.llm.answer.signs import HINT, End, Fence, Name, Style, glued_label, is_label, read_sign

_MAX_PROSE_LINES = 5
_LINES_PER_FILE = 100
_COPIES_PER_FILE = 3
_REREAD_BUDGET = 200_000

_SCANNERS: dict[str, type[Scanner]] = {"json": JsonScanner, "js": JsScanner, "css": CssScanner}
_HINT = re.compile(f"{HINT}|{reasoning.TAG}")
_BLANK_LINES = re.compile(rf"[\s{INVISIBLE}]*(?:\n|\Z)")
_END_LINE = re.compile(r"end\sof\sanswer", re.IGNORECASE)
_OTHER_LANGUAGE = re.compile(r"(?:bash|sh|shell|console|diff|python|html|markdown|md|yaml|mermaid)\b")
_PARTIAL = re.compile(r"\b(?:continu\w+|part \d|partial|excerpt|snippet|changes only)\b", re.IGNORECASE)


class TooManyFiles(Exception):
    pass


@dataclass
class _Waiting:
    """A name whose code has not begun.

    It is `firm` once the lack of code would be a problem, and `listed` if it follows another name that had none.
    """

    name: Name
    margin: int
    firm: bool
    listed: bool
    prose_lines: int = 0


class Layout:
    def __init__(self, text: str, *, max_files: int) -> None:
        self.copies: list[Copy] = []
        self.problems: list[Problem] = []
        self._text = text
        self._max_files = max_files
        self._lines_left = max_files * _LINES_PER_FILE
        self._copies_left = max_files * _COPIES_PER_FILE
        self._reread_left = _REREAD_BUDGET
        self._waiting: _Waiting | None = None
        self._fence_margin: int | None = None
        self._fence_holds_file = False
        self._ended = False
        self._reasoning_can_close = True
        self._last_whole: tuple[Copy, int, bool] | None = None

    def read(self) -> None:
        position = 0
        while (position := self._next_line(position)) < len(self._text):
            self._lines_left -= 1
            if self._lines_left < 0:
                raise TooManyFiles
            position = self._read_line(position)
        self._finish()

    def _next_line(self, position: int) -> int:
        if self._waiting:
            blank = _BLANK_LINES.match(self._text, position)
            return blank.end() if blank else position
        hint = _HINT.search(self._text, position)
        return max(position, self._text.rfind("\n", position, hint.start()) + 1) if hint else len(self._text)

    def _read_line(self, start: int) -> int:
        text = self._text
        if opening := reasoning.OPENING.match(text, start):
            return self._skip_reasoning(opening.end())
        line = line_at(text, start)
        margin = len(line) - len(line.lstrip())
        sign = read_sign(line)
        if self._waiting and self._begins_file(self._waiting, sign, start):
            return self._read_file(self._waiting, start + glued_label(line))
        end = _line_end(text, start)
        if closing := reasoning.CLOSING.search(text, start, end):
            self._forget_drafts()
            return closing.end()
        if isinstance(sign, Fence):
            self._on_fence(sign, margin, end)
        elif isinstance(sign, Name):
            if not (end == len(text) and is_half_a_sign(text, start) and path_fault(sign.path)):
                self._on_name(sign, margin)
        elif isinstance(sign, End):
            self._give_up_waiting(Fault.EMPTY)
            self._check_gap(start)
            self._ended = True
        elif self._waiting and not is_label(line):
            self._on_prose(self._waiting, line)
        return end

    def _begins_file(self, waiting: _Waiting, sign: Name | Fence | End | None, start: int) -> bool:
        if isinstance(sign, Name) and sign.style is Style.COMMENT:
            return waiting.name.style is Style.MARKER or sign.path == waiting.name.path
        line = line_at(self._text, start)
        if is_label(line) or is_half_a_sign(self._text, start):
            return False
        if sign and not (isinstance(sign, Name) and sign.style is Style.MENTION):
            return False
        if waiting.firm and self._fence_margin is not None:
            return True
        scanner = _SCANNERS.get(waiting.name.path.rpartition(".")[2])
        return scanner is None or scanner.starts_at(self._text, start + glued_label(line))

    def _on_fence(self, fence: Fence, margin: int, end: int) -> None:
        if self._fence_margin is not None and not fence.info:
            self._give_up_waiting(Fault.EMPTY)
            self._fence_margin = None
            return
        if not fence.info and not self._waiting and self.copies and self._text[end : end + 1] in ("", "\n"):
            # A selection that began inside a block has that block's closing fence but not its opening one.
            return
        self._fence_margin, self._fence_holds_file = margin, False
        if fence.name:
            self._on_name(fence.name, margin)
        if self._waiting and not self._waiting.firm and _OTHER_LANGUAGE.match(fence.info):
            self._waiting = None
        if self._waiting:
            self._waiting.firm = True

    def _on_name(self, name: Name, margin: int) -> None:
        waiting = self._waiting
        under_heading = waiting and not waiting.listed and waiting.name.style is not Style.MENTION
        if name.style is Style.MENTION and (self._ended or under_heading):
            if waiting:
                self._on_prose(waiting, "")
            return
        if waiting and waiting.name.style is Style.MARKER:
            if waiting.name.path == name.path:
                return
            self._give_up_waiting(Fault.EMPTY)
        listed = name.style is Style.HEADING and waiting is not None and waiting.name.path != name.path
        self._waiting = _Waiting(name, margin, firm=name.style is Style.MARKER, listed=listed)
        if name.style is Style.MARKER and ("{" in name.note or "[" in name.note):
            self._give_up_waiting(Fault.FLATTENED)

    def _on_prose(self, waiting: _Waiting, line: str) -> None:
        waiting.prose_lines += 1
        if waiting.firm and stands_in_for_code(line, alone=True):
            self._add(waiting.name, about_file(waiting.name.path, Fault.ELIDED, quote=line))
        elif waiting.prose_lines > _MAX_PROSE_LINES or (not waiting.firm and (self._ended or line.startswith("#"))):
            self._give_up_waiting(Fault.EMPTY)

    def _give_up_waiting(self, fault: Fault) -> None:
        if self._waiting and self._waiting.firm:
            name = self._waiting.name
            self._add(name, about_file(name.path, path_fault(name.path) or fault))
        self._waiting = None

    def _read_file(self, waiting: _Waiting, start: int) -> int:
        text, name = self._text, waiting.name
        if name.style is not Style.MENTION:
            self._check_gap(start)
        fenced = self._fence_margin is not None
        if fault := path_fault(name.path) or (Fault.PARTIAL if _PARTIAL.search(name.note) else None):
            self._add(name, about_file(name.path, fault, quote=name.note.strip("()")))
            return _line_end(text, start)
        margin = self._fence_margin or (waiting.margin if name.style is Style.MARKER else 0)
        scanner = _SCANNERS[name.path.rpartition(".")[2]](Place(text, start, name, fenced, margin))
        try:
            copy = self._add(name, scanner.read())
        except Refusal as refusal:
            self._add(name, self._explain(refusal, scanner.place))
            return self._resume_after(scanner)
        self._fence_holds_file = fenced
        if name.style is not Style.MENTION or not self._last_whole:
            self._last_whole = (copy, scanner.position, fenced)
        return scanner.position

    def _explain(self, refusal: Refusal, place: Place) -> Problem:
        text, at = self._text, refusal.at
        if refusal.fault is Fault.CUT_OFF:
            at = place.start + len(text[place.start : at].rstrip())
        line_start = max(place.start, at - 40, text.rfind("\n", place.start, at) + 1)
        quote = line_at(text, line_start) if refusal.quote is None else refusal.quote
        return about_file(place.name.path, refusal.fault, line=text.count("\n", place.start, at) + 1, quote=quote)

    def _resume_after(self, scanner: Scanner) -> int:
        text, start, path = self._text, scanner.place.start, scanner.place.name.path
        resume = min(_line_end(text, start), max(scanner.position, start + 1))
        if scanner.position == len(text) and not (_END_LINE.search(text, start) or text.find(path, start) >= 0):
            # The answer stops inside this file, so whatever looks like a name lies in one of its strings.
            return len(text)
        if self._reread_left < 0:
            self.problems.append(problems.unread_after(path))
            return len(text)
        self._reread_left -= max(0, scanner.position - resume)
        return resume

    def _add(self, name: Name, outcome: str | Problem) -> Copy:
        copy = Copy(name, outcome)
        self.copies.append(copy)
        self._waiting, self._fence_holds_file = None, False
        if name.style is not Style.MENTION:
            self._ended, self._last_whole = False, None
        self._copies_left -= 1
        if self._copies_left < 0:
            raise TooManyFiles
        return copy

    def _check_gap(self, gap_end: int) -> None:
        """Refuse the previous file if the text between it and here holds what seems to be more of it."""
        if not self._last_whole:
            return
        (copy, gap_start, fenced), self._last_whole = self._last_whole, None
        path, gap = copy.name.path, self._text[gap_start:gap_end]
        stray = None
        if path.endswith(".js") and isinstance(copy.outcome, str):
            stray = stray_code(copy.outcome, gap)
        elif path.endswith(".css") and not fenced:
            stray = stray_rule(gap)
        if stray:
            copy.outcome = about_file(path, Fault.INTERRUPTED, quote=stray)

    def _skip_reasoning(self, start: int) -> int:
        if not self._reasoning_can_close:
            return start
        if (end := reasoning.reasoning_end(self._text, start)) is not None:
            return end
        self._reasoning_can_close = False
        # With no closing tag, only the end line shows that the model got as far as an answer.
        if _END_LINE.search(self._text, start):
            return start
        self.problems.append(problems.only_reasoning())
        return len(self._text)

    def _forget_drafts(self) -> None:
        self.copies.clear()
        self._waiting = self._fence_margin = self._last_whole = None
        self._fence_holds_file = self._ended = False

    def _finish(self) -> None:
        text, waiting = self._text, self._waiting
        self._check_gap(len(text))
        if waiting and waiting.name.style is Style.HEADING and not (waiting.prose_lines or self._ended):
            waiting.firm |= bool(self.copies) and all(copy.name.path != waiting.name.path for copy in self.copies)
        self._give_up_waiting(Fault.CUT_OFF)
        if len({copy.name.path for copy in self.copies}) > self._max_files:
            raise TooManyFiles
        if self._ended or not self.copies or isinstance(self.copies[-1].outcome, Problem):
            return
        last_line = text.rfind("\n") + 1
        in_marker = is_half_a_sign(text, last_line) and "file" in text[last_line:]
        if in_marker or (self._fence_margin is not None and self._fence_holds_file):
            self.problems.append(problems.cut_off_after(self.copies[-1].name.path))


def _line_end(text: str, position: int) -> int:
    return text.find("\n", position) + 1 or len(text)
