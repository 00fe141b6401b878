"""What the owner is shown of a run's memories, proposed edits and lineage. Call it with the project in scope."""

import json
from typing import Any

from apps.councils.amendments import amendments_of, lineage_of, proposals_in, result_of, trials_of
from apps.councils.drivers import package_of
from apps.councils.models import COUNCIL, Amendment, Run
from apps.councils.remembering import teachable
from apps.councils.telling import status_of
from apps.deliberation.journal import Entry
from apps.deliberation.memories import lasting
from apps.memory.recollections import kept_in


def _edit(run: Run, entry: Entry) -> dict[str, Any]:
    amendment, refused = Amendment.objects.filter(run=run, seq=entry.seq).first(), entry.data["refused"]
    result = amendment and result_of(amendment)
    if not amendment:
        state = "refused" if refused else "proposed"
    elif amendment.is_adopted is not None:
        state = "adopted" if amendment.is_adopted else "rejected"
    else:
        state = "judging" if not result else "passed" if result.passes else "failed"
    trials = trials_of(amendment) if amendment else []
    return {
        "seq": entry.seq,
        "seat": entry.author,
        "text": entry.text,
        "state": state,
        "refusal": refused,
        "patch": None if refused else json.loads(entry.data["patch"]),
        "trials": [
            {"id": each.id, "name": each.name, "question": each.question, "sentence": status_of(each)}
            for each in trials
        ],
        "scores": {name: [result.before[name].value, each.value] for name, each in result.after.items()}
        if result
        else {},
    }


def charter_of(run: Run) -> dict[str, Any]:
    if run.kind != COUNCIL:
        return {"identities": [], "memories": [], "edits": [], "cases": "", "lineage": []}
    package = package_of(run)
    lineage, latest = lineage_of(package), amendments_of(package).last()
    head, frontier = lineage.head, lineage.frontier
    memories = kept_in(run.project, lasting(package).values()).order_by("namespace", "-id")
    return {
        "identities": list(teachable(package)),
        "memories": list(memories.values("id", "namespace", "kind", "text", "seat")),
        "edits": [_edit(run, entry) for entry in proposals_in(run)],
        "cases": "\n".join(" => ".join(each) for each in latest.cases) if latest else "",
        "lineage": [
            each.as_json() | {"is_head": each is head, "is_on_frontier": each in frontier}
            for each in lineage.records.values()
        ],
    }
