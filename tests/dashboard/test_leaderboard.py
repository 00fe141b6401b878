import pytest
from django.core.cache import cache
from django.test import Client

from apps.accounts.models import User
from apps.cells.models import Answer
from apps.dashboard import leaderboard
from apps.projects.models import Project
from apps.projects.scope import in_projects
from tests.api.calling import Caller
from tests.swarm.building import ANSWERS, Build, Page


@pytest.fixture
def site(quick_gate):
    return Build().make_public()


def answered(build, model, accepted, rejected=0, by="bob", status="accepted"):
    person, card = User.objects.get_or_create(username=by)[0], build.card
    with in_projects(build.project.id):
        Answer.objects.bulk_create(
            Answer(project=build.project, card=card, by=person, model=model, text="", status=each)
            for each in [status] * accepted + ["rejected"] * rejected
        )


def listed(query=""):
    cache.clear()
    return {row.pop("name"): row for row in Caller().get(f"models/{query}")["results"]}


def test_it_follows_the_gate_and_gives_sample_sizes(site):
    site.paste({"plan.json": {"name": "Half a plan"}}, model="Small 1")
    site.paste(ANSWERS["scout"], model="small-1")
    assert (
        listed() == listed("?role=scout") == {"Small 1": {"answers": 2, "accepted": 1, "people": 1, "at_least": 0.0945}}
    )
    assert listed("?role=builder") == {}


def test_a_long_record_beats_a_lucky_one_and_one_person_counts_only_so_much(site):
    answered(site, "Lucky", 2)
    answered(site, "Puffed", 500)
    for person in "abcdef":
        answered(site, "Steady", 24, 1, by=person)
    answered(site, "Smeared", 0, 500)
    for person in "abc":
        answered(site, "Smeared", 25, by=person)
    scores = listed()
    assert list(scores) == ["Steady", "Puffed", "Smeared", "Lucky"]
    assert [row["at_least"] for row in scores.values()] == pytest.approx([0.9155, 0.8668, 0.657, 0.3424], abs=1e-3)
    assert (scores["Smeared"]["answers"], scores["Smeared"]["people"]) == (575, 4)


def test_only_recent_named_and_judged_answers_to_real_public_projects_count(site, monkeypatch):
    answered(site, "Retired", 1)
    answered(site, "Current", 1)
    answered(site, " - ", 1)
    answered(site, "Unjudged", 1, status="unchecked")
    answered(Build("bob", "A secret"), "Private", 1)
    assert set(listed()) == {"Retired", "Current"}
    monkeypatch.setattr(leaderboard, "WINDOW", 4)
    assert set(listed()) == {"Current"}
    Project.objects.update(is_replay=True)
    assert listed() == {}


def test_the_page_shows_names_as_text_and_says_that_nobody_checks_them(site):
    answered(site, "<blink>Big", 3, 1)
    page = Page(Client().get("/bee/"))
    assert "blink" not in page.tags
    assert all(words in page.text for words in ("<blink>Big", "75%", "at least 30%", "self-declared"))
