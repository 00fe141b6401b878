"""A collection as a JSON or CSV file, and back."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from typing import IO

from apps.formats.files import Json, parse_json, text_of
from apps.records.cells import TOTAL, as_json, read_cell, write_cell
from apps.records.columns import Column, Table, Time
from apps.records.notation import PLAIN, Notation, Unreadable, quoted
from apps.wording import _

MOST_FAULTS = 20
_SEPARATORS = ",;\t|"
_STATED_SEPARATOR = re.compile(r'"?sep=([^\w\n" ])"?[,;\t]*\n', re.I)
_BEFORE_ITEM = re.compile(r"\s*[\[,]\s*")
# How .xlsx, .ods and .numbers files begin, and .xls files.
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_HEADING = Column("", frozenset({"string"}))

Cells = dict[int, str]
"""Those of a row that hold anything, by position."""


class BadFile(Exception):
    """Each of its `args` names a place, what is wrong there, and the cure."""


@dataclass
class Reading:
    is_sheet: bool
    """A sheet's rows hold a value for each of its columns, and say nothing of other fields. JSON's are whole."""
    rows: dict[int, dict[str, Json]] = field(default_factory=dict)
    """By the number that a person would look for."""

    def place(self, number: int) -> str:
        return _("Row %(n)s", n=number) if self.is_sheet else _("Record %(n)s", n=number)


def write_json(records: Iterable[Json], file: IO[str]) -> None:
    """A list, with one record on each line."""
    file.write("[")
    file.writelines(f"{',' if index else ''}\n{as_json(record)}" for index, record in enumerate(records))
    file.write("\n]\n")


def write_csv(table: Table, records: Iterable[Json], file: IO[str]) -> None:
    # Without a byte order mark, Excel reads UTF-8 as the computer's legacy encoding.
    file.write("\ufeff")
    writer, columns = csv.writer(file), table.columns.values()
    writer.writerow(write_cell(_HEADING, name) for name in table.columns)
    writer.writerows(map(write_cell, columns, table.values(record).values()) for record in records)


def decoded(content: bytes) -> str:
    if content.startswith(_WORKBOOKS):
        raise BadFile(_("This is a workbook or a zip file. In your spreadsheet, save it as “CSV UTF-8”."))
    try:
        return text_of(content)
    except UnicodeDecodeError as error:
        message = _(
            "Line %(n)s has a letter in an older encoding, which could be misread. Save the file as “CSV UTF-8”.",
            n=content.count(b"\n", 0, error.start) + 1,
        )
        raise BadFile(message) from None


def read_json(text: str) -> Reading:
    try:
        records = parse_json(text)
    except ValueError as error:
        raise BadFile(_("This is not valid JSON: %(cause)s. Correct it, or export it again.", cause=error)) from None
    if not isinstance(records, list) or not all(isinstance(each, dict) for each in records):
        raise BadFile(_('A JSON file must be one list of records. Write it like [{"id": "a"}, {"id": "b"}].'))
    return Reading(False, dict(enumerate(records, 1)))


def read_file(table: Table, content: bytes, notation: Notation, most_rows: int) -> Reading:
    text = decoded(content)
    is_json = re.match(r"\s*[\[{]", text)
    if not is_json:
        return _read_csv(table, text, notation, most_rows)
    if text.count("{") > most_rows:
        _require_at_most(sum(1 for _record in islice(_skimmed(text), most_rows + 1)), most_rows)
    return read_json(text)


def _skimmed(text: str) -> Iterator[Json]:
    """A list's items one at a time, so that too many are found without reading all. It stops at anything wrong."""
    decoder, at = json.JSONDecoder(), 0
    with suppress(ValueError, RecursionError):
        while gap := _BEFORE_ITEM.match(text, at):
            item, at = decoder.raw_decode(text, gap.end())
            yield item


def _require_at_most(count: int, most_rows: int) -> None:
    if count > most_rows:
        raise BadFile(_("The file has more than %(n)s records. Split it, and import each part.", n=f"{most_rows:,}"))


def _rows(text: str, separator: str) -> Iterator[tuple[int, Cells]]:
    """Those that hold anything, numbered as a spreadsheet shows them."""
    number, reader = 0, csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
    try:
        for number, cells in enumerate(reader, 1):
            if filled := {index: cell for index, cell in enumerate(cells) if cell.strip()}:
                yield number, filled
    except csv.Error:
        message = _(
            "Row %(n)s has a quotation mark that does not close its cell, or a cell far over 64 KB. The file may be "
            "cut off. Save it again from your spreadsheet.",
            n=number + 1,
        )
        raise BadFile(message) from None


def _separator(text: str) -> str:
    """The one that splits the headings most."""
    headings = text.lstrip().partition("\n")[0]
    return max(_SEPARATORS, key=re.sub('"[^"]*"', "", headings).count)


def _loosely(name: str) -> str:
    return re.sub(r"[\s_-]", "", name).casefold()


def _columns(table: Table, number: int, headings: Cells) -> dict[int, Column]:
    """By position. A column with no heading is left out."""
    found: dict[int, Column] = {}
    for index, heading in headings.items():
        name = str(read_cell(_HEADING, heading, PLAIN))
        alike = (
            [name] if name in table.columns else [each for each in table.columns if _loosely(each) == _loosely(name)]
        )
        if len(alike) != 1:
            message = _(
                "Row %(n)s must hold the headings, and the app has no column %(name)s. Rename or remove it, and remove "
                "any rows above the headings. The app's columns are: %(known)s.",
                n=number,
                name=quoted(name),
                known=", ".join(table.columns),
            )
            raise BadFile(message)
        if table.columns[alike[0]] in found.values():
            raise BadFile(_("Row %(n)s has two columns for %(name)s. Remove one.", n=number, name=quoted(alike[0])))
        found[index] = table.columns[alike[0]]
    return found


def _read_csv(table: Table, text: str, notation: Notation, most_rows: int) -> Reading:
    stated = _STATED_SEPARATOR.match(text)
    text, separator = (text[stated.end() :], stated[1]) if stated else (text, _separator(text))
    lines = _rows(text, separator)
    if (headings := next(lines, None)) is None:
        raise BadFile(_("The file is empty. Put the headings in its first row, and a record in each row below."))
    columns, rows = _columns(table, *headings), list(islice(lines, most_rows + 1))
    _require_at_most(len(rows), most_rows)
    if rows and re.fullmatch(TOTAL, label := rows[-1][1].get(0, "").strip(), re.I):
        message = _(
            "Row %(n)s looks like a total. Remove it. If it is a record, put an apostrophe in front of %(text)s.",
            n=rows[-1][0],
            text=quoted(label),
        )
        raise BadFile(message)
    numeric = [index for index, column in columns.items() if column.kind == "number"]
    notation = notation.learned_from(
        (cells.get(index, "") for index in numeric for _number, cells in rows),
        (cells.get(index, "") for index in numeric if columns[index].time is not Time.NO for _number, cells in rows),
        comma_separated=separator == ",",
    )
    reading = Reading(True)
    if faults := list(islice(_fill(reading, columns, rows, notation), MOST_FAULTS)):
        raise BadFile(*faults)
    return reading


def _fill(
    reading: Reading, columns: dict[int, Column], rows: list[tuple[int, Cells]], notation: Notation
) -> Iterator[str]:
    """Yields what it cannot read."""
    for number, cells in rows:
        values = reading.rows[number] = {}
        for index, column in columns.items():
            try:
                values[column.name] = read_cell(column, cells.get(index, ""), notation)
            except Unreadable as cause:
                yield _("Row %(n)s, column “%(name)s”: %(cause)s", n=number, name=column.name, cause=cause)
        if strays := cells.keys() - columns.keys():
            yield _(
                "Row %(n)s, column %(index)s: %(text)s has no heading above it. Add one, or remove the cell. If it is "
                "part of the cell before, put both in one pair of quotation marks.",
                n=number,
                index=min(strays) + 1,
                text=quoted(cells[min(strays)]),
            )
