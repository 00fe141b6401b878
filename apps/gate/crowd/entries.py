"""What people put into fields: only what a browser would let through.

A screen's forms are not validated by the browser, so `required`, `pattern`, `min`, `max` and `step` stop nothing that
is typed. `maxlength` does, and so do the type of an input and the ends of a slider.
"""

import math
from datetime import UTC, datetime, timedelta

from apps.formats.files import Json
from apps.gate.dom import Element

_SENTENCE = "A rather long entry that goes on and on. "
# In both lists the entries that break most apps come first.
_NUMBERS = ["", "-3", "1000000000", "2.5", "0", "99999999999999999999"]
_TEXTS = [
    "",
    "constructor",
    (_SENTENCE * 30).strip(),
    "(50% off? [a+b] *\\",
    '<b>Tom & "Jerry\'s"</b>',
    "Zoë 🐝 李",
    "   ",
    "__proto__",
    "-3",
    "x",
    "2.5",
    (_SENTENCE * 2).strip(),
]
_LONGEST_TEXT = 5000
_MOMENTS = {
    "date": "%Y-%m-%d",
    "datetime-local": "%Y-%m-%dT%H:%M",
    "month": "%Y-%m",
    "week": "%G-W%V",
    "time": "%H:%M",
}
_USUAL = {
    "number": ["1", "2", "7", "40"],
    "color": ["#336699", "#000000"],
    "email": ["ann@example.org", "bob@example.org"],
    "url": ["https://example.org/page"],
    "tel": ["+44 20 7946 0000"],
}
_WORDS = ["Apples", "Blue team", "See you at noon", "12"]


def _number(field: Element, name: str, default: float) -> float:
    try:
        number = float(field.attrs.get(name, default))
    except ValueError:
        return default
    return number if abs(number) < 2**53 else default


def _slider_stops(field: Element) -> list[str]:
    low, step = _number(field, "min", 0), _number(field, "step", 1)
    step = step if step > 1e-9 else 1
    count = max(0, math.floor((_number(field, "max", 100) - low) / step + 1e-9))
    return [f"{low + step * stop:.12g}" for stop in (0, min(1, count), count // 2, count)]


def _moment(now: int, hours: int) -> datetime:
    return datetime.fromtimestamp(0, UTC) + timedelta(milliseconds=now, hours=hours)


def takes_any_text(field: Element) -> bool:
    return field.type not in (*_MOMENTS, "number", "range", "color")


def usual_entries(field: Element, now: int) -> list[str]:
    if field.type in _MOMENTS:
        return [_moment(now, hours).strftime(_MOMENTS[field.type]) for hours in (2, 26, 24 * 40)]
    if field.type == "range":
        return _slider_stops(field)
    is_numeric = field.attrs.get("inputmode") in ("numeric", "decimal")
    return _USUAL.get("number" if is_numeric else field.type, _WORDS)


def awkward_entries(field: Element, now: int) -> list[str]:
    if field.type in _MOMENTS:
        moments = [_moment(now, 0), _moment(now, -30), datetime(1960, 2, 29), datetime(2099, 12, 31, 23, 59)]
        return ["", *(moment.strftime(_MOMENTS[field.type]) for moment in moments)]
    if field.type in ("range", "color"):
        return usual_entries(field, now)
    if field.type == "number" or field.attrs.get("inputmode") in ("numeric", "decimal"):
        return _NUMBERS + (["1,5"] if takes_any_text(field) else [])
    return _TEXTS + (["One\n\nTwo\n"] if field.tag == "textarea" else [])


def utmost_entries(field: Element, schemas: dict[str, Json]) -> list[str]:
    """The most that the type of the field's form allows, which whatever comes next must allow too."""
    form = field.closest("form")
    honey = form.on.get("onSubmit", {}).get("send") if form else None
    schema = schemas.get(honey or "", {}).get("properties", {}).get(field.attrs.get("name"), {})
    if takes_any_text(field) and (length := int(schema.get("maxLength", 0))):
        return [("Abcdefghij" * (_LONGEST_TEXT // 10))[:length]]
    return [str(schema["maximum"])] if field.type == "number" and "maximum" in schema else []


def as_typed(field: Element, text: str) -> str:
    """As much of the text as the field takes."""
    if not takes_any_text(field):
        return text
    if (limit := int(_number(field, "maxlength", -1))) >= 0:
        # Browsers count UTF-16 units, and never keep half of a character.
        text = text.encode("utf-16-le", "ignore")[: limit * 2].decode("utf-16-le", "ignore")
    return text.strip() if field.type in ("email", "url") else text
