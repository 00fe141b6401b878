"""Finds the tags around a model's reasoning.

An opening tag counts at the start of a line. A closing tag counts at either edge of a line, or in the middle of one
when no quote follows it there, so that a tag inside a string is left alone.
"""

import re

_WORD = r"(?i:think|thinking|thoughts?|reasoning|reflection|scratchpad)"
_CLOSE = rf"(?:</{_WORD}>|\[/THINK\]|◁/think▷)"

TAG = rf"(?:</?{_WORD}>|\[/?THINK\]|◁/?think▷)"
OPENING = re.compile(rf"[^\S\n]*+(?:<{_WORD}>|\[THINK\]|◁think▷)")
CLOSING = re.compile(rf"(?m:^[^\S\n]*+{_CLOSE}|{_CLOSE}(?=[^\S\n]*+(?:$|```|//)))")
_CLOSING_IN_PROSE = re.compile(rf"(?m:^[^\S\n]*+{_CLOSE}|{_CLOSE}(?![^\n\"`<\[◁]*+[\"`](?!``)|'))")


def reasoning_end(text: str, start: int) -> int | None:
    """Where the reasoning that opened before `start` is closed."""
    closing = _CLOSING_IN_PROSE.search(text, start) or CLOSING.search(text, start)
    return closing.end() if closing else None
