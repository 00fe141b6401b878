"""Runs a job, as a guard does, and checks what a guard says that it found."""

from apps.formats.app import is_honey
from apps.formats.files import Json
from apps.gate.bees.cases import case_failure
from apps.gate.bees.counterexamples import flaw_on
from apps.gate.bees.examiner import Examiner
from apps.gate.bees.subject import NOW, Case, Subject
from apps.gate.bees.suites import reference_of
from apps.gate.inputs import DAY, LATEST_DAYS
from apps.gate.jobs.material import Material
from apps.runtime.values import is_number, same
from apps.sandbox.guest import Dialogue, Guest
from apps.wording import _

_LONGEST_MESSAGE = 2500
_MOST_RECEIVED = 100


def run_job(job: Json, *, is_hurried: bool = False) -> Json | None:
    """None if all holds, or else `{case, kind, message}`. The judgement is in apps/sandbox/guest/judge.js."""
    judge, guests = Dialogue(), dict[str, Guest]()
    step = judge.call("judge", job=job, isHurried=is_hurried)
    while "verdict" not in step:
        name, request = step["guest"], step["request"]
        if request["op"] == "load":
            guests[name] = Guest(request["bundle"])
            reply = {"faults": guests[name].faults}
        else:
            reply = guests[name].call(**request)
        step = judge.call("judge", reply=reply)
    return step["verdict"]


def describe(material: Json, failure: Json) -> str:
    """For a failure that `run_job` gave here. A guard's own words prove nothing: `confirm` its case instead."""
    return f"{material['bee']}: {failure['message'][:_LONGEST_MESSAGE]}"


def _is_fair(case: Json, tests: list[Json]) -> bool:
    """Whether it is a case, at a time that a job could have. A Bee need not be right in 1970 or in 2262."""
    if not isinstance(case, dict) or not {"input"} <= case.keys() <= {"input", "now", "then"}:
        return False
    now, then, times = case.get("now", NOW), case.get("then", []), [NOW, *(Case.of(test).now for test in tests)]
    return (
        is_number(now)
        and any(time - DAY <= now <= time + LATEST_DAYS * DAY for time in times)
        and isinstance(then, list)
        and len(then) <= _MOST_RECEIVED
        and all(map(is_honey, then))
    )


def confirm(material: Json, case: Json) -> str | None:
    """What the gate finds wrong with the Bee on this case, which may be anything that a stranger sent."""
    opened = Material(material)
    app, name = opened.app, opened.name
    subject = Subject(app, name)
    if fault := subject.guest.faults.get(name):
        return _("It cannot be loaded: %(fault)s. Correct it.", fault=fault)
    for test in opened.tests:
        own = {key: test[key] for key in test.keys() & {"input", "now", "then"}}
        if same(own, case) and (failure := case_failure(subject, test)):
            return failure
    if not _is_fair(case, opened.tests):
        return None
    return flaw_on(subject, Examiner(opened.properties), reference_of(app, name), Case.of(case))
