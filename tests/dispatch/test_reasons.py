import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from apps.cells.models import Cell
from apps.dashboard.standings import take_stock
from apps.dispatch import askers
from apps.projects.models import Project
from apps.swarm import verdicts
from apps.teams.members import remove_member
from tests.dispatch.asking import Helper, public


def reason(helper, build, **wanted):
    """It is the same for the one project as for the site, and asking writes nothing."""
    with CaptureQueriesContext(connection) as queries:
        (code,) = {helper.why(build, **wanted), helper.why(**wanted)}
    assert all(query["sql"].startswith("SELECT") for query in queries)
    return code


def test_nothing_public(build, vic):
    assert vic.why() == "nothing_public"


def test_finished(listed, vic):
    assert reason(vic, listed.until("live")) == "finished"


def test_paused_deals_nothing_to_anyone_but_takes_what_is_in_flight(listed, vic, wes):
    vic.take().give_back()
    Project.objects.update(is_paused=True)
    assert reason(wes, listed) == reason(Helper("ann"), listed) == "paused" and listed.card is None
    assert vic.answer().status == "accepted"


@pytest.mark.parametrize("is_stale", [True, False])
def test_waiting_for_the_owner(listed, vic, is_stale):
    listed.until("approve")
    if not is_stale:
        take_stock(listed.project)
    assert reason(vic, listed) == "owner"


def test_all_taken_and_then_being_checked(listed, vic, wes):
    vic.take()
    assert reason(wes, listed) == "taken"
    vic.hand_in()
    assert (reason(wes, listed), reason(vic, listed)) == ("checking", "checking_yours")


def test_only_other_roles(listed, vic):
    assert reason(vic, listed, roles=["builder"]) == "other_roles"


def test_a_stronger_model(listed, vic):
    assert reason(vic, listed, tier=Cell.Tier.STANDARD) == "stronger_model" and vic.take()


def test_the_cap_counts_what_is_at_the_gate_but_not_their_own_projects(quick_gate, vic):
    builds = [public() for _each in range(4)]
    vic.take(builds[0]).take(builds[1]).hand_in()
    vic.take(builds[2])
    assert vic.why(builds[3]) == "cap"
    verdicts.inspect_all()
    assert vic.take(builds[3])
    builds[0].act("set_role", person=vic.person.pk, role="member")
    assert vic.take(public())


def test_a_crowd_of_newcomers(quick_gate, vic, wes, monkeypatch):
    monkeypatch.setattr(askers, "NEWCOMERS_CAP", 1)
    first, second = public(), public()
    vic.take(first)
    assert reason(Helper("twin", vic.network), second) == "crowded" and wes.take()


def test_a_full_gate_stops_the_deal_and_still_takes_answers(quick_gate, vic, wes, monkeypatch):
    monkeypatch.setattr(askers, "MOST_WAITING", 1)
    builds = [public() for _each in range(3)]
    vic.take(builds[0]), wes.take(builds[1])
    vic.hand_in()
    assert reason(Helper("zed"), builds[2]) == "busy" and Helper("ann").take()
    assert wes.answer().status == "accepted"


def test_removed_or_only_watching(listed, vic):
    remove_member(project=listed.project, by=listed.owner, person=vic.take().person.pk)
    listed.add("olga", "observer")
    assert (reason(vic, listed), reason(Helper("olga"), listed)) == ("removed", "watching") and vic.strikes == 0
