"""Asks the gate's child process for what guarding needs of the sandbox. Call it outside any transaction."""

from apps.formats.files import Json
from apps.review.queue import has_platform_fault, run_gate


def facts_of(jobs: list[Json]) -> list[Json | None]:
    """None for one that Waggle could not finish. That stops a whole call, so then each is tried by itself."""
    results = run_gate(jobs, {})[0] if jobs else []
    if not has_platform_fault(results):
        return [checks[0]["facts"] for checks in results]
    return [None] if len(jobs) == 1 else [facts_of([job])[0] for job in jobs]
