"""Tells a comment that stands in for code ("rest unchanged") from a comment about code.

A stand-in speaks of the file itself. A comment about data, such as "the rest of the list is unchanged", is ordinary.
"""

import re

_MAX_COMMENT = 200

_CODE = (
    r"(?:code|file|class|methods?|functions?|helpers?|implementation|logic|styles?|css|rules|tests|examples|properties)"
)
_SAME = r"(?:unchanged|omitted|the same|same as (?:before|above)|as (?:before|above|is)|(?:goes? )?here)"
_HINT = re.compile(r"\.\.\.|…|rest|remain|exist|previous|other|same|chang|omit|here|before|brevity|trunc|snip|else")
_ANYWHERE = re.compile(
    r"(?:omitted|truncated|skipped|removed|shortened) for (?:brevity|space|length)"
    r"|^(?:\.\.\.|…)(?:$|.*(?:\.\.\.|…)$)"
    rf"|^(?:\.\.\.|…).*\b(?:existing|rest|remaining|previous|other|more|same|unchanged|omitted|etc|so on|{_CODE})\b"
    r"|^(?:keep |leave )?(?:all )?(?:the |your )?"
    rf"(?:rest of|remainder of|remaining|existing|previous|original|other) (?:\w+ ){{0,2}}{_CODE}"
    rf"(?:(?: \w+){{0,2}} {_SAME})?\W*$"
    rf"|^(?:the )?(?:rest|everything else)(?: is| remains| stays)? {_SAME}\W*$"
    rf"|^(?:(?:add|insert|put) )?(?:your |more )?{_CODE}(?: goes| go)? (?:here|omitted|unchanged)\W*$"
)
_WHEN_ALONE = re.compile(
    r"(?:unchanged|omitted|truncated|snip|no changes?(?: here| below| above)?|(?:same )?as before|same as above"
    rf"|(?:\w+ ){{0,2}}(?:{_CODE}|constructor|\w+\(\))(?: is| are| remains?| stays?)? (?:unchanged|the same|as before)"
    rf"|more {_CODE} ?(?:\.\.\.|…))\W*"
)
_DECORATION = str.maketrans("", "", "/*<>![]")

# The same thing said outside a comment, on a line of its own.
PLACEHOLDER = (
    r"[\[(<](?:\.\.\. ?)?(?i:truncated|unchanged|(?:the )?(?:rest|remaining|existing) [a-z ]{4,60})(?:\.\.\.)?[\])>]"
    r"[^\S\n]*+(?![^\n])"
)


def stands_in_for_code(comment: str, *, alone: bool) -> bool:
    """`alone` is false for a comment that follows a statement, where "unchanged" describes that statement."""
    if len(comment) > _MAX_COMMENT or not _HINT.search(comment.lower()):
        return False
    words = " ".join(comment.lower().translate(_DECORATION).split()).strip("-= ")
    if words.startswith("("):
        words = words[1:].replace(")", "", 1)
    return bool(_ANYWHERE.search(words) or (alone and _WHEN_ALONE.fullmatch(words)))
