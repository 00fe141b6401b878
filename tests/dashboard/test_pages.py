import gc
from datetime import timedelta

import pytest
from django.db import connection
from django.template.loader import render_to_string
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from apps.accounts.models import User
from apps.accounts.owner import site_owner
from apps.autopilot.models import Autopilot
from apps.cells.models import Answer, Cell
from apps.dashboard import views
from apps.dashboard.comb import Frame, lay_out
from apps.dashboard.overview import MOST_HEXAGONS, overview
from apps.dashboard.standings import catch_up
from apps.dashboard.states import Tally, tallies
from apps.dashboard.totals import Totals, site_totals
from apps.moderation.listings import take_down
from apps.projects.changes import changing, create_project, record
from apps.projects.models import Project
from apps.projects.scope import in_projects
from apps.swarm.cards import take_card
from apps.swarm.progress import Progress
from tests.swarm.building import ANSWERS, Build, Page, client_of

HOSTILE = '"><script>alert(1)</script>'


def seen_by_owner(build):
    return overview(Project.objects.get(id=build.project.id), build.owner)


def both(build):
    return f"/p/{build.project.slug}/", f"/p/{build.project.slug}/now/"


def swell(project, card, count):
    """Adds so many cells, with a few people who hold some and have finished the rest."""
    now, later = timezone.now(), timezone.now() + timedelta(minutes=5)
    people = [User.objects.create(username=f"p{count}-{number}-{project.slug}") for number in range(min(count, 12))]
    held, done = {"status": "open", "held_until": later}, {"status": "done", "opened": now, "finished": later}
    with changing(project):
        Cell.objects.bulk_create(
            Cell(project=project, kind="tests", subject=f"N{count}x{n}Bee", worker=people[n % len(people)], **state)
            for n, state in enumerate([held, done, done] * (count // 3))
        )
        for person in people:
            Answer.objects.create(project=project, card=card, by=person, model=person.username, text="")
            record(project, "answer.submitted", actor=person, role="tester", model="")


@pytest.mark.slow
def test_the_comb_foresees_cells_and_the_milestones_agree_with_the_cards_page(build):
    done = []
    for goal in ("scout", "approve", "architect", "tester", "builder", "reviewer", "publish", "live"):
        seen = seen_by_owner(build.until(goal))
        assert [each.state for each in seen.milestones] == [each.state for each in Progress(build.project).stages]
        assert tallies([build.project.id]) == {build.project.id: seen.tally}
        done.append((seen.tally.done, len(seen.comb)))
    assert done == [(0, 4), (1, 4), (1, 4), (2, 6), (3, 6), (5, 6), (6, 6), (6, 6)]
    assert [(each.name, each.answers, each.cells) for each in seen.contributors] == [("ann", 5, 6)]


def test_a_lease_shows_who_is_at_work_until_it_runs_out(build):
    assert [wait.who for wait in seen_by_owner(build).waits] == ["contributor"]
    take_card(card=build.card, by=build.owner, model="Tiny")
    seen = seen_by_owner(build)
    assert [(each.who, each.model, each.role) for each in seen.workers] == [("ann", "Tiny", "Scout")]
    assert (seen.tally, seen.waits) == (Tally(working=1, waiting=3), [])
    with in_projects(build.project.id):
        Cell.objects.update(held_until=timezone.now())
    assert (seen_by_owner(build).workers, seen_by_owner(build).tally) == ([], Tally(open=1, waiting=3))


def test_a_private_project_looks_missing_in_its_fragment_too(build):
    readers = [Client(), client_of("stranger"), build.add("vic", "volunteer"), build.add("olga", "observer")]
    for url in both(build):
        assert [reader.get(url).status_code for reader in readers] == [404, 404, 404, 200]


@pytest.mark.parametrize(
    "goal", ["scout", *(pytest.param(each, marks=pytest.mark.slow) for each in ("approve", "live"))]
)
def test_nobody_is_offered_a_link_that_they_cannot_follow(build, goal):
    build.until(goal).make_public()
    Project.objects.update(audience="signedIn")
    for reader in [Client(), build.add("vic", "volunteer"), build.add("olga", "observer")]:
        links = Page(reader.get(both(build)[1])).links
        assert [reader.get(link).status_code for link in links] == [200] * len(links)
        assert (f"/a/{build.project.slug}/" in links) == (goal == "live" and bool(reader.cookies.get("waggle_session")))


def test_only_the_owner_sees_autopilot_and_nobody_sees_an_answer(build):
    build.make_public().paste({"plan.json": {"secretField": 1}})
    with changing(build.project):
        pilot = {"by": build.owner, "token_budget": 77777, "answer_tokens": 100, "is_on": False}
        Autopilot.objects.create(project=build.project, **pilot)
        record(build.project, "autopilot.paused", actor=build.owner)
    others = [Client(), *(build.add(role, role) for role in ("volunteer", "observer", "member"))]
    for url in both(build):
        assert "77,777" in build.client.get(url).text
        for text in (reader.get(url).text for reader in others):
            assert "needs another answer" in text
            assert not any(secret in text for secret in ("Autopilot", "77,777", "secretField"))


def test_only_the_owner_reads_why_it_was_taken_down(build):
    member = build.add("max")
    take_down(project=build.make_public().project, by=site_owner(), reason="It sells fakes")
    for url in both(build):
        assert ["It sells fakes" in each.get(url).text for each in (build.client, member)] == [True, False]
        assert Client().get(url).status_code == 404


def test_a_crowd_shares_one_drawing_for_each_part_until_something_changes(build, monkeypatch):
    url, drawn = both(build.make_public())[1], []
    monkeypatch.setattr(views, "overview", lambda *given: drawn.append(1) or overview(*given))
    texts = [reader.get(url).text for reader in (build.add("max"), build.add("mia"), Client(), Client())]
    assert len(drawn) == 2 and texts[0] == texts[1] != texts[2] == texts[3]
    assert not any(personal in texts[0] for personal in ("csrf", "max"))
    take_card(card=build.card, by=build.owner, model="Tiny")
    assert "Tiny" in Client().get(url).text


def test_the_hive_names_public_projects_and_only_counts_private_ones(build):
    private = Build("bob", "A hidden matter")
    private.paste(ANSWERS["scout"], model="Covert")
    private.until("architect")
    take_card(card=private.card, by=private.owner, model="Covert")
    take_card(card=build.make_public().card, by=build.owner, model=HOSTILE)
    Project.objects.filter(id=build.project.id).update(name=HOSTILE)
    catch_up(Project.objects.all(), 2)
    totals = Totals(2, public=1, published=0, cells_done=1, verified=0, answers=1, contributors=1, at_work=2)
    assert site_totals() == totals
    for url in ("/hive/", "/hive/now/"):
        response = private.client.get(url)
        assert HOSTILE in Page(response).text and HOSTILE not in response.text
        assert not any(secret in response.text for secret in ("bob", "Covert", "matter", private.project.slug))


def test_thousands_of_cells_are_all_in_a_comb_of_bounded_size(build):
    swell(build.project, build.card, 1500)
    seen = seen_by_owner(build)
    assert sum(each.cells for each in seen.comb) == seen.tally.total == 3004
    assert len({each.key for each in seen.comb}) == len(seen.comb) < MOST_HEXAGONS * 1.2


def test_thousands_of_cells_do_not_keep_the_collector_busy(build):
    swell(build.project, build.card, 1500)
    seen_by_owner(build)
    before = gc.get_stats()[0]["collections"]
    seen_by_owner(build)
    assert gc.get_stats()[0]["collections"] - before < 5
    assert gc.isenabled()


@pytest.mark.parametrize("count", [1, 2, 16, 290])
def test_every_hexagon_has_a_place_of_its_own(count):
    assert len(set(lay_out(count, Frame(600, 390, 1.5))[0])) == count


@pytest.mark.slow
def test_no_page_takes_more_queries_as_the_site_grows(build):
    slug, card = build.make_public().project.slug, build.card
    urls = [
        *both(build),
        "/",
        "/hive/",
        "/hive/now/",
        "/hive/totals/",
        "/directory/?q=a",
        "/projects/",
        f"/join/{slug}/",
    ]

    def queries_after_adding(count):
        for by in [build.owner, site_owner()] * (count // 3):
            create_project(goal="A quiz", by=by)
        Project.objects.update(listing="public")
        swell(build.project, card, count)
        catch_up(Project.objects.all(), 100)
        counts = {}
        for url in urls:
            with CaptureQueriesContext(connection) as queries:
                assert build.client.get(url).status_code == 200
            counts[url] = len(queries)
        return counts

    assert queries_after_adding(3) == queries_after_adding(24)


def test_the_error_page_needs_no_request():
    assert "/directory/" in render_to_string("500.html")
