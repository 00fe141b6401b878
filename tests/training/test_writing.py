import pytest

from apps.beehub.models import Artifact
from apps.cells.models import Answer
from apps.evidence.exporting import faults_in
from apps.projects.models import Project
from tests.skills.samples import DARTS, RULE
from tests.swarm.building import Page, edited
from tests.training.teaching import NEEDS_DARTS, WRITTEN, press, states, upload, url_of


@pytest.fixture
def lacking(build):
    return build.until("architect", scout=NEEDS_DARTS)


def is_for_the_design(card):
    return card.skill.startswith("architect ")


@pytest.mark.slow
@pytest.mark.parametrize("plan", [{}, edited("plan.json", knowHow={"money": "Amounts"})], ids=["none", "covered"])
def test_an_app_that_needs_no_new_skill_takes_five_pastes(build, plan):
    assert len(build.until("live", scout=plan).rows(Answer)) == 5


def test_the_owner_is_told_of_the_extra_paste_before_approving(build):
    assert "takes one more paste" in build.until("approve", scout=NEEDS_DARTS).page(build.admin_url).text


@pytest.mark.slow
def test_a_missing_skill_is_written_and_adopted_before_the_design(lacking):
    assert "How a game of 501 is scored" in lacking.card.text
    assert lacking.paste(WRITTEN).status == "accepted"
    assert (lacking.next, lacking.card) == ("skill", None)
    assert url_of(lacking) in lacking.page(lacking.admin_url).links
    assert RULE in lacking.page(url_of(lacking)).text
    press(lacking, "adopt_skill")
    assert RULE in lacking.card.text
    (tests,) = lacking.until("live").rows(Artifact, path__endswith="tests.json")
    assert (tests.skill.endswith(", darts-scoring 1 (own)"), len(lacking.rows(Answer))) == (True, 6)
    assert faults_in(Project.objects.all()) == []


def test_a_written_skill_can_be_sent_back_with_words(lacking):
    lacking.paste(WRITTEN)
    refused = [Page(press(lacking, "adopt_skill", words="We play 301")), Page(press(lacking, "return_skill"))]
    assert [(page.status, page.boxes["words"]) for page in refused] == [(400, "We play 301"), (400, "")]
    press(lacking, "return_skill", words="We play 301")
    assert ("We play 301" in lacking.card.text, RULE in lacking.card.text) == (True, True)
    lacking.paste(WRITTEN)
    assert states(lacking) == ["declined", "offered"]


@pytest.mark.slow
@pytest.mark.parametrize("way", ["skip_skill", "decline_skill", "upload"])
def test_the_design_goes_ahead_without_a_written_skill(lacking, way):
    if way == "decline_skill":
        lacking.paste(WRITTEN)
    upload(lacking, DARTS) if way == "upload" else press(lacking, way)
    assert (is_for_the_design(lacking.card), RULE in lacking.card.text) == (True, way == "upload")


@pytest.mark.slow
def test_a_skill_that_is_too_long_goes_back_to_its_writer(lacking):
    answer = lacking.paste({"skill.json": {"description": "Darts", "points": ["Throw. " * 60] * 20}})
    assert ("too long for a card" in answer.problems[0], states(lacking)) == (True, [])
    assert "too long for a card" in lacking.card.text


@pytest.mark.slow
def test_an_uploaded_skill_that_is_too_long_is_shortened_and_its_owner_is_told(lacking):
    page = upload(lacking, DARTS + "- Throw a dart.\n" * 700 + "- The last word")
    assert page.text.count("A card has room for only the first") == 2
    assert (RULE in lacking.card.text, "The last word" in lacking.card.text) == (True, False)
