from django.db import connection

from apps.dashboard import standings
from apps.projects.changes import changing, delete_project, touch
from apps.projects.models import Project


def test_a_change_during_a_survey_is_not_held_up_and_not_missed(build, monkeypatch):
    survey, depths = standings._survey, []

    def overtaken(project):
        found = survey(project)
        depths.append(len(connection.atomic_blocks))
        with changing(project):
            touch(project.id)
        return found

    with monkeypatch.context() as patch:
        patch.setattr(standings, "_survey", overtaken)
        (shown,) = standings.with_standings(Project.objects.all())
    assert depths == [len(connection.atomic_blocks)]
    assert shown.standing.situation == "card" and Project.objects.get().is_stale
    standings.catch_up(Project.objects.all(), 1)
    assert not Project.objects.get().is_stale


def test_a_project_deleted_since_it_was_listed_is_left_out(build):
    listed = list(Project.objects.all())
    delete_project(project=build.project, by=build.owner)
    assert listed and standings.with_standings(listed) == []
