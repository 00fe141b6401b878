import pytest

from apps.accounts.models import User
from apps.draws.branches import note_outcome
from apps.draws.drawing import draw
from apps.draws.models import Urn
from apps.projects.changes import changing, create_project

pytestmark = pytest.mark.django_db


def test_a_draw_is_one_of_the_offers():
    owner = User.objects.create(username="owner")
    project = create_project(goal="Dates", by=owner)
    with changing(project):
        note_outcome(project, "a", is_won=True)
        assert draw(project, owner.pk, {"builder": {"a": 1, "b": 0}, "guard": {}}) == ("builder", "a", 0)
        assert Urn.objects.get().tallies == {"a": [1, 0]}
