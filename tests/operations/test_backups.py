"""The commands, on real servers and both databases."""

import io
import json
import subprocess
import sys
from collections import Counter
from contextlib import ExitStack
from http.cookiejar import CookieJar
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

import psycopg
import pytest

from apps.operations.backups.archive import Reader, Writer
from tests.apps import dance, step
from tests.ledger import Client, ledger_with
from tests.operations.test_backup_files import repacked
from tests.server import ROOT, Server, Tab
from tests.services import eventually

pytestmark = pytest.mark.slow

# The ledger's own runs wait so briefly that a backup may fall between them.
LEDGER = ledger_with(StayDance=dance(step("stay", triggeredBy="NextHoney", from_="visitor")))
CHAINS = """
from apps.evidence.exporting import faults_in
print(Project.objects.count(), faults_in(Project.objects.all()))
"""
# Two people, of whom the later has left, in a database that has had only its first migrations.
OLD_SITE = """
from django.core.management import call_command
from django.db import connection
from django.db.migrations.loader import MigrationLoader
for app in ("accounts", "registry"):
    call_command("migrate", app, "0001", verbosity=0)
people = MigrationLoader(connection).project_state(("accounts", "0001_initial")).apps.get_model("accounts.User").objects
people.create(username="ann", password="x" * 200)
people.create(username="bob").delete()
"""


def shell(server, code):
    variables = server.environment | {"WAGGLE_DATA": str(server.data), "DJANGO_SETTINGS_MODULE": "config.settings"}
    words = [sys.executable, "manage.py", "shell", "-v", "0", "-c", code]
    return succeeded(subprocess.run(words, cwd=ROOT, env=variables, capture_output=True, text=True)).strip()


def succeeded(result):
    assert result.returncode == 0, result.stderr
    return result.stdout


def contents(content):
    backup = Reader(io.BytesIO(content))
    return {name: (table, sorted(map(json.dumps, backup.rows(name)))) for name, table in backup.tables.items()}


def marks_and_counter(server, slug, rooms):
    reader, marks = Tab(server, slug, page={"room": ""}), {}
    for room in rooms:
        reader.watch({"room": room})
        marks[room] = Counter(reader.texts())
    reader.close()
    return marks, reader.feeds["counter"][0]["rank"]


def assert_whole(server, slug, promised):
    """Once the Honey and timers that the backup caught have run, nothing is missing, doubled or half done."""

    def settled():
        marks, counter = marks_and_counter(server, slug, promised)
        waited = [f"{text} later" in found for found in marks.values() for text in found if text[-1] in "05"]
        return all(waited) and counter == sum(found.total() for found in marks.values()) and marks

    for room, found in eventually(settled).items():
        assert set(promised[room]) <= set(found)
        assert set(found.values()) == {1}


def test_a_backup_taken_under_load_moves_to_postgresql_and_back_whole(own_server, postgres, tmp_path):
    own_server.environment["WAGGLE_QUOTA_HONEY_A_SECOND"] = "100000"
    slug, owner, file = own_server.start().publish(LEDGER), CookieJar(), tmp_path / "site.zip"
    build_opener(ProxyHandler({}), HTTPCookieProcessor(owner)).open(own_server.sign_in_link).close()
    (own_server.data / "vault.key").write_text(vault := "5" * 64)
    assert Tab(own_server, slug, page={"room": ""}).do("GoHoney") is None
    clients = [Client([own_server], slug) for _each in range(3)]
    with ExitStack() as stack:
        for client in clients:
            client.allowed = 4000
            client.start()
            stack.callback(setattr, client, "stopped", True)
        eventually(lambda: all(len(client.acknowledged) > 20 for client in clients))
        promised = {client.tab.id: client.expected for client in clients}
        succeeded(own_server.run("backup", file))
    own_server.kill()
    assert [client.refusals for client in clients] == [[]] * 3
    assert file.stat().st_mode & 0o777 == 0o600
    taken = contents(file.read_bytes())
    assert taken["hives_waitingrun"][0].rows > 0

    large = Server(tmp_path / "large", DATABASE_URL=postgres.new_database())
    succeeded(large.run("restore", file))
    succeeded(large.run("resume"))
    assert "Nothing waits" in refusal(large.run("resume"))
    again = succeeded(large.run("backup", "-", text=False))
    assert contents(again) == taken
    small = Server(tmp_path / "small")
    succeeded(small.run("restore", "-", text=False, input=again))

    with large.launch(), small.launch():
        for restored in (large, small):
            assert shell(restored, CHAINS) == "1 []"
            assert_whole(restored.ready(), slug, promised)
            assert Tab(restored, slug, owner, page={"room": ""}).user["role"] == "owner"
            visitor = Tab(restored, slug, clients[0].tab.cookies, page={"room": "new"})
            assert visitor.user == clients[0].tab.user
            assert visitor.do("MarkHoney", text="after", room="new") is None
            assert visitor.do("NextHoney") is None
            assert (restored.data / "vault.key").read_text() == vault
            assert {path.stat().st_mode & 0o777 for path in restored.data.glob("*.key")} == {0o600}


@pytest.fixture(scope="module")
def old(tmp_path_factory):
    site = Server(tmp_path_factory.mktemp("old"))
    shell(site, OLD_SITE)
    (site.data / "skills/darts").mkdir(parents=True)
    (site.data / "skills/darts/SKILL.md").write_text("A leg ends on a double.")
    succeeded(site.run("backup", site.data / "old.zip"))
    return site


def test_a_backup_of_an_older_waggle_is_restored_and_then_migrated_and_no_id_is_given_twice(old, tmp_path):
    assert "hives_record" not in contents((old.data / "old.zip").read_bytes())
    succeeded((new := Server(tmp_path)).run("restore", old.data / "old.zip"))
    code = "print(User.objects.get().username, User.objects.create(username='cy').id, Hold.objects.count())"
    assert shell(new, code) == "ann 3 1"
    assert (new.data / "skills/darts/SKILL.md").read_text() == "A leg ends on a double."


def refusal(result):
    assert (result.returncode, "Traceback" in result.stderr) == (1, False), result.stderr
    return result.stderr


def test_nothing_is_overwritten(old, tmp_path):
    file = old.data / "old.zip"
    assert "already exists" in refusal(old.run("backup", file))
    assert "data here already" in refusal(old.run("restore", file))
    assert "WAGGLE_SECRET_KEY" in refusal(Server(tmp_path, WAGGLE_SECRET_KEY="0" * 64).run("restore", file))
    (tmp_path / "secret.key").write_text("0" * 64)
    assert "another installation" in refusal(Server(tmp_path).run("restore", file))
    assert (tmp_path / "secret.key").read_text() == "0" * 64


def test_a_restore_into_postgresql_that_fails_leaves_nothing(old, postgres, tmp_path):
    file, database = old.data / "old.zip", postgres.new_database()
    site = Server(tmp_path, DATABASE_URL=database)
    # SQLite holds a value longer than its column, which PostgreSQL refuses after other tables are filled.
    assert "accounts_user" in refusal(site.run("restore", file))
    later = b'"migrations": [["hives", "9999_later"],'
    newer = repacked(file.read_bytes(), "manifest.json", lambda text: text.replace(b'"migrations": [', later))
    assert b"newer Waggle" in site.run("restore", "-", text=False, input=newer.getvalue()).stderr
    with psycopg.connect(database) as connection:
        assert connection.execute("SELECT tablename FROM pg_tables WHERE schemaname = 'public'").fetchall() == []
    assert list(tmp_path.iterdir()) == []


def test_a_restore_into_sqlite_that_fails_leaves_nothing(old, tmp_path):
    backup, doubled = Reader(io.BytesIO((old.data / "old.zip").read_bytes())), io.BytesIO()
    with Writer(doubled) as writer:
        for name, table in backup.tables.items():
            writer.add_table(name, table.columns, [*backup.rows(name)] * 2, table.last_id)
        writer.finish(backup.keys, backup.migrations)
    assert b"nothing was restored" in Server(tmp_path).run("restore", "-", text=False, input=doubled.getvalue()).stderr
    assert [path.name for path in tmp_path.iterdir()] == ["migration.lock"]
