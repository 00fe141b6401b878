import threading

import pytest
from django.db import OperationalError
from django.db.utils import ConnectionHandler


@pytest.fixture
def handler(tmp_path, django_db_blocker):
    options = {"timeout": 0.2, "transaction_mode": "IMMEDIATE"}
    found = ConnectionHandler({"default": {"ENGINE": "config.sqlite", "NAME": tmp_path / "db", "OPTIONS": options}})
    with django_db_blocker.unblock():
        found["default"].cursor().execute("CREATE TABLE counted (n UNIQUE)")
        yield found
        found.close_all()


def written_by_another_thread(handler, number):
    outcome = []

    def write():
        try:
            outcome.append(handler["default"].cursor().execute("INSERT INTO counted VALUES (%s)", [number]).rowcount)
        except OperationalError:
            outcome.append(0)
        handler.close_all()

    (thread := threading.Thread(target=write)).start()
    thread.join()
    return outcome == [1]


@pytest.mark.parametrize("ending", ["commit", "rollback", "close"])
def test_a_writer_keeps_its_turn_until_its_transaction_ends(handler, ending):
    first = handler["default"]
    first.set_autocommit(False, force_begin_transaction_with_broken_autocommit=True)
    assert not written_by_another_thread(handler, 1)
    getattr(first, ending)()
    assert written_by_another_thread(handler, 2)


def test_a_statement_that_fails_passes_its_turn_on(handler):
    with pytest.raises(OperationalError):
        handler["default"].cursor().execute("INSERT INTO missing VALUES (1)")
    assert written_by_another_thread(handler, 1)
