import pytest

from apps.beekeeping.checked import _independence
from apps.cells.models import Cell
from apps.hives.models import Release
from apps.projects.changes import Refused
from apps.projects.scope import in_projects
from apps.review.independence import Job, Seen
from apps.swarm.cards import next_card
from tests.dispatch.asking import Helper, entries
from tests.goals.growing import REVIEW, Tree, code
from tests.swarm.building import ANSWERS, BEE, DISPUTE, FILES, SCREEN


def job(kind, subject, feature=""):
    return Job(kind, subject, feature)


@pytest.mark.parametrize(
    ("shown", "wanted", "clash"),
    [
        (("tests", "ABee"), ("bee", "ABee"), {"tester"}),
        (("tests", "ABee"), ("bee", "BBee"), set()),
        (("bee", "ABee"), ("bee", "ABee"), set()),
        (("bee", "ABee"), ("ruling", "ABee"), {"builder"}),
        (("ruling", "ABee"), ("tests", "ABee"), {"reviewer"}),
        (("screen", "PageBee"), ("review", ""), {"builder"}),
        (("repair", ""), ("tests", "ABee"), {"builder"}),
        (("bee", "ABee", "1"), ("review", "1", "1"), {"builder"}),
        (("bee", "ABee", "1"), ("review", "2", "2"), set()),
        (("review", "1", "1"), ("tests", "ABee", "1"), {"reviewer"}),
        (("review", "1", "1"), ("tests", "BBee", "2"), set()),
        (("design", ""), ("review", ""), set()),
        (("review", ""), ("design", ""), set()),
    ],
)
def test_which_roles_clash(shown, wanted, clash):
    assert Seen([job(*shown)]).other_roles(job(*wanted)) == clash


def test_being_shown_the_tests_rules_out_building_and_ruling(listed, vic, wes):
    listed.until("tester")
    Helper("sam").take(roles=["builder"]).answer({SCREEN: FILES[SCREEN]})
    vic.take().give_back()
    wes.take().answer()
    assert vic.why() == wes.why() == "other_role"
    builder = Helper("bea").take()
    builder.answer(DISPUTE)
    assert vic.why() == builder.why() == "other_role" and Helper("rex").take().card.role == "reviewer"


def test_in_a_library_a_builder_reviews_only_other_features(quick_gate, vic, wes):
    tree = Tree.launched([1], [2]).make_public()
    built = {}
    for helper in (vic, wes):
        (cell,) = tree.rows(Cell, id__in=helper.take(roles=["builder"]).card.bases)
        assert helper.answer(code(int(cell.subject[3]))).status == "accepted"
        built[helper] = cell.feature
    (review,) = tree.rows(Cell, id__in=vic.take(roles=["reviewer"]).card.bases)
    assert review.feature == built[wes] and vic.answer(REVIEW).status == "accepted"
    assert vic.why(roles=["reviewer"]) == "other_role" and wes.take(roles=["reviewer"])


def test_a_member_is_held_to_it_by_page_and_when_answering_but_only_in_public(build):
    build.until("tester").add("max")
    member = Helper("max")
    member.card = next_card(build.project, member.person)
    member.answer()
    member.card = build.card
    build.make_public()
    assert "CleanTitleBee/bee.js" not in next_card(build.project, member.person).text
    with pytest.raises(Refused, match="the card asks for bees/TasksScreenBee"):
        member.hand_in({BEE: FILES[BEE]})
    build.act("make_private")
    assert member.answer(ANSWERS["builder"]).status == "accepted"


def test_an_owner_alone_in_public_finishes_and_both_registry_and_report_say_how(listed):
    listed.until("publish")
    doubled = [each.get("also") for each in entries(listed.project, "answer.submitted")]
    assert doubled == [None, None, None, ["tester"], ["builder", "tester"]]
    with in_projects(listed.project.id):
        assert _independence(Release.objects.get()).startswith("One person handed in")
