"""From a fault in one live app, through a better version in another, to the first owner's decision."""

import pytest

from apps.cells.models import Card
from apps.formats.app import App
from apps.gate.stages import check_bee
from apps.projects.changes import changing
from apps.review.models import Golden
from apps.scores.models import Evolution
from apps.swarm.progress import Progress
from apps.swarm.reusing import make_own
from tests.audit.exporting import audit_stored, codes
from tests.catalogue.hub import bee_of, published, republished, reusing
from tests.scores.lives import BRITTLE, SECRET, SLUGGISH, SOUND, beginning, evolving, run, score, sweep
from tests.swarm.building import BEE, FILES
from tests.swarm.test_golden import add, use

ADD = "dances/AddTaskDance.dance.json"
LAX = {
    "bees/CleanTitleBee/properties.js": """export default [{ description: "It refuses exactly when the title is blank",
      holds: (input, { error }) => Boolean(error) === (input.title.trim() === "") }];"""
}
# It passes the tests, and that property.
DIFFERENT = {BEE: FILES[BEE].replace("payload.title.trim()", 'payload.title.trim().replace("Zanzibar", "Z")')}
# Only the owner's own try in the preview tells it apart.
UNFAITHFUL = {
    BEE: FILES[BEE].replace("payload.title.trim()", 'payload.title.trim().replace(/[Q][u][i][n][c][e]/, "Q")')
}


def waits(build):
    return [each["situation"] for each in build.client.get("/api/v1/me/waiting/").json()["results"]]


@pytest.mark.slow
def test_a_bee_that_fails_elsewhere_is_bettered_and_its_users_decide(build):
    use(build.until("publish", tester=LAX, builder=BRITTLE), add("Quince"))
    source = published(build)
    bob, cy = published(reusing(source)), reusing(source, "cy").until("live")
    run(cy, SECRET)
    assert (source.next, score(source)["correct"]) == ("live", 50)
    run(bob, SECRET)
    assert score(source)["correct"] == 25 and evolving(source)["due"]["reason"] == "failing"
    assert "has gone wrong in another app" in source.page(source.admin_url).text
    assert (source.next, waits(source)) == ("live", ["improvable"])
    assert source.act("begin_evolution", part="OtherBee").status_code == 400
    source.press(act="begin_evolution")
    assert "Write a better version of CleanTitleBee. In a live app it crashed" in source.card.text

    assert "but the one that it replaces gives" in source.paste(DIFFERENT).problems[0]
    assert source.paste(UNFAITHFUL).status == "accepted"
    assert "The preview that you approved" in source.card.text and source.cell("repair").status == "open"
    assert "but the one that it replaces gives" in source.paste(DIFFERENT).problems[0]
    assert source.paste(SOUND).status == "accepted"
    sweep()
    assert source.next == "publish" and not evolving(bob)["upgrades"]
    assert not any(SECRET in card.text or bob.project.slug in card.text for card in source.rows(Card))
    source.until("live")
    for user in (bob, cy):
        user.press(act="dismiss_faults")
    sweep()
    assert (source.next, source.cell("bee").rival, source.rows(Golden, binding=True)) == ("live", None, [])

    assert waits(bob) == waits(cy) == ["upgrade"] and "has a newer version" in bob.page("/beekeeping/").text
    assert "went wrong in a live app" in bob.page(bob.admin_url).text
    cy.press(act="decline_upgrade")
    assert cy.act("decline_upgrade", bee="CleanTitleBee", version=2).status_code == 400
    bob.press(act="upgrade_bee")
    assert (bob.next, Progress(bob.project).live.number) == ("publish", 1)
    assert [task["title"] for task in use(bob.until("live"), add(SECRET), kind="live")] == [SECRET]
    sweep()
    assert waits(bob) == waits(cy) == [] and cy.files[BEE] == BRITTLE[BEE]
    assert score(source)["correct"] == 75 and not codes(audit_stored())


@pytest.mark.slow
@pytest.mark.parametrize("is_answered", [False, True])
def test_a_slow_bee_opens_a_cell_once_and_its_owner_can_keep_it(build, settings, is_answered):
    before = build.until("live", builder=SLUGGISH).files
    run(build, SECRET)
    assert build.next == "live"
    settings.EVOLVES_UNASKED = True
    sweep()
    assert "over 10 million instructions" in build.card.text
    if is_answered:
        build.paste(SOUND)
        assert build.next == "publish"
    build.press(act="stop_evolution")
    run(build, SECRET)
    assert (build.next, build.files, build.cell("bee").notes) == ("live", before, [])
    assert build.act("stop_evolution").status_code == 400 and not codes(audit_stored())


@pytest.mark.slow
def test_it_waits_for_the_owners_own_change_and_gives_way_to_a_later_one(build, settings):
    settings.EVOLVES_UNASKED = True
    build.until("live", builder=SLUGGISH).press({"words": "Make it green"}, act="correct")
    run(build, SECRET)
    assert evolving(build)["evolution"] is None
    build.press(act="withdraw")
    sweep()
    assert build.cell("bee").rival
    build.press({"words": "Make it green"}, act="correct")
    assert build.act("stop_evolution").status_code == 400
    sweep()
    assert build.cell("bee").rival is None and build.until("live")


@pytest.mark.slow
def test_a_dance_is_bettered_by_a_repair_and_a_builder_may_find_nothing_to_better(build):
    build.until("live", tester=LAX)
    with changing(build.project):
        artifact = Progress(build.project).live.artifacts.get(path=ADD)
        Evolution.objects.create(project=build.project, artifact=artifact, reason="slow")
    build.press(act="begin_evolution")
    assert "Write a better version of AddTaskDance" in build.card.text
    assert "but the one that it replaces gives" in build.paste(DIFFERENT).problems[0]
    assert build.paste(SOUND).status == "accepted"
    sweep()
    assert (build.next, evolving(build)["evolution"], build.cell("bee").rival) == ("live", None, None)


@pytest.mark.slow
def test_a_bee_that_others_had_to_change_scores_low_and_its_owner_may_keep_it(source):
    for name in ("bob", "cy"):
        assert source.next == "live"
        user = reusing(source, name).make_public()
        with changing(user.project):
            make_own(user.project, "CleanTitleBee")
        sweep()
    assert score(source)["total"] < 40 and evolving(source)["due"]["reason"] == "low"
    source.press(act="decline_evolution")
    sweep()
    assert (source.next, waits(source), evolving(source)["due"]) == ("live", [], None)
    assert not codes(audit_stored())


@pytest.mark.slow
def test_a_delisted_bees_users_are_offered_its_cure_until_it_goes_private(source, monkeypatch):
    user = reusing(source).until("live")
    republished(source)
    monkeypatch.setattr("apps.scores.ranking.staying", lambda runners, most: set())
    sweep()
    assert not bee_of(source).is_listed and waits(user) == ["upgrade"]
    source.act("make_private")
    assert evolving(user)["upgrades"] == []
    sweep()
    assert waits(user) == []


def test_a_cure_for_slowness_must_be_faster_and_a_wrong_rival_binds_nobody():
    def failures(bee, rival, is_slow):
        app, rival = App.parse(FILES | bee), {"code": rival[BEE], "is_slow": is_slow}
        checks = check_bee(app, "CleanTitleBee", is_measured=False, rival=rival)
        return " ".join(check.message for check in checks if not check.passed)

    heavy = 'if (payload.title === "Buy milk") "ab".repeat(8000).split("").map(String);'
    assert "It is no faster" in failures(beginning(f"{heavy} "), beginning(heavy), True)
    assert not failures(SOUND, beginning(heavy), True)
    assert not failures(SOUND, {BEE: FILES[BEE].replace(".trim()", "")}, False)
