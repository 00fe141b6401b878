"""Fixing: fixes that share a file or depend on each other make one stack, and the stacks are worked side by side.

A fix goes to review only once its reproduction passes and nothing that passed beneath it fails.
"""

import textwrap
from collections.abc import Sequence
from graphlib import TopologicalSorter

from apps.deliberation.teams.answers import Refused
from apps.repair.rules import briefs
from apps.repair.rules.answers import Reply, place_in
from apps.repair.rules.critique import advance, planned
from apps.repair.rules.diagnosis import about, close, opinions
from apps.repair.rules.excerpts import clipped
from apps.repair.rules.library import Library, regressions, report
from apps.repair.rules.review import review, touched
from apps.repair.rules.run import Run
from apps.repair.rules.seats import Sitting
from apps.repair.rules.state import Cause, Fix, Place, State, Tier
from apps.repair.rules.wants import Applied, Apply, Change, Question, Ran
from apps.wording import english

MOST_REVIEWS = 3
_LONGEST_DIFF = 24_000
"""So that a reviewer's card holds all of it."""


def stacks(state: State, fixes: Sequence[Fix]) -> list[list[Fix]]:
    """Each from the bottom up. No two share a file."""
    graph = {each.id: each.after for each in state.problems.values()}
    needs: dict[str, set[str]] = {"": set()}
    for name in TopologicalSorter(graph).static_order():
        needs[name] = {each for before in graph[name] for each in (before, *needs[before])}
    problem = {fix.id: state.causes[fix.cause].problem if fix.cause else "" for fix in fixes}
    ordered = sorted(fixes, key=lambda fix: len(needs[problem[fix.id]]))
    groups: list[list[Fix]] = []
    for fix in ordered:
        joined = [
            group
            for group in groups
            if any(set(fix.files) & set(each.files) or problem[each.id] in needs[problem[fix.id]] for each in group)
        ]
        groups = [group for group in groups if group not in joined]
        groups.append([*(each for group in joined for each in group), fix])
    return sorted(groups, key=lambda group: ordered.index(group[0]))


async def build(library: Library, stack: Sequence[Fix], start: str, onto: str) -> list[Fix]:
    """Returns those that passed review. The next one takes the place of any that did not."""
    run, parent = library.run, start
    landed: list[Fix] = []
    for fix in stack:
        cause = run.state.causes.get(fix.cause)
        fix.onto = landed[-1].id if landed else onto
        if cause and landed and (ran := await library.rerun(parent, cause, cause.id)).status == "passed":
            _drop(run, fix, english("An earlier fix had already removed its cause."))
            _confirm(run, cause, ran)
        elif why := await _fix(library, fix, cause, parent, "".join(each.diff for each in landed)):
            _drop(run, fix, why)
            if cause:
                run.state.problems[cause.problem].history.append(f"This plan failed: {fix.plan}\n{why}")
        else:
            landed.append(fix)
            parent = fix.commit
    return landed


def _drop(run: Run, fix: Fix, why: str) -> None:
    fix.dropped = why
    run.event("decision", fix.id, f"dropped: {why}", text="dropped", why=why)


def _confirm(run: Run, cause: Cause, after: Ran) -> None:
    cause.status, cause.after = "confirmed", after
    run.event("root_cause.confirmed", cause.id, f"{cause.test_path} failed before the fix, and passes after it")
    close(run, run.state.problems[cause.problem], "fixed")


async def _fix(library: Library, fix: Fix, cause: Cause | None, parent: str, beneath: str) -> str:
    """Returns why it was given up, or ""."""
    run = library.run
    problem = run.state.problems[cause.problem] if cause else None
    for attempt in range(MOST_REVIEWS):
        advance(run, fix, "in_progress")
        context = {
            **(about(cause, problem) if cause and problem else {}),
            **planned(fix),
            "What its critics said": opinions(fix.critiques),
            "Fixes that the code below already includes, which may have moved the cited lines": beneath,
            "The last attempt, which the code below does not include": fix.diff,
            "Why its review failed": opinions(fix.reviews[-1:]),
        }
        earlier = [fix.diff, *([] if cause else (each.diff for each in run.state.fixes.values() if not each.dropped))]
        places = [*(cause.places if cause else ()), *touched(library, "".join(earlier))]
        places += [Place(path) for path in fix.files if path not in {place.path for place in places}]
        fixer = _Fixer(library, fix, cause, parent)
        tier: Tier | None = "frontier" if attempt or (problem and problem.history) else None
        sitting = Sitting(library, briefs.FIXER, fix.id, parent, context, places, tier)
        if not isinstance(applied := await sitting.attempt(fixer.read), Applied):
            return applied or clipped((sitting.refused or ("", ""))[1], 2000)
        fix.commit, fix.diff = applied.commit, applied.diff
        library.files.update({each.path: len(each.content) for each in fixer.changes if each.content})
        advance(run, fix, "fixed")
        context = {
            **(about(cause, problem, test=False) if cause and problem else {}),
            "The plan": fix.plan,
            "Why an earlier attempt failed its review": opinions(fix.reviews[-1:]),
            "The checks with this diff, as Waggle ran them. Nothing fails that passed before": "\n".join(
                [
                    *(["reproduction: failed before, and passes now"] if cause else []),
                    report(library.survey, await library.check(fix.commit, fix.id), output=False),
                ]
            ),
        }
        fix.reviews.append(
            await review(library, briefs.REVIEWER, fix.id, fix.commit, fix.diff, context, [sitting.seat])
        )
        if fix.reviews[-1].verdict == "pass":
            advance(run, fix, "reviewed")
            if cause and fixer.after:
                _confirm(run, cause, fixer.after)
            return ""
    return opinions(fix.reviews[-1:])


class _Fixer:
    """Reads a fixer's answer by committing it and running the checks."""

    def __init__(self, library: Library, fix: Fix, cause: Cause | None, parent: str) -> None:
        self.library, self.fix, self.cause, self.parent = library, fix, cause, parent
        self.changes: list[Change] = []
        self.after: Ran | None = None

    async def read(self, reply: Reply) -> Applied | str:
        """Or why the fixer is blocked."""
        library, fix, cause = self.library, self.fix, self.cause
        statuses = ("done", "done-with-concerns", "blocked", "needs-context")
        status = reply.choice("status", statuses) if reply.all("status") else "done"
        if not status.startswith("done"):
            return clipped(reply.reasons(), 2000)
        self.changes = await self._changes(reply)
        why = clipped(reply.text("why"), 1500)
        test = [Change(path=cause.test_path, content=cause.test)] if cause else []
        want = Apply(
            fix=fix.id,
            parent=self.parent,
            allowed=(*fix.files, *(each.path for each in test)),
            changes=(*self.changes, *test),
            # Filling it also keeps a model's line from being taken for a trailer.
            message=f"{fix.title}\n\n{textwrap.fill(why, 72)}\n\nWaggle-Repair: {library.run.id} {fix.id}\n",
        )
        if (applied := await library.run.get(want)).refused:
            raise Refused(applied.refused)
        if len(applied.diff) > _LONGEST_DIFF:
            raise Refused(f"The diff is over {_LONGEST_DIFF} characters, which is too long to review. Change less.")
        if cause:
            self.after = await library.rerun(applied.commit, cause, fix.id)
            if self.after.status != "passed":
                raise Refused(f"With your edits the reproduction does not pass.\n{clipped(self.after.output, 3500)}")
        before, after = await library.check(self.parent, "base"), await library.check(applied.commit, fix.id)
        if worse := regressions(before, after):
            raise Refused("\n".join(["With your edits, something fails that did not before.", *worse.values()]))
        fix.concerns = why if status == "done-with-concerns" else ""
        return applied

    async def _changes(self, reply: Reply) -> list[Change]:
        library, files = self.library, self.fix.files
        existing = await library.read(self.parent, files)
        changes: dict[str, Change] = {}
        for part in reply.all("edit", "create", "delete"):
            path = place_in(part.head).path or files[0]
            path = path if path in files else library.known(path)
            if path not in files:
                raise Refused(
                    f"{path} is not one of the declared files, so nothing was changed. You may change only: "
                    f"{', '.join(files)}. If the fix cannot be made in those, answer `!status blocked`."
                )
            if (part.word == "create") == (path in existing):
                raise Refused(f"{path}: use `!edit` or `!delete` for a file that exists, and `!create` for a new one.")
            if path in changes and not (part.edits and changes[path].edits):
                raise Refused(f"{path} is changed in two ways. Give one.")
            edits = (*changes[path].edits, *part.edits) if path in changes else part.edits
            content = part.body if part.word == "create" else None
            changes[path] = Change(path=path, edits=edits, content=content, delete=part.word == "delete")
        if not changes:
            raise Refused("The answer changes nothing. Give an `!edit`, in the form that the card shows.")
        await self._allow_deleting([path for path, change in changes.items() if change.delete])
        return list(changes.values())

    async def _allow_deleting(self, paths: list[str]) -> None:
        run = self.library.run
        if unasked := [path for path in paths if path not in run.may_delete]:
            text = english(
                "The fix “%(title)s” would delete these files on its own branch: %(paths)s. May it?",
                title=self.fix.title,
                paths=", ".join(unasked),
            )
            keep, delete = english("Keep them"), english("Delete them")
            answer = await run.ask(Question(kind="destructive", text=text, options=(keep, delete), ref=self.fix.id))
            run.may_delete.update(dict.fromkeys(unasked, answer == delete))
        if kept := [path for path in paths if not run.may_delete[path]]:
            raise Refused(f"The owner does not allow deleting {', '.join(kept)}. Make the fix without that.")
