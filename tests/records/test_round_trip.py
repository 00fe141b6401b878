"""Whatever is exported comes back exactly, and no cell is a formula."""

import csv
import io
import json
import re

from hypothesis import example, given, settings
from hypothesis import strategies as st

from apps.formats.evolution import Type
from apps.formats.files import parse_json
from apps.records.columns import Table
from apps.records.files import read_file, write_csv, write_json
from apps.records.notation import Notation
from apps.runtime.values import token
from tests.apps import FLAG, NUMBER, TEXT, TEXTS, shape

AWKWARD = [
    *"'\"=+-@,;\t\r\n 0.\0\ud800\ufeff＝é[{",
    "007",
    "null",
    "Total",
    "TRUE",
    "json:",
    "sep=",
    "1,234",
    "2030-01-07",
    "1E+12",
]
texts = st.lists(st.sampled_from(AWKWARD) | st.characters(), max_size=5).map("".join)
wholes = st.integers(-(2**53), 2**53) | st.integers(-(10**14), 10**14) | st.integers(0, 50_000)
numbers = wholes | st.floats(allow_nan=False, allow_infinity=False) | st.integers(1000, 9999).map(lambda n: n / 1000)
scalars = st.none() | st.booleans() | numbers | texts
nested = st.recursive(scalars, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(texts, inner, max_size=3))
CHOICES = ["", "a", "A", "=a", "1", 1, True, None]
ANY = {"$ref": "Any"}
FIELDS = {
    "text": (TEXT, texts),
    "=odd; name": ({"type": ["string", "null"]}, st.none() | texts),
    "price": ({"type": ["number", "null"]}, st.none() | numbers),
    "dueAt": ({"type": "integer"}, wholes),
    "start": (NUMBER, numbers),
    "done": (FLAG, st.booleans()),
    "choice": ({"enum": CHOICES}, st.sampled_from(CHOICES)),
    "tags": (TEXTS, st.lists(texts, max_size=2)),
    "anything": (ANY, nested),
}
KINDS = ["string", "number", "boolean", "null", "array", "object"]


@st.composite
def tables(draw):
    """A type with some of the fields, some of them required, and records of that type."""
    names = draw(st.lists(st.sampled_from(list(FIELDS)), unique=True, max_size=4))
    required = [name for name in names if draw(st.booleans())]
    schema = shape("id", *required, id=TEXT, **{name: FIELDS[name][0] for name in names})
    optional = {name: FIELDS[name][1] for name in names if name not in required}
    if draw(st.booleans()):
        schema["additionalProperties"], optional["other fields"] = ANY, nested
    record = st.fixed_dictionaries({"id": texts} | {name: FIELDS[name][1] for name in required}, optional=optional)
    schemas = {"Item": schema, "Any": {"type": KINDS, "items": ANY, "additionalProperties": ANY}}
    # As the guest would have stored them.
    return Table(Type("Item", schemas)), parse_json(json.dumps(draw(st.lists(record, max_size=4))))


def written(write, *arguments):
    write(*arguments, file := io.StringIO(newline=""))
    return file.getvalue()


ONE_TEXT = Table(Type("Item", {"Item": shape("id", id=TEXT, text={"type": ["string", "null"]})}))
KNOWN = [{"id": text, "text": text} for text in ("=1+1", "'=1", "'tis", "007", "", "null", "a;=1", "a\n-b", "a\r\nb")]


@settings(max_examples=300, deadline=None)
@given(tables())
@example((ONE_TEXT, [*KNOWN, {"id": "null", "text": None}, {"id": "absent"}]))
def test_export_then_import_gives_the_same_records_and_no_formula(case):
    table, records = case
    sheet = written(write_csv, table, records)
    rows = read_file(table, sheet.encode(), Notation(), 100).rows.values()
    assert token([table.record(row) for row in rows]) == token(records)
    listed = read_file(table, written(write_json, records).encode(), Notation(), 100).rows.values()
    assert token(list(listed)) == token(records)
    for separator in ",;\t":
        for row in csv.reader(io.StringIO(sheet[1:], newline=""), delimiter=separator):
            # A negative number is no formula, even with the rest of its row behind it.
            assert [cell for cell in row if re.match(r"\s*([=+@＝]|-(?!\d))", cell)] == []


def test_ordinary_values_look_ordinary():
    records = [{"id": "a", "text": "'tis, été"}, {"id": "007", "text": ""}, {"id": "=b", "text": None}, {"id": "c"}]
    assert written(write_csv, ONE_TEXT, records) == "\ufeffid,text\r\na,\"'tis, été\"\r\n'007,'\r\n'=b,null\r\nc,\r\n"
