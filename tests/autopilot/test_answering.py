import threading
from datetime import timedelta
from decimal import Decimal

import pytest
from django.db import IntegrityError, transaction
from django.utils import timezone

from apps.autopilot import answering, calls, controls, spending
from apps.autopilot.models import Call
from apps.cells.models import Answer
from apps.llm.addresses import Allowance
from apps.llm.providers import asking
from apps.llm.providers.exchange import Reply, Trouble
from apps.projects.models import Project
from apps.projects.scope import in_projects
from apps.review.queue import platform_fault
from apps.swarm import verdicts
from tests.llm.service import Fails, Says
from tests.swarm.building import ANSWERS, reply

GOOD = {role: Says(reply(files)) for role, files in ANSWERS.items()}
CHATTER = Says("What a lovely idea!")


@pytest.mark.parametrize("kind", ["openai", "anthropic"])
def test_an_app_is_built_with_the_owner_only_approving_and_publishing(flight, kind):
    flight.save(service=kind, tester_model="careful")
    flight.fly(GOOD["scout"])
    assert flight.next == "approve" and "Autopilot is waiting for you" in flight.shown
    flight.press(act="approve")
    flight.fly(GOOD["architect"], GOOD["tester"], GOOD["builder"], GOOD["reviewer"])
    flight.press(act="publish")
    assert flight.next == "live"
    models = ["small", "small", "careful", "small", "small"]
    assert [answer.model for answer in flight.rows(Answer)] == models
    assert [request.body["model"] for request in flight.service.requests] == models
    with in_projects(flight.project.id):
        assert sum(spent.tokens for _cell, spent in spending.by_cell()) == spending.total().tokens == 6000
    flight.press({"words": "Add due dates"}, act="correct")
    assert "Add due dates" in calls.begin(flight.project).question.text


def test_useless_answers_end_in_a_stop_that_the_owner_can_leave(flight):
    flight.save(default_in="3", default_out="15")
    flight.fly(CHATTER, CHATTER, CHATTER)
    assert "has no named files" in flight.service.requests[1].body["messages"][0]["content"]
    assert all(each in flight.shown for each in ("Choose a stronger model", "3 failed", "3,600", "0.018"))
    flight.switch("go_on")
    flight.fly(CHATTER, GOOD["scout"])
    assert flight.next == "approve"


def test_answers_that_fail_the_gate_end_with_the_owner(flight):
    flight.save()
    flight.fly(*[Says(reply({"plan.json": {"name": 1}}))] * 3)
    assert flight.next == "stuck"


def test_a_cut_off_answer_keeps_only_the_files_before_the_cut(flight):
    flight.save()
    *whole, last = ANSWERS["scout"]
    flight.fly(Says(GOOD["scout"].text.partition("// end")[0], "length"), Says("Hm", "length"), Says("Hm", "length"))
    assert list(flight.cell("plan").draft) == whole and "cut off" in flight.cell("plan").feedback[0]
    assert "Allow longer answers" in flight.shown
    assert flight.paste({last: ANSWERS["scout"][last]}).status == "accepted"


def test_a_rate_limit_is_waited_out_but_not_for_ever(flight):
    flight.save()
    before = timezone.now()
    flight.fly(Fails(429, headers={"Retry-After": "900"}))
    assert flight.pilot.due >= before + timedelta(seconds=900) and "It tries again in" in flight.shown
    for _try in range(5):
        assert not flight.pilot.stop
        flight.skip_the_wait()
        flight.fly(Fails(429))
    assert flight.pilot.stop == "rate_limited" and "0 of 500,000 tokens" in flight.shown


@pytest.mark.parametrize(
    "budget", [{"token_budget": 16_500}, {"money_budget": "0.24", "default_in": 3, "default_out": 15}]
)
def test_no_call_is_made_whose_worst_case_is_over_budget(flight, budget):
    flight.save(**budget)
    flight.fly()
    assert flight.outcomes == [] and "could go over your budget" in flight.shown
    flight.save()
    flight.fly(GOOD["scout"])


def test_what_failures_cost_counts_against_the_budget(flight):
    flight.save()
    flight.fly(Says("No", usage=(480_000, 10)))
    assert flight.pilot.stop == "over_budget"


def test_a_local_service_is_refused_with_the_setting_that_allows_it(flight, settings):
    settings.MODEL_HOSTS = Allowance()
    flight.save(service="ollama", key="")
    flight.fly()
    assert f"WAGGLE_MODEL_HOSTS={flight.service.host}" in flight.shown and flight.service.requests == []
    settings.MODEL_HOSTS = Allowance.parse(flight.pilot.detail)
    flight.switch("go_on")
    flight.fly(GOOD["scout"])
    assert flight.service.requests[0].path == "/v1/chat/completions"


def test_one_call_runs_at_a_time_and_a_dead_workers_is_charged_and_replaced(flight):
    flight.save(default_in=1, default_out=1)
    dead = calls.begin(flight.project).call
    flight.fly()
    with pytest.raises(IntegrityError), transaction.atomic(), in_projects(flight.project.id):
        Call.objects.create(project=flight.project, card=dead.card, tokens_in=0, tokens_out=0)
    flight.alter(Call, heard=timezone.now() - calls.LEASE)
    flight.fly(GOOD["scout"])
    assert flight.outcomes == ["lost", "answered"]
    with in_projects(flight.project.id):
        assert spending.total().cost == Decimal(dead.tokens + 1200) / 1_000_000
        assert not calls.renew(dead, Reply())


def test_progress_shows_as_it_arrives_and_pausing_ends_the_call(flight, monkeypatch):
    seen, renew = [], calls.renew

    def look_then_pause(call, reply):
        wanted = renew(call, reply)
        if reply.arrived and not seen:
            seen.append(flight.page(flight.url + "status/").text)
            flight.switch("pause")
        return wanted

    monkeypatch.setattr(asking, "WATCH_SECONDS", 0.01)
    monkeypatch.setattr(calls, "renew", look_then_pause)
    flight.save()
    flight.fly(Says("x" * 2400, hold=threading.Event()))
    assert "The Scout is at work" in seen[0] and "small · 1,200 characters" in seen[0]
    assert flight.outcomes == ["abandoned"] and "Autopilot is paused" in flight.shown


def test_a_paste_that_gets_there_first_counts_against_nobody(flight, monkeypatch):
    def slow(*_arguments):
        flight.paste(ANSWERS["scout"])
        return Reply([GOOD["scout"].text])

    monkeypatch.setattr(asking, "ask", slow)
    flight.save()
    flight.fly()
    assert (flight.outcomes, flight.pilot.setbacks, flight.next) == (["overtaken"], [], "approve")


def test_new_settings_are_not_blamed_for_an_older_call(grounded):
    grounded.save()
    turn = calls.begin(grounded.project)
    controls.go_on(project=grounded.project, by=grounded.owner)
    calls.end(grounded.project, turn, Reply(), Trouble.BAD_KEY, "", None)
    assert grounded.pilot.stop == ""


def test_an_answer_that_must_be_refused_is_not_paid_for(grounded):
    Project.objects.update(independence="models")
    grounded.until("tester").paste(ANSWERS["tester"], model="small")
    grounded.save()
    assert calls.begin(grounded.project) is None and grounded.pilot.stop == "not_independent"
    grounded.save(builder_model="other")
    assert calls.begin(grounded.project).call.model == "other"


def test_waggles_own_faults_stop_it_instead_of_looping(flight, monkeypatch):
    monkeypatch.setattr(verdicts, "run_gate", lambda jobs, _known: ([platform_fault() for _job in jobs], {}))
    flight.save()
    flight.fly(GOOD["scout"])
    assert flight.pilot.stop == "unchecked"
    monkeypatch.setattr(answering, "submit_answer", None)
    flight.switch("go_on")
    flight.fly(GOOD["scout"])
    assert flight.outcomes[-1] == "fault" and "Something went wrong in Waggle" in flight.shown
