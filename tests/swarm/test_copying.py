import json

import pytest
from django.http import Http404

from apps.beehub.models import Artifact
from apps.cells.models import Answer, Cell
from apps.hives.models import Hive
from apps.projects.scope import in_projects
from apps.review.suites import hidden_tests
from apps.swarm import verdicts
from apps.swarm.copying import copy_app
from tests.swarm.building import Build, replanned


def copy_of(build):
    bob = Build("bob")
    return Build("bob", project=copy_app(source=build.project, by=bob.owner))


def test_a_copy_is_checked_again_published_with_no_paste_and_can_then_be_changed(build):
    copy = copy_of(build.until("live").make_public())
    assert (copy.next, copy.project.listing, copy.files) == ("checking", "private", build.files)
    verdicts.inspect_all()
    assert "cannot say who wrote" in copy.page(copy.admin_url).text
    assert copy.press(act="publish").status_code == 302
    assert (copy.next, copy.rows(Answer)) == ("live", [])
    assert {each.contributor for each in copy.rows(Artifact)} == {None}
    assert {each.salt for each in copy.rows(Hive)}.isdisjoint(each.salt for each in build.rows(Hive))
    copy.press({"words": "Shorter titles"}, act="correct")
    copy.paste(replanned("Titles are short."))
    copy.until("publish")
    assert copy.files != build.files
    assert len(copy.rows(Cell)) == len(build.rows(Cell))


def test_a_copy_is_of_what_is_live_and_not_of_a_change_under_way(build):
    published = build.until("live").make_public().files
    build.press({"words": "Shorter titles"}, act="correct")
    build.paste(replanned("Titles are short."))
    assert copy_of(build).files == published != build.files


def test_only_a_listed_project_with_a_live_app_can_be_copied(build):
    for source in (build.until("live"), Build("cy").make_public()):
        with pytest.raises(Http404):
            copy_of(source)


def test_a_copy_has_no_hidden_test_that_may_still_judge_a_builder(build):
    published = build.until("live").make_public().files
    cell = next(each for each in build.rows(Cell) if each.kind == Cell.Kind.BEE)
    path = f"bees/{cell.subject}/tests.json"
    tests = json.loads(published[path])["examples"]
    with in_projects(build.project.id):
        Cell.objects.filter(id=cell.id).update(status=Cell.Status.OPEN)
    copied = json.loads(copy_of(build).files[path])["examples"]
    assert [at for at, test in enumerate(tests) if test not in copied] == hidden_tests(tests) != []
