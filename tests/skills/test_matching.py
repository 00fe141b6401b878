from dataclasses import replace

import pytest

from apps.skills.documents import read_skill
from apps.skills.library import shipped
from apps.skills.matching import match, unmet
from apps.skills.provenance import Mention, mentions, naming
from tests.skills.samples import DARTS

SHIPPED = [*shipped().values()]
GOALS = {
    "Track who owes whom after our trip": ["money"],
    "Let neighbours reserve slots in the laundry": ["bookings"],
    "A habit tracker that shows my streaks": ["calendar-dates"],
    "Tic tac toe for two": ["turn-based-games"],
    "A poll on where to eat": ["votes-and-rankings"],
    "和室友一起记账": ["money"],
    "A private to-do list": [],
    "A chat room for my family": [],
    "A list of the books that I have read": [],
    "A place to keep recipes and share them": [],
    "一个大家都可以使用的聊天室": [],
}


def names(*asked, **more):
    return [skill.name for skill in match(*asked, **more)]


@pytest.mark.parametrize("goal", GOALS)
def test_a_goal_gets_the_skills_of_its_subjects_and_no_others(goal):
    assert names(SHIPPED, "builder", goal) == GOALS[goal]


def test_a_skill_goes_only_to_its_roles():
    assert [names(SHIPPED, role, "Split bills") for role in ("scout", "tester")] == [[], ["money"]]


def test_a_skill_with_no_keywords_is_matched_by_its_description():
    skill = read_skill("---\nname: wsdf\ndescription: Scores a dance contest by the skating system.\n---\nRules")
    assert names([skill], "tester", "Score our dancing contests") == ["wsdf"]
    assert names([skill], "tester", "A dance diary") == []


def test_what_the_plan_names_comes_first_then_the_projects_own_and_two_at_most():
    skills = [*SHIPPED, replace(read_skill(DARTS), is_own=True)]
    goal = "Darts league table, with a poll, a vote and a leaderboard"
    assert names(skills, "tester", goal, needs=["money"]) == ["money", "darts-scoring"]


def test_know_how_is_missing_only_if_no_skill_covers_it():
    needs = dict.fromkeys(["money", "waiting-lists", "darts-scoring"], "")
    assert unmet(SHIPPED, needs).keys() == {"darts-scoring"}


def test_provenance_tells_a_projects_skill_from_the_sites():
    named = naming([replace(read_skill(DARTS), is_own=is_own) for is_own in (False, True)])
    assert mentions(named) == [Mention("darts-scoring", "1.10", False), Mention("darts-scoring", "1.10", True)]
    assert mentions("") == []
