"""The queue is fair, and reading it costs the same for each turn however long it is."""

from datetime import timedelta
from itertools import count, islice

import pytest
from django.utils import timezone

from apps.projects.changes import changing
from apps.projects.scope import across_projects, in_projects
from apps.review import memory, queue
from apps.review.models import Inspection, Verdict
from tests.swarm.building import Build

pytestmark = pytest.mark.django_db


@pytest.fixture
def clock(monkeypatch):
    """Each turn takes a second of the person's share. The queue is read again only when the test moves the clock."""

    class Clock:
        now, perf_counter = 0, count().__next__

        def monotonic(self):
            return self.now

    monkeypatch.setattr(queue, "time", stopped := Clock())
    return stopped


def waiting(project, many=1):
    with in_projects(project.id):
        return [Inspection.objects.create(project=project, jobs=[]).id for _each in range(many)]


def test_people_alternate_and_the_queue_is_read_once(clock, django_assert_num_queries):
    anns, bobs = waiting(Build("ann").project, 4), waiting(Build("bob").project, 2)
    with django_assert_num_queries(1 + 2 * 6 + 1):
        assert [each.id for each in queue.turns()] == [anns[0], bobs[0], anns[1], bobs[1], anns[2], anns[3]]


def test_a_newcomer_goes_before_someone_who_has_had_turns(clock):
    anns, turns = waiting(Build("ann").project, 3), queue.turns()
    assert next(turns).id == anns[0]
    bobs, clock.now = waiting(Build("bob").project), 1
    assert [each.id for each in turns] == bobs + anns[1:]


def test_two_workers_never_take_the_same_one_until_its_time_is_up(clock):
    numbers, one, other = waiting(Build("ann").project, 3), queue.turns(), queue.turns()
    assert [each.id for each in (next(one), next(other), *one, *other)] == numbers
    with across_projects():
        Inspection.objects.filter(id=numbers[1]).update(started=timezone.now() - timedelta(minutes=4))
    assert [each.id for each in islice(queue.turns(), 3)] == [numbers[1]]


def test_a_project_keeps_its_newest_verdicts_and_no_other_sees_them():
    project, other = Build("ann").project, Build("bob").project
    with changing(project):
        memory.keep_verdicts(project, {str(number): [number] for number in range(251)})
        memory.keep_verdicts(project, {"250": ["again"]})
        known = memory.known_verdicts()
        assert (Verdict.objects.count(), known.get("50"), known.get("250")) == (200, None, [250])
    with in_projects(other.id):
        assert memory.known_verdicts().get("250") is None
