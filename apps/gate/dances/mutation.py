"""Tries the mutants of each Dance and of the feeds, and says what the examples would let through."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from itertools import islice

from apps.formats.files import Json
from apps.gate.dances.invariants import Tried
from apps.gate.dances.judging import Judge, Scenario, Verdict
from apps.gate.dances.metering import Exhausted, Pool
from apps.gate.dances.mutants import FIELDS, KINDS, Mutant, dance_mutants, effect_steps, feed_mutants
from apps.gate.dances.recording import Recording
from apps.gate.dances.rehearsal import Rehearsal, entries_of, places_in
from apps.gate.results import Check
from apps.gate.scenarios import perform
from apps.sandbox.guest import KernelFault
from apps.wording import _

# Lower than for Bees: an example goes through the screen, which cannot send much of what a Dance guards against.
LEAST_SHARE = Fraction(1, 3)

_MOST_WORK = 120_000
_WORK_FOR_SCENARIOS = 20_000
_MOST_MUTANTS = 60
_MOST_MADE = 2000
_CHANGES_IN_A_SENTENCE = 8
# Every example sets these off just by coming and going, mostly before there is anything for them to do.
_PRESENCE = ("__Joined__", "__Left__", "__LeftRoom__")


@dataclass(frozen=True)
class _Tally:
    verdicts: list[tuple[Mutant, Verdict]]
    is_whole: bool
    """False when only a sample of the mutants, or of the examples, was tried."""

    def those(self, verdict: Verdict) -> list[Mutant]:
        return [mutant for mutant, given in self.verdicts if given is verdict]

    @property
    def facts(self) -> dict[str, int]:
        noticed, survived, same = (len(self.those(each)) for each in (Verdict.NOTICED, Verdict.SURVIVED, Verdict.SAME))
        return {"dance_mutants": noticed + survived, "dance_noticed": noticed, "dance_same": same}

    @property
    def is_weak(self) -> bool:
        return self.facts["dance_noticed"] < LEAST_SHARE * self.facts["dance_mutants"]

    def misses_effects(self, dance: Json) -> bool:
        """Whether each step that has an effect could go unnoticed, of those that the types allow to go at all."""
        effects = effect_steps(dance)
        skips = [given for mutant, given in self.verdicts if mutant.kind == "skip" and effects & {*mutant.steps}]
        return bool(skips) and {*skips} <= {Verdict.SURVIVED, Verdict.SAME}

    def changes(self) -> Iterator[str]:
        """What would go unnoticed, in one clause for each kind of mutant."""
        merged: dict[str, dict[str, list[str]]] = {kind: {} for kind in KINDS}
        for mutant in self.those(Verdict.SURVIVED):
            merged[mutant.kind].setdefault(mutant.change, []).extend([f"“{mutant.field}”"] if mutant.field else [])
        for changes in filter(None, merged.values()):
            said = [change.replace(FIELDS, _(" or ").join(dict.fromkeys(fields))) for change, fields in changes.items()]
            if (more := len(said) - _CHANGES_IN_A_SENTENCE) > 1:
                said[_CHANGES_IN_A_SENTENCE:] = [_("it went wrong in %(n)s more such ways", n=more)]
            yield _(", or if ").join(said)

    def check(self, target: str, gaps: list[str], weakness: str | None) -> Check:
        score = _("The examples notice %(dance_noticed)s of the %(dance_mutants)s mutants that count.", **self.facts)
        if not self.is_whole:
            gaps = [*gaps, _("The app does so much that its examples were tried on only a sample of mistakes.")]
        elif weakness:
            return Check("mutation", target, False, "\n  ".join([weakness, score, *gaps]), gaps=gaps, facts=self.facts)
        return Check("mutation", target, True, score, gaps=gaps, facts=self.facts)


def _spread(count: int) -> list[int]:
    """The numbers below `count`, in an order of which any beginning is an even sample."""
    return sorted(range(count), key=lambda number: f"{number:016b}"[::-1])


def _too_few(subject: str) -> str:
    return _(
        "The examples miss too many mistakes in %(subject)s. Add one that would fail on a mistake listed below.",
        subject=subject,
    )


class Mutation:
    def __init__(self, rehearsal: Rehearsal, tried: list[Tried], recordings: list[Recording]) -> None:
        self._rehearsal, self._app, self._budget = rehearsal, rehearsal.app, rehearsal.budget
        self._entries = [entry for take in rehearsal.takes for entry in take.entries]
        self._judge = Judge(rehearsal, tried)
        self._has_all_evidence = False
        with suppress(Exhausted), self._budget.at_most(_WORK_FOR_SCENARIOS):
            self._admit_scenarios({each.dance: each.scenarios for each in recordings})
            self._has_all_evidence = rehearsal.is_whole
        self._reached = {name for name, _step in places_in(self._entries)}
        self._succeeded = places_in(entry for entry in self._entries if "code" not in entry)
        self._pool = Pool(self._budget, _MOST_WORK, len(self._app.dances) + 1, least=3000)

    def _admit_scenarios(self, recorded: dict[str, list[Json]]) -> None:
        """One that the examples have just given again is no evidence, even if it has been written to the folder."""
        for name in self._app.dances:
            for scenario in (each for each in self._app.scenarios_of(name) if each not in recorded.get(name, [])):
                began = self._budget.spent
                check, traces = perform(self._app, name, scenario, self._rehearsal.load)
                if check.passed:
                    self._entries += (entries := entries_of(traces))
                    self._judge.scenarios.append(
                        Scenario(name, scenario, places_in(entries), self._budget.spent - began)
                    )

    def checks(self) -> Iterator[Check]:
        yield from map(self._of_dance, self._app.dances)
        feeds = self._app.config.get("feeds", {})
        mutants = ((name, mutant) for name, feed in feeds.items() for mutant in feed_mutants(name, feed))
        tally = self._tally(mutants, self._judge.of_feed)
        gaps = [_("No example would notice if %(change)s.", change=change) for change in tally.changes()]
        yield tally.check("app.json", gaps, _too_few(_("the feeds")) if tally.is_weak else None)

    def _of_dance(self, name: str) -> Check:
        action = self._app.plan["actions"][name]
        if name not in self._reached and self._has_all_evidence:
            unreached = _("No example or scenario reaches %(dance)s. Add an example in which it happens.", dance=name)
            return _Tally([], True).check(name, [_("No example tries “%(action)s”.", action=action)], unreached)
        tally = self._tally(((name, each) for each in dance_mutants(self._app, name)), self._judge.of_dance)
        gaps = [
            _("No example would notice if, during “%(action)s”, %(change)s.", action=action, change=change)
            for change in tally.changes()
        ]
        dance, effects = self._app.dances[name], {(name, step) for step in effect_steps(self._app.dances[name])}
        weakness = _too_few(name) if tally.is_weak else None
        if tally.misses_effects(dance) or (effects and effects.isdisjoint(self._succeeded)):
            weakness = _("No example would miss what %(dance)s does. Add one that sees its result.", dance=name)
            gaps = gaps or [_("No example shows what comes of “%(action)s”.", action=action)]
        return tally.check(name, gaps, None if dance.get("input") in _PRESENCE else weakness)

    def _tally(self, made: Iterable[tuple[str, Mutant]], judge: Callable[[str, Mutant], Verdict]) -> _Tally:
        mutants, verdicts = list(islice(made, _MOST_MADE)), {}
        with suppress(Exhausted, KernelFault), self._pool.share():
            for at in _spread(len(mutants))[:_MOST_MUTANTS]:
                verdicts[at] = judge(*mutants[at])
        judged = [(mutants[at][1], verdict) for at, verdict in sorted(verdicts.items())]
        return _Tally(judged, self._has_all_evidence and len(judged) == len(mutants))
