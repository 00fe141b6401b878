import json

from django.test import Client

from apps.beehub.models import Artifact
from apps.cells.models import Answer, Cell
from apps.evidence.exporting import faults_in
from apps.hives.models import Release
from apps.registry.models import Entry
from apps.review.models import Inspection
from apps.swarm.pipeline import advance
from apps.swarm.progress import Progress
from tests.swarm.building import ANSWERS, BEE, CONTRACT, FILES, SCREEN, TESTS, Build, edited, replanned


def test_five_pastes_and_two_approvals_put_an_app_live_through_the_real_gate(db):
    build = Build().until("publish")
    slug = build.project.slug
    assert len(build.rows(Answer)) == 5
    assert build.page(f"/preview/{slug}/").status == 200
    assert Client().get(f"/a/{slug}/").status_code == 404

    build.press(act="publish")

    assert Client().get(f"/a/{slug}/").status_code == 200
    assert f"http://testserver/a/{slug}/" in build.client.get(f"/p/{slug}/").text
    assert build.files.keys() == FILES.keys()
    assert faults_in([build.project]) == []


def test_the_page_shows_the_card_and_polls_only_while_checking(build):
    response = build.client.get(build.bee_url)
    assert "hx-get" not in response.text
    assert build.page(build.bee_url).boxes["card"] == build.card.text
    assert "A private to-do list" in build.card.text
    build.hand_in(ANSWERS["scout"])
    assert "hx-get" in build.client.get(build.bee_url).text


def test_nothing_is_built_before_the_plan_is_approved(build):
    build.until("approve")
    assert build.card is None
    assert [cell.kind for cell in build.rows(Cell)] == ["plan"]


def test_advancing_again_changes_nothing_at_any_stage(build):
    def everything():
        cells = [(cell.id, cell.status, cell.basis, cell.feedback) for cell in build.rows(Cell)]
        return cells, build.rows(Inspection), build.rows(Release), Entry.objects.count(), build.card

    for stage in ("scout", "approve", "architect", "tester", "builder", "reviewer", "publish", "live"):
        build.until(stage)
        before = everything()
        advance(build.project)
        assert everything() == before, stage


def test_an_artifact_names_its_skill_model_and_contributor(build):
    build.paste(ANSWERS["scout"], model="Model A")
    (plan,) = build.rows(Artifact, path="plan.json")
    assert (plan.origin, plan.skill, plan.model) == ("card", build.rows(Answer)[0].card.skill, "Model A")
    assert plan.skill.startswith("scout 1.")
    assert (plan.contributor, plan.version) == (build.owner, 1)


def test_files_from_two_answers_are_each_credited_to_their_own_model(build):
    build.until("builder").paste({BEE: FILES[BEE], SCREEN: "export default class {"}, model="Model A")
    build.paste({"style.css": "main { margin: 0; }", SCREEN: "export default class { a b }"}, model="Model B")
    build.paste({SCREEN: FILES[SCREEN]}, model="Model C")
    models = {each.path: each.model for each in build.rows(Artifact)}
    assert (models[BEE], models["style.css"], models[SCREEN]) == ("Model A", "Model B", "Model C")


def test_a_change_leaves_the_live_app_alone_and_rebuilds_only_what_it_touches(build):
    build.until("live").press({"words": "Call it Chores"}, act="correct")
    assert "Call it Chores" in build.card.text
    build.until("publish", scout=edited("plan.json", name="Chores"))
    assert "My tasks" in Client().get(f"/a/{build.project.slug}/").text
    assert [each.card.role for each in build.rows(Answer)[5:]] == ["scout", "builder", "reviewer"]

    build.press(act="publish")

    assert "Chores" in Client().get(f"/a/{build.project.slug}/").text
    assert [each.version for each in build.rows(Artifact, path="plan.json")] == [1, 2]
    assert len(build.rows(Artifact, path=BEE)) == 1


def test_a_change_that_alters_no_file_makes_no_new_release(build):
    build.until("live").press({"words": "Is it private?"}, act="correct")
    build.until("live")
    assert len(build.rows(Release)) == 1


def test_a_changed_contract_has_its_tests_and_bee_written_again(build):
    build.until("publish").press({"words": "Be exact"}, act="correct")
    assert Progress(build.project).unpublished is None
    build.until(
        "tester", scout=replanned("Exact"), architect=edited(CONTRACT, rules=["White space at both ends is removed."])
    )
    build.until("builder")
    assert build.cell("bee").status == "open"


def test_a_bee_that_the_design_drops_loses_its_cells_and_files(build):
    build.until("publish").press({"words": "Keep titles as typed"}, act="correct")
    dance = json.loads(FILES["dances/AddTaskDance.dance.json"].replace("steps.clean", "input"))
    design = {CONTRACT: {"delete": True}, "dances/AddTaskDance.dance.json": dance | {"steps": dance["steps"][1:]}}
    build.until("publish", scout={"examples/blank.json": {"delete": True}}, architect=design)
    assert (build.cell("tests").status, build.cell("bee").status) == ("dropped", "dropped")
    assert not build.files.keys() & {BEE, TESTS, CONTRACT, "examples/blank.json"}


def test_a_sentence_typed_before_signing_in_is_kept(db, client):
    response = client.post("/create/", {"goal": "A rota for the allotment"})
    assert response.url == "/accounts/login/?next=/create/"
    signup = {"username": "ann", "password1": "a long passphrase", "next": "/create/"}
    assert "A rota for the allotment" in client.post("/accounts/signup/", signup, follow=True).text
