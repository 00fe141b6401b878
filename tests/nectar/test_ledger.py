import threading
from datetime import timedelta

import pytest
from django.conf import settings as django_settings
from django.db import IntegrityError, connection, transaction
from django.db.models import F, Sum
from django.test.utils import CaptureQueriesContext
from django.utils import timezone
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from apps.audit import exports
from apps.dashboard.marks import project_mark
from apps.merit.earning import Award, Earnings
from apps.nectar import ledger, reading, sweeping, tasks
from apps.nectar.access import own_record, site_books
from apps.nectar.models import Account, Cursor, Deed, Note, Posting, Repute, Transaction
from apps.personal.deleting import delete_account
from apps.projects.changes import delete_project
from apps.projects.models import Project
from apps.registry.chain import changing_site, head_of
from apps.registry.models import Body, Entry
from tests.audit.exporting import audit, codes, export, records_in
from tests.nectar.books import OF_THE_BOOKS, findings, finish, held, note, person, project_of, sweep

pytestmark = pytest.mark.django_db

NAMES = st.sampled_from(["ann", "bo", "cy", "dee"])
CELLS = st.sampled_from(["plan", "design", "bee A", "bee B", "tests A", "ruling A", "review"])
STEPS = st.one_of(
    st.tuples(st.just("finish"), CELLS, st.sets(NAMES, min_size=1, max_size=3)),
    st.tuples(st.just("refute"), st.sampled_from(["bee A", "bee B"]), NAMES),
    st.tuples(st.just("fail"), CELLS, NAMES),
    st.tuples(st.sampled_from(["plan.adopted", "release.live", "owner.changed"]), st.none(), NAMES),
    st.tuples(st.sampled_from(["read", "flip"]), st.none(), st.none()),
)


def state():
    accounts = Account.objects.order_by("chain", "kind", "person").values_list("chain", "kind", "person", "balance")
    return list(accounts), list(Repute.objects.order_by("person").values_list("person", "since"))


def catch_up(project):
    sweeping.catch_up({project.id: head_of(project.id)[0]})


def assert_balanced():
    assert not Posting.objects.values("transaction").annotate(sum=Sum("amount")).exclude(sum=0).exists()
    books = site_books()
    assert abs(10 * books.commons - 3 * books.shares) < 10
    # These projects are published and refuted in their entries alone.
    assert {code for code in findings() if code.startswith(OF_THE_BOOKS)} == set()


def play(project, what, cell, who):
    if what == "finish":
        finish(project, cell, *sorted(who))
    elif what == "fail":
        for _try in range(2):
            note(project, "cell.checked", cell=cell, status="open", setting="public", failed=person(who).pk)
    elif what == "refute":
        note(project, "result.refuted", cell=cell, finder=person(who).pk, is_own=False, listed=project.is_listed)
    elif what == "flip":
        project.is_taken_down = not project.is_taken_down
    elif what == "read":
        catch_up(project)
    else:
        note(project, what, actor=person(who), release=1, hash="", listed=project.is_listed)


@pytest.mark.slow
@settings(max_examples=10, deadline=None, suppress_health_check=list(HealthCheck))
@given(st.lists(st.tuples(st.integers(0, 2), STEPS), min_size=12, max_size=30))
def test_the_books_balance_and_match_the_entries_in_any_order_of_sweeps(steps):
    with transaction.atomic():
        projects = [project_of(owner) for owner in ("ann", "ann", "bo")]
        for index, step in steps:
            play(projects[index], *step)
        results = []
        for order in (projects, projects[::-1]):
            with transaction.atomic():
                for project in order:
                    catch_up(project)
                assert_balanced()
                results.append(state())
                transaction.set_rollback(True)
        assert results[0] == results[1]
        transaction.set_rollback(True)


@pytest.fixture
def project():
    project = project_of("ann", goal="Secretive gardening")
    finish(project, "bee PruneRosesBee", "bo")
    finish(project, "bee B", "cy")
    finish(project, "bee C", "ann")
    sweep()
    return project


def test_a_sweep_that_crashes_leaves_nothing_and_holds_up_no_other_project(project, monkeypatch):
    other, before, reckon = project_of("ann"), held("nectar", "bo"), ledger.reckon
    finish(project, "design", "bo")
    finish(other, "design", "cy")
    with monkeypatch.context() as broken:
        bo = person("bo").pk
        broken.setattr(
            ledger, "reckon", lambda deeds: 1 / 0 if any(each.person == bo for each in deeds) else reckon(deeds)
        )
        sweep()
    assert (held("nectar", "bo"), held("nectar", "cy")) == (before, 16_200)
    sweep()
    assert held("nectar", "bo") == 16_200
    assert_balanced()


def test_a_project_that_is_deleted_during_a_sweep_is_no_error(project, monkeypatch, caplog):
    def too_late(heads, read=sweeping.read):
        readings = read(heads)
        delete_project(project=project, by=person("ann"))
        return readings

    finish(project, "design", "bo")
    monkeypatch.setattr(sweeping, "read", too_late)
    sweep()
    assert not Cursor.objects.exists() and "could not be entered" not in caplog.text


def test_a_sweep_with_nothing_to_read_is_one_query(project, django_assert_num_queries):
    with django_assert_num_queries(1):
        sweep()


def test_what_another_worker_paid_meanwhile_is_not_paid_again(project, monkeypatch, caplog):
    def overtaken(heads, read=sweeping.read):
        readings = read(heads)
        monkeypatch.undo()
        sweep()
        return readings

    finish(project, "design", "bo")
    monkeypatch.setattr(sweeping, "read", overtaken)
    sweep()
    assert held("nectar", "bo") == 16_200 and "could not be entered" not in caplog.text


def test_many_projects_are_paid_with_as_many_queries_as_one(project):
    def queries(projects):
        for each in range(projects):
            finish(project_of("ann"), "design", "bo", f"person{each}")
        with CaptureQueriesContext(connection) as made:
            sweep()
        return len(made)

    assert queries(1) == queries(8)


def test_a_backlog_is_paid_in_pieces(project, monkeypatch):
    monkeypatch.setattr(reading, "MOST_ENTRIES", 2)
    for each in (project, project_of("ann")):
        for cell in ("bee D", "bee E", "bee D"):
            finish(each, cell, "dee")
    sweep()
    assert held("nectar", "dee") == 4 * 5400
    assert_balanced()


def test_the_task_looks_only_at_projects_that_changed_and_at_all_of_them_each_hour(project, clock):
    tasks.sweep()
    finish(project, "design", "bo")
    tasks.sweep()
    finish(project, "screen S", "bo")
    Project.objects.update(changed=timezone.now() - timedelta(hours=2))
    assert sweeping.sweep(since=timezone.now() - timedelta(hours=1)) and held("nectar", "bo") == 16_200
    clock.skip(hours=1)
    tasks.sweep()
    assert held("nectar", "bo") == 27_000


def test_an_open_dashboard_is_out_of_date_once_its_project_has_been_paid(project):
    finish(project, "design", "bo")
    before = project_mark(project)
    sweep()
    assert project_mark(project) != before


def test_a_lost_cursor_cannot_pay_twice_and_rows_cannot_be_changed(project):
    Cursor.objects.all().delete()
    Note.objects.all().delete()
    with pytest.raises(IntegrityError):
        catch_up(project)
    assert held("nectar", "bo") == 5400
    for act in (Posting.objects.first().save, Transaction.objects.first().delete):
        with pytest.raises(TypeError):
            act()


@pytest.mark.slow
@pytest.mark.django_db(transaction=True)
def test_several_workers_pay_each_award_once():
    if not django_settings.LARGE and connection.is_in_memory_db():
        pytest.skip("Threads cannot wait for each other in SQLite's shared memory.")
    for project in [project_of("ann") for _each in range(8)]:
        finish(project, "design", "bo", "cy")

    def work():
        try:
            sweep()
        finally:
            connection.close()

    workers = [threading.Thread(target=work) for _each in range(4)]
    for step in (threading.Thread.start, threading.Thread.join):
        list(map(step, workers))
    assert held("nectar", "bo") == 8 * 5400
    assert_balanced()


def test_public_earnings_outlive_their_project_and_the_rest_goes_with_it(project):
    finish(project, "design", "bo")
    sweep()
    delete_project(project=project, by=person("ann"))
    record = own_record(person("bo"))
    assert (record.nectar, held("inside", "ann"), held("inside.issued")) == (16_200, 0, 0)
    assert [(each.sentence, each.project) for each in record.recent] == [("The design", None), ("Logic", None)]
    assert not Body.objects.filter(text__iregex="roses|gardening").exists()
    assert_balanced()


def test_a_deleted_account_keeps_its_place_in_the_books_without_a_name(project):
    before = site_books()
    delete_account(person("bo"), typed_name="bo")
    after = site_books()
    assert [[each.name for each in books.leaders] for books in (before, after)] == [["bo", "cy"], ["cy"]]
    assert (after.shares, after.commons) == (before.shares, before.commons)
    assert_balanced()


def account(kind, name=None):
    return Account.objects.filter(kind=kind, person=person(name).pk if name else 0)


def forged(project):
    return [Award(2, Entry.objects.get(chain=project.id, number=2).at, person("cy").pk, "design", 12_000, True)]


def mint(project):
    """It is signed into the site's chain too."""
    (earnings := Earnings()).awards += forged(project)
    with changing_site():
        ledger.enter({project.id: earnings})


def move(_project):
    for name, change in (("bo", -1000), ("cy", 1000)):
        account("nectar", name).update(balance=F("balance") + change)
        Posting.objects.filter(account__in=account("nectar", name)).update(amount=F("amount") + change)


def skip(project):
    finish(project, "design", "bo")
    Cursor.objects.update(number=F("number") + 1)


TAMPERINGS = {
    "an award for no work": (mint, "nectar.minted"),
    "a raised balance": (lambda _: account("nectar", "bo").update(balance=9999), "nectar.minted"),
    "a raised inside balance": (lambda _: account("inside", "ann").update(balance=9999), "nectar.minted"),
    "nectar moved": (move, "nectar.moved"),
    "an award removed": (lambda _: Transaction.objects.filter(person=person("bo").pk).delete(), "nectar.missing"),
    "an award skipped": (skip, "nectar.missing"),
    "a posting changed": (lambda _: Posting.objects.filter(amount=5400).update(amount=1), "ledger.unbalanced"),
    "more for the founder": (lambda _: account("founder").update(balance=10**7), "shares.minted"),
    "one unit from the Commons": (lambda _: account("commons").update(balance=F("balance") - 1), "commons.differs"),
    "a better reputation": (lambda _: Repute.objects.update(reputation=9000), "reputation.differs"),
    "a trophy": (lambda _: Deed.objects.filter(kind="founded").update(kind="scouted"), "trophy.differs"),
    "a deed removed": (lambda _: Deed.objects.filter(kind="hosted").delete(), "deed.differs"),
}


@pytest.mark.parametrize("name", TAMPERINGS)
def test_the_audit_names_tampering(project, name):
    tamper, code = TAMPERINGS[name]
    assert findings() == set()
    tamper(project)
    assert code in findings()


def test_work_that_the_sweep_has_not_reached_is_no_fault(project):
    finish(project, "design", "bo")
    assert findings() == set()


def test_long_lists_of_balances_are_exported_in_pieces(project, monkeypatch):
    monkeypatch.setattr(exports, "MOST_ROWS", 2)
    content = export(None)
    pieces = [len(each["rows"]) for each in records_in(content) if each["is"] == "rows"]
    assert len(pieces) > 3 and max(pieces) == 2 and audit(content).holds and audit(export(project)).holds
    account("nectar", "bo").update(balance=9999)
    assert "nectar.minted" in codes(audit(export(None)))
