"""The checks of Dances: scenarios recorded from the examples, invariants on random input, and mutants."""

from apps.gate.dances.invariants import Invariants
from apps.gate.dances.mutation import Mutation
from apps.gate.dances.recording import record
from apps.gate.dances.rehearsal import Rehearsal
from apps.gate.examples import Production
from apps.gate.results import Check

__all__ = ["check_dances", "record_scenarios"]


def record_scenarios(production: Production) -> dict[str, str]:
    """A scenario file for each Dance that a passing example reaches, by path. It keeps the app's own scenarios."""
    return {each.path: each.text for each in record(Rehearsal(production)) if each.scenarios}


def check_dances(production: Production) -> list[Check]:
    rehearsal = Rehearsal(production)
    recordings, invariants = record(rehearsal), Invariants(rehearsal)
    mutation = Mutation(rehearsal, invariants.tried, recordings)
    return [*(each.check() for each in recordings), *invariants.checks(), *mutation.checks()]
