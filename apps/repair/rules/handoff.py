"""What a run hands to the person, however it ends."""

from collections.abc import Iterable, Iterator

from apps.deliberation.journal import Ending
from apps.repair.rules.state import Problem, State
from apps.repair.rules.wants import Question
from apps.wording import english


def handoff(state: State, ending: Ending | None, questions: Iterable[Question], independence: Iterable[str]) -> str:
    sections = {
        english("What was found"): [_finding(state, each) for each in state.problems.values()],
        english("Worth knowing"): [*state.notes, *_remarks(state), *independence],
        english("What I need from you"): [*(each.text for each in questions), *_needs(state, ending)]
        or [english("Nothing.")],
    }
    blocks = [_line(_outcome(state, ending))]
    for title, lines in sections.items():
        blocks += [f"## {title}", "\n".join(f"- {_line(each)}" for each in dict.fromkeys(lines))] if lines else []
    return "\n\n".join(blocks) + "\n"


def _line(text: str) -> str:
    """A model's words can begin no heading, and send a terminal no escape."""
    return "".join(filter(str.isprintable, " ".join(text.split())))


def _brief(text: str) -> str:
    return text if len(text) <= 400 else f"{text[:400].rpartition(' ')[0]} …"


def _outcome(state: State, ending: Ending | None) -> str:
    if not ending:
        return english("The run is not over.")
    if ending.outcome == "idle":
        return english("The run found nothing to examine, and changed nothing.")
    statuses = [each.status for each in state.problems.values()]
    fixed, refuted = statuses.count("fixed"), statuses.count("refuted")
    counts = english(
        "Problems fixed: %(fixed)s. False leads: %(refuted)s. Not settled: %(left)s.",
        fixed=fixed,
        refuted=refuted,
        left=len(statuses) - fixed - refuted,
    )
    return f"{ending.reason} {counts if statuses else ''}"


def _finding(state: State, problem: Problem) -> str:
    causes = [each for each in state.causes.values() if each.problem == problem.id]
    title = problem.title.rstrip(".")
    if problem.status == "fixed":
        test = causes[-1].test_path
        return english("Fixed: %(title)s. `%(test)s` failed before, and passes now.", title=title, test=test)
    if problem.status == "refuted":
        # A verifier who agrees that there is no fault says that "the claim" holds, which here would mislead.
        why = causes[-1].verdicts[-1].text if causes[-1].is_fault else causes[-1].text
        return english("A false lead: %(title)s. %(why)s", title=title, why=_brief(why))
    return english("Not settled: %(title)s. %(why)s", title=title, why=_brief("".join(problem.history[-1:])))


def _remarks(state: State) -> Iterator[str]:
    for fix in state.fixes.values():
        if fix.concerns and not fix.dropped:
            yield english(
                "The fixer of “%(title)s” had a concern: %(what)s", title=fix.title, what=_brief(fix.concerns)
            )
    answered = [card for seat in state.seats.values() for card in seat.cards if card.answer is not None]
    if judged := [card for card in answered if card.role in ("verifier", "critic", "reviewer")]:
        yield english(
            "Cards that judged another seat's work: %(n)s. Known to be answered by a different model: %(other)s.",
            n=len(judged),
            other=sum(bool(card.model and card.unlike and card.model not in card.unlike) for card in judged),
        )


def _needs(state: State, ending: Ending | None) -> Iterator[str]:
    if shipped := [state.fixes[name] for name in state.shipped]:
        order = ", ".join(fix.pull_request or f"`{fix.branch}`" for fix in shipped)
        yield english("Look over the fixes, and merge them in this order: %(order)s", order=order)
    yield from state.needs
    if not ending:
        return
    kept = [fix for fix in state.fixes.values() if fix.state in ("reviewed", "verified") and not fix.branch]
    if kept:
        commits = ", ".join(fix.commit[:12] for fix in kept)
        yield english("These reviewed fixes have no branch. `git cherry-pick` takes them: %(all)s", all=commits)
    if ending.outcome == "idle":
        yield english("If something is wrong, begin a new run with an example: what you did, and what happened.")
    if any(each.status in ("open", "unresolved") for each in state.problems.values()):
        yield english("For what is not settled, begin a new run with an example of it, or look into it yourself.")
