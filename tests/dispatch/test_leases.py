import pytest

from apps.cells.models import Answer
from apps.dispatch.lapses import expire_leases
from apps.dispatch.tasks import sweep
from apps.projects.changes import Refused
from apps.review.queue import platform_fault
from apps.swarm import verdicts
from apps.swarm.cards import next_card, take_card
from apps.teams.members import leave, volunteer
from config.celery import app as celery
from tests.dispatch.asking import Helper, entries, let_pass, minutes_left


def test_a_lapse_is_recorded_once_costs_a_strike_and_gives_others_their_turn(listed, vic, wes):
    vic.take()
    let_pass(minutes=29)
    expire_leases()
    assert wes.why() == "taken"
    let_pass(minutes=1)
    assert celery.conf.beat_schedule["dispatch.expire"]["task"] == sweep.name
    sweep()
    expire_leases()
    assert entries(listed.project, "lease.expired") == [{"actor": vic.person.pk, "cells": ["plan"], "volunteer": True}]
    assert vic.strikes == 1 and vic.why() == "tried" and wes.take()


def test_a_lapse_counts_even_if_the_cell_is_dealt_again_before_the_sweep(listed, vic, wes):
    vic.take()
    let_pass(minutes=30)
    wes.take()
    assert vic.strikes == 1 and len(entries(listed.project, "lease.expired")) == 1


def test_asking_again_before_the_sweep_is_no_way_to_keep_a_cell(listed, vic, wes):
    vic.take()
    let_pass(minutes=30)
    assert vic.why() == "tried" and vic.strikes == 1 and wes.take()


def test_a_lease_that_ran_out_while_waggle_was_down_is_nobodys_fault(listed, vic):
    vic.take()
    let_pass(minutes=45)
    expire_leases()
    assert entries(listed.project, "lease.expired") == [{"actor": None, "cells": ["plan"], "volunteer": False}]
    assert vic.strikes == 0


def test_a_late_answer_is_heard_only_while_nobody_else_has_the_cell(listed, vic, wes):
    vic.take()
    let_pass(minutes=30)
    wes.take()
    with pytest.raises(Refused, match="Someone else has"):
        vic.hand_in()
    wes.give_back()
    with pytest.raises(Refused, match="no longer kept"):
        take_card(card=vic.card, by=vic.person)
    assert vic.answer().status == "accepted"


def test_renewal_stops_two_hours_after_the_deal(listed, vic):
    vic.take()
    left = []
    for _each in range(4):
        let_pass(minutes=25)
        take_card(card=vic.card, by=vic.person)
        left.append(minutes_left(listed.cell("plan")))
    assert left == [30, 30, 30, 20]


def test_giving_one_card_back_is_recorded_and_hardly_felt_but_the_third_brings_a_wait(listed, vic):
    vic.take().give_back().give_back()
    assert entries(listed.project, "lease.returned") == [{"actor": vic.person.pk, "cells": ["plan"], "volunteer": True}]
    vic.take().give_back().take().give_back()
    assert vic.why() == "wait" and 50 < vic.ask().retry_after <= 60


def test_leaving_the_project_is_no_free_way_to_draw_again(listed, vic):
    leave(project=listed.project, by=vic.take().person)
    assert vic.strikes == 1 and listed.cell("plan").holder_id is None


@pytest.mark.parametrize(("files", "strikes"), [({"need.json": {"files": ["app.json"]}}, 1), (None, 0)])
def test_leaving_with_an_answer_at_the_gate_is_free_only_if_it_is_accepted(listed, vic, files, strikes):
    vic.take().hand_in(files)
    leave(project=listed.project, by=vic.person)
    verdicts.inspect_all()
    assert vic.strikes == strikes and listed.cell("plan").holder_id is None


def test_people_at_the_servers_own_machine_share_no_strikes(listed):
    for number in range(2):
        Helper(f"local{number}", "127.0.0.1").take().give_back()
    assert Helper("another", "127.0.0.1").take().give_back().strikes == 1


def test_fresh_accounts_on_one_network_cannot_draw_again_and_again(listed):
    for number in range(5):
        Helper(f"fresh{number}", "198.51.100.7").take().give_back()
    assert Helper("fresher", "198.51.100.7").why() == "wait" and Helper("elsewhere").take()


def test_chosen_people_are_never_struck_and_an_owner_takes_over_at_no_cost_to_the_holder(listed, vic):
    ann = Helper("ann")
    for _each in range(4):
        ann.take().give_back()
    vic.take()
    assert ann.why() == "taken" and ann.take(listed).answer().status == "accepted"
    assert ann.strikes == vic.strikes == 0


def test_a_member_is_not_shown_a_card_that_another_holds_but_is_heard(listed, vic):
    listed.add("max")
    member = Helper("max")
    member.card = vic.take().card
    assert next_card(listed.project, member.person) is None and member.why() == "taken"
    assert member.answer().status == "accepted" and vic.strikes == 0


def test_the_gates_fault_or_slowness_is_no_strike(listed, vic, monkeypatch):
    monkeypatch.setattr(verdicts, "run_gate", lambda jobs, known: ([platform_fault()], {}))
    for _each in range(2):
        vic.take().hand_in()
        let_pass(minutes=31)
        expire_leases()
        verdicts.inspect_all()
        expire_leases()
    assert [each.status for each in listed.rows(Answer)] == ["unchecked"] * 2
    assert vic.strikes == 0 and minutes_left(listed.cell("plan")) == 10


def test_a_volunteer_cannot_read_take_or_answer_a_card_that_was_not_dealt(listed, vic):
    volunteer(project=listed.project, by=vic.person)
    vic.card = listed.card
    assert next_card(listed.project, vic.person) is None
    for bypass in (vic.hand_in, lambda: take_card(card=vic.card, by=vic.person)):
        with pytest.raises(Refused, match="not dealt to you"):
            bypass()
    assert next_card(listed.project, vic.take().person) == vic.card


def test_an_old_deal_gives_no_right_to_a_cell_that_has_opened_again(listed, vic):
    vic.take().answer()
    listed.act("correct", words="Add due dates")
    with pytest.raises(Refused, match="not dealt to you"):
        vic.hand_in()
