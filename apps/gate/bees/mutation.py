"""Plants mistakes in a Bee, to see whether its tests would notice.

A mutant is noticed if a test fails, or if a made input breaks a property or makes it crash. One that survives counts
only when some input tells it from the Bee. That input is a question for the Tester, who never sees the code.
"""

from collections import ChainMap
from collections.abc import Iterator, Sequence
from functools import cached_property

from apps.formats.files import Json
from apps.gate.bees.cases import meets
from apps.gate.bees.chance import cut_to, steady_outcome
from apps.gate.bees.mutants import Mutant, mutants_of
from apps.gate.bees.properties import Properties
from apps.gate.bees.subject import BUDGET, Case, Outcome, Trial, Unloadable
from apps.gate.results import LEAST_NOTICED, Check, asking
from apps.gate.shrinking import shrink, size_of
from apps.runtime.values import same
from apps.sandbox.guest import TASK_INSTRUCTIONS
from apps.wording import _

MOST_MUTANTS = 300
_MOST_QUESTIONS = 12
_SHOWN_QUESTIONS = 3
_SHRINKING_TRIES = 60
_MOST_INSTRUCTIONS = 5 * BUDGET


def allowance(cost: int) -> int:
    """A mutant that takes this much longer than the Bee has lost its way, which any test would notice."""
    return min(10 * cost + 20_000, TASK_INSTRUCTIONS)


def _growing(places: list[int], first: int) -> Iterator[list[int]]:
    """Most mutants are noticed by the first few cases, so the rest are not sent until they are needed."""
    start, size = 0, first
    while start < len(places):
        yield places[start : start + size]
        start, size = start + size, size * 3


class Mutation:
    def __init__(self, properties: Properties, tests: list[Json]) -> None:
        self.properties, self.survey, self.subject = properties, properties.survey, properties.subject
        self._tests = tests
        self.watched = self.survey.watch([Case.of(test) for test in tests])
        self._keenest = list(range(len(self.watched)))
        """The tests, with those that have most lately noticed a mutant first."""
        self._outcomes = {at: each.outcome for at, each in enumerate(self.survey.trials)}

    @cached_property
    def _by_size(self) -> list[int]:
        return sorted(range(len(self.survey.watched)), key=lambda at: size_of(self.survey.trials[at].case.payload))

    def _code(self, mutant: Mutant) -> str:
        return self.survey.source.replaced(mutant.start, mutant.end, mutant.text)

    def _run(
        self, mutant: Mutant, known: Sequence[Trial], order: Sequence[int], first: int
    ) -> Iterator[dict[int, Outcome]]:
        """The mutant's outcomes on those of the known cases that reach it, a few at a time."""
        code = self._code(mutant)
        for places in _growing([at for at in order if mutant.probe is None or mutant.probe in known[at].hits], first):
            cases, budgets = [known[at].case for at in places], [allowance(known[at].cost) for at in places]
            outcomes = {}
            for at, trial in zip(places, self.subject.trials(cases, budgets, source=code), strict=False):
                outcomes[at] = trial.outcome
                if "fault" in trial.outcome:
                    break
            yield outcomes

    def fails_a_test(self, mutant: Mutant) -> bool:
        for outcomes in self._run(mutant, self.watched, self._keenest, 2):
            for at in (at for at, outcome in outcomes.items() if not meets(self._tests[at], outcome)):
                self._keenest.insert(0, self._keenest.pop(self._keenest.index(at)))
                return True
        return False

    def _unnoticed_differences(self, mutant: Mutant) -> list[Case] | None:
        """None if a made input shows it to be wrong."""
        trials, examiner = self.survey.trials, self.properties.examiner
        different: dict[int, Outcome] = {}
        for outcomes in self._run(mutant, self.survey.watched, self._by_size, 25):
            new = {at: outcome for at, outcome in outcomes.items() if not same(outcome, trials[at].outcome)}
            answered = {at: outcome for at, outcome in new.items() if "suspended" not in outcome}
            claims = [
                claim for at, outcome in answered.items() for claim in examiner.claims_about(trials[at].case, outcome)
            ]
            if any("fault" in outcome for outcome in new.values()) or examiner.refutes(claims):
                return None
            different |= answered
        merged = ChainMap(different, self._outcomes)
        pairs = [pair for pair in self.properties.pairs if pair.first in different or pair.second in different]
        if examiner.refutes([self.properties.relation(pair, merged) for pair in pairs]):
            return None
        return [trials[at].case for at in different]

    def _tells_apart(self, mutant: Mutant, case: Case) -> bool:
        """In a way that a test could state, and so not only by chance."""
        ours = steady_outcome(self.subject, case)
        if ours is None or not ours.keys() & {"output", "error"}:
            return False
        (run,) = self.subject.trials([case])
        (theirs,) = self.subject.trials([case], [allowance(run.cost)], source=self._code(mutant))
        return not same(ours, cut_to(theirs.outcome, ours))

    def _question(self, mutant: Mutant, case: Case) -> Case:
        limit = self.subject.spent + BUDGET // 20

        def still(payload: Json) -> bool:
            affordable = self.subject.spent < limit and not self.subject.misfit("input", payload)
            return affordable and self._tells_apart(mutant, case._replace(payload=payload))

        return case._replace(payload=shrink(case.payload, still, _SHRINKING_TRIES), seed=0)

    def _control(self) -> Check | None:
        """A Bee that minds any change to its text would make every mutant look noticed. Its probed copy shows that."""
        subject, watched = self.subject, [*self.watched, *self.survey.watched]
        agrees = [meets(test, each.outcome) for test, each in zip(self._tests, self.watched, strict=False)]
        both = zip(self.survey.trials, self.survey.watched, strict=False)
        agrees += [same(ours.outcome, copy.outcome) for ours, copy in both]
        said = [
            _("How well the tests of the part %(bee)s would notice a mistake could not be measured.", bee=subject.title)
        ]
        if not all(agreed or each.cost >= TASK_INSTRUCTIONS for agreed, each in zip(agrees, watched, strict=True)):
            message = _("The Bee acts differently when its text is changed. It must not look at its own code or stack.")
            return Check("mutation", subject.name, False, message, said, facts={"questions": []})
        if len(self.watched) < len(self._tests) or not all(agrees[: len(self._tests)]):
            return Check("mutation", subject.name, True, _("The Bee is too slow for mutants to be run."), [], said)
        return None

    def check(self) -> Check:
        if unmeasured := self._control():
            return unmeasured
        subject = self.subject
        mutants, whole = mutants_of(self.survey.source, MOST_MUTANTS)
        limit = subject.spent + self.properties.examiner.spent + _MOST_INSTRUCTIONS
        noticed, alike, questions = 0, 0, list[Case]()
        survivors: list[tuple[Mutant, Case]] = []
        # In a scattered order, so that running out of instructions leaves a fair sample.
        for mutant in sorted(mutants, key=lambda each: each.start * 2654435761 % 2**32):
            if subject.spent + self.properties.examiner.spent >= limit:
                whole = False
                break
            try:
                differences = None if self.fails_a_test(mutant) else self._unnoticed_differences(mutant)
                case = next((each for each in (differences or [])[:5] if self._tells_apart(mutant, each)), None)
            except Unloadable:
                continue
            noticed, alike = noticed + (differences is None), alike + (differences is not None and case is None)
            survivors += [(mutant, case)] if case else []
        for mutant, case in sorted(survivors, key=lambda each: size_of(each[1].payload)):
            if len(questions) < _MOST_QUESTIONS and not any(self._tells_apart(mutant, each) for each in questions):
                questions.append(self._question(mutant, case))
        return self._verdict(noticed, noticed + len(survivors), alike, questions, whole=whole)

    def _verdict(self, noticed: int, counted: int, alike: int, questions: list[Case], *, whole: bool) -> Check:
        subject, branches = self.subject, self.survey.source.branches
        taken = len({probe for each in self.watched for probe in each.hits}.intersection(branches))
        facts: dict[str, Json] = {
            "mutants": counted,
            "noticed": noticed,
            "alike": alike,
            "branches": len(branches),
            "taken": taken,
        }
        passed = noticed >= LEAST_NOTICED * counted
        lines = [
            _(
                "Mutants noticed: %(noticed)s of %(mutants)s, and %(alike)s more act like the Bee. "
                "Branches tested: %(taken)s of %(branches)s.",
                **facts,
            )
        ]
        if questions:
            lines += [] if passed else [_("The tests of %(bee)s must notice 80%% of mutants.", bee=subject.name)]
            lines.append(asking([each.as_test() for each in questions]))
        gaps = [
            _("%(doing)s. No test says whether that is right.", doing=subject.doing(each, subject.run(each)))
            for each in questions[:_SHOWN_QUESTIONS]
        ]
        if not whole:
            gaps.append(_("The part %(bee)s is large or slow, so only some mistakes were planted.", bee=subject.title))
        weak = _(
            "The tests of the part %(bee)s notice only %(noticed)s of %(mutants)s planted mistakes.",
            bee=subject.title,
            **facts,
        )
        facts["questions"] = [each.as_test() for each in questions]
        return Check("mutation", subject.name, passed, "\n".join(lines), [] if passed else [weak], gaps, facts)
