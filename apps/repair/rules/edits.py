"""Exact find-and-replace edits."""

from collections.abc import Iterable

from apps.repair.rules.wants import Edit


class BadEdit(Exception):
    """The text says which edit, and how to mend it."""


def edited(path: str, text: str, edits: Iterable[Edit]) -> str:
    """Makes the edits in order. Each must match in one place. A file keeps its kind of line end."""
    is_crlf = "\r\n" in text and text.count("\r\n") == text.count("\n")
    text = text.replace("\r\n", "\n") if is_crlf else text
    ending = "" if text.endswith("\n") else "\n"
    text += ending
    for number, edit in enumerate(edits, 1):
        # Whole lines come first, so that `x = 1` is not taken for the end of `max = 1`.
        lines = f"\n{text}"
        find = f"\n{edit.find}" if f"\n{edit.find}" in lines else edit.find
        at = lines.find(find)
        if at < 0 or not edit.find.strip():
            raise BadEdit(
                f"Edit {number} of {path} finds nothing. Copy whole lines exactly, with their indentation and "
                f"without their numbers. It looked for:\n{edit.find[:600]}"
            )
        if lines.find(find, at + 1) >= 0:
            raise BadEdit(f"Edit {number} of {path} matches in several places. Add neighbouring lines to it.")
        end = at + len(find)
        text = lines[1 : end - len(edit.find)] + edit.replace + lines[end:]
    text = text.removesuffix(ending)
    return text.replace("\n", "\r\n") if is_crlf else text
