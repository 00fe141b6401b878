"""The phases of a run, in order.

ingest → recon → diagnose → critique → fix → review → verify → sweep → inspect → ship → learn
                    ↑                                            │
                    └── another round, unless review, checks and sweep are all clean at one commit
"""

from collections.abc import Sequence

from apps.deliberation.journal import Ending
from apps.repair.rules import briefs, shipping
from apps.repair.rules.critique import advance, critique, propose
from apps.repair.rules.diagnosis import close, diagnose, opinions
from apps.repair.rules.excerpts import clipped
from apps.repair.rules.fixing import build, stacks
from apps.repair.rules.library import Library, regressions
from apps.repair.rules.recon import reconnoitre, sweep
from apps.repair.rules.restacking import restacked, stack_up
from apps.repair.rules.review import review
from apps.repair.rules.run import Run
from apps.repair.rules.state import Fix, Problem
from apps.repair.rules.wants import Combine, Combined, Question, Survey
from apps.wording import english


async def conduct(run: Run) -> None:
    library = await _ingest(run)
    run.enter("recon")
    await reconnoitre(library)
    work = _Rounds(library)
    is_clean = await work.until_clean()
    if work.landed:
        run.enter("inspect")
        await shipping.inspect(library, work.landed, work.head)
        run.enter("ship")
        await shipping.ship(library, await restacked(library, work.landed, work.combined), work.head)
    if run.state.causes:
        run.enter("learn")
        await shipping.learn(library)
    checked = bool(work.landed) and not work.complaints
    if not is_clean:
        reason = english("The run used all its rounds.")
        run.end(Ending("exhausted", checked=checked, unverified=not checked, reason=reason))
    else:
        run.end(Ending("converged" if run.state.problems else "idle", checked=checked))


async def _ingest(run: Run) -> Library:
    run.enter("ingest")
    state, survey = run.state, await run.get(Survey())
    state.learnings = survey.learnings
    state.notes += survey.notes
    if "tests" not in survey.checks:
        state.needs.append(english("Begin a new run, and give it the command that runs this repository's tests."))
        await run.halt(english("There is no command that runs tests, so no cause could be proved."))
    library = Library(run, survey)
    for name, ran in (await library.check(survey.base, "base")).runs.items():
        if ran.status == "failed" and ran.failing:
            note = english(
                "The check “%(name)s” had failures before any change: %(n)s. The run allows no new ones.",
                name=name,
                n=len(ran.failing),
            )
        elif ran.status == "timeout":
            note = english("The check “%(name)s” ran out of time before any change, so it guards nothing.", name=name)
        elif ran.status != "passed":
            note = english("The check “%(name)s” did not pass before any change, so it guards little.", name=name)
        else:
            continue
        state.notes.append(note)
    return library


class _Rounds:
    def __init__(self, library: Library) -> None:
        self.library, self.run, self.state = library, library.run, library.run.state
        self.base = self.head = library.survey.base
        self.landed: list[Fix] = []
        """In the order in which they are to be merged."""
        self.complaints: list[str] = []
        """What the review and the checks of the whole have against the head."""
        self.combined = Combined()

    @property
    def _open(self) -> list[Problem]:
        return [each for each in self.state.problems.values() if each.status == "open"]

    async def until_clean(self) -> bool:
        while self._open or self.complaints:
            if fixes := await self._fix(await self._plan()):
                await self._judge(fixes)
            if not (self._open or self.complaints):
                break
            if self.state.round >= self.state.most_rounds and not await self._may_go_on():
                return False
            self.state.round += 1
        return True

    async def _plan(self) -> list[Fix]:
        run, library, fixes = self.run, self.library, []
        if self.complaints:
            files = tuple(dict.fromkeys(path for fix in self.landed for path in fix.files))
            plan = "\n\n".join(["Earlier fixes have these defects when taken together. Mend them.", *self.complaints])
            fixes.append(propose(run, "", "Mend how the fixes work together", clipped(plan, 12_000), files))
            advance(run, fixes[0], "confirmed")
        if self._open:
            run.enter("diagnose")
        found = await run.script.each(diagnose(library, problem, self.head) for problem in self._open)
        if any(found):
            run.enter("critique")
        return fixes + await run.script.each(critique(library, each, self.head) for each in found if each)

    async def _fix(self, fixes: Sequence[Fix]) -> list[Fix]:
        if not fixes:
            return []
        self.run.enter("fix")
        groups = stacks(self.state, fixes)
        if not self.landed:
            built = await self.run.script.each(build(self.library, group, self.base, "") for group in groups)
            return [fix for group in built for fix in group]
        # A later round builds on all the earlier fixes, so they and its own become one stack.
        new = await build(self.library, [fix for group in groups for fix in group], self.head, self.landed[-1].id)
        if new:
            stack_up(self.landed, self.combined)
        return new

    async def _judge(self, fixes: Sequence[Fix]) -> None:
        run, library, state = self.run, self.library, self.state
        self.landed += fixes
        run.enter("review")
        combined = self.combined = await run.get(Combine(base=self.base, commits=tuple(f.commit for f in self.landed)))
        if combined.conflict:
            commits = ", ".join(fix.commit[:12] for fix in self.landed)
            state.needs.append(english("Combine these commits yourself, or begin a new run: %(all)s.", all=commits))
            await run.halt(english("The fixes could not be combined: %(why)s", why=combined.conflict))
        self.head = combined.commits[-1]
        listed = {"The fixes": "\n\n".join(f"{fix.title}\n{clipped(fix.plan, 1000)}" for fix in self.landed)}
        fixers = [seat for seat in state.seats.values() if seat.role == "fixer"]
        verdict = await review(library, briefs.WHOLE_REVIEWER, "whole", self.head, combined.diff, listed, fixers)
        state.reviews.append(verdict)
        run.enter("verify")
        self.complaints = [*([opinions([verdict])] if verdict.verdict == "fail" else []), *await self._failures()]
        for fix in self.landed:
            if fix.state != (reached := "reviewed" if self.complaints else "verified"):
                advance(run, fix, reached)
        if not self.complaints:
            run.enter("sweep")
            await sweep(library, self.head, combined.diff, {path for fix in self.landed for path in fix.files})

    async def _failures(self) -> list[str]:
        library = self.library
        worse = regressions(await library.check(self.base, "base"), await library.check(self.head, "whole"))
        causes = [each for each in self.state.causes.values() if each.status == "confirmed"]
        reruns = await self.run.script.each(library.rerun(self.head, cause, "whole") for cause in causes)
        return [
            *worse.values(),
            *(
                f"{cause.test_path} no longer passes.\n{clipped(ran.output, 2500)}"
                for cause, ran in zip(causes, reruns, strict=True)
                if ran.status != "passed"
            ),
        ]

    async def _may_go_on(self) -> bool:
        left = [each.title for each in self._open]
        left += [english("The fixes do not pass their review and checks together.")] if self.complaints else []
        text = english(
            "The run has used its rounds (%(n)s), and this is still open: %(left)s",
            n=self.state.round,
            left="; ".join(left),
        )
        more, finish = english("Try one more round"), english("Finish with what is fixed")
        if await self.run.ask(Question(kind="hard_blocker", text=text, options=(more, finish))) == more:
            self.state.most_rounds += 1
            return True
        for problem in self._open:
            close(self.run, problem, "unresolved")
        if self.complaints:
            what = clipped(self.complaints[0], 600)
            need = english("Before you merge, see what fails when the fixes are combined: %(what)s", what=what)
            self.state.needs.append(need)
        return False
