"""CSV as spreadsheets save it: the same records, or a message that names the place and the cure."""

from zoneinfo import ZoneInfo

import pytest

from apps.records.files import BadFile, read_file
from apps.records.notation import Notation
from tests.records.shop import NINE, TABLE

PLAIN = 'id,text,price,done,dueAt\n007,"Thé, two\nlines",1234.5,TRUE,2030-01-07 09:00\n'
GERMAN = 'id;text;price;done;dueAt\r\n007;"Thé, two\nlines";1.234,5;WAHR;07.01.2030 09:00\r\n;;;;\r\n\r\n'
RECORD = {"id": "007", "text": "Thé, two\nlines", "price": 1234.5, "done": True, "dueAt": NINE}
FORMS = {
    "plain": PLAIN.encode(),
    "byte order mark": PLAIN.encode("utf-8-sig"),
    "CRLF": PLAIN.replace("\n", "\r\n").encode(),
    "CR": PLAIN.replace("\n", "\r").encode(),
    "German": GERMAN.encode(),
    "stated separator": f"sep=;\r\n{GERMAN}".encode("utf-8-sig"),
    "Unicode text": GERMAN.replace(";", "\t").encode("utf-16"),
    "loose headings": PLAIN.replace("id,text", "ID, Text ").replace("dueAt", "Due at,").encode(),
}


def read(content, **notation):
    content = content.encode() if isinstance(content, str) else content
    return [TABLE.record(row) for row in read_file(TABLE, content, Notation(**notation), 5).rows.values()]


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_record(form):
    assert read(FORMS[form]) == [RECORD]


@pytest.mark.parametrize(
    ("content", "notation", "values"),
    [
        ("price\n1.234\n-1e3", {}, [1.234, -1000]),
        ('price\n1.234\n"0,5"', {}, [1234, 0.5]),
        ("price;text\n1,234;a\n1\u202f000.5;b", {}, [1234, 1000.5]),
        ("price;text\n1.234;a", {"decimal": ","}, [1234]),
        ("dueAt\n1/7/2030 9:00 AM\n1/31/2030 12:00 AM", {}, [NINE, NINE + (24 * 24 - 9) * 3_600_000]),
        ("dueAt\n7/1/2030 9:00", {"first": "day"}, [NINE]),
        (f'dueAt\n{NINE}\n7-Jan-2030 09:00\n"January 7, 2030 9:00"\n2030/1/7 9:00', {}, [NINE] * 4),
        ("dueAt\n2030-01-07 10:00\n2030-01-07T09:00Z", {"zone": ZoneInfo("Europe/Paris")}, [NINE] * 2),
        ("dueAt\n2030-01-07", {"zone": ZoneInfo("Asia/Tokyo")}, [NINE - 9 * 3_600_000]),
        ("size\nLarge ", {}, ["large"]),
        ('extras\n"gift, Rush"', {}, [["gift", "rush"]]),
    ],
)
def test_values_are_read_as_they_were_meant(content, notation, values):
    assert [next(iter(record.values())) for record in read(content, **notation)] == values


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ("price;text\n1.234;a", "Row 2, column “price”: “1.234” could be 1.234 or 1234. Say how"),
        ('price\n"1,234"', "could be 1234 or 1.234"),
        ('text,dueAt\n"a\nb",\n\nc,01/02/2030', "Row 4, column “dueAt”: “01/02/2030” could have the day or the month"),
        ("dueAt\n1.89401E+12", "digits may be lost"),
        ("dueAt\n47490", "“47490” is not a date"),
        ("dueAt\n1/31/30", "is not a date"),
        ("price\n2030-01-07", "is not a number"),
        ("price\n1e999", "is not a number"),
        ("done\nperhaps", "Write TRUE or FALSE"),
        ('tags\n"a, b"', 'Write it like ["one", "two"]'),
        ("text,price\na,1,5", "Row 2, column 3: “5” has no heading"),
        ('text\na\n"cut', "Row 3 has a quotation mark"),
        ("My shop\ntext\na", "the app has no column “My shop”"),
        ("text,price\na,1\nTotal,1", "Row 3 looks like a total"),
        ("text,Text\na,b", "two columns"),
        ("text\nThé".encode("cp1252"), "Line 2 has a letter in an older encoding"),
        (b"PK\x03\x04", "workbook"),
        (" \n", "empty"),
        ("text" + "\na" * 6, "more than 5 records"),
        ("[" + "{}, " * 6 + "never read", "more than 5 records"),
        ('[{"id": "a"', "not valid JSON"),
        ('{"id": "a"}', "one list of records"),
    ],
)
def test_what_is_unclear_is_refused_by_name(content, said):
    with pytest.raises(BadFile) as refusal:
        read(content)
    assert said in refusal.value.args[0]
