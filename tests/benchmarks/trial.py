"""Ordinary requests, each followed by a change, carried through the real pages, reader and gate.

tests/trial/NAME/N.txt answers card N, whose cells are in cards.json. The answers are recordings, model-written and
unedited. Where one is missing, its card is written beside it. The owner approves whatever is put to them, and gives up
on what is stuck. Set WAGGLE_TRIAL to a data folder to carry on from an earlier run, or to serve the apps afterwards,
and WAGGLE_TRIAL_ONLY to some of the requests' names. A checks.json is a model's verdict from a browser.
"""

import json
import os
import statistics
from collections import defaultdict
from pathlib import Path

TRIAL = Path(__file__).parents[1] / "trial"
REQUESTS = json.loads((TRIAL / "requests.json").read_text("utf-8"))["requests"]
HELD_OUT = list(REQUESTS)[-4:]


def carry(folder, request, owner="owner"):
    """As far as the recordings go."""
    from apps.cells.models import Answer, Cell
    from apps.governance.models import Decision
    from apps.projects.models import Project
    from apps.skills.fitting import tokens_in
    from apps.swarm.cards import card_holding
    from apps.swarm.verdicts import inspect_all
    from tests.swarm.building import Build

    earlier = Project.objects.filter(goal=request["goal"], memberships__user__username=owner).first()
    build = Build(owner, request["goal"], earlier)
    folder.mkdir(parents=True, exist_ok=True)
    index = folder / "cards.json"
    cards = json.loads(index.read_text()) if index.exists() else []
    while True:
        inspect_all()
        asked, number = build.rows(Decision, kind="plan.corrected"), len(build.rows(Answer)) + 1
        if (state := build.next) in ("approve", "publish"):
            assert build.press({"meant": "on"}, act=state).status_code == 302
        elif state == "live" and not asked and "change" in request:
            build.press({"words": request["change"]}, act="correct")
        elif state in ("card", "dispute") and (folder / f"{number}.txt").exists():
            card = card_holding(build.project, cards[number - 1])
            build.paste((folder / f"{number}.txt").read_text("utf-8"), card=card.id, model="Claude (recording)")
        else:
            break
    if state in ("card", "dispute"):
        (folder / f"{number}.card").write_text(build.card.text, "utf-8")
        labels = [cell.label for cell in build.rows(Cell, id__in=build.card.bases)]
        index.write_text(json.dumps([*cards[: number - 1], labels]) + "\n")
    kinds = {str(cell.id): cell.kind for cell in build.rows(Cell)}
    pastes = [
        {
            "role": "repair" if "repair" in map(kinds.get, each.card.bases) else each.card.role,
            "change": bool(asked) and each.created > asked[0].at,
            "accepted": each.status == "accepted",
            "card": tokens_in(each.card.text),
            "answer": tokens_in(each.text),
        }
        for each in build.rows(Answer)
    ]
    print(
        folder.name,
        state,
        f"/a/{build.project.slug}/",
        *(each["role"] + "!" * (not each["accepted"]) for each in pastes),
    )
    return {"build": build, "built": bool(asked), "changed": bool(asked) and state == "live", "pastes": pastes}


def figures(results):
    first_tries = defaultdict(list)
    for result in results.values():
        for earlier, paste in zip([None, *result["pastes"]], result["pastes"], strict=False):
            if earlier is None or earlier["accepted"]:
                first_tries[paste["role"]].append(paste["accepted"])
    counts = {
        phase: {name: sum(each["change"] == change for each in result["pastes"]) for name, result in results.items()}
        for phase, change in (("build", False), ("change", True))
    }
    pastes = [paste for result in results.values() for paste in result["pastes"]]
    return {
        "built_in_8_pastes": sum(each["built"] and counts["build"][name] <= 8 for name, each in results.items()),
        "changed": sum(each["changed"] for each in results.values()),
        "pastes": counts,
        "median_pastes": {phase: statistics.median(each.values()) for phase, each in counts.items()},
        "first_try": {role: f"{sum(tries)}/{len(tries)}" for role, tries in first_tries.items()},
        **{f"largest_{what}": max((each[what] for each in pastes), default=0) for what in ("card", "answer")},
    }


def run(scratch):
    from apps.cli.main import set_up

    set_up(Path(os.environ.get("WAGGLE_TRIAL", scratch)), "testserver")
    chosen = os.environ.get("WAGGLE_TRIAL_ONLY", "").split() or REQUESTS
    results = {name: carry(TRIAL / name, REQUESTS[name]) for name in chosen}
    groups = {"tuned": results.keys() - HELD_OUT, "held_out": results.keys() & HELD_OUT}
    return {group: figures({name: results[name] for name in sorted(names)}) for group, names in groups.items() if names}
