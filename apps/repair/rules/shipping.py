"""The end of a run: inspection, a branch for each fix, and learnings."""

from collections.abc import Sequence

from apps.repair.rules import briefs, layout
from apps.repair.rules.answers import Reply
from apps.repair.rules.excerpts import fenced
from apps.repair.rules.library import Library, regressions, report
from apps.repair.rules.seats import Sitting
from apps.repair.rules.state import Fix
from apps.repair.rules.wants import Branch, Inspect, Ship
from apps.wording import english


async def inspect(library: Library, fixes: Sequence[Fix], head: str) -> None:
    run, survey, state = library.run, library.survey, library.run.state
    paths = tuple(dict.fromkeys(path for fix in fixes for path in fix.files))
    found = await run.get(Inspect(base=survey.base, commit=head, paths=paths))
    state.notes += found.notes
    if found.secrets:
        need = english(
            "Look at what seems to be a secret in commit %(commit)s: %(places)s. If it is harmless, "
            "`git branch repaired %(commit)s` gives you the fixes.",
            commit=head[:12],
            places="; ".join(found.secrets),
        )
        state.needs.append(need)
        await run.halt(english("The fixes seem to add a secret, so nothing was shipped."))
    if found.conflicts:
        need = english(
            "%(branch)s has changed since the run began. When you merge, settle the conflicts in: %(paths)s.",
            branch=survey.branch,
            paths=", ".join(found.conflicts),
        )
        state.needs.append(need)
    state.needs += [english("Compare with an open pull request: %(which)s", which=each) for each in found.collisions]


async def ship(library: Library, fixes: Sequence[Fix], head: str) -> None:
    run, survey, state = library.run, library.survey, library.run.state
    names = {fix.id: f"waggle/{run.id}/{fix.id}" for fix in fixes}
    branches = []
    for fix in fixes:
        checked = await library.check(fix.commit, fix.id)
        if regressions(await library.check(survey.base, "base"), checked):
            note = english("%(branch)s does not pass the checks by itself.", branch=names[fix.id])
            state.notes.append(note)
        elif regressions(await library.check(head, "whole"), checked):
            note = english("%(branch)s still has an old failure, which another branch cures.", branch=names[fix.id])
            state.notes.append(note)
        body = _body(library, fix, names.get(fix.onto, ""), report(survey, checked, output=False))
        onto = names.get(fix.onto, survey.branch)
        branches.append(Branch(name=names[fix.id], commit=fix.commit, onto=onto, title=fix.title, body=body))
    shipped = await run.get(Ship(branches=tuple(branches)))
    for fix, branch in zip(fixes, branches, strict=True):
        fix.branch, fix.pull_request = branch.name, shipped.pull_requests.get(branch.name, "")
        if url := fix.pull_request:
            number = url.rpartition("/")[2]
            run.event("pr.opened", fix.id, url, number=number, url=url, base=branch.onto, head=branch.name)
    state.shipped = [fix.id for fix in fixes]
    state.needs += shipped.notes


def _body(library: Library, fix: Fix, beneath: str, checks: str) -> str:
    """Models' words are fenced, so that they can mention nobody and close no issue."""
    cause = library.run.state.causes.get(fix.cause)
    parts = [f"Merge `{beneath}` first." if beneath else "", "## Cause", fenced(cause.text if cause else fix.plan)]
    parts += ["## Evidence", f"`{cause.test_path}` fails before this change, and passes after it." if cause else ""]
    parts += [fenced(checks), "## Review", fenced("\n".join([fix.reviews[-1].text, *fix.reviews[-1].issues]))]
    if fix.state != "verified":
        parts.append("**The run's fixes did not pass their review and checks together.**")
    parts.append(f"Written and reviewed by models, in the Waggle repair run `{library.run.id}`.")
    return "\n\n".join(filter(None, parts)) + "\n"


async def learn(library: Library) -> None:
    run, survey, state = library.run, library.survey, library.run.state
    causes = (each for each in state.causes.values() if each.status in ("confirmed", "refuted"))
    context = {
        "Earlier learnings": survey.learnings[-6000:],
        "The repository's files": layout.listing(survey.files),
        "Its checks before the run": report(survey, await library.check(survey.base, "base"), output=False),
        "What the run found": "\n\n".join(
            f"{state.problems[each.problem].title} ({state.problems[each.problem].status})\n"
            f"{each.text if each.status == 'confirmed' else each.verdicts[-1].text}"
            for each in causes
        ),
    }

    async def read(reply: Reply) -> list[str]:
        return [part.head[:400] for part in reply.all("learn") if part.head][:6]

    facts = await Sitting(library, briefs.SCRIBE, "", survey.base, context, lookups=0).attempt(read) or []
    if new := [f"- {each}" for each in facts if each not in survey.learnings]:
        state.learnings = "\n".join([survey.learnings.rstrip() or "# Learnings", "", f"## Run {run.id}", "", *new, ""])
