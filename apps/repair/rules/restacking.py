"""A check that failed at the base may be cured by one fix, and still fail on the branches that lack it."""

from collections.abc import Sequence

from apps.repair.rules.library import Library, regressions
from apps.repair.rules.state import Fix
from apps.repair.rules.wants import Checked, Combine, Combined


async def restacked(library: Library, fixes: Sequence[Fix], whole: Combined) -> Sequence[Fix]:
    """As one stack with the cures beneath, if fewer branches then fail and the top is what was verified."""
    base, best = await library.check(library.survey.base, "base"), await library.check(whole.commits[-1], "whole")
    alone = {"": base} | {fix.id: await library.check(fix.commit, fix.id) for fix in fixes}

    def failing(checks: Sequence[Checked]) -> tuple[int, int]:
        """How many are worse than the base, and how many are worse than the whole."""
        return sum(bool(regressions(base, x)) for x in checks), sum(bool(regressions(best, x)) for x in checks)

    if not (now := failing([alone[fix.id] for fix in fixes]))[1]:
        return fixes
    cures = [fix for fix in fixes if regressions(alone[fix.id], alone[fix.onto])]
    # A cure may need what it was written on, so the second order brings that along.
    for first in dict.fromkeys([tuple(fix.id for fix in cures), _with_those_beneath(fixes, cures)]):
        order = sorted(fixes, key=lambda fix: fix.id not in first)
        stack = await library.run.get(Combine(base=library.survey.base, commits=tuple(fix.commit for fix in order)))
        if stack.conflict or stack.diff != whole.diff:
            continue
        if failing([await library.check(c, fix.id) for fix, c in zip(order, stack.commits, strict=True)]) < now:
            stack_up(order, stack)
            return order
    return fixes


def stack_up(fixes: Sequence[Fix], stack: Combined) -> None:
    for at, fix in enumerate(fixes):
        fix.commit, fix.onto = stack.commits[at], fixes[at - 1].id if at else ""


def _with_those_beneath(fixes: Sequence[Fix], cures: Sequence[Fix]) -> tuple[str, ...]:
    names = {fix.id for fix in cures}
    for fix in reversed(fixes):
        names |= {fix.onto} if fix.id in names else set()
    return tuple(fix.id for fix in fixes if fix.id in names)
