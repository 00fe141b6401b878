import hashlib
import json

import pytest
from rest_framework.renderers import JSONRenderer

from apps.api.resources import guards
from apps.gate.jobs import run_job
from apps.guards.models import Seat
from apps.guards.verdicts import reveal_all
from apps.trust.sealing import seal
from tests.api.calling import Caller
from tests.guards.panel import HOST, PROVEN, SALT, guard_of, key_of


class Guard(Caller):
    def __init__(self, seat):
        super().__init__(guard_of(seat).username)
        self.seat = json.loads(JSONRenderer().render(guards.Seat(seat).data))
        self.address = f"seats/{seat.token}/"
        self.sealed = seal(key_of(self.person), HOST, self.seat, run_job(self.seat["job"]))

    def commit(self, status=None, **instead):
        return self.call("PUT", self.address, self.sealed.commit | instead, status)

    def reveal(self, *others):
        return [each["code"] for each in self.post("reveals/", reveals=[*others, self.sealed.reveal])["outcomes"]]


def test_guards_run_their_jobs_commit_and_reveal(bench):
    trapped = Guard(bench.take(trap=True))
    assert trapped.commit()["retry_after"] == 5
    first, second = (Guard(bench.take(record=PROVEN)) for _each in range(2))
    assert (first.commit()["code"], first.reveal()) == ("sealed", ["sealed"])
    assert second.commit()["retry_after"] == 0
    assert [each.reveal() for each in (trapped, first, second)] == [["caught"], ["approved"], ["approved"]]
    assert bench.result.standing == "verified"


def test_the_commitment_is_as_the_reference_says(bench):
    guard = Guard(bench.take(trap=True))
    said = guard.sealed.reveal
    lines = ["waggle verdict 1", said["seat"], said["salt"], hashlib.sha256(said["case"].encode()).hexdigest()]
    assert guard.sealed.commit["commitment"] == hashlib.sha256("\n".join(lines).encode()).hexdigest()


def test_a_commitment_needs_its_own_guards_signature_of_it(bench):
    guard, other = Guard(bench.take()), Guard(bench.take())
    for wrong in ({"signature": ""}, {"signature": other.sealed.commit["signature"]}, {"commitment": "0" * 64}):
        assert list(guard.commit(400, **wrong)["fields"]) == ["signature"]
    assert list(guard.commit(400, commitment="F" * 64)["fields"]) == ["commitment"]
    other.call("PUT", guard.address, guard.sealed.commit, 404)
    assert not bench.entries("verdict.sealed")
    assert guard.commit()["code"] == "sealed"


def test_a_bad_reveal_stops_no_other(bench):
    guard = Guard(bench.take())
    assert guard.reveal() == ["unknown"]
    guard.commit()
    bench.clock.skip(seconds=60)
    own = guard.sealed.reveal
    assert guard.reveal(own | {"salt": SALT}, own | {"seat": SALT}) == ["mismatch", "unknown", "approved"]


def test_verdicts_that_cannot_be_revealed_yet_cost_one_query_in_all(bench, django_assert_num_queries):
    guard = Guard(bench.take())
    guard.commit()
    with django_assert_num_queries(1):
        outcomes = reveal_all(by=guard.person, reveals=[guard.sealed.reveal, guard.sealed.reveal | {"seat": SALT}])
    assert [each.code for each in outcomes] == ["sealed", "unknown"]


@pytest.mark.parametrize("reveals", [[{"seat": SALT, "salt": SALT, "case": "x" * 100_001}], [{"seat": SALT}] * 21, [7]])
def test_reveals_past_a_limit_are_refused(db, reveals):
    assert list(Caller("eve").post("reveals/", 400, reveals=reveals)["fields"]) == ["reveals"]


def test_only_its_guard_gives_a_seat_up(bench):
    seat = bench.take()
    guard = Guard(seat)
    Caller("eve").call("DELETE", guard.address, status=404)
    guard.call("DELETE", guard.address, status=204)
    assert bench.rows(Seat, id=seat.id)[0].state == "dropped"
    assert guard.commit(409)["code"] == "refused"
