import json

import pytest

from apps.councils.models import Run
from apps.councils.turns import answer_turn, card_of, open_turns
from apps.deliberation.folders import shipped
from apps.memory.models import Recollection
from tests.councils.sitting import Sitting
from tests.swarm.building import Build, Page, build, quick_gate

__all__ = ["build", "quick_gate"]

CASES = "What is 2 and 2? => 4\nWhat is 3 and 3? => 6\nWhat is 4 and 4? => 8"
EDITORS_TURN = json.loads(shipped("self-improving").files["script.json"])["editor"][0]


def press(council, typed=None, **button):
    url = f"{council.url}charter/"
    return council.build.client.post(url, council.build.page(url).press_for(**button) | (typed or {}))


def charter(council):
    return council.build.client.get(f"{council.api}charter/").json()


def sit_trials(build, *, helps):
    """Seats that are right only with the new item of the playbook, or only without it."""
    for run in build.rows(Run, ended=None, readers="owner"):
        while turn := open_turns(run).first():
            card = card_of(run, turn)
            assert not any(word in card for word in ("!patch", "!remember", "What you recall"))
            topic = 2 * int(run.question[8]) if ("item:second-route" in card) == helps else 0
            answer_turn(
                run=run, turn=turn, by=build.owner, text=f"!propose #{topic} ^1\n!remember outcome {run.question}"
            )


def test_the_rules_answer_what_they_can_and_the_owner_the_rest(build):
    council = Sitting.start(build, package="incident-response", filler="script")
    assert [text.rpartition(" ")[2] for text in council.said("result")] == ["(rule)", "(unclassified_action)"]
    page = build.page("/beekeeping/")
    assert all(
        words in page.text for words in ("deploy prod/api", "release-manager", "Anywhere in “prod”, for 15 minutes")
    )
    build.client.post(build.admin_url, page.press_for(approved="yes") | {"scope": "resource"})
    assert "fixer-db may deploy prod/api" in council.said("result")[-1]
    assert council.run.ending["topic"] == "roll-back"


@pytest.mark.slow
def test_lasting_memories_reach_later_runs_of_the_project_and_no_others(build):
    def first_card(build, **typed):
        return Sitting.start(build, package="memory-guild", **typed).cards[0]

    Sitting.start(build.until("approve").make_public(), package="memory-guild", filler="script")
    council = Sitting.start(build, package="memory-guild")
    council.paste(
        *[
            f"!propose #a ^1\n!remember {each}"
            for each in ("note OWN", "note BRIEF", "observation FORK", "observation LORE")
        ]
    )
    press(council, {"words": "TAUGHT", "identity": "charter"}, act="teach_council")
    assert [each.text for each in build.rows(Recollection)] == ["OWN", "LORE", "TAUGHT"]
    card = first_card(build)
    assert all(word in card for word in ("OWN", "LORE", "TAUGHT"))
    assert "LORE" not in first_card(build, readers="project") + first_card(Build("bob"))
    press(council, act="forget_council_note", note=str(build.rows(Recollection)[1].id))
    assert "LORE" not in first_card(build)


@pytest.mark.slow
@pytest.mark.parametrize("helps", [True, False])
def test_a_patch_is_guarded_judged_recorded_and_adopted_only_if_it_passes(build, helps):
    council = Sitting.start(build, package="self-improving")
    council.paste("!propose #a ^1", EDITORS_TURN.replace("Reach", "HELDOUT-7F3A"), EDITORS_TURN)
    assert "proposed 2 edits" in build.page(council.url).text
    assert [each["refusal"] for each in charter(council)["edits"]] == ["contamination", ""]
    short = Page(press(council, {"words": "Why? => 1", "filler": "cards"}, act="judge_patch"))
    assert (short.status, "Why? => 1" in short.boxes.values()) == (400, True)
    press(council, {"words": CASES, "filler": "cards"}, act="judge_patch")
    assert press(council, {"adopt": "yes"}, adopt="no").status_code == 400
    press(council, adopt="no")
    assert press(council, {"words": CASES, "filler": "cards"}, act="judge_patch").status_code == 302
    sit_trials(build, helps=helps)
    assert press(council, {"adopt": "yes"}, adopt="no").status_code == (302 if helps else 400)
    if not helps:
        press(council, adopt="no")
    first, second = charter(council)["lineage"]
    assert (second["parent"], second["is_head"], second["scores"]["right"]["value"]) == (first["id"], helps, 3 * helps)
    editors = Sitting.start(build, package="self-improving").cards[2]
    assert ("item:second-route" in editors, "Adopted (right 0 to 3" in editors) == (helps, helps)
    assert "What is" not in editors
