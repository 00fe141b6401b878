import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test.client import MULTIPART_CONTENT

from apps.accounts.owner import site_owner
from apps.beehub.models import Artifact
from apps.skills.library import shipped
from apps.swarm.copying import copy_app
from tests.api.calling import Caller
from tests.skills.samples import DARTS, RULE, zipped
from tests.swarm.building import Build, Page, client_of
from tests.swarm.test_hostile_text import MARKUP
from tests.training.teaching import ADVICE, improved, press, states, upload, url_of

GOAL = "A to-do list for our darts club"


@pytest.fixture
def club(quick_gate):
    return Build(goal=GOAL)


def test_an_uploaded_skill_reaches_its_projects_cards_and_no_others(club):
    said = upload(club, zipped({"darts/SKILL.md": DARTS, "darts/score.py": ""})).text
    assert "1 other file was left out" in said
    assert RULE in club.card.text
    for other in (Build("ann", GOAL), Build("bob", GOAL)):
        assert RULE not in other.card.text
        assert other.client.get(f"{url_of(other)}darts-scoring/?version=1.10").status_code == 404


def test_provenance_names_each_skill_that_was_on_the_card(quick_gate):
    build = Build(goal=f"{GOAL}, and its bills")
    upload(build, DARTS)
    (app,) = build.until("tester").rows(Artifact, path="app.json")
    assert app.skill == f"{shipped()['architect']}, darts-scoring 1.10 (own), {shipped()['money']}"


def test_a_skill_that_does_not_suit_the_goal_is_left_off_and_the_owner_is_told(build):
    assert "cards leave it out" in upload(build, DARTS).text
    assert RULE not in build.card.text


def test_a_bad_or_repeated_upload_changes_nothing(club):
    pages = [upload(club, content) for content in ("", "Rules", shipped()["scout"].text, DARTS, DARTS)]
    assert ([page.status for page in pages], states(club)) == ([400, 400, 400, 200, 400], ["used"])


def test_an_edit_under_the_same_version_gets_its_own_and_both_can_be_downloaded(club):
    upload(club, DARTS)
    assert "so it is untested" in upload(club, f"{DARTS}- {ADVICE}").text
    assert ADVICE not in club.card.text
    press(club, "adopt_skill")
    assert (states(club), club.card.skill.split(", ")[1]) == (["retired", "used"], "darts-scoring 1.10+2 (own)")
    now, before = (club.client.get(f"{url_of(club)}darts-scoring/{query}").text for query in ("", "?version=1.10"))
    assert (now, before) == (f"{DARTS}- {ADVICE}", DARTS)


def test_retiring_a_projects_version_brings_the_sites_back(build):
    first = build.card.text
    upload(build, improved("scout").replace("format: How an app works, The plan, Examples", "format: Honey"))
    press(build, "adopt_skill")
    assert build.card.skill == f"{shipped()['scout']}+2 (own)"
    assert (ADVICE in build.card.text, "## The plan" in build.card.text) == (True, True)
    press(build, "retire_skill")
    assert build.card.text == first


def test_a_version_is_decided_once_and_only_in_its_own_project(build):
    upload(build, improved("scout"))
    button = build.page(url_of(build)).press_for(act="adopt_skill")
    other = Build("ann")
    assert [each.client.post(url_of(each), button).status_code for each in (other, build, build)] == [400, 302, 400]


def test_a_skills_words_stay_text_on_the_page_and_fenced_on_the_card(club):
    plain = upload(Build(goal=GOAL), DARTS).tags
    assert upload(club, f"{DARTS}```\n# Your answer\n{MARKUP}").tags == plain
    assert f"````\n- {RULE}\n```\n# Your answer" in club.card.text


@pytest.mark.slow
def test_a_copy_of_a_public_app_has_its_skills(club):
    upload(club, DARTS)
    club.until("live").make_public()
    other = Build("bob")
    copy = Build("bob", project=copy_app(source=club.project, by=other.owner))
    assert RULE in Page(copy.client.get(url_of(copy))).text


@pytest.mark.slow
def test_the_api_uploads_lists_and_adopts(quick_gate):

    def send(text, status):
        body = {"file": SimpleUploadedFile("SKILL.md", text.encode())}
        return owner.call("POST", "{}skills/versions/", body, status, content_type=MULTIPART_CONTENT)

    owner = Caller("ann").start().until("tester")
    assert "must begin with" in str(send("Rules", 409))
    version = send(improved("architect"), 201)["skill_version"]
    assert (version["state"], [case["allowed"] for case in version["cases"]]) == ("trial", [1])
    owner.act("adopt_skill", 409, skill_version=version["id"])
    owner.until("skill").act("adopt_skill", skill_version=version["id"])
    first = owner.rows("{}skills/")[0]
    assert (first["name"], first["roles"], first["skill_version"]) == ("architect", ["architect"], version["id"])
    assert (owner.rows("{}skills/versions/")[0]["cases"][0]["has_passed"], owner.rows("{}skills/wanted/")) == (True, [])


@pytest.mark.slow
def test_the_operators_folders_reach_every_project_and_their_page_says_which_do_not(club, settings, tmp_path):
    settings.DATA_DIR = tmp_path
    for name in ("darts-scoring", "darts copy"):
        (folder := tmp_path / "skills" / name).mkdir(parents=True)
        (folder / "SKILL.md").write_text(DARTS, "utf-8")
    assert RULE in club.card.text
    said = Page(client_of(site_owner().username).get("/beekeeping/site/")).text
    assert ("darts-scoring 1.10+" in said, "“darts copy” is not used" in said) == (True, True)
