"""Diagnosis: an investigator's claim must survive its own test, and then a seat that tries to disprove it."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from apps.deliberation.teams.answers import Refused
from apps.repair.rules import briefs, layout
from apps.repair.rules.answers import Reply, place_in
from apps.repair.rules.excerpts import clipped
from apps.repair.rules.library import Library, regressions
from apps.repair.rules.recon import background, named_sources
from apps.repair.rules.run import Run
from apps.repair.rules.seats import Sitting
from apps.repair.rules.state import Cause, Place, Problem, Seat, Tier, Verdict
from apps.repair.rules.wants import Apply, Change, Ran

MOST_INVESTIGATIONS = 2
MOST_FILES = 12
_LONGEST_TEST = 8000


class Diagnosis(NamedTuple):
    cause: Cause
    title: str = ""
    plan: str = ""
    files: tuple[str, ...] = ()


async def diagnose(library: Library, problem: Problem, commit: str) -> Diagnosis | None:
    """Returns an upheld fault. Otherwise it closes the problem."""
    run = library.run
    for _ in range(MOST_INVESTIGATIONS):
        found = await _investigate(library, problem, commit)
        if isinstance(found, str):
            problem.history.append(found)
            break
        cause = run.state.causes[found.cause.id] = found.cause
        run.event("root_cause.proposed", cause.id, cause.text, cause.seat, problem=problem.id, fault=cause.is_fault)
        ruling = await _examine(library, problem, cause, commit)
        if cause.is_fault and ruling.verdict == "fault":
            cause.status = "upheld"
            run.event("decision", cause.id, f"upheld: {ruling.text}", ruling.seat, text="upheld", why=ruling.text)
            return found
        cause.status = "refuted" if ruling.verdict == "no-fault" else "overruled"
        run.event("root_cause.refuted", cause.id, ruling.text, ruling.seat, verdict=ruling.verdict)
        if cause.status == "refuted":
            close(run, problem, "refuted")
            return None
        problem.history.append(f"An investigator held: {cause.text}\nThat was overruled: {ruling.text}")
    close(run, problem, "unresolved")
    return None


def close(run: Run, problem: Problem, status: str) -> None:
    problem.status = status
    run.event("thread.closed", problem.id, f"{status}: {problem.title}", status=status)


def about(cause: Cause, problem: Problem, *, test: bool = True) -> dict[str, str]:
    claim = "There is a fault." if cause.is_fault else "There is no fault."
    context = {
        "The problem": f"{problem.title}\n{problem.text}",
        "The investigator's claim": f"{claim} {cause.text}\nAt: {', '.join(map(str, cause.places))}",
    }
    ran = f"{cause.before.status}\n{clipped(cause.before.output, 2500)}"
    return {**context, "Its test": cause.test, "That test's result before any fix": ran} if test else context


def opinions(verdicts: Iterable[Verdict]) -> str:
    return "\n\n".join("\n".join([f"{each.seat} ({each.verdict}): {each.text}", *each.issues]) for each in verdicts)


def declared(library: Library, reply: Reply) -> tuple[str, ...]:
    """The files that a plan may change. No reproduction is among them."""
    named = [each for part in reply.all("file") for each in part.head.split(", ")]
    files = dict.fromkeys(library.known(place_in(each).path) for each in named)
    files = {path: None for path in files if path not in library.run.reproductions}
    if not 0 < len(files) <= MOST_FILES:
        raise Refused(f"Give a `!file` line for each file that the fix must change: 1 to {MOST_FILES} of them.")
    for path in files:
        if path not in library.files and not layout.may_create(path):
            raise Refused(f"`!file {path}` is not a plain path inside the repository.")
    return tuple(files)


async def _others(library: Library, problem: Problem, commit: str, places: Sequence[Place]) -> dict[str, str]:
    others = (each for each in library.run.state.problems.values() if each is not problem and each.status == "open")
    return {
        "Other problems, which are not yours": "\n".join(each.title for each in others),
        "Where these names are used": await library.callers(commit, places),
    }


async def _investigate(library: Library, problem: Problem, commit: str) -> Diagnosis | str:
    """Or why there is none."""
    run, near = library.run, problem.places[0].path
    name = f"rc-{len(run.reproductions) + 1}"
    # An earlier test of this problem was never committed, so its name is free.
    free = {each.test_path for each in run.state.causes.values() if each.problem == problem.id}
    taken = [*(each for each in run.reproductions if each not in free), *library.files]
    path = layout.reproduction_path(library.survey.files, near, problem.title, taken)
    run.reproductions.append(path)
    example = layout.example_test(library.survey.files, near)
    context = {
        "Your problem": f"{problem.title}\n{problem.text}\nAt: {', '.join(map(str, problem.places))}",
        **await background(library, commit),
        **await _others(library, problem, commit, problem.places),
        "Why earlier attempts at it failed": "\n\n".join(problem.history),
        "Where your test will be saved": path,
        "How an existing test file begins": await _beginning(library, commit, example),
    }
    tier: Tier | None = "frontier" if problem.history else None
    sitting = Sitting(library, briefs.INVESTIGATOR, problem.id, commit, context, problem.places, tier)

    async def read(reply: Reply) -> Diagnosis | str:
        verdict = reply.choice("verdict", ("fault", "no-fault", "unsure"))
        text = clipped(reply.text("cause") or reply.text("why") or reply.need("cause"), 3000)
        if verdict == "unsure":
            return text
        places, is_fault = await library.cited(commit, reply.all("at")), verdict == "fault"
        tests = reply.all("test")
        if len(tests) != 1 or not 0 < len((test := tests[0].body).strip()) <= _LONGEST_TEST:
            raise Refused(f"Give one `!test` line, and then a test file of under {_LONGEST_TEST} characters.")
        title = (reply.text("title") or problem.title).partition("\n")[0].strip('`*"')[:100]
        fix = (title, clipped(reply.need("plan"), 3000), declared(library, reply)) if is_fault else ("", "", ())
        _hold_to(ran := await library.reproduce(commit, path, test, name), is_fault)
        if is_fault:
            await _hold_to_lint(library, commit, name, Change(path=path, content=test))
        return Diagnosis(Cause(name, problem.id, sitting.seat.name, is_fault, text, places, path, test, ran), *fix)

    return await sitting.attempt(read) or f"No test could be made to show it. {(sitting.refused or ('', ''))[1][:600]}"


async def _beginning(library: Library, commit: str, path: str) -> str:
    text = (await library.read(commit, [path])).get(path, "")
    return text and f"File {path}\n" + (text if len(text) < 1500 else text[:1500].rpartition("\n")[0] + "\n…")


def _hold_to(ran: Ran, is_fault: bool) -> None:
    if ran.status == ("failed" if is_fault else "passed"):
        return
    why = {
        "passed": "Your test passes on the code as it is, so it shows no fault. Mend it, or change your verdict.",
        "failed": "Your test fails, so it does not show that the code is right. Mend it, or change your verdict.",
        "broken": "Your test file did not load, or no test in it ran.",
        "timeout": "Your test did not end in time. If the fault is a hang, make the test give up and fail by itself.",
    }
    raise Refused(f"{why[ran.status]}\n{clipped(ran.output, 3500)}")


async def _hold_to_lint(library: Library, commit: str, name: str, test: Change) -> None:
    """The test ships with the fix, whose fixer cannot mend it."""
    if not (checks := [each for each in ("lint", "types") if each in library.survey.checks]):
        return
    want = Apply(fix=name, parent=commit, allowed=(test.path,), changes=(test,), message="Add a reproduction")
    if (applied := await library.run.get(want)).refused:
        raise Refused(applied.refused)
    worse = regressions(await library.check(commit, "base"), await library.check(applied.commit, name))
    if failures := [worse[each] for each in checks if each in worse]:
        raise Refused("\n".join(["Your test shows the fault, but must also pass the repository's checks.", *failures]))


async def _examine(library: Library, problem: Problem, cause: Cause, commit: str) -> Verdict:
    seats, places = library.run.state.seats, [*cause.places, *problem.places]
    sources = named_sources(library)
    context = {**about(cause, problem), **sources, **await _others(library, problem, commit, places)}

    async def rule(brief: briefs.Brief, judges: Sequence[Seat]) -> Verdict:
        given = {**context, "The verifier's answer": opinions(cause.verdicts)}
        sitting = Sitting(library, brief, cause.id, commit, given, list(places), judges=judges)

        async def read(reply: Reply) -> Verdict:
            verdict, why = reply.choice("verdict", ("fault", "no-fault", "flawed")), clipped(reply.reasons(), 3000)
            places.extend(await library.cited(commit, reply.all("at"), lines=False))
            return Verdict(sitting.seat.name, verdict, why)

        cause.verdicts.append(await sitting.insist(read))
        return cause.verdicts[-1]

    first = await rule(briefs.VERIFIER, [seats[cause.seat]])
    if first.verdict == ("fault" if cause.is_fault else "no-fault"):
        return first
    return await rule(briefs.ADJUDICATOR, [seats[cause.seat], seats[first.seat]])
