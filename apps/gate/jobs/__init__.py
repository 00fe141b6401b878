"""What a guard runs: a Bee, its rules and fresh inputs, as JSON that Python and browsers judge alike."""

from apps.gate.jobs.material import material_of
from apps.gate.jobs.running import confirm, describe, run_job
from apps.gate.jobs.traps import traps_for
from apps.gate.jobs.writing import write_job

__all__ = ["confirm", "describe", "material_of", "run_job", "traps_for", "write_job"]
