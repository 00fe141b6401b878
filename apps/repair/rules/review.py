"""Review of a diff, by a seat that did not write it and is not told what its fixer said."""

import re
from collections.abc import Mapping, Sequence

from apps.deliberation.teams.answers import Refused
from apps.repair.rules.answers import Reply, place_in
from apps.repair.rules.briefs import Brief
from apps.repair.rules.excerpts import clipped
from apps.repair.rules.library import Library
from apps.repair.rules.seats import Sitting
from apps.repair.rules.state import Place, Seat, Verdict

_HUNK = re.compile(r"^\+\+\+ b/(.+?)\t?$|^@@ -\S+ \+(\d+)(?:,(\d+))? @@", re.MULTILINE)
_GRAVE = re.compile(r"\W{0,4}(critical|important)", re.IGNORECASE)


def touched(library: Library, diff: str) -> list[Place]:
    """The lines that a diff leaves, outside reproductions."""
    places, path = [], ""
    for named, first, count in _HUNK.findall(diff):
        path = named or path
        if int(first or 0) and path not in library.run.reproductions:
            places.append(Place(path, int(first), int(first) + max(int(count or 1), 1) - 1))
    return places


async def review(
    library: Library, brief: Brief, ref: str, commit: str, diff: str, context: Mapping[str, str], fixers: Sequence[Seat]
) -> Verdict:
    places = touched(library, diff)
    context = {**context, "Where these names are used": await library.callers(commit, places), "The diff": diff}
    sitting = Sitting(library, brief, ref, commit, context, places, judges=fixers)

    async def read(reply: Reply) -> Verdict:
        verdict, issues = reply.choice("verdict", ("pass", "fail")), []
        for part in reply.all("issue", "at"):
            if part.word == "issue":
                issues.append(clipped(part.text, 1000))
            elif issues:
                issues[-1] += f" ({place_in(part.head)})"
        issues = [each for each in issues if not re.fullmatch(r"(?i)\W*(none|n/a|no issues?)?\W*", each)][:10]
        if verdict == "fail" and not issues:
            raise Refused("A `fail` needs an `!issue` line that says what to mend.")
        if verdict == "pass" and any(map(_GRAVE.match, issues)):
            raise Refused("A `pass` cannot have a critical or important issue. Change the verdict, or the issue.")
        return Verdict(sitting.seat.name, verdict, clipped(reply.reasons(), 2500), tuple(issues))

    said = await sitting.insist(read)
    detail = {"spec": said.verdict.upper(), "quality_issues": list(said.issues)}
    library.run.event("review.verdict", ref, f"{said.verdict}: {said.text}", said.seat, **detail)
    return said
