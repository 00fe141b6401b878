"""Through real cards. Each test shows, with the filter off, that the thing was proposed."""

import pytest

from apps.catalogue.access import public_items
from apps.catalogue.listing import set_listed
from apps.catalogue.models import Use
from apps.graph.filtering import Filter
from apps.graph.lineage import descended_from, place_of
from apps.memory.models import Experience
from apps.memory.shelf import shelve
from apps.projects.scope import in_projects
from tests.catalogue.hub import bee_of, name_of, published
from tests.graph.exploring import LONGER, forking, redesigning
from tests.memory.lessons import remembered, with_a_cured_bee, with_a_cured_design
from tests.swarm.building import CONTRACT, Build, edited


def is_recommended(build):
    return any(line.startswith("Released") and "CleanTitleBee" in line for line in remembered(build.card))


@pytest.mark.slow
def test_a_bee_whose_types_clash_is_neither_offered_nor_recommended(source, unfiltered):
    second = redesigning(Build("bob").until("live", architect=LONGER))
    assert name_of(source) not in second.card.text and not is_recommended(second)
    kit = f"/api/v1/projects/{second.project.slug}/cards/{second.card.id}/kit/"
    assert name_of(source) not in second.client.get(kit).text
    with unfiltered():
        assert name_of(source) in second.card.text and is_recommended(second)


@pytest.mark.slow
def test_a_bee_with_the_same_types_in_other_words_is_offered(source):
    reworded = edited("honey/TitleHoney.json", description="A heading")
    second = redesigning(Build("bob").until("live", architect=reworded))
    assert name_of(source) in second.card.text and is_recommended(second)


@pytest.mark.slow
def test_two_bees_that_disagree_on_a_type_are_not_offered_together(source, unfiltered):
    rival = published(Build("bob").until("live", architect=LONGER | edited(CONTRACT, description="Tidies a task")))
    third, names = Build("cy").until("architect"), [name_of(source), name_of(rival)]
    assert sum(name in third.card.text for name in names) == 1
    with unfiltered():
        assert all(name in third.card.text for name in names)


@pytest.mark.slow
def test_a_projects_own_bee_does_not_come_back_to_it_from_one_that_took_it(source, unfiltered):
    fork = forking(source)
    redesigning(source)
    assert name_of(fork) not in source.card.text and not is_recommended(source)
    with unfiltered():
        assert name_of(fork) in source.card.text and is_recommended(source)


@pytest.mark.slow
def test_descent_is_followed_through_other_projects_and_round_a_circle(source):
    fork, third = forking(source), published(Build("cy"))
    for taker, giver in ((third, fork), (source, third)):
        with in_projects(taker.project.id):
            Use.objects.create(project=taker.project, bee="CleanTitleBee", version=bee_of(giver).current, end="owned")
    assert place_of(third.project.id, "CleanTitleBee") in descended_from(source.project.id)
    fork.act("make_private")
    assert descended_from(source.project.id) == set()


@pytest.mark.slow
def test_a_delisted_bee_is_not_offered_recommended_or_quoted(build, unfiltered):
    source = published(with_a_cured_bee(build))
    architect, builder, name = Build("bob").until("architect"), Build("cy").until("builder"), name_of(source)
    assert name in architect.card.text and is_recommended(architect) and "trim()" in str(remembered(builder.card))
    set_listed([bee_of(source)], False)
    assert name not in architect.card.text and not is_recommended(architect) and not remembered(builder.card)
    with unfiltered():
        assert is_recommended(architect) and "trim()" in str(remembered(builder.card))


@pytest.mark.slow
def test_a_cure_in_a_delisted_dance_is_told_only_to_its_own_project(build, unfiltered):
    source, second = published(with_a_cured_design(build)), Build("bob").until("architect")
    assert "startedBy =" in str(remembered(second.card))
    set_listed(public_items().filter(name="AddTaskDance"), False)
    assert "startedBy =" not in str(remembered(second.card))
    assert "startedBy =" in str(remembered(redesigning(source).card))
    with unfiltered():
        assert "startedBy =" in str(remembered(second.card))


@pytest.mark.slow
def test_a_release_is_told_without_its_barred_bees(source):
    (release,) = source.rows(Experience)
    release.bees.append("CountBee")
    set_listed([bee_of(source)], False)
    (told,) = Filter(Build("bob").project, "design", {}).memories([release])
    assert (told.bees, release.bees) == (["CountBee"], ["CleanTitleBee", "CountBee"])


def test_a_cure_that_needs_a_permission_is_told_only_where_the_plan_has_it(build, unfiltered):
    cure = 'dances/AddTaskDance.dance.json now has: steps.alias = "email.send"'
    facts = {"result": "cured", "kind": "design", "goal": build.project.goal, "heard_by": ["design"], "cure": cure}
    with in_projects(build.project.id):
        shelve(memory := Experience.objects.create(project=build.project, **facts))
    assert not remembered(build.until("architect").card)
    with unfiltered():
        assert "email.send" in str(remembered(build.card))
    permitted = {"plan.json": build.files["plan.json"].replace('"permissions": []', '"permissions": ["email"]')}
    assert Filter(build.project, "design", permitted).memories([memory]) == [memory]
