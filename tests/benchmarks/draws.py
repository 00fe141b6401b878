"""The CPU time and bytes of a draw among three roles and six branches, and the CPU time of auditing it."""

import json
import time

from apps.audit.entries import Entry
from apps.chance import beacon
from apps.chance.replays import Draws
from apps.cli.options import set_up
from tests.chance.rounds import ROUNDS

DRAWS = 3000
BRANCHES = dict.fromkeys("123456", 4)
OFFERS = {"builder": BRANCHES, "tester": BRANCHES, "guard": {"1": 1}}


def ms_each(work, items):
    began = time.process_time()
    for item in items:
        work(item)
    return round((time.process_time() - began) * 1000 / len(items), 2)


def run(scratch):
    set_up(scratch / "data")
    from apps.accounts.models import User
    from apps.draws.branches import note_outcome
    from apps.draws.drawing import draw
    from apps.projects.changes import changing, create_project, record
    from apps.registry.models import Body

    owner = User.objects.create(username="ann")
    project = create_project(goal="A library", by=owner)
    with changing(project):
        for branch in [*BRANCHES] * 30:
            record(project, "cell.checked", branch=branch)
            note_outcome(project, branch, is_won=False)
        figures = {"draw_ms": ms_each(lambda _each: draw(project, owner.pk, OFFERS), range(DRAWS))}
    bodies = Body.objects.filter(entry__chain=project.id, entry__kind__in=Draws.kinds).order_by("entry__number")
    rows = list(bodies.values_list("entry__number", "entry__kind", "entry__at", "text"))
    entries = [Entry(project.id, number, kind, at, json.loads(text)) for number, kind, at, text in rows]
    replay, findings = Draws(), []
    figures["replay_ms"] = ms_each(lambda entry: findings.extend(replay.fold(entry)), entries)
    figures["round_ms"] = ms_each(lambda each: beacon.has_signed(*each), [*ROUNDS.items()] * 20)
    sizes = [len(text) for _number, kind, _at, text in rows if kind == "work.drawn"]
    return figures | {"body_bytes": sum(sizes) // DRAWS, "findings": len(findings)}
