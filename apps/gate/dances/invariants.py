"""Runs the trials, holds each to the rules, and makes the first counterexample for each Dance small."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from apps.formats.files import Json
from apps.formats.sentences import plain_value
from apps.gate.dances.metering import Exhausted, Pool
from apps.gate.dances.rehearsal import Rehearsal, fingerprint
from apps.gate.dances.rules import Breach, Rules
from apps.gate.dances.trial_maker import TrialMaker, fits
from apps.gate.dances.trials import Outcome, Trial, run
from apps.gate.results import Check, shown
from apps.gate.shrinking import shrink
from apps.sandbox.guest import KernelFault
from apps.wording import _

_MOST_WORK = 40_000
# Enough to reach the Hive's own limit on a chain of Honey, which is what shows that the chain is endless.
_LEAST_WORK_FOR_A_SERIES = 8000
_WORK_TO_SHRINK = 3000
_REPEAT_EVERY = 5


class Tried(NamedTuple):
    trial: Trial
    outcome: Outcome


class Invariants:
    def __init__(self, rehearsal: Rehearsal) -> None:
        self._rehearsal, self._rules = rehearsal, Rules(rehearsal.app)
        self.tried: list[Tried] = []
        self._broken: dict[str, tuple[Breach, Trial]] = {}
        self._cut_short = False
        all_series = TrialMaker(rehearsal).series()
        pool = Pool(rehearsal.budget, _MOST_WORK, len(all_series), _LEAST_WORK_FOR_A_SERIES)
        for series in all_series:
            try:
                with pool.share():
                    self._try(series)
            except (Exhausted, KernelFault):
                self._cut_short = True

    def _try(self, series: Iterator[Trial]) -> None:
        for number, trial in enumerate(series):
            outcome = run(self._rehearsal, trial)
            self.tried.append(Tried(trial, outcome))
            breaches = list(self._rules.breaches(outcome))
            if not breaches and number % _REPEAT_EVERY == 0:
                breaches = list(self._unsteadiness(trial, outcome))
            for breach in breaches:
                self._broken.setdefault(breach.dance, (breach, trial))
            if breaches:
                return

    def _unsteadiness(self, trial: Trial, outcome: Outcome) -> Iterator[Breach]:
        # Tabs remember their replies, so only the server can answer differently.
        if trial.tab or not outcome.traces:
            return
        again = run(self._rehearsal, trial)
        if again.outward != outcome.outward or fingerprint(again.traces) != fingerprint(outcome.traces):
            rule = _("The same input gave two different results. This is a fault in Waggle: please report it.")
            yield Breach(outcome.traces[0]["dance"], None, rule)

    def checks(self) -> Iterator[Check]:
        inputs = Counter(name for _trial, outcome in self.tried for name in {name for name, _step in outcome.places})
        for name in self._rehearsal.app.dances:
            action, facts = self._rehearsal.app.plan["actions"][name], {"dance_inputs": inputs[name]}
            if name in self._broken:
                message, finding = self._report(action, *self._shrunk(*self._broken[name]))
                yield Check("invariants", name, False, message, [finding], facts=facts)
                continue
            gaps = [] if inputs[name] else [_("“%(action)s” was not tried with made-up input.", action=action)]
            if self._cut_short:
                gaps.append(_("The app does so much that fewer made-up inputs were tried than usual."))
            message = _("It held on %(n)s random inputs.", n=inputs[name])
            yield Check("invariants", name, True, message, gaps=gaps, facts=facts)

    def _shrunk(self, breach: Breach, trial: Trial) -> tuple[Breach, Trial]:
        smallest = [(breach, trial)]

        def still_breaks(payload: Json) -> bool:
            simpler = trial.carrying(payload)
            found = self._rules.breaches(run(self._rehearsal, simpler)) if fits(self._rehearsal, simpler.honey) else ()
            same = next((each for each in found if each[:3] == breach[:3]), None)
            if same:
                smallest.append((same, simpler))
            return same is not None

        if trial.honey:
            with suppress(Exhausted, KernelFault), self._rehearsal.budget.at_most(_WORK_TO_SHRINK):
                shrink(trial.honey["payload"], still_breaks)
        return smallest[-1]

    def _report(self, action: str, breach: Breach, trial: Trial) -> tuple[str, str]:
        place = _("%(dance)s, step “%(step)s”", dance=breach.dance, step=breach.step) if breach.step else breach.dance
        lines = [f"{place}: {breach.rule}", breach.evidence]
        finding = _("“%(action)s” goes wrong when its time comes.", action=action)
        if trial.honey:
            lines.append(
                _("A person with the role %(role)s sent %(honey)s.", role=trial.user["role"], honey=shown(trial.honey))
            )
            given = plain_value(trial.honey["payload"])[:200]
            finding = _("“%(action)s” goes wrong when it is given %(given)s.", action=action, given=given)
        lines.append(
            _("The app stood as it does during the example “%(title)s”.", title=trial.take.played.example["title"])
        )
        return "\n  ".join(filter(None, lines)), finding
