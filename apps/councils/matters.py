"""A council in the main job: it chooses between plans, rules on a dispute, or diagnoses a stuck cell.

A council only advises. Its choice is applied by the owner, through the service that their own button would call.

- A dispute's seats see what its Builder saw, so no hidden test, reference or code.
- A stuck cell's seats see what the cell's own card shows, so only the owner may read that run. Its words go on only to
  the same cell, since a Builder's council may quote code, and a Tester's hidden tests.
"""

from pathlib import Path
from typing import Any

from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from apps.accounts.models import User
from apps.cells.deals import note_shown
from apps.cells.models import Cell
from apps.cells.parts import files_for, working_files
from apps.councils.models import Run
from apps.councils.runs import journal_of, start_run
from apps.deliberation.folders import read_folder
from apps.deliberation.journal import TURN
from apps.deliberation.traces import read_line
from apps.formats import pins
from apps.formats.app import App
from apps.formats.files import Json, of_kinds
from apps.intake.paths import with_draft, writes
from apps.projects.access import require_owner
from apps.projects.changes import Refused, changing
from apps.projects.models import Project
from apps.review import approvals
from apps.review.disputes import pending_disputes
from apps.review.models import Dispute
from apps.review.plans import is_approved, plan_hash
from apps.review.suites import has_built_bee
from apps.skills.cards import listing, quoted
from apps.swarm.briefs import brief_for, seen_by_builder
from apps.wording import in_english

PLANS, DISPUTE, STUCK = "plans", "dispute", "stuck"
MOST_PLANS = 6

_JURY = Path(__file__).parent / "jury"
_PRESENT, _WRONG, _RIGHT, _ACCEPT, _AGAIN = (
    "present-plan",
    "test-is-wrong",
    "keep-the-test",
    "accept-tests",
    "try-again",
)
_WAYS = {"new-tests": Cell.Kind.TESTS, "new-design": Cell.Kind.DESIGN}
_CHOICES = {
    _PRESENT: gettext_noop("Keep the plan as it stands"),
    _WRONG: gettext_noop("The test is wrong"),
    _RIGHT: gettext_noop("Keep the test"),
    _AGAIN: gettext_noop("Try again, with the council's advice"),
    "new-tests": gettext_noop("Have its tests written again"),
    "new-design": gettext_noop("Have the design looked at again"),
    _ACCEPT: gettext_noop("Accept the tests as they are"),
}
_LONGEST_ADVICE = 1800


def ask_about(*, project: Project, by: User, kind: str, about: int | None, words: str, filler: str) -> Run:
    """`about` is the id of the dispute or the cell. For plans, `words` holds one on each line."""
    with changing(project):
        require_owner(by, project)
        if (subject := _subject(kind, about)) is None:
            raise approvals.already_moved_on()
        plans = _plans_in(words) if kind == PLANS else {}
        with in_english():
            if isinstance(subject, Dispute):
                matter = _dispute(subject)
            else:
                matter = _stuck(subject) if kind == STUCK else _plans(project, subject, plans)
        matter |= {"kind": kind, "about": about, "state": _state(subject), "is_applied": False}
        lines = [matter.pop("question"), *([f"The owner adds: {words}"] if words and not plans else []), ""]
        lines += ["The choices:", *(f"#{topic}: {said}" for topic, said in matter["choices"].items())]
        chosen: dict[str, Any] = {"matter": matter, "filler": filler}
        if kind == STUCK and isinstance(subject, Cell):
            chosen["readers"] = Run.Readers.OWNER
            note_shown([subject] if filler == Run.Filler.CARDS else [], by)
        return start_run(project=project, by=by, package=read_folder(_JURY), question="\n".join(lines), **chosen)


def is_current(run: Run) -> bool:
    """What it was asked about is as it was."""
    matter: Json = run.matter
    subject = _subject(matter["kind"], matter["about"]) if matter and not matter["is_applied"] else None
    return subject is not None and _state(subject) == matter["state"]


def choice_of(run: Run) -> str:
    """In words for the owner. It is empty until the council has ended on one of its choices."""
    topic = (run.ending or {}).get("topic")
    if not run.matter or topic not in run.matter["choices"]:
        return ""
    return _(_CHOICES[topic]) if topic in _CHOICES else str(run.matter["choices"][topic])


def apply_choice(*, run: Run, by: User, reason: str = "") -> None:
    project = run.project
    with changing(project):
        require_owner(by, project)
        run.refresh_from_db(fields=["matter", "ending"])
        if not choice_of(run):
            raise Refused(_("This council has made no choice that can be applied."))
        if not is_current(run):
            raise approvals.already_moved_on()
        matter, topic = run.matter or {}, (run.ending or {})["topic"]
        acting: dict[str, Any] = {"project": project, "by": by}
        # A ruling's reason goes to the Tester or the Builder, and these seats have seen nothing that either may not.
        advice = "\n".join(filter(None, [reason, _grounds(run, topic)]))
        if topic == _PRESENT:
            approvals.approve_plan(**acting, approved_hash=matter["state"], reason=advice)
        elif matter["kind"] == PLANS:
            approvals.correct_plan(**acting, words="\n".join(filter(None, [matter["choices"][topic], reason])))
        elif matter["kind"] == DISPUTE:
            approvals.rule_on_dispute(
                **acting, dispute_id=matter["about"], test_is_wrong=topic == _WRONG, reason=advice
            )
        elif topic == _ACCEPT:
            approvals.accept_tests(**acting, cell_id=matter["about"], reason=reason)
        elif topic == _AGAIN:
            own = Cell.objects.get(id=matter["about"]).kind
            approvals.send_back(**acting, cell_id=matter["about"], to=own, advice=advice)
        else:
            approvals.send_back(**acting, cell_id=matter["about"], to=_WAYS[topic], advice=reason)
        run.matter = matter | {"is_applied": True}
        run.save(update_fields=["matter"])


def _grounds(run: Run, topic: str) -> str:
    """The last words of each seat that spoke for the topic."""
    said: dict[str, str] = {}
    for entry in journal_of(run):
        line = entry.text.partition("\n")[0]
        trace = read_line(line) if entry.kind == TURN else None
        if trace and trace.topic == topic and trace.kind in ("propose", "support", "commit"):
            words = " ".join(word for word in line.split()[1:] if word != f"#{topic}" and word[0] != "^")
            said |= {entry.author: words} if words else {}
    return "\n".join(["A council advised this.", *dict.fromkeys(said.values())])[:_LONGEST_ADVICE]


def _subject(kind: str, about: int | None) -> Dispute | Cell | None:
    """None if there is nothing to settle."""
    if kind == DISPUTE:
        return next((each for each in pending_disputes() if each.id == about), None)
    if kind == STUCK:
        stuck = Cell.objects.filter(status=Cell.Status.STUCK).exclude(kind__in=pins.KINDS)
        return stuck.filter(id=about).first() if about else None
    return Cell.objects.filter(kind=Cell.Kind.PLAN, status=Cell.Status.DONE).first()


def _state(subject: Dispute | Cell) -> Json:
    """What must not change between the asking and the applying."""
    if isinstance(subject, Dispute):
        return subject.id
    if subject.status == Cell.Status.STUCK:
        return [subject.basis, subject.failures, len(subject.notes), str(subject.opened)]
    return plan_hash(subject, working_files())


def _plans_in(words: str) -> dict[str, str]:
    plans = list(dict.fromkeys(filter(None, map(str.strip, words.splitlines()))))
    if not 1 <= len(plans) <= MOST_PLANS:
        raise Refused(_("Give the council between 1 and %(n)d other plans, one on each line.") % {"n": MOST_PLANS})
    return {f"plan-{number}": plan for number, plan in enumerate(plans, 1)}


def _choices(*topics: str) -> dict[str, str]:
    return {topic: _CHOICES[topic] for topic in topics}


def _plans(project: Project, cell: Cell, plans: dict[str, str]) -> Json:
    files = working_files()
    title = "The plan that is approved:" if is_approved(cell, files) else "The plan that waits for approval:"
    return {
        "question": "Which plan best serves what the owner asked for? The others are changes to the present one.",
        "choices": _choices(_PRESENT) | plans,
        "brief": [quoted("The owner asked for:", project.goal), listing(title, of_kinds(files, "plan"))],
        "checks": [],
    }


def _dispute(dispute: Dispute) -> Json:
    files = files_for([dispute.cell])
    return {
        "question": f"The Builder disputes this test. Judge it by the contract alone. {dispute.sentence}",
        "choices": _choices(_WRONG, _RIGHT),
        "brief": [
            quoted("The test, and the Builder's objection:", f"{dispute.test}\n{dispute.reason}"),
            listing("The contract and its tests:", seen_by_builder(App.parse(files), files, dispute.cell)),
        ],
        "checks": [],
    }


def _stuck(cell: Cell) -> Json:
    files = files_for([cell])
    brief, drafted = brief_for(cell, App.parse(files), files), with_draft(files, cell.draft)
    ways = [topic for topic, kind in _WAYS.items() if kind in approvals.ways_back(cell)[1:]]
    last = cell.answers().last()
    # Other feedback is a model's own objection, and was never executed.
    executed = [line for line in cell.feedback if last and line in last.problems]
    others = [line for line in cell.feedback if line not in executed]
    return {
        "question": f"{cell}: this work is stuck. Find the cause, choose the way on, and say exactly what must change.",
        "choices": _choices(_AGAIN, *ways, *([_ACCEPT] if has_built_bee(cell) else [])),
        "brief": [
            quoted(f"The {cell.role}'s task, which is not yours:", brief.task),
            listing("What they were given:", brief.given),
            listing("What they wrote:", {path: text for path, text in drafted.items() if writes(cell, path)}),
            quoted("What was said of it:", "\n".join(others)) if others else "",
        ],
        "checks": [{"topic": "last-answer", "passed": False, "text": "\n".join(executed)}] if executed else [],
    }
