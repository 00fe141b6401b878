"""The file, and single tables. test_backups.py runs the commands."""

import io
import json
import uuid
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from zipfile import ZipFile

import pytest
from django.db import connection, models
from django.db.migrations.recorder import MigrationRecorder
from django.test.utils import isolate_apps

from apps.operations.backups.archive import Contents, Keys, Reader, Refused, Writer
from apps.operations.backups.restoring import fill_table
from apps.operations.backups.schema import Schema, table_of
from apps.operations.backups.taking import rows_of, take_backup
from apps.projects.fields import JsonText

KEYS = Keys("1" * 64, "2" * 64, ["3" * 64])
ROWS = [[1, "é\n\u2028"], [2, None]]


def small_backup():
    file = io.BytesIO()
    with Writer(file) as writer:
        writer.add_table("notes", ["id", "text"], ROWS, 7)
        writer.finish(KEYS, [("notes", "0001_initial")])
    return file.getvalue()


def repacked(content, name, change):
    file = io.BytesIO()
    with ZipFile(io.BytesIO(content)) as old, ZipFile(file, "w") as new:
        for each in old.namelist():
            new.writestr(each, change(old.read(each)) if each == name else old.read(each))
    return file


def everything_in(content):
    reader = Reader(io.BytesIO(content))
    return reader.keys, reader.migrations, reader.tables, list(reader.rows("notes"))


def test_no_changed_byte_and_no_cut_changes_what_is_read():
    whole = small_backup()
    expected = (KEYS, [("notes", "0001_initial")], {"notes": Contents(["id", "text"], 2, 7)}, ROWS)
    assert everything_in(whole) == expected
    for place in range(len(whole)):
        # Some bytes, such as a member's date, mean nothing.
        with suppress(Refused):
            assert everything_in(whole[:place] + bytes([whole[place] ^ 0x15]) + whole[place + 1 :]) == expected
        with pytest.raises(Refused, match="damaged"):
            Reader(io.BytesIO(whole[:place]))


def test_a_table_that_was_edited_and_packed_again_is_refused():
    with pytest.raises(Refused, match="damaged"):
        Reader(repacked(small_backup(), "tables/notes.jsonl", lambda text: text.splitlines(True)[0]))


def test_a_later_format_is_refused():
    with pytest.raises(Refused, match="newer Waggle"):
        Reader(repacked(small_backup(), "manifest.json", lambda text: text.replace(b'"format": 1', b'"format": 2')))


@pytest.mark.django_db
def test_a_backup_covers_every_table_and_column_in_the_database():
    tables = Schema(list(MigrationRecorder(connection).applied_migrations())).tables
    with connection.cursor() as cursor:
        stored = {
            name: {column.name for column in connection.introspection.get_table_description(cursor, name)}
            for name in connection.introspection.table_names()
            if name != "django_migrations"
        }
    assert {table.name: set(table.kinds) for table in tables} == stored


@pytest.mark.django_db(transaction=True)
@isolate_apps("apps.operations")
def test_every_kind_of_value_is_spelled_the_same_on_both_databases_and_comes_back():
    kinds = {
        "at": (models.DateTimeField, datetime(2031, 2, 3, 4, 5, 6, 7, UTC), "2031-02-03 04:05:06.000007"),
        "day": (models.DateField, date(2031, 2, 3), "2031-02-03"),
        "hour": (models.TimeField, time(4, 5, 6, 7), "04:05:06.000007"),
        "span": (models.DurationField, timedelta(days=-1, microseconds=1), -86399999999),
        "uuid": (models.UUIDField, uuid.UUID(int=255), "0" * 30 + "ff"),
        "raw": (models.BinaryField, b"\0\xff", "00ff"),
        "flag": (models.BooleanField, False, False),
        "large": (models.BigIntegerField, -(2**63), -(2**63)),
        "ratio": (models.FloatField, 0.1 + 0.2, 0.1 + 0.2),
        "price": (lambda null: models.DecimalField(max_digits=5, decimal_places=2, null=null), Decimal("1.25"), "1.25"),
        "address": (models.GenericIPAddressField, "2001:db8::1", "2001:db8::1"),
        "text": (models.TextField, "\\N\t\r\n\\.%s😀", "\\N\t\r\n\\.%s😀"),
        "json": (JsonText, {"b": 1.0, "a": "\0\ud800"}, '{"b":1.0,"a":"\\u0000\\ud800"}'),
        "native": (models.JSONField, {"a": [1]}, '{"a": [1]}'),
    }
    fields = {name: kind(null=True) for name, (kind, _value, _spelling) in kinds.items()}
    model = type("Sample", (models.Model,), fields | {"__module__": "apps.operations.models"})
    with connection.schema_editor() as editor:
        editor.create_model(model)
    try:
        model.objects.create(**{name: value for name, (_kind, value, _spelling) in kinds.items()})
        model.objects.create()
        table, before = table_of(model), list(model.objects.order_by("id").values())
        rows = json.loads(json.dumps(list(rows_of(table))))
        assert rows == [[1, *(spelling for *_rest, spelling in kinds.values())], [2, *[None] * len(kinds)]]
        model.objects.all().delete()
        fill_table(table, Contents(list(table.kinds), 2, last_id=40), rows)
        assert list(model.objects.order_by("id").values()) == before
        assert model.objects.create().id == 41
    finally:
        with connection.schema_editor() as editor:
            editor.delete_model(model)


@pytest.mark.django_db(transaction=True)
def test_a_backup_holds_the_operators_skills(settings, tmp_path):
    settings.DATA_DIR = tmp_path
    (tmp_path / "skills/darts").mkdir(parents=True)
    (tmp_path / "skills/darts/SKILL.md").write_text("A leg ends on a double.")
    take_backup(file := io.BytesIO())
    assert b"double" in ZipFile(file).read("skills/darts/SKILL.md")
