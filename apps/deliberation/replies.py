"""A model's reply, reduced to what a turn may say."""

import re

from apps.deliberation.asides import is_aside
from apps.deliberation.deeds import DEED, MOST_DEEDS
from apps.deliberation.traces import IMPORTANCE, read_line
from apps.formats.text import encodable

LONGEST_LINE = 1500
_MOST_READ = 100_000

_THINKING = re.compile(r"\A.*</think(?:ing)?>|<think(?:ing)?>.*\Z", re.DOTALL)
_DRESSING = re.compile(r"(?:[\s>*_`•+\"“-]|\d{1,3}[.)]\s)*")
_KIND = re.compile(rf"[!！] ?({'|'.join([*IMPORTANCE, 'aside'])})[*_`:：]*(?=[\s#^>]|$)", re.IGNORECASE)
_TOKEN = re.compile(r"(?<!\S)[*_`(\[\"“]{0,4}([#^>][^\s*`\"”]+)[*`\"”]*[.,;:]?")
_ROWS = re.compile(r"[>^][0-9]+")
_THOUSANDS = re.compile(r"#-?[0-9]{1,3}(?:,[0-9]{3})+")


def tidied(reply: str) -> str:
    """The first trace, mended, the first line that asks another desk, and its deeds. With no trace, it is a note."""
    text = encodable(_THINKING.sub("", reply[-_MOST_READ:]).replace("\0", ""))
    lines = [(line, DEED.fullmatch(_undressed(line))) for line in text.splitlines()]
    deeds = [found[0] if found[1].lower() == "patch" else found[0][:LONGEST_LINE] for _line, found in lines if found]
    return "\n".join([_spoken("\n".join(line for line, found in lines if not found)), *deeds[:MOST_DEEDS]])


def _spoken(text: str) -> str:
    lines = [_undressed(line[:LONGEST_LINE]) for line in text.splitlines()]
    said = next((line for line in map(_mended, lines) if is_aside(line) or read_line(line)), None)
    asked = next((line for line in lines if line.startswith("@#")), None)
    if said is None:
        return asked or " ".join(["(note)", *text.split()])[:LONGEST_LINE]
    return f"{said}\n{asked}" if asked and not is_aside(said) else said


def _undressed(line: str) -> str:
    return _DRESSING.sub("", line, count=1).rstrip('*`"” \t')


def _mended(line: str) -> str:
    found = _KIND.match(line)
    return f"!{found[1].lower()} {_TOKEN.sub(_token, line[found.end() :].strip())}".strip() if found else ""


def _token(found: re.Match[str]) -> str:
    token = re.split("[，。；：]", found[1])[0].rstrip(".,;:!?_")
    rest = found[1][len(token) :].lstrip(".,;:!?_，。；：")
    if token.count(")") + token.count("]") > token.count("(") + token.count("["):
        token = token.rstrip(")]")
    if token[0] != "#" and not _ROWS.sub("", token).strip(","):
        token = " ".join(_ROWS.findall(token))
    return f"{token.replace(',', '') if _THOUSANDS.fullmatch(token) else token} {rest}".strip()
