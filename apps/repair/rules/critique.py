"""Critique before code: two seats attack the plan, and a third settles any objection."""

from apps.deliberation.teams.answers import Refused
from apps.repair.rules import briefs
from apps.repair.rules.answers import Reply
from apps.repair.rules.diagnosis import Diagnosis, about, declared, opinions
from apps.repair.rules.excerpts import clipped
from apps.repair.rules.library import Library
from apps.repair.rules.run import Run
from apps.repair.rules.seats import Sitting
from apps.repair.rules.state import Fix, Place, Verdict
from apps.repair.rules.wants import Question


def propose(run: Run, cause: str, title: str, plan: str, files: tuple[str, ...]) -> Fix:
    fix = Fix(f"fix-{len(run.state.fixes) + 1}", cause, title, plan, files)
    run.state.fixes[fix.id] = fix
    run.event("fix.proposed", fix.id, title, cause=cause, files=list(files))
    return fix


def advance(run: Run, fix: Fix, state: str) -> None:
    fix.state = state
    run.event(f"fix.{state}", fix.id, fix.title, commit=fix.commit)


def planned(fix: Fix) -> dict[str, str]:
    return {"The plan": fix.plan, "The declared files": "\n".join(fix.files)}


async def critique(library: Library, diagnosis: Diagnosis, commit: str) -> Fix:
    run, cause = library.run, diagnosis.cause
    fix = propose(run, cause.id, diagnosis.title, diagnosis.plan, diagnosis.files)
    cited = {place.path for place in cause.places}
    places = [*cause.places, *(Place(path) for path in fix.files if path not in cited)]
    context = {
        **about(cause, run.state.problems[cause.problem]),
        "Where these names are used": await library.callers(commit, cause.places),
        **planned(fix),
    }

    async def criticise(brief: briefs.Brief) -> Verdict:
        sitting = Sitting(library, brief, fix.id, commit, context, places, judges=[run.state.seats[cause.seat]])

        async def read(reply: Reply) -> Verdict:
            verdict = reply.choice("verdict", ("agree", "revise"))
            return Verdict(sitting.seat.name, verdict, clipped(reply.reasons(), 2500))

        return await sitting.insist(read)

    fix.critiques = await run.script.each(criticise(brief) for brief in briefs.CRITICS)
    if any(each.verdict == "revise" for each in fix.critiques):
        await _settle(library, fix, commit, {**context, "The critics": opinions(fix.critiques)}, places)
    advance(run, fix, "confirmed")
    return fix


async def _settle(library: Library, fix: Fix, commit: str, context: dict[str, str], places: list[Place]) -> None:
    run, decided = library.run, "The owner's decision. Plan by it, and ask nothing more"
    sitting = Sitting(library, briefs.SETTLER, fix.id, commit, context, places)

    async def read(reply: Reply) -> Question | tuple[str, tuple[str, ...]]:
        if reply.all("plan") or not reply.all("question") or decided in context:
            return clipped(reply.need("plan"), 3000), declared(library, reply)
        options = tuple(dict.fromkeys(part.head[:200] for part in reply.all("option") if part.head))
        if not 2 <= len(options) <= 4:
            raise Refused("A question needs 2 to 4 different `!option` lines.")
        return Question(kind="design", text=reply.need("question")[:1500], options=options, ref=fix.id)

    while isinstance(settled := await sitting.insist(read), Question):
        context[decided] = f"{settled.text}\n{await run.ask(settled)}"
    fix.plan, fix.files = settled
    run.event("decision", fix.id, fix.plan, sitting.seat.name, text=fix.plan, why=opinions(fix.critiques))
