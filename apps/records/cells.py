"""One value as a spreadsheet's cell, and back. Reading what was written gives exactly the same value.

- Text that a spreadsheet would take for a formula, a number or a date gets an apostrophe in front.
- So does what could begin a formula after a semicolon, tab or line break, where a spreadsheet that expects another
  separator would begin a cell.
- A value with no plain form is written as `json:` and its JSON.
"""

import json
import re
from contextlib import suppress

from apps.formats.files import Json, parse_json
from apps.records.columns import ABSENT, SMALLEST_TIME, Column, Time, kind_of
from apps.records.notation import PLAIN, Notation, Unreadable, moment_of, quoted
from apps.runtime.values import same
from apps.wording import _

_EXACT = "json:"
_ENCODER = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"))
TOTAL = "(?:grand )?totals?:?|sum|summe|totaal|totale|合计"
_FORMULA = "[-=+@－＝＋＠]"
_NEEDS_MARK = re.compile(
    rf"""'*(?:\Z|[\s"]|{_FORMULA}|[\[{{]|{_EXACT}|(?:true|false|null|{TOTAL})\s*\Z|[($€£.]?\d[-+\d\s.,:/e%)]*\Z)""",
    re.I,
)
_INSIDE = re.compile(rf"""([;\t\n])(?='*[ "]*{_FORMULA})""")
_MARKED_INSIDE = re.compile(rf"""([;\t\n])'(?='*[ "]*{_FORMULA})""")
_UNWRITABLE = re.compile("[\0-\x08\x0b-\x1f\ud800-\udfff]")
# What spreadsheets write for a tick, in the languages that they are most used in.
_FLAGS = dict.fromkeys(("true", "yes", "y", "1", "wahr", "vrai", "verdadero", "verdadeiro", "vero", "waar"), True)
_FLAGS |= dict.fromkeys(("false", "no", "n", "0", "falsch", "faux", "falso", "onwaar"), False)


def as_json(value: Json) -> str:
    """Legible, yet safe to encode: half a surrogate pair stays an escape."""
    return _ENCODER.encode(value).encode(errors="backslashreplace").decode()


def is_time(column: Column, value: Json) -> bool:
    if column.time is Time.NO or not value or not moment_of(value):
        return False
    return column.time is Time.SURELY or abs(value) >= SMALLEST_TIME


def _plain(column: Column, value: Json) -> str:
    if isinstance(value, str):
        return f"'{value}" if _NEEDS_MARK.match(value) else value
    if isinstance(value, bool):
        return "TRUE" if value else "FALSE"
    if is_time(column, value) and (moment := moment_of(value)):
        return moment.isoformat(timespec="milliseconds" if value % 1000 else "seconds").replace("+00:00", "Z")
    return as_json(value)


def _reads_back(column: Column, cell: str, value: Json) -> bool:
    if _UNWRITABLE.search(cell):
        return False
    if column.kind in ("string", "number", "boolean") and column.time is Time.NO:
        return True
    try:
        return same(_unguarded(column, cell, PLAIN), value)
    except Unreadable:
        return False


def write_cell(column: Column, value: Json) -> str:
    if value is ABSENT or (not value and same(value, column.blank)):
        return ""
    cell = _plain(column, value)
    return _INSIDE.sub(r"\1'", cell if _reads_back(column, cell, value) else _EXACT + as_json(value))


def read_cell(column: Column, cell: str, notation: Notation) -> Json:
    return _unguarded(column, _MARKED_INSIDE.sub(r"\1", cell) if "'" in cell else cell, notation)


def _unguarded(column: Column, cell: str, notation: Notation) -> Json:
    if cell.startswith("'") and _NEEDS_MARK.match(cell):
        return cell[1:] if "string" in column.kinds else value_of(column, cell[1:], notation)
    if cell.startswith(_EXACT):
        with suppress(ValueError):
            return parse_json(cell.removeprefix(_EXACT))
    return value_of(column, cell, notation)


def value_of(column: Column, text: str, notation: Notation) -> Json:
    """What someone means by this text. Whether it fits the type is for the validator to say."""
    if not (bare := text.strip()):
        return column.blank
    if "null" in column.kinds and bare == "null":
        return None
    if column.kind == "string":
        return _choice(column, text) if column.choices else text
    if column.kind == "number":
        return _number(column, bare, notation)
    if "boolean" in column.kinds and bare.lower() in (_FLAGS if column.kind else ("true", "false")):
        return _FLAGS[bare.lower()]
    if column.kind == "boolean":
        raise Unreadable(_("%(text)s is neither yes nor no. Write TRUE or FALSE.", text=quoted(bare)))
    with suppress(ValueError):
        if kind_of(value := parse_json(bare)) in column.kinds - {"string"}:
            return value
    if "string" in column.kinds:
        return text
    if column.item and column.item.choices:
        return [value_of(column.item, each, notation) for each in re.split("[,;\n]", bare) if each.strip()]
    example = '["one", "two"]' if column.kind == "array" else '{"name": "value"}'
    raise Unreadable(_("%(text)s cannot be read. Write it like %(example)s.", text=quoted(bare), example=example))


def _choice(column: Column, text: str) -> str:
    alike = [each for each in column.choices if str(each).casefold() == text.strip().casefold()]
    return str(alike[0]) if len(alike) == 1 and text not in column.choices else text


def _number(column: Column, text: str, notation: Notation) -> Json:
    number = notation.number(text)
    # A spreadsheet's own count of days, or seconds, would become a moment in 1970.
    if number is not None and not (column.time is Time.SURELY and 0 < abs(number) < SMALLEST_TIME):
        return number
    if number is None and column.time is not Time.NO and (moment := notation.moment(text)) is not None:
        return moment
    cures = {
        Time.NO: _("%(text)s is not a number. Write only its digits, like 1234.5."),
        Time.MAYBE: _("%(text)s is neither a number nor a date. Write it like 1234.5 or 2030-01-31 09:00."),
        Time.SURELY: _("%(text)s is not a date. Write it like 2030-01-31 or 2030-01-31 09:00."),
    }
    raise Unreadable(cures[column.time] % {"text": quoted(text)})
