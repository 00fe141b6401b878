"""`waggle audit`, on files, on servers that misbehave, and on a real installation."""

import json
import sqlite3
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx2
import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from apps.accounts.models import User
from apps.audit import exports, fetching
from apps.cli.main import main
from apps.formats.files import Unusable
from apps.projects.changes import create_project
from tests.apps import sample
from tests.audit.exporting import audit, export, records_in, signed_again
from tests.server import ROOT
from tests.services import PATIENCE


def run(*words, **environment):
    result = CliRunner().invoke(main, ["audit", *map(str, words)], env=environment, catch_exceptions=False, color=True)
    return result.exit_code, result.output


@pytest.fixture
def content(db):
    return export(create_project(goal="A list", by=User.objects.create(username="ann"), slug="list"))


@pytest.fixture
def site():
    """It answers with its `status`, and sends its `chunks`."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            server.asked.append((self.path, self.headers["Authorization"]))
            self.send_response(server.status)
            self.send_header("Location", f"{server.url}/elsewhere")
            self.end_headers()
            with suppress(OSError):
                for chunk in server.chunks:
                    self.wfile.write(chunk)

        def log_message(self, *_words):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url, server.status, server.chunks, server.asked = f"http://127.0.0.1:{server.server_port}", 200, [], []
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def test_a_file_holds_or_does_not(content, tmp_path):
    (file := tmp_path / "export").write_bytes(content)
    code, said = run(file, "--json")
    assert (code, json.loads(said)["holds"]) == (0, True)
    assert run(file, "--key", json.loads(said)["fingerprint"], "--since", file)[0] == 0
    assert run(file, "--key", "0" * 64)[0] == 1 and run(file, "--key", "short")[0] == 2
    (changed := tmp_path / "changed").write_bytes(content.replace(b"A list", b"A lost"))
    code, said = run(changed)
    assert code == 1 and "Entry 1 was changed in its kind or body." in said
    code, said = run(file, "--since", changed)
    assert code == 2 and "proves nothing" in said


@pytest.mark.parametrize(
    "damage",
    [
        lambda content: b"",
        lambda content: b"\xff\x00",
        lambda content: b"[" * 100_000,
        lambda content: b"9" * 10_000,
        lambda content: b" " * exports.LONGEST_LINE + content,
        lambda content: content[:-20],
        lambda content: content[: content.rindex(b'{"is":"end"')],
        lambda content: content + content,
        lambda content: content.replace(b'"number":1', b'"number":1e999'),
        lambda content: content.replace(b"A list", b"\\ud800"),
    ],
)
def test_a_broken_file_is_unusable(content, tmp_path, damage):
    (file := tmp_path / "export").write_bytes(damage(content))
    code, said = run(file, "--json")
    assert code == 2 and "export" in json.loads(said)["error"]


def test_what_is_not_a_target_is_unusable(tmp_path, site):
    for target in (tmp_path / "absent", tmp_path, "http://", f"{site.url}/other/", "http://[", f"{site.url}/p/a b/"):
        assert run(target)[0] == 2
    assert not site.asked and not list(tmp_path.iterdir())


def test_nothing_in_an_export_reaches_the_terminal_raw(content, tmp_path):
    records, hostile = records_in(content), "\x1b]0;x\x07\x9b2J\u202e\nEverything holds." + "a" * 100
    records[1]["slug"] = hostile
    records[-2]["sections"] |= {hostile: 1, "cells": {f"{hostile * 9}{number}": "done" for number in range(500)}}
    (file := tmp_path / "export").write_bytes(signed_again(records))
    code, said = run(file)
    assert code == 1 and len(said) < 60_000 and "not shown: 400" in said
    assert not any(each in said for each in ("\x1b]", "\x07", "\x9b", "\u202e", "\nEverything holds."))


def _places(value):
    for key, each in value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ():
        yield value, key
        yield from _places(each)


@pytest.mark.slow
@settings(max_examples=500, deadline=None, derandomize=True, suppress_health_check=list(HealthCheck))
@given(st.data(), st.sampled_from([None, True, -1, 2, 2**70, 1.5, "", "\0", "\ud800", "é", "0" * 64, [], [[]], {}]))
def test_any_value_in_any_place_ends_in_a_report_or_a_refusal(content, data, value):
    records = records_in(content)[:-1]
    holder, key = data.draw(st.sampled_from(list(_places(records))))
    holder[key] = value
    with suppress(Unusable):
        report = audit(b"".join(map(exports.line_of, [*records, records_in(content)[-1]])))
        assert report.holds == (json.dumps(records) == json.dumps(records_in(content)[:-1]))


def test_an_address_is_sent_the_token_only_when_asked(content, site, tmp_path):
    site.chunks, url = [content], f"{site.url}/p/list/"
    assert run(url, WAGGLE_TOKEN="secret")[0] == run(url, "--token", WAGGLE_TOKEN="secret")[0] == 0
    assert site.asked == [("/api/v1/projects/list/registry/export/", each) for each in (None, "Bearer secret")]
    assert run(url, "--token", WAGGLE_TOKEN="")[0] == 2
    assert [run(url, "--save", tmp_path / "kept")[0] for _time in range(2)] == [0, 2]
    assert (tmp_path / "kept").read_bytes() == content
    code, said = run(f"{site.url}/p/another/", "--save", tmp_path / "other")
    assert code == 2 and "something else" in said and not (tmp_path / "other").exists()


@pytest.mark.parametrize(("status", "words"), [(302, "does not follow"), (404, "--token"), (500, "error 500")])
def test_a_refusal_is_explained(site, status, words):
    site.status = status
    code, said = run(site.url)
    assert code == 2 and words in said and len(site.asked) == 1


def test_a_server_that_never_stops_is_left(site, monkeypatch):
    monkeypatch.setattr(exports, "MOST_BYTES", 100_000)
    site.chunks = iter(lambda: b"x" * 1000, None)
    assert "larger than" in run(site.url)[1]
    monkeypatch.setattr(fetching, "MOST_SECONDS", 0.2)
    site.chunks = iter(lambda: time.sleep(0.02) or b"x", None)
    assert "too long" in run(site.url)[1]


def command(*words, **options):
    return subprocess.run([sys.executable, *map(str, words)], cwd=ROOT, capture_output=True, text=True, **options)


@pytest.mark.slow
def test_an_address_and_a_file_need_no_django(content, site, tmp_path):
    site.chunks = [content]
    for words in ([f"{site.url}/p/list/", "--save", tmp_path / "kept"], [tmp_path / "kept"]):
        done = command("-X", "importtime", "-m", "apps.cli", "audit", *words)
        assert done.returncode == 0 and "apps.audit" in done.stderr and " django" not in done.stderr


@pytest.mark.slow
def test_a_real_site_and_its_data_folder(own_server, tmp_path):
    server = own_server.start()
    server.publish(sample("tasks"), "tasks")

    def audit_folder(*words):
        return command("-m", "apps.cli", "audit", server.data, "--json", *words, env=server.environment)

    def download(_number):
        return httpx2.post(f"{server.url}/api/v1/registry/export/", trust_env=False, timeout=PATIENCE).content

    with ThreadPoolExecutor(4) as threads:
        sent = list(threads.map(download, range(4)))
    # They are made in any order, and one of them may seal. The chain only grows, so the shortest is the earliest.
    assert all(audit(each, since=min(sent, key=len)).holds for each in sent)
    assert run(server.url, "--save", tmp_path / "kept")[0] == 0 and run(f"{server.url}/p/tasks/")[0] == 2
    assert audit_folder("--since", tmp_path / "kept").returncode == 0
    server.kill()
    for key in server.data.glob("*.key"):
        key.unlink()

    def contents():
        return {path: path.read_bytes() for path in server.data.rglob("*.sqlite3")}, set(server.data.rglob("*"))

    before, report = contents(), json.loads(audit_folder("--reverify").stdout)
    assert report["holds"] and [part["reverified"] for part in report["chains"]] == [[], [1]] and contents() == before
    if (database := server.data / "waggle.sqlite3").exists():
        with closing(sqlite3.connect(database, isolation_level=None)) as tampering:
            tampering.execute("UPDATE beehub_artifact SET text = replace(text, 'Remove', 'Drop')")
        before, done = contents(), audit_folder()
        assert done.returncode == 1 and "release.files" in done.stdout and contents() == before
        database.write_bytes(b"Not a database, though it is long enough to be taken for one. " * 9)
        assert audit_folder().returncode == 2
