import json

import pytest

from apps.beehub.models import Artifact
from apps.cells.models import Cell
from apps.evidence.exporting import faults_in
from apps.projects.models import Project
from apps.swarm.kits import kit_for
from apps.swarm.progress import Progress
from apps.training.models import Case
from tests.dispatch.asking import Helper
from tests.goals.growing import Tree, code
from tests.swarm.building import ANSWERS, BEE, FILES, HIDDEN, MISLABELLED_SCREEN, TESTS, UNTRIMMED_BEE, edited
from tests.swarm.test_weak_tests import LONGHAND, WEAK, weakly_tested
from tests.training.teaching import ADVICE, improved, press, states, upload, url_of

pytestmark = pytest.mark.slow

_EXAMPLES = json.loads(FILES[TESTS])["examples"]
WRONG_TESTS = {TESTS: {"examples": [*_EXAMPLES, _EXAMPLES[0] | {"description": "Odd", "input": {"title": "Other"}}]}}


def answer_trials(build, **instead):
    while build.next == "card":
        assert ADVICE in build.card.text
        build.paste(ANSWERS[build.card.role] | instead)


@pytest.mark.parametrize("name", ["scout", "architect", "tester", "builder", "ui-design", "reviewer"])
def test_a_new_version_does_finished_work_again_and_then_waits_for_the_owner(build, name):
    files, artifacts = build.until("live").files, build.rows(Artifact)
    upload(build, improved(name))
    assert {stage.state for stage in Progress(build.project).stages} == {"done"}
    assert "adopt_skill" not in str(build.page(url_of(build)).presses)
    answer_trials(build)
    assert (states(build), build.next) == (["offered"], "skill")
    assert {case.has_passed for case in build.rows(Case)} == {True}
    press(build, "adopt_skill")
    assert (states(build), build.next, build.files, build.rows(Artifact)) == (["used"], "live", files, artifacts)
    assert faults_in(Project.objects.all()) == []


@pytest.mark.parametrize(
    ("name", "wrong"), [("builder", UNTRIMMED_BEE), ("ui-design", MISLABELLED_SCREEN), ("tester", WRONG_TESTS)]
)
def test_a_version_that_does_worse_cannot_be_adopted(build, name, wrong):
    files = build.until("live").files
    upload(build, improved(name))
    button = build.page(url_of(build)).press_for(act="decline_skill")
    answer_trials(build, **wrong)
    assert (states(build), build.next, build.files) == (["worse"], "live", files)
    assert build.client.post(url_of(build), button | {"act": "adopt_skill"}).status_code == 400
    press(build, "retry_skill")
    answer_trials(build)
    assert states(build) == ["offered"]


def test_a_case_may_take_as_many_answers_as_it_first_did(build):
    build.until("builder").paste(ANSWERS["builder"] | UNTRIMMED_BEE)
    upload(build.until("live"), improved("builder"))
    for files, state in ((UNTRIMMED_BEE, "trial"), (UNTRIMMED_BEE, "worse")):
        build.paste(files)
        assert states(build) == [state]


def test_a_trial_shows_neither_the_earlier_answer_nor_hidden_tests(build):
    build.until("live", builder={BEE: f"// As it was first written\n{FILES[BEE]}"})
    upload(build, improved("builder"))
    shown = build.card.text + str(kit_for(card=build.card, by=build.owner).slots)
    assert [each for each in ("As it was first written", *HIDDEN) if each in shown] == []


def test_the_projects_own_work_keeps_the_old_version_meanwhile(build):
    upload(build.until("publish"), improved("builder"))
    assert build.press(act="publish").status_code == 302
    build.press({"words": "Call it Chores"}, act="correct")
    build.until("skill", scout=edited("plan.json", name="Chores"))
    assert [each for each in build.rows(Artifact) if "(own)" in each.skill] == []


def test_one_skill_is_on_trial_at_a_time_and_a_newer_upload_takes_its_place(build):
    upload(build.until("live"), improved("builder", "Hurry."))
    assert upload(build, improved("tester")).status == 400
    stale = build.card
    upload(build, improved("builder"))
    assert build.hand_in(ANSWERS["builder"], card=stale.id).status_code != 302
    assert (states(build), ADVICE in build.card.text) == (["declined", "trial"], True)
    press(build, "decline_skill")
    assert (build.next, build.rows(Cell, status="open")) == ("live", [])


def test_a_librarys_bees_are_golden_cases_too(quick_gate):
    (tree := Tree.launched([1, 2], [3, 4])).finish().press(act="publish_library")
    upload(tree, improved("builder"))
    cells = tree.rows(Cell, status="open")
    for cell in cells:
        tree.accept(cell.label, code(int(cell.subject[3:-3])))
    press(tree, "adopt_skill")
    assert (len(cells), states(tree), tree.next) == (3, ["used"], "live")


@pytest.mark.parametrize(("files", "state"), [({}, "offered"), (UNTRIMMED_BEE, "worse")])
def test_volunteers_are_dealt_a_trial_like_any_work(build, files, state):
    upload(build.until("live").make_public(), improved("builder"))
    for name in ("bob", "cat"):
        if build.next == "card":
            Helper(name).take(build).answer(ANSWERS["builder"] | files)
    assert (states(build), faults_in(Project.objects.all())) == ([state], [])


@pytest.mark.parametrize("name", ["builder", "ui-design"])
def test_weak_tests_neither_fail_a_builders_trial_nor_are_told_to_it(build, name):
    weakly_tested(build)
    for _try in range(3):
        build.paste(WEAK)
    build.press(act="accept_tests")
    upload(build.until("live"), improved(name))
    answer_trials(build, **LONGHAND)
    assert [case.problems for case in build.rows(Case) if case.problems] == [] and states(build) == ["offered"]
