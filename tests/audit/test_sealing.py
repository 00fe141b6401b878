import json
import uuid
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from django.db import connection

from apps.accounts.models import User
from apps.audit.anchors import Head, Tree, root_from
from apps.audit.entries import SITE
from apps.audit.links import Keys
from apps.cells.lifecycle import move
from apps.cells.models import Cell
from apps.projects.changes import Refused, changing, create_project
from apps.registry.chain import append_to_site, head_of
from apps.registry.models import Body, Entry, Seal
from apps.registry.sealing import seal_site
from tests.audit.exporting import audit, audit_stored, export, note, records_in


@pytest.fixture
def projects(db):
    owner = User.objects.create(username="ann")
    return [create_project(goal="A list", by=owner) for _project in range(3)]


@pytest.mark.parametrize("count", [1, 2, 40])
def test_a_proof_fits_only_its_own_head(count):
    heads = [Head(uuid.UUID(int=number), number, "a") for number in range(1, count + 1)]
    tree = Tree("site", "salt", heads, wanted=[head.chain for head in heads])
    for head in heads:
        others = [head._replace(number=99), head._replace(hash="b"), head._replace(chain=uuid.UUID(int=99))]
        roots = [root_from("site", each, *tree.proof(head.chain)) for each in [head, *others]]
        assert [root == tree.root for root in roots] == [True, False, False, False]


def test_a_seal_made_by_another_implementation_is_accepted():
    """The file is a public key and then a signature, from @noble/post-quantum 0.8.0 with the seed 0, 1, … 47."""
    made = Path(__file__).with_name("noble-seal.bin").read_bytes()
    keys, signature = Keys("", made[:32].hex()), made[32:].hex()
    assert keys.sealed("0" * 64, signature) and not keys.sealed("1" * 64, signature)


def test_a_site_with_no_entry_is_not_sealed(db):
    seal_site()
    assert not Entry.objects.exists()


def test_one_seal_covers_every_project_and_is_made_only_after_a_change(projects):
    assert [part.sealed for part in audit_stored().chains] == [0, 0, 0, 0] and audit_stored().holds
    for _turn in range(2):
        seal_site()
        export(projects[0])
    assert [part.sealed for part in audit_stored().chains] == [2, 1, 1, 1]
    note(projects[1])
    export(projects[0])
    assert head_of(SITE)[0] == 2
    seal_site()
    append_to_site("something.new", {})
    seal_site()
    assert head_of(SITE)[0] == Seal.objects.get().number == 5 and audit_stored().holds


def test_a_proof_does_not_show_which_neighbours_have_changed(projects):
    before = records_in(export(projects[0]))[1]["anchor"]["path"]
    note(projects[0])
    after = records_in(export(projects[0]))[1]["anchor"]["path"]
    assert before and set(before) & set(after) <= {"0" * 64}


def test_a_transactions_moves_are_one_entry_without_those_that_were_undone(projects):
    project = projects[0]
    with changing(project):
        move(plan := Cell(project=project, kind="plan"), "open")
        with changing(project):
            move(plan, "done")
        with pytest.raises(Refused), changing(project):
            move(Cell(project=project, kind="design"), "open")
            raise Refused
        move(Cell(project=project, kind="bee", subject="SumBee"), "waiting")
    moves = json.loads(Body.objects.get(entry__kind="cells.moved").text)
    assert moves == {"plan": ["open", "done"], "bee SumBee": ["waiting"]} and audit(export(project)).holds


@pytest.mark.slow
@pytest.mark.skipif(connection.vendor == "sqlite", reason="The suite's SQLite is in memory, where writers cannot wait.")
def test_many_writers_leave_one_chain_for_the_site(transactional_db):
    def write(number):
        try:
            append_to_site("something.new", number)
            seal_site()
        finally:
            connection.close()

    with ThreadPoolExecutor(6) as threads:
        list(threads.map(write, range(30)))
    assert Entry.objects.filter(kind="something.new").count() == 30 and audit(export(None)).holds
