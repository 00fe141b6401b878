from datetime import timedelta

import pytest
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from apps.dashboard.overview import overview
from apps.dashboard.totals import site_totals
from apps.governance.decisions import turn_of
from apps.guards.access import Summary
from apps.guards.models import Result
from apps.projects.models import Project
from apps.projects.scope import in_projects
from tests.goals.growing import Tree, code
from tests.goals.test_big_apps import with_first_built
from tests.guards.conftest import bench, clock
from tests.swarm.building import Page

__all__ = ["bench", "clock"]

pytestmark = pytest.mark.usefixtures("db", "quick_gate")


def seen(site):
    return overview(Project.objects.get(id=site.project.id), site.owner)


def progress(site):
    return [(branch.done, branch.total, branch.boost) for branch in seen(site).branches]


def page_of(site):
    response = Client().get(f"/p/{site.project.slug}/")
    assert response.status_code == 200
    return Page(response)


def test_a_librarys_branches_count_the_cells_that_the_comb_shows():
    tree = Tree.launched([1, 2], [3]).make_public()
    tree.accept("bee Add1Bee", code(1))
    assert progress(tree) == [(4, 6, 1), (2, 4, 1)]
    assert (seen(tree).tally.done, seen(tree).tally.total) == (6, 10)
    assert "4 of 6 cells" in page_of(tree).text


@pytest.mark.slow
def test_an_apps_finished_feature_stays_done_when_the_next_takes_its_cells():
    app = with_first_built()
    app.press(act="publish")
    assert progress(app) == [(1, 1, 1), (0, 1, 1)]
    assert "1 of 1 part" in app.page(app.url()).text


def test_a_boost_is_shown_until_it_runs_out(monkeypatch):
    tree = Tree.launched([1], [2]).make_public()
    tree.act("boost", turn=turn_of(tree.project), branch="2", factor=3, reason="It is late")
    assert [boost for _done, _total, boost in progress(tree)] == [1, 3]
    assert "Boosted ×3" in page_of(tree).text
    later = timezone.now() + timedelta(hours=73)
    monkeypatch.setattr(timezone, "now", lambda: later)
    assert "Boosted" not in page_of(tree).text


def test_a_visitor_can_reach_every_page_of_the_project():
    tree = Tree.launched([1], [2]).make_public()
    wanted = {tree.url(f"{tail}/") for tail in ("features", "features/2", "board", "decisions", "guards", "audit")}
    assert wanted <= set(page_of(tree).links)
    assert {Client().get(url).status_code for url in wanted} == {200}


def test_more_features_take_no_more_queries():
    def queries(*groups):
        tree = Tree.launched(*groups).make_public()
        seen(tree)
        with CaptureQueriesContext(connection) as made:
            page_of(tree)
        return len(made)

    assert queries([1], [2]) == queries(*([k] for k in range(1, 7)))


def test_each_bee_is_counted_once_by_its_latest_result(bench):
    assert seen(bench).guards == Summary(verified=0, waiting=1, reopened=0, arbitrated=0, one_in=None)
    one_in = bench.verify().result.one_in
    assert seen(bench).guards == Summary(verified=1, waiting=0, reopened=0, arbitrated=0, one_in=one_in)
    assert f"at most 1 in {one_in:,}" in page_of(bench).text
    assert site_totals().verified == 1
    with in_projects(bench.project.id):
        Result.objects.update(standing=Result.Standing.REFUTED)
    assert site_totals().verified == 0
    assert seen(bench).guards == Summary(verified=0, waiting=0, reopened=1, arbitrated=0, one_in=None)
    bench.finish("1 + payload.n")
    assert seen(bench).guards == Summary(verified=0, waiting=1, reopened=0, arbitrated=0, one_in=None)
