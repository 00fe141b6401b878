import pytest

from apps.scores.models import SkillScore
from apps.skills.fitting import Form
from apps.skills.library import shipped, site_skills
from apps.swarm.equipping import Outfit
from tests.graph.exploring import HUB, edges, graph_of, near, node, skill
from tests.swarm.building import Build
from tests.training.teaching import improved, press, states, upload

UNASKED = {"keywords": "zebra"}


def needing(names):
    return {"requires-skills": names}


@pytest.fixture
def build(quick_gate):
    return Build(goal="A laundry list")


@pytest.fixture
def add(settings, tmp_path):
    """To the operator's folder, which refuses nothing."""
    settings.DATA_DIR = tmp_path

    def add(name, **metadata):
        (folder := tmp_path / "skills" / name).mkdir(parents=True)
        (folder / "SKILL.md").write_text(skill(name, **metadata), "utf-8")

    return add


def carried(build):
    return [each.split()[0] for each in build.card.skill.split(", ")[1:]]


def test_a_skill_brings_those_that_it_requires(build, add):
    add("lists", **needing("order, builder"))
    add("order", **UNASKED, **needing("dates, tests"))
    add("dates", **UNASKED)
    add("tests", **UNASKED, roles="tester")
    assert carried(build) == ["dates", "order", "lists"]
    skills = site_skills()
    outfit = Outfit(skills["scout"], (skills["dates"], skills["order"], skills["lists"]))
    assert outfit.kept({"# Skill: order": Form.ABSENT}) == [skills["dates"]]


@pytest.mark.parametrize(
    "needed",
    [{}, {"order": needing("lists")}, {"order": {"conflicts-with": "lists"}}],
    ids=["missing", "cyclic", "conflicting"],
)
def test_a_skill_is_left_off_if_what_it_requires_cannot_come(build, add, unfiltered, needed):
    add("lists", **needing("order"))
    for name, metadata in needed.items():
        add(name, **UNASKED, **metadata)
    assert carried(build) == []
    with unfiltered():
        assert "lists" in carried(build)


def test_a_delisted_skill_is_left_off_with_those_that_require_it(build, add, monkeypatch):
    add("lists", **needing("order"))
    add("order", **UNASKED)
    SkillScore.objects.create(name="order", score=0, scoring={}, is_listed=False)
    assert carried(build) == [] and not near(HUB, f"skill:order@{site_skills()['order'].version}")["node"]["is_listed"]
    monkeypatch.setattr("apps.swarm.equipping.delisted_skills", set)
    assert carried(build) == ["order", "lists"]


def test_of_two_that_conflict_the_projects_own_stays_and_the_other_takes_up_no_place(build, add, unfiltered):
    add("lists", **{"conflicts-with": "chores", "keywords": "laundry, laundry list"})
    add("other")
    upload(build, skill("chores"))
    assert carried(build) == ["chores", "other"]
    with unfiltered():
        assert carried(build) == ["chores", "lists"]


def test_an_upload_that_no_card_could_carry_is_refused_with_the_reason(build):
    assert "needs the Skill “order”" in upload(build, skill("lists", **needing("order"))).text
    upload(build, skill("order"))
    upload(build, skill("lists", **needing("order")))
    assert "in a circle: " in upload(build, skill("order", **needing("lists"))).text
    assert states(build) == ["used", "used"]


def test_the_graph_has_what_a_skill_requires_and_what_it_was_improved_from(build):
    upload(build, skill("lists", **needing("money"), **{"conflicts-with": "bookings"}))
    upload(build, improved("scout"))
    press(build, "adopt_skill")
    sites = {name: f"skill:{name}@{each.version}" for name, each in shipped().items()}
    lists, scout = node(build, "lists@1", "skill"), node(build, f"scout@{shipped()['scout'].version}+2", "skill")
    related = {(lists, "requires", sites["money"]), (lists, "conflicts_with", sites["bookings"])}
    assert edges(graph_of(build), lists, "ann") == related
    assert edges(graph_of(build), scout, "ann") == {(scout, "improved_from", sites["scout"])}
    assert edges(HUB, sites["money"]) == set()
