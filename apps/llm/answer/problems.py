"""Every sentence that the reader says.

A message stands alone: it names the file, the cause and the cure, and can be pasted back into the chat as it is.
"""

from dataclasses import dataclass
from enum import Enum, auto
from typing import assert_never

from apps.wording import english


@dataclass(frozen=True)
class Problem:
    path: str | None
    message: str


class Fault(Enum):
    CUT_OFF = auto()
    ELIDED = auto()
    EMPTY = auto()
    PARTIAL = auto()
    FLATTENED = auto()
    INTERRUPTED = auto()
    LEFTOVER = auto()
    UNMATCHED_BRACKET = auto()
    UNCLOSED_QUOTE = auto()
    STRAY_CHARACTER = auto()
    TOO_DEEP = auto()
    NOT_JSON = auto()
    JSON_COMMENT = auto()
    DUPLICATE_KEY = auto()
    BAD_NUMBER = auto()
    UNSAFE_PATH = auto()
    WRONG_KIND = auto()
    CONFLICT = auto()


def about_file(path: str, fault: Fault, *, line: int = 1, quote: str = "") -> Problem:
    path = _printable(path, 200)
    return Problem(path, _sentence(fault, path=path, line=line, quote=_printable(quote.strip(), 70)))


def _printable(text: str, limit: int) -> str:
    shown = "".join(char if char.isprintable() else " " if char.isspace() else "?" for char in text[:limit])
    return shown + "…" if len(text) > limit else shown


def _sentence(fault: Fault, **values: object) -> str:
    match fault:
        case Fault.CUT_OFF:
            return english(
                "%(path)s is cut off: it stops at line %(line)s, before its end. "
                "Send the rest of the answer, starting again from the first line of this file.",
                **values,
            )
        case Fault.ELIDED:
            return english(
                "%(path)s leaves something out at line %(line)s (“%(quote)s”). "
                "Send the whole file again, with every line written out.",
                **values,
            )
        case Fault.EMPTY:
            return english("%(path)s is named, but nothing is in it. Send the whole file under its name.", **values)
        case Fault.PARTIAL:
            return english(
                "%(path)s is marked as only part of a file (“%(quote)s”). Send the whole file at once.", **values
            )
        case Fault.FLATTENED:
            return english(
                "%(path)s has lost its line breaks, so its code runs on from its name. "
                "Copy the answer again with the chat's copy button, or send each name on a line of its own.",
                **values,
            )
        case Fault.INTERRUPTED:
            return english(
                "%(path)s seems to go on after some other text (“%(quote)s”), so its end is unclear. "
                "Send the whole file again in one code block, with no explanation inside it.",
                **values,
            )
        case Fault.LEFTOVER:
            return english(
                "%(path)s has more text after its end, at line %(line)s (“%(quote)s”). "
                "Check its brackets and send it again, with a “// file:” line above every file.",
                **values,
            )
        case Fault.UNMATCHED_BRACKET:
            return english(
                "%(path)s has a bracket that does not match at line %(line)s (“%(quote)s”). "
                "Correct the brackets and send the whole file again.",
                **values,
            )
        case Fault.UNCLOSED_QUOTE:
            return english(
                "%(path)s has a text or pattern that is not closed on line %(line)s (“%(quote)s”). "
                "Close it on the same line and send the whole file again.",
                **values,
            )
        case Fault.STRAY_CHARACTER:
            return english(
                "%(path)s has a character that does not belong in code, such as a curly quote or a stray backslash, "
                "at line %(line)s (“%(quote)s”). "
                "Copy the answer again with the chat's copy button, or send the file again without that character.",
                **values,
            )
        case Fault.TOO_DEEP:
            return english(
                "%(path)s has brackets nested too deeply at line %(line)s. Send it again with a flatter structure.",
                **values,
            )
        case Fault.NOT_JSON:
            return english(
                "%(path)s is not valid JSON at line %(line)s (“%(quote)s”). Send it again as one JSON object or list, "
                "with double quotes around names and texts, and commas between items.",
                **values,
            )
        case Fault.JSON_COMMENT:
            return english(
                "%(path)s has a comment at line %(line)s (“%(quote)s”), which JSON does not allow. "
                "Send the whole file again without comments.",
                **values,
            )
        case Fault.DUPLICATE_KEY:
            return english(
                "%(path)s has the key “%(quote)s” twice in one object. Send it again with each key only once.", **values
            )
        case Fault.BAD_NUMBER:
            return english(
                "%(path)s holds %(quote)s, which is not a number that JSON can carry. "
                "Send it again with an ordinary number or null in that place.",
                **values,
            )
        case Fault.UNSAFE_PATH:
            return english(
                "“%(path)s” is not a plain path inside the app. Send the file again under a path like "
                "honey/TaskHoney.json, with no spaces, no “..” and no slash at the start.",
                **values,
            )
        case Fault.WRONG_KIND:
            return english(
                "%(path)s is not a kind of file that an app can hold. Send only .json, .js and .css files.", **values
            )
        case Fault.CONFLICT:
            return english(
                "%(path)s appears more than once, and the copies differ. Send only its final version, once.", **values
            )
        case _:
            assert_never(fault)


def empty_answer() -> Problem:
    return Problem(None, english("The answer is empty. Copy the whole answer from the chat and paste it again."))


def no_files() -> Problem:
    message = english(
        "The answer has no named files. "
        "Send the files in one code block, each under a line like “// file: honey/TaskHoney.json”."
    )
    return Problem(None, message)


def flattened_answer() -> Problem:
    message = english(
        "The answer has lost its line breaks, so no file can be found. Copy it again with the copy button."
    )
    return Problem(None, message)


def only_reasoning() -> Problem:
    message = english(
        "The answer is cut off while it is still reasoning, so any files in that part are only drafts. "
        "Send the finished files, and end with “// end of answer”."
    )
    return Problem(None, message)


def cut_off_after(path: str) -> Problem:
    message = english(
        "The answer is cut off after %(path)s. Send the rest of the files, and end with “// end of answer”.", path=path
    )
    return Problem(None, message)


def unread_after(path: str) -> Problem:
    message = english(
        "Nothing after %(path)s could be read, because it is damaged. Send the later files again.", path=path
    )
    return Problem(None, message)


def too_long(limit: int) -> Problem:
    message = english(
        "The answer is larger than %(size)s MB. Send only the files that were asked for.", size=limit // 1_000_000
    )
    return Problem(None, message)


def too_many_files(limit: int) -> Problem:
    message = english(
        "The answer has more than %(limit)s files or code blocks. Send only the files that were asked for.", limit=limit
    )
    return Problem(None, message)
