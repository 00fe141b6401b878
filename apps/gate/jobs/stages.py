"""What guarding asks of the gate's child process. Each stage gives one check, whose facts hold the answer."""

from collections.abc import Callable

from apps.formats.files import Json
from apps.gate.job import Job
from apps.gate.jobs.running import confirm, run_job
from apps.gate.jobs.traps import traps_for
from apps.gate.jobs.writing import write_job
from apps.gate.results import Check


def _confirmed(job: Job) -> Json:
    message = confirm(job["material"], job["case"])
    # A check's message is fit for any database.
    return {"message": message and Check("confirm", "", False, message).message}


GUARDING: dict[str, Callable[[Job], Json]] = {
    "traps": lambda job: {"traps": traps_for(job["material"], job["seed"])},
    "confirm": _confirmed,
    "replay": lambda job: {"failure": run_job(write_job(job["material"], job["seed"], job.get("trap")))},
}


def check_for_guards(job: Job) -> Check:
    return Check(job["stage"], job["material"]["bee"], True, "", facts=GUARDING[job["stage"]](job))
