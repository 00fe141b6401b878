import hashlib
import json
import re

import pytest

from apps.accounts.models import User
from apps.formats.app import App
from apps.formats.sentences import exceptions
from apps.gate.stages import check_format
from apps.gate.whole import check_app
from apps.hives.models import Hive
from apps.hives.releases import start_hive
from apps.hives.storage import DatabaseStorage
from apps.projects.changes import changing
from apps.projects.scope import in_projects
from apps.records.exporting import export_folder
from apps.runtime.storage import MemoryStorage
from apps.swarm.founding import import_app
from tests.apps import TEXT, app_files, dance, note, sample, shape, step
from tests.gate.written import check_as_written
from tests.records.test_folders import restore
from tests.runtime.server import Server

_TEXT = {"text": "${input.text}"}
CALLS = {
    "Token": ({"length": "${input.rank?}"}, "${steps.it.token}"),
    "Hash": (_TEXT, "${steps.it.hash}"),
    "Sign": (_TEXT, "${steps.it.signature}"),
    "Verify": (_TEXT | {"signature": "${input.id}"}, "valid"),
    "Seal": (_TEXT, "${steps.it.sealed}"),
    "Open": ({"sealed": "${input.text}"}, "${steps.it.text}"),
}
PARTS = {
    "dances": {
        f"{name}Dance": dance(step("it", f"crypto.{name.lower()}", given), note("keep", kept), input=f"{name}Honey")
        for name, (given, kept) in CALLS.items()
    },
    "honey": {f"{name}Honey": shape(text=TEXT, id=TEXT, rank={"type": "integer"}) for name in CALLS},
}


class Vault(Server):
    def __init__(self):
        plan = json.loads(app_files(**PARTS)["plan.json"]) | {"permissions": ["crypto"]}
        super().__init__(**PARTS, files={"plan.json": plan})

    def call(self, name, **payload):
        """The result, or the code of the failure."""
        self.send(f"{name}Honey", **payload)
        return self.traces[-1].get("code") or self.texts[-1]


@pytest.fixture(scope="module")
def vault():
    return Vault()


def test_tokens_have_the_length_asked_for_and_do_not_repeat(vault):
    tokens = {vault.call("Token") for _ in range(20)}
    assert len(tokens) == 20
    assert all(re.fullmatch("[2-9A-HJ-NP-Z]{26}", each) for each in tokens)
    assert [len(vault.call("Token", rank=length)) for length in (4, 64)] == [4, 64]
    assert vault.send("TokenHoney", rank=3) and vault.send("TokenHoney", rank=10**9)


def test_the_hash_is_sha_256(vault):
    assert vault.call("Hash", text="蜜") == hashlib.sha256("蜜".encode()).hexdigest()


@pytest.mark.parametrize("text", ["", "ticket 7", "\ud800", "🐝" * 10_000], ids=["empty", "plain", "half", "longest"])
def test_text_comes_back_as_it_went(vault, text):
    assert vault.call("Verify", text=text, id=vault.call("Sign", text=text)) == "valid"
    first, second = vault.call("Seal", text=text), vault.call("Seal", text=text)
    assert first != second
    assert vault.call("Open", text=first) == vault.call("Open", text=second) == text


def test_what_was_altered_is_invalid(vault):
    signature, sealed = vault.call("Sign", text="pay 1"), vault.call("Seal", text="pay 1")
    assert vault.call("Verify", text="pay 9", id=signature) == "invalid"
    for other in ("", "é\ud800", signature.upper(), signature[:-1]):
        assert vault.call("Verify", text="pay 1", id=other) == "invalid"
    for other in ("", "é\ud800", "AAAA", sealed[:-4], f" {sealed}", sealed.swapcase()):
        assert vault.call("Open", text=other) == "invalid"


def test_another_key_accepts_nothing(vault, monkeypatch):
    signature, sealed = vault.call("Sign", text="a"), vault.call("Seal", text="a")
    monkeypatch.setattr(vault.storage, "key", b"k" * 32)
    assert vault.call("Verify", text="a", id=signature) == vault.call("Open", text=sealed) == "invalid"


def test_it_needs_the_permission_even_in_a_bundle_that_escaped_the_checks(vault, monkeypatch):
    problems = check_format(App.parse(app_files(**PARTS)))
    assert sum("needs the permission “crypto”" in each.message for each in problems) == len(CALLS)
    monkeypatch.setitem(vault.program.bundle, "permissions", {})
    assert vault.call("Sign", text="a") == "forbidden"


def test_each_live_app_has_a_key_that_moves_with_its_export(db, tmp_path):
    def key_of(project, kind="live"):
        with in_projects(project.id):
            return DatabaseStorage(Hive.objects.get(kind=kind)).key

    files, owner = sample("secrets"), User.objects.create_user("ann")
    checks = check_as_written(files)
    one, two = (import_app(files=files, checks=checks, slug=slug, by=owner) for slug in ("one", "two"))
    with changing(one.project):
        start_hive(one, Hive.Kind.PREVIEW)
    assert len({key_of(one.project), key_of(two.project), MemoryStorage.key}) == 3
    assert key_of(one.project, "preview") == MemoryStorage.key
    export_folder(one.project, tmp_path, by=owner)
    assert key_of(restore(tmp_path, owner)[0]) == key_of(one.project)


@pytest.mark.slow
def test_the_sample_passes_and_its_owner_is_told():
    files = sample("secrets")
    assert [check for check in check_app(files) if not check.passed] == []
    assert "secret codes" in exceptions(App.parse(files))[0]
