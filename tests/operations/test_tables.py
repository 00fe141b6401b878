import pytest
from django.core.management import call_command
from django.db import connection

from apps.cli.startup import migrate
from tests.hives.previewed import inside
from tests.server import Server


def _described(table, cursor):
    """Without the names that Django makes up, which it looks up before it changes what they name."""
    look = connection.introspection
    columns = sorted(
        (each.name, str(each.type_code), each.null_ok) for each in look.get_table_description(cursor, table)
    )
    rules = sorted(str(sorted(each.items())) for each in look.get_constraints(cursor, table).values())
    cursor.execute(f"SELECT count(*) FROM {connection.ops.quote_name(table)}")
    return columns, rules, cursor.fetchone()[0]


def _tables(is_played):
    call_command("migrate", verbosity=0) if is_played else migrate()
    with connection.cursor() as cursor:
        return {table: _described(table, cursor) for table in connection.introspection.table_names()}


@pytest.mark.slow
def test_a_new_database_is_as_every_migration_in_turn_would_leave_it(own_server, tmp_path, request):
    environment = own_server.environment
    database = environment["DATABASE_URL"] and request.getfixturevalue("postgres").new_database()
    played = inside(Server(tmp_path / "played", **environment | {"DATABASE_URL": database}), _tables, True)
    assert len(played) > 50 and inside(own_server, _tables, False) == played
