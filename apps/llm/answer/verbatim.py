"""The form for a repository's files, which may be in any language: each lies between two marks that name it.

Nothing between the marks is repaired or looked into. Whether a path is safe is the caller's question.
"""

import json
import re
from collections.abc import Mapping

from apps.llm.answer import problems, reasoning
from apps.llm.answer.copies import Copy
from apps.llm.answer.problems import Fault, Problem, about_file
from apps.llm.answer.signs import End, Fence, Name, Style, read_sign

REMOVAL = {"delete": True}
"""What a file that is to be deleted holds, in either form."""
BEGIN, END, DELETE = "@@ begin file: ", "@@ end file: ", "@@ delete file: "

# Selecting by hand may glue the caption of a copy button to the first line.
_MARK = re.compile(r"^(?:( *+)|\w{0,12}Copy(?: ?code| ?Edit)?)@@ (begin|delete) file: ([^\n]{1,300})$", re.MULTILINE)
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
_WRAPPED = re.compile(r"```\w*\n(.*\n)```\n", re.DOTALL)


def is_verbatim(text: str) -> bool:
    return "@@ " in text and bool(_MARK.search(text))


def is_removal(text: str) -> bool:
    return "delete" in text and "".join(text.split()) == json.dumps(REMOVAL, separators=(",", ":"))


def marked(files: Mapping[str, str]) -> str:
    def one(path: str, text: str) -> str:
        ending = "\n" if text and not text.endswith("\n") else ""
        return f"{DELETE}{path}\n" if is_removal(text) else f"{BEGIN}{path}\n{text}{ending}{END}{path}\n"

    return "".join(one(path, text) for path, text in files.items())


def read_verbatim(text: str, most: int) -> tuple[list[Copy], list[Problem]]:
    opening = reasoning.OPENING.match(text.lstrip("\n"))
    position, copies = (opening and reasoning.reasoning_end(text, opening.end())) or 0, list[Copy]()
    while mark := _MARK.search(text, position):
        if len(copies) == most:
            return [], [problems.too_many_files(most)]
        path, position = mark[3].strip(), mark.end()
        outcome: str | Problem = json.dumps(REMOVAL) + "\n"
        if mark[2] == "begin":
            outcome, position = _content(text, position, path, mark[1] or "")
        copies.append(Copy(Name(path, Style.MARKER), outcome))
    is_ended = any(isinstance(read_sign(line), End | Fence) for line in text[position : position + 2000].split("\n"))
    is_cut = copies and isinstance(copies[-1].outcome, str) and not is_ended
    return copies, [problems.cut_off_after(copies[-1].name.path)] if is_cut else []


def _content(text: str, start: int, path: str, margin: str) -> tuple[str | Problem, int]:
    """And where to read on. A file that is begun again before its end was cut off."""
    end = re.compile(rf"\n *+@@ (begin|end) file: {re.escape(path)}[^\S\n]*+(?![^\n])").search(text, start)
    if not end or end[1] == "begin":
        line = text.count("\n", start, end.start() if end else len(text))
        return about_file(path, Fault.CUT_OFF, line=line), start
    lines = text[start + 1 : end.start() + 1].split("\n")
    content = "\n".join(line.removeprefix(margin) for line in lines)
    if stray := _UNSTORABLE.search(content):
        line = content.count("\n", 0, stray.start()) + 1
        return about_file(path, Fault.STRAY_CHARACTER, line=line, quote=stray[0]), end.end()
    wrapped = None if path.lower().endswith((".md", ".mdx", ".markdown")) else _WRAPPED.fullmatch(content)
    return wrapped[1] if wrapped else content, end.end()
