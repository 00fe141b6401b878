import pytest
from django.http import Http404

from apps.cells.models import Allowance
from apps.guards import seats, sweeping, verdicts
from apps.guards.models import Result, Seat
from apps.guards.networks import neighbourhood_of
from apps.projects.changes import Refused
from apps.projects.models import Project
from apps.teams import members
from apps.trust.records import Record
from config.addresses import network_of
from tests.guards.panel import FINE, PROVEN, SALT, Bench, give_record, guard_of, honest, key_of, record_of
from tests.nectar.books import person


def test_seven_newcomers_verify_a_bee_and_an_eighth_gets_no_seat(bench):
    taken = [bench.take() for _each in range(7)]
    eighth = bench.someone()
    assert not bench.is_open_to(eighth)
    assert bench.take(eighth) is None
    assert [bench.commit(seat).retry_after for seat in taken] == [5] * 6 + [0]
    for seat in taken:
        assert bench.result.standing == "waiting"
        assert bench.reveal(seat) == "approved"
    assert (bench.result.standing, bench.result.approvals, bench.result.one_in) == ("verified", 7, 20466)
    sweeping.sweep()
    assert record_of(taken[0].person) == Record(upheld=1)


def test_two_proven_guards_suffice_and_one_never_does(bench):
    bench.approve(1, record=Record(caught=200, upheld=200))
    assert bench.result.standing == "waiting"
    second = bench.take(record=PROVEN)
    assert bench.take() is None
    bench.say(second)
    assert (bench.result.standing, bench.result.approvals, bench.result.one_in) == ("verified", 2, 10_000)


def test_an_honest_guard_passes_the_real_bee_and_catches_a_trap(bench):
    real, trap = bench.take(), bench.take(trap=True)
    assert seats.job_of(real)["cases"] != seats.job_of(trap)["cases"]
    assert (bench.say(real, honest(real)), bench.say(trap, honest(trap))) == ("approved", "caught")
    sweeping.sweep()
    assert record_of(trap.person) == Record(caught=1)


def test_a_trap_holds_a_place_like_any_seat_until_it_is_committed(bench):
    bench.take(record=PROVEN)
    trap = bench.take(record=PROVEN, trap=True)
    assert not bench.result.wants_seats
    bench.commit(trap, FINE)
    assert bench.result.wants_seats
    assert "trap" not in bench.entries("verdict.sealed")[0]


def test_whoever_misses_a_trap_gets_only_traps_until_they_have_caught_enough(bench):
    seat = bench.take(trap=True, record=PROVEN)
    assert bench.say(seat) == "missed"
    lazy = guard_of(seat)
    assert record_of(lazy) == Record(missed=40)
    assert Allowance.objects.filter(person=lazy).exists()
    for _each in range(10):
        if not record_of(lazy).is_benched:
            break
        seat = bench.finish().take(lazy)
        assert seat.trap is not None
        bench.say(seat, FINE)
        assert bench.mark_of(seat) == "practised"
        sweeping.keep_time()
    assert 0 < record_of(lazy).weight < 100_000


def test_a_guard_who_is_caught_loses_the_approvals_that_are_still_being_counted(bench):
    (first,) = bench.approve(1, record=PROVEN)
    give_record(guard_of(first), PROVEN.after("missed"))
    bench.approve(1, record=PROVEN)
    assert (bench.result.standing, bench.result.wants_seats) == ("waiting", True)


def test_a_benched_guard_gets_no_seat_where_there_is_no_trap(clock):
    bench, lazy = Bench(clock).finish("payload.n"), person("lazy")
    Result._base_manager.update(trap_count=0)
    assert bench.is_open_to(lazy)
    give_record(lazy, Record(missed=40))
    assert not bench.is_open_to(lazy)
    assert bench.take(lazy) is None


def test_a_person_holds_one_seat_and_always_the_same_job(bench):
    seat = bench.take()
    guard = guard_of(seat)
    assert seats.job_of(seats.held_seat(guard)) == seats.job_of(seat)
    assert bench.finish(name="OtherBee").take(guard) is None
    bench.commit(seat)
    assert seats.held_seat(guard) is None
    assert bench.take(guard)


@pytest.mark.parametrize("lapses", [False, True])
def test_a_seat_that_is_left_is_a_strike_and_is_never_redrawn(bench, lapses):
    seat, _other = bench.take(record=PROVEN), bench.approve(1, record=PROVEN)
    guard = guard_of(seat)
    if lapses:
        bench.clock.skip(minutes=5)
        sweeping.keep_time()
    else:
        seats.give_up(seat)
    assert Allowance.objects.get(person=guard).clear > bench.clock.now()
    assert bench.result.wants_seats
    assert not bench.is_open_to(guard)
    assert bench.take(guard) is None
    with pytest.raises(Refused, match="no longer yours"):
        bench.commit(seat)


def test_only_those_who_may_work_and_did_not_write_it_may_guard(bench):
    observer, removed = bench.add(person("olga"), "observer"), person("rex")
    members.volunteer(project=bench.project, by=removed)
    held = bench.take(removed)
    members.remove_member(project=bench.project, by=bench.owner, person=removed.pk)
    with pytest.raises(Refused):
        bench.commit(held)
    assert seats.held_seat(removed) is None
    bench.finish()
    for who in (person("bob"), observer, removed):
        assert not bench.is_open_to(who)
        assert bench.take(who) is None
    for closed in ({"is_paused": True}, {"is_taken_down": True}, {"listing": "private"}):
        Project.objects.update(**{"is_paused": False, "is_taken_down": False} | closed)
        assert not bench.is_open_to(person("eve"))
        assert bench.take(person("eve")) is None


def test_one_network_gets_one_seat_unless_it_is_the_teams(bench):
    assert bench.take(network="203.0.113.5")
    neighbour = bench.someone()
    assert not bench.is_open_to(neighbour, "203.0.113.99")
    assert bench.take(neighbour, "203.0.113.99") is None
    assert bench.is_open_to(neighbour, "203.0.114.5")
    assert bench.is_open_to(bench.add(neighbour), "203.0.113.99")
    assert bench.take(neighbour, "203.0.113.99")


@pytest.mark.parametrize(
    ("first", "second", "are_neighbours"),
    [
        ("2001:db8:1:2::1", "2001:db8:1:ffff::1", True),
        ("2001:db8:1::1", "2001:db8:2::1", False),
        ("::ffff:203.0.113.5", "203.0.113.6", True),
        ("192.168.1.2", "192.168.1.3", False),
        ("192.168.1.2", "192.168.1.2", True),
        ("127.0.0.1", "127.0.0.1", False),
        ("::1", "::1", False),
        ("", "no address", True),
    ],
)
def test_neighbours(first, second, are_neighbours):
    one, other = (neighbourhood_of(network_of(address)) for address in (first, second))
    assert bool(one and one == other) == are_neighbours


def test_one_silent_guard_delays_the_others_by_a_minute(bench):
    seat, _silent = bench.take(record=PROVEN), bench.take(record=PROVEN)
    bench.commit(seat)
    assert bench.reveal(seat) == "sealed"
    bench.clock.skip(seconds=60)
    assert bench.reveal(seat) == "approved"
    assert SALT not in str([bench.entries(kind) for kind in ("verdict.sealed", "result.settled", "seats.opened")])


def test_a_late_reveal_is_judged_and_a_missing_one_costs_more_than_a_wrong_one(bench):
    late, silent = bench.take(trap=True), bench.take(record=PROVEN)
    bench.commit(late, FINE)
    bench.commit(silent)
    bench.clock.skip(minutes=6)
    bench.approve(2, record=PROVEN)
    assert (bench.result.standing, bench.result.is_closed) == ("verified", False)
    assert seats.owes_reveals(guard_of(silent))
    assert bench.reveal(late, FINE) == "caught"
    bench.clock.skip(minutes=53)
    sweeping.keep_time()
    assert bench.reveal(silent) == "silent"
    assert record_of(silent.person).weight < min(PROVEN.after(mark).weight for mark in ("missed", "overturned"))
    assert bench.result.is_closed


def test_repeating_is_harmless_and_changing_ones_mind_is_refused(bench):
    seat = bench.take(trap=True)
    with pytest.raises(Refused, match="before you reveal"):
        bench.reveal(seat)
    assert bench.commit(seat, FINE) == bench.commit(seat, FINE)
    with pytest.raises(Refused, match="another verdict"):
        bench.commit(seat)
    bench.clock.skip(seconds=60)
    with pytest.raises(Refused, match="not the verdict"):
        bench.reveal(seat)
    assert [bench.reveal(seat, FINE), bench.reveal(seat, FINE), bench.commit(seat, FINE).code] == ["caught"] * 3
    sweeping.sweep()
    assert (len(bench.entries("verdict.sealed")), record_of(seat.person)) == (1, Record(caught=1))
    for token in (seat.token, "", "\0"):
        with pytest.raises(Http404):
            verdicts.reveal(by=person("eve"), token=token, verdict={"salt": SALT})


def test_a_lone_owner_needs_no_guards_until_someone_joins(clock):
    bench = Bench(clock, is_listed=False).finish(author="ann")
    assert not bench.rows(Result)
    mate = bench.add(person("cy"))
    sweeping.sweep()
    assert bench.is_open_to(mate)
    assert not bench.is_open_to(bench.owner)
    while bench.result.standing == "waiting":
        seat = bench.take(mate)
        bench.say(seat, honest(seat))
    assert (bench.result.standing, bench.result.one_in) == ("verified", 28)


def test_a_teammate_comes_back_after_a_trap_or_a_lapse_and_earns_no_site_record(clock):
    bench = Bench(clock, is_listed=False)
    bench.add(person("bob"))
    mate = bench.add(bench.finish().someone(trap=True))
    job = seats.job_of(bench.take(mate))
    clock.skip(minutes=6)
    assert seats.held_seat(mate) is None
    seat = bench.take(mate)
    assert seats.job_of(seat) == job
    bench.say(seat, FINE)
    assert seats.job_of(bench.take(mate))["source"] != job["source"]
    sweeping.sweep()
    assert (record_of(mate), record_of(mate, bench.project.id)) == (Record(), Record(caught=1))


def test_an_owner_past_or_present_earns_no_site_record(bench):
    heir = bench.add(person("cy"))
    members.transfer(project=bench.project, by=bench.owner, person=heir.pk)
    member = bench.add(person("di"))
    assert [bench.take(who).is_sitewide for who in (bench.owner, heir, member)] == [False, False, True]


def test_a_listed_replay_is_guarded_and_earns_no_site_record(clock):
    bench = Bench(clock)
    Project.objects.update(is_replay=True)
    seat, *_others = bench.finish().approve(7)
    sweeping.sweep()
    assert (bench.result.standing, bench.result.one_in) == ("verified", 20466)
    assert (record_of(seat.person), record_of(seat.person, bench.project.id)) == (Record(), Record(upheld=1))


def test_deadlines_that_pass_while_waggle_is_down_count_against_nobody(bench):
    held, sealed = bench.take(record=PROVEN), bench.take(record=PROVEN)
    bench.commit(sealed)
    bench.clock.skip(hours=3)
    sweeping.keep_time()
    assert (bench.reveal(sealed), record_of(sealed.person)) == ("unheard", PROVEN)
    assert seats.held_seat(guard_of(held)) is None
    assert not Allowance.objects.exists()


def test_the_hot_calls_take_a_fixed_number_of_queries(bench, django_assert_max_num_queries):
    bench.approve(3)
    guard, result = bench.someone(), bench.result
    with django_assert_max_num_queries(3):
        assert list(seats.open_results(guard, "203.0.113.5")) == [result]
    with django_assert_max_num_queries(14):
        seat = bench.take(guard)
    # Each count has the helper's own look-up, and two savepoints that are a transaction's ends on a server.
    key_of(guard)
    with django_assert_max_num_queries(19):
        bench.commit(seat)
    bench.clock.skip(seconds=60)
    with django_assert_max_num_queries(10):
        bench.reveal(seat)
    assert len(bench.rows(Seat, state="judged")) == 4
