"""Holds a Bee to the gate's rules on inputs that someone else has found."""

from collections.abc import Sequence

from apps.formats.files import Json
from apps.gate.bees.differential import disagreement_on
from apps.gate.bees.examiner import Examiner
from apps.gate.bees.properties import breach_on
from apps.gate.bees.subject import Case, Subject
from apps.gate.results import Check
from apps.wording import _


def flaw_on(subject: Subject, examiner: Examiner, reference: Subject | None, case: Case) -> str | None:
    """What is wrong on this case. Nothing is, if the case does not fit the contract as it now stands."""
    receives = subject.contract.get("receives", [])
    if subject.misfit("input", case.payload) or any(
        honey["type"] not in receives or subject.misfit(honey["type"], honey["payload"]) for honey in case.then
    ):
        return None
    if breach := breach_on(subject, examiner, case):
        return breach.message
    return disagreement_on(subject, reference, case) if reference else None


def check_counterexamples(
    subject: Subject, examiner: Examiner, reference: Subject | None, inputs: Sequence[Json]
) -> list[Check]:
    """A failed check, or none."""
    for case in map(Case.of, inputs):
        if message := flaw_on(subject, examiner, reference, case):
            finding = _("%(doing)s, which a guard has shown to be wrong.", doing=subject.doing(case, subject.run(case)))
            return [Check("properties", subject.name, False, message, [finding], facts={"inputs": len(inputs)})]
    return []
