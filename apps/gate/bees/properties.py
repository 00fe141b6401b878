"""What must be true of a Bee on every input: its written properties, and three things that are always checked.

Its result fits its type, it fails only with a declared error, and the same input gives the same result.
"""

from collections.abc import Iterator, Mapping
from random import Random
from typing import NamedTuple

from apps.formats.files import Json
from apps.formats.sentences import spoken
from apps.gate.bees.chance import may_use_chance
from apps.gate.bees.examiner import Claim, Examiner, PropertyBroken
from apps.gate.bees.subject import BUDGET, Case, Outcome, Subject, in_words
from apps.gate.bees.survey import Survey
from apps.gate.results import Check
from apps.gate.shrinking import shrink, size_of
from apps.runtime.values import same
from apps.wording import _

_VARIED_INPUTS = 150
_FEW_INPUTS = 50


class Pair(NamedTuple):
    """A case and one property's variation of it, by their places in the survey."""

    property: int
    first: int
    second: int


class Breach(NamedTuple):
    case: Case
    message: str
    finding: str


def _is_answer(outcome: Outcome) -> bool:
    return "output" in outcome or "error" in outcome


def breach_on(subject: Subject, examiner: Examiner, case: Case) -> Breach | None:
    """The first thing that this one case breaks, in words."""
    outcome = subject.run(case)
    said = _("For %(input)s the Bee gives %(found)s", input=case, found=in_words(outcome))
    plain = subject.doing(case, outcome)
    if "fault" in outcome:
        message = _("%(said)s. It must answer every input that fits its type.", said=said.removesuffix("."))
        return Breach(case, message, f"{plain}.")
    for index in range(len(examiner.properties)) if _is_answer(outcome) else ():
        try:
            more = _against(subject, examiner, index, case, outcome)
        except PropertyBroken as broken:
            return Breach(
                case, str(broken), _("One of the checks of the part %(bee)s is itself broken.", bee=subject.title)
            )
        if more is not None:
            name = examiner.describe(index)
            message = _("The property “%(property)s” is false. %(said)s.", property=name, said=said + more)
            return Breach(case, message, _("%(plain)s, which breaks the rule “%(rule)s”.", plain=plain, rule=name))
    return None


def _against(subject: Subject, examiner: Examiner, index: int, case: Case, outcome: Outcome) -> str | None:
    """None if the property is true of this case. Otherwise, anything more that must be said."""

    def ask(method: str, *values: Json) -> Json:
        answer = next(examiner.answers([Claim(index, method, values, case.now)]))
        if isinstance(answer, PropertyBroken):
            raise answer
        return answer

    if index in examiner.holds and not ask("holds", case.payload, outcome):
        return ""
    if index not in examiner.relations or subject.misfit("input", payload := ask("vary", case.payload)):
        return None
    second = subject.run(varied := case._replace(payload=payload))
    if "suspended" in second or ("fault" not in second and ask("relates", outcome, second)):
        return None
    return _(", and for %(varied)s it gives %(second)s", varied=varied, second=in_words(second))


class Properties:
    def __init__(self, survey: Survey, examiner: Examiner) -> None:
        self.survey, self.examiner, self.subject = survey, examiner, survey.subject
        self.pairs: list[Pair] = []
        self._inputs, self._unjudged = len(survey.trials), 0

    def check(self) -> Check:
        suspect = next(self._suspects(), None)
        breach = self._smallest(suspect) if suspect else self._unrepeatable()
        facts = {"inputs": len(self.survey.trials)}
        if breach:
            return Check("properties", self.subject.name, False, breach.message, [breach.finding], facts=facts)
        compared = {pair.property for pair in self.pairs}
        idle = [index for index in self.examiner.relations if index not in {*compared, *self.examiner.holds}]
        held = len(self.examiner.properties) - len(idle)
        messages = [_("Inputs tried: %(inputs)s. Properties that held: %(n)s.", inputs=self._inputs, n=held)]
        messages += [
            _(
                "“%(name)s” checked nothing: its vary never returned an input that fits.",
                name=self.examiner.describe(at),
            )
            for at in idle
        ]
        gaps = list(self._gaps(held))
        rules = [self.examiner.describe(at) for at in range(len(self.examiner.properties)) if at not in idle]
        return Check("properties", self.subject.name, True, "\n".join(messages), [], gaps, facts | {"rules": rules})

    def _gaps(self, held: int) -> Iterator[str]:
        bee = self.subject.title
        if not held:
            yield _(
                "The part %(bee)s has no general rules, so made-up inputs show only that it does not break.",
                bee=bee,
            )
        if self._inputs < _FEW_INPUTS and self.survey.is_over:
            yield _("The part %(bee)s is slow, so it was tried on only %(n)s inputs.", bee=bee, n=self._inputs)
        if self._unjudged:
            yield _("The general rules of the part %(bee)s are slow, so they saw only some of its inputs.", bee=bee)
        if unfilled := ", ".join(f"“{spoken(name)}”" for name in self.survey.never_filled()):
            yield _("The part %(bee)s was never given a value for %(fields)s.", bee=bee, fields=unfilled)
        trials = self.survey.trials[:_FEW_INPUTS] if may_use_chance(self.subject) else []
        again = self.subject.trials([each.case._replace(seed=~each.case.seed) for each in trials])
        if not all(same(first.outcome, second.outcome) for first, second in zip(trials, again, strict=False)):
            yield _("The part %(bee)s uses chance. Whether its results are fairly spread was not checked.", bee=bee)

    def _suspects(self) -> Iterator[Case]:
        """Cases that break something, found in bulk."""
        survey = self.survey
        yield from (each.case for each in survey.trials if "fault" in each.outcome)
        # Scattered, so that slow properties which run out of instructions have still seen inputs of every size.
        answered = [each for each in survey.trials if _is_answer(each.outcome)]
        Random(0).shuffle(answered)
        about = [
            (each.case, claim) for each in answered for claim in self.examiner.claims_about(each.case, each.outcome)
        ]
        yield from self._doubted(about)
        yield from self._vary()
        outcomes = {at: each.outcome for at, each in enumerate(survey.trials)}
        yield from self._doubted(
            [(survey.trials[pair.first].case, self.relation(pair, outcomes)) for pair in self.pairs]
        )

    def _doubted(self, about: list[tuple[Case, Claim]]) -> Iterator[Case]:
        answers = list(self.examiner.answers([claim for _case, claim in about]))
        self._unjudged += len(about) - len(answers)
        doubted = [case for (case, _claim), answer in zip(about, answers, strict=False) if answer is not True]
        return iter(sorted(doubted, key=lambda case: size_of(case.payload)))

    def relation(self, pair: Pair, outcomes: Mapping[int, Outcome]) -> Claim:
        now = self.survey.trials[pair.first].case.now
        return Claim(pair.property, "relates", (outcomes[pair.first], outcomes[pair.second]), now)

    def _vary(self) -> Iterator[Case]:
        """Adds each property's variations to the survey. Gives the cases for which that goes wrong."""
        survey = self.survey
        places = [at for at in range(self._inputs) if _is_answer(survey.trials[at].outcome)]
        places = places[:: len(places) // _VARIED_INPUTS + 1]
        wanted = [(index, at, survey.trials[at].case) for at in places for index in self.examiner.relations]
        answers = list(
            self.examiner.answers([Claim(index, "vary", (case.payload,), case.now) for index, _at, case in wanted])
        )
        made = list(zip(wanted, answers, strict=False))
        yield from (case for (_index, _at, case), answer in made if isinstance(answer, PropertyBroken))
        misfits = self.subject.misfits("input", answers)
        made = [each for each, misfit in zip(made, misfits, strict=False) if not misfit]
        survey.extend([case._replace(payload=answer) for (_index, _at, case), answer in made])
        for second, ((index, first, _case), _answer) in zip(
            range(self._inputs, len(survey.trials)), made, strict=False
        ):
            if "fault" in (trial := survey.trials[second]).outcome:
                yield trial.case
            elif _is_answer(trial.outcome):
                self.pairs.append(Pair(index, first, second))

    def _smallest(self, case: Case) -> Breach:
        limit = self.subject.spent + self.examiner.spent + BUDGET // 2
        breach = breach_on(self.subject, self.examiner, case) or self._unsteady(case)

        def still_fails(payload: Json) -> bool:
            nonlocal breach
            if self.subject.spent + self.examiner.spent >= limit or self.subject.misfit("input", payload):
                return False
            found = breach_on(self.subject, self.examiner, case._replace(payload=payload))
            breach = found or breach
            return found is not None

        shrink(case.payload, still_fails)
        return breach

    def _unrepeatable(self) -> Breach | None:
        """Each case runs again in another order, so that anything kept from one task to the next would show."""
        if self.survey.is_steady:
            return None
        trials = self.survey.trials[: self._inputs][::-1]
        for first, second in zip(trials, self.subject.trials([each.case for each in trials]), strict=False):
            if not same(first.outcome, second.outcome):
                return self._unsteady(first.case)
        return None

    def _unsteady(self, case: Case) -> Breach:
        message = _(
            "For %(input)s the Bee does not always give the same result. It must keep nothing between tasks.",
            input=case,
        )
        return Breach(
            case,
            message,
            _("The part %(bee)s does not always give the same result for the same input.", bee=self.subject.title),
        )
