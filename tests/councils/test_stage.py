import re
from itertools import combinations

import pytest

from apps.accounts.models import User
from apps.councils.runs import council_of, start_run, tell_run
from apps.councils.teams.acts import start_team
from apps.councils.turns import open_turns
from apps.deliberation.council import Council
from apps.deliberation.folders import shipped, shipped_names
from apps.deliberation.scenes import Desk, Scene, Seat, scene_of
from apps.projects.models import Membership
from apps.projects.scope import in_projects
from apps.stage.drawing import WIDTH, draw
from tests.councils.teaming import answer, cast, report
from tests.councils.test_agui import ann, delivering_team, project
from tests.swarm.building import Page

__all__ = ["ann", "project"]

pytestmark = pytest.mark.django_db


def html(client, run, at=""):
    response = client.get(f"{run.get_absolute_url()}now/?at={at}")
    assert response.status_code == 200
    return response.content.decode()


def tallies(text):
    return dict(re.findall(r"<dt>(.*?)</dt><dd data-figure>([\d,]+)", text))


@pytest.fixture
def run(project, ann):
    return start_run(project=project, by=ann, package=shipped("review-board"), question="Which?")


def test_a_replay_shows_the_seats_standings_and_cost_of_its_moment(run, ann, client):
    before, start = html(client, run), run.length
    answer(run, ann, **{open_turns(run).first().seat: "!propose #merge ^1 It is <i>small</i>."})
    now, then = html(client, run), html(client, run, start)
    assert re.search('data-mark="(.*?)"', before)[1] not in now
    assert "&lt;i&gt;small" in now and "<b>#merge</b>" in now and "merge</title>" in now
    assert now.count("seat working") == then.count("seat working") - 1
    assert "#merge" not in then and "No answer has been proposed." in then
    assert (tallies(now)["Calls"], tallies(then)["Calls"]) == ("1", "0")


def test_only_the_owner_sees_the_cost(run, project, client):
    with in_projects(project.id):
        Membership.objects.create(project=project, user=(bob := User.objects.create(username="bob")), role="observer")
    client.force_login(bob)
    assert tallies(html(client, run)).keys() == {"Rounds", "Turns"}


def test_a_place_that_the_journal_does_not_have_is_the_present(run, ann, client):
    tell_run(run=run, by=ann, text="Be brief.")
    for at in ("0", "-3", "x", "9" * 5000, "%00"):
        assert "Be brief." in html(client, run, at)


def test_a_chinese_reader_gets_the_councils_name_and_its_rulings_in_chinese(project, ann, client):
    run = start_run(project=project, by=ann, package=shipped("incident-response"), question="Why?", filler="script")
    text = Page(client.get(run.get_absolute_url(), headers={"Accept-Language": "zh-CN"})).text
    assert "事故响应" in text and "审批规则" in text
    assert not re.search("Incident response|approval rules|may read|may not", text)


def test_a_teams_page_has_its_relay_and_its_tool_calls(project, ann, client):
    text = Page(client.get(delivering_team(project, ann).get_absolute_url())).text
    for words in ("Red is cheap.", "Called CalculateBee", "2 + 2", "not granted", "Success criteria met: 3 of 3."):
        assert words in text


def test_a_teams_journal_shows_its_work_without_markdowns_marks(project, ann, client):
    run = start_team(project=project, by=ann, brief="Plan a stall")
    answer(run, ann, caster=cast())
    answer(run, ann, poster=report(work="# Poster\n\n**Red** <b>ink</b>\n\n" + "More. " * 80))
    text = html(client, run)
    assert '"opening">Poster · Red &lt;b&gt;ink&lt;/b&gt; · More.' in text
    assert "<h3>Poster</h3>\n<p><strong>Red</strong> &lt;b&gt;ink&lt;/b&gt;</p>" in text


@pytest.mark.slow
@pytest.mark.parametrize("name", [*shipped_names(), "team"])
def test_every_moment_of_a_run_can_be_shown(project, ann, client, name):
    if name == "team":
        run = delivering_team(project, ann)
    else:
        run = start_run(project=project, by=ann, package=shipped(name), question="Which?", filler="script")
    for at in range(1, run.length + 1, 1 + run.length // 50):
        assert f'id="entry-{at}"' in (text := html(client, run, at)) and f'id="entry-{at + 1}"' not in text
    seats = sum(len(desk.seats) for desk in scene_of(council_of(run)).desks)
    assert html(client, run).count('<g class="seat ') == seats


@pytest.mark.parametrize("count", [1, 5, 6, 16, 17, 200])
def test_seats_keep_apart_and_inside_their_desk_and_lose_their_names_above_sixteen(count):
    seats = [Seat(f"s{n}", "A very long name for one seat " * 3, "waiting") for n in range(count)]
    drawing = draw(Scene([Desk("all", "All", seats, [])], 0, 0, None))
    [table] = drawing.tables
    assert all(bool(spot.lines) == (count <= 16) for spot in table.spots)
    assert all(14 < spot.x < WIDTH - 14 and 14 < spot.y < table.height - 14 for spot in table.spots)
    assert all(max(abs(a.x - b.x), abs(a.y - b.y)) >= 26 for a, b in combinations(table.spots, 2))


def test_a_run_that_is_shown_again_folds_only_its_new_entries(run, ann, client, monkeypatch):
    html(client, run)
    start = run.length
    answer(run, ann, **{open_turns(run).first().seat: "!propose #merge ^1 It is small."})
    run.refresh_from_db()
    applied, apply = [], Council._apply
    monkeypatch.setattr(Council, "_apply", lambda self, entry: applied.append(entry.seq) or apply(self, entry))
    assert "merge</title>" in html(client, run)
    assert applied == [*range(start + 1, run.length + 1)]
