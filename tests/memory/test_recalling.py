from datetime import timedelta

import pytest
from django.utils import timezone

from apps.finding.embedding import embed_some
from apps.memory import recalling
from apps.memory.failures import fault_in
from apps.memory.models import Experience
from apps.memory.recalling import recall
from apps.memory.shelf import shelve
from apps.memory.situations import Work
from apps.projects.models import Project
from apps.projects.scope import in_projects
from apps.swarm.economies import MEMORIES
from apps.swarm.writing import write_card
from tests.swarm.building import FILES, Build

GOAL = "Shares a bill among people"


@pytest.fixture
def project(db):
    made = Project.objects.create(slug="one", name="One", goal="One")
    with in_projects(made.id):
        yield made


@pytest.fixture
def keep(project):
    def keep(gist, **fields):
        usual = {"result": "cured", "kind": "bee", "goal": GOAL, "failure": "wrong", "heard_by": ["bee"]}
        shelve(Experience.objects.create(project=project, gist=gist, **usual | fields))

    return keep


@pytest.fixture
def ask(project):
    work = Work(project.id, "bee", "ShareBee", GOAL, ["builder 2"], ["ShareBee"], ["crash"])
    return lambda: [(each.experience.gist, each.times) for each in recall([work, work])]


@pytest.mark.parametrize("relevant, told", [(0, 0), (2, 2), (4, 4), (12, 5)])
def test_it_gives_at_most_five_and_nothing_irrelevant(keep, ask, relevant, told):
    keep("other", goal="Finds a free hour")
    for n in range(relevant):
        keep(f"{n}")
    assert len(ask()) == told and ("other", 1) not in ask()


def test_weak_ones_fill_only_the_first_three_places(keep, ask):
    keep("strong", bees=["ShareBee"], failure="crash")
    for n in range(6):
        keep(f"{n}", goal="Counts people")
    assert len(ask()) == 3 and ask()[0] == ("strong", 1)


@pytest.mark.parametrize(
    "better, worse",
    [
        ({}, {"goal": "Shares a cake among people"}),
        ({"bees": ["ShareBee"]}, {"bees": ["BeeShare"]}),
        ({"failure": "crash"}, {}),
        ({"skills": ["builder 1"]}, {"skills": ["other 2"]}),
        ({}, {"at": timezone.now() - timedelta(days=30)}),
        ({}, {"failure": ""}),
    ],
    ids=["words", "bees", "failure", "skills", "recency", "lesson"],
)
def test_each_sign_counts(keep, ask, better, worse):
    # In a tie the later would come first.
    keep("better", **better)
    keep("worse", **worse)
    assert ask() == [("better", 1), ("worse", 1)]


@pytest.mark.slow
def test_with_the_model_it_recalls_what_shares_no_word(keep, ask, by_meaning):
    keep("dinner", goal="Divides the cost of dinner between friends")
    keep("oak", goal="Draws an oak tree")
    assert ask() == []
    embed_some()
    assert ask() == [("dinner", 1)]


def test_the_way_that_every_job_is_put_is_nothing_in_common(keep, project):
    keep("bill", goal="Works out each share, and says whether it is paid")
    jobs = ["Works out the area of a circle", "Says whether a year is a leap year"]
    assert recall([Work(project.id, "bee", "", job) for job in jobs]) == []


def test_a_bee_does_not_hear_of_itself_through_another_cell_of_its_card(keep, project):
    keep("its own", subject="ShareBee")
    share, other = (Work(project.id, "bee", name, GOAL) for name in ("ShareBee", "OtherBee"))
    assert recall([other]) and not recall([share, other])


def test_duplicates_are_folded_and_counted(keep, ask):
    for gist in "aaaaaaab":
        keep(gist)
    assert sorted(ask()) == [("a", 7), ("b", 1)]


def test_a_slip_in_the_format_is_the_same_under_other_names():
    def gist(message):
        return fault_in({"kind": "format", "target": message.split(":")[0], "message": message}, "design").gist

    first = gist("dances/AddDance.dance.json: Step “save” of AddDance leads nowhere.")
    assert first == gist("dances/PayDance.dance.json: Step “charge 2” of PayDance leads nowhere.")
    assert first != gist("dances/AddDance.dance.json: Step “save” of AddDance is never reached.")


def test_what_is_not_admitted_takes_up_no_place(keep, ask, monkeypatch):
    keep("its own", subject="ShareBee", bees=["ShareBee"])
    for n in range(10):
        keep(f"{n}")
    assert len(ask()) == 5 and ("its own", 1) not in ask()
    monkeypatch.setattr(recalling, "admitted", lambda work, found: [each for each in found if each.gist in "012"])
    assert sorted(ask()) == [("0", 1), ("1", 1), ("2", 1)]


def test_a_screens_card_outlines_its_files_before_it_gives_up_memories(quick_gate, monkeypatch):
    screen = [Build().until("builder").cell("screen")]

    def card():
        return write_card(screen, FILES, asides={MEMORIES: "A lesson."}).text

    whole = card()
    monkeypatch.setattr("apps.skills.fitting._fits", lambda text, _count: len(text) < len(whole))
    assert "A lesson." in card() != whole
