"""Starts a run, and appends to it. `sitting` is the one way in which a stored journal grows."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from datetime import timedelta
from typing import Any

from django.http import Http404
from django.utils import timezone
from django.utils.translation import gettext as _

from apps.accounts.models import User
from apps.councils.access import may_speak
from apps.councils.costs import spent_on
from apps.councils.drivers import driver_of
from apps.councils.gating import GATE
from apps.councils.models import OWNER, Exchange, Line, Run, Turn
from apps.deliberation.acting import APPROVAL
from apps.deliberation.council import MOST_TEXT, Council, NotWanted
from apps.deliberation.journal import Entry, Step
from apps.deliberation.package import SIMULATION, Package
from apps.deliberation.policies import DEFAULT, Policy
from apps.deliberation.reading import InvalidPackage
from apps.deliberation.simulation import read_simulation
from apps.deliberation.teams import answers
from apps.formats.text import legible, shortened
from apps.projects.access import part_in, require_owner
from apps.projects.changes import Refused, changing, record, touch
from apps.projects.models import Project
from apps.projects.scope import across_projects, in_projects
from apps.wording.stored import translated

MOST_SITTING = 10
MOST_A_DAY = 200
"""For one person, in all their projects. A run keeps its package and journal for as long as its project."""
MOST_AT_ONCE = 200
"""Turns that need no door are all taken in one request, which holds the project's lock."""
CANCELLED, CALLS_SPENT, TOKENS_SPENT = "cancelled", "calls", "tokens"
_CHANGING = ["matter", "filler", "length", "ending", "asked", "trouble", "due", "ended"]


def journal_of(run: Run, after: int = 0) -> list[Entry]:
    with in_projects(run.project_id):
        return [
            Entry.from_json(body) for body in Line.objects.filter(run=run, seq__gt=after).values_list("body", flat=True)
        ]


def council_of(run: Run) -> Council:
    """For reading. What is appended to it is not kept."""
    return driver_of(run).resume(journal_of(run))


def start_run(
    *, project: Project, by: User, package: Package, question: str, policy: Policy = DEFAULT, **chosen: Any
) -> Run:
    """`chosen` are fields of `Run`, such as `filler`, `seed`, `readers` and the caps.

    Simulated seats can answer only their package's own problems, so one of those takes the question's place.
    """
    is_rehearsal = chosen.get("filler") in (Run.Filler.SCRIPT, Run.Filler.SIMULATION)
    has_gate = any(seat.template == GATE for seat in package.manifest.seats)
    if (is_rehearsal or has_gate) and package.manifest.policies.episode.turn_budget > MOST_AT_ONCE:
        raise Refused(
            _("A rehearsal, or a council that seats the gate, has at most %(n)d turns. Lower turn_budget in hive.json.")
            % {"n": MOST_AT_ONCE}
        )
    try:
        if chosen.get("filler") == Run.Filler.SIMULATION and SIMULATION in package.files:
            question = read_simulation(package).problem(chosen.get("seed", 0)).question
        council, name = (
            Council.open(package, legible(question), policy, author=OWNER, attended=True),
            package.manifest.name,
        )
        return store_run(project=project, by=by, council=council, name=name, files=package.files, **chosen)
    except InvalidPackage as error:
        # A script and a simulation are read only when they are used.
        raise Refused(str(error)) from None


def store_run(*, project: Project, by: User, council: Council, name: str, **chosen: Any) -> Run:
    """Keeps a journal that has just been opened, and takes its first step."""
    with changing(project):
        require_owner(by, project)
        if Run.objects.filter(ended=None).count() >= MOST_SITTING:
            raise Refused(
                _("%(n)d councils are sitting in this project already. Stop one first.") % {"n": MOST_SITTING}
            )
        with across_projects():
            started = Run.objects.filter(by=by, created__gt=timezone.now() - timedelta(days=1)).count()
        if started >= MOST_A_DAY:
            raise Refused(_("You can start %(n)d councils in a day. Try again tomorrow.") % {"n": MOST_A_DAY})
        run = Run.objects.create(
            project=project, by=by, name=shortened(legible(name), 100), question=council.question, **chosen
        )
        record(project, "council.started", actor=by, council=run.id, package=run.name, filler=str(run.filler))
        _advance(run, council)
    return run


@contextmanager
def sitting(run: Run) -> Iterator[Council]:
    """Append to what this gives. Then the council steps, and all that is new is stored, in one transaction."""
    with changing(run.project):
        run.refresh_from_db(fields=_CHANGING)
        Exchange.objects.filter(run=run, outcome=Exchange.RUNNING, until__lte=timezone.now()).update(
            outcome=Exchange.LAPSED
        )
        council = council_of(run)
        try:
            yield council
        except NotWanted:
            raise Refused(
                _("The council has moved on, so that is no longer needed. Look at where it stands.")
            ) from None
        except answers.Refused as problem:
            raise Refused(translated(str(problem))) from None
        _advance(run, council)


def tell_run(*, run: Run, by: User, text: str, desk: str | None = None) -> None:
    """A person's words, which the seats read from their next round on."""
    with sitting(run) as council:
        if not may_speak(by, run):
            raise Http404
        if len(text) > MOST_TEXT:
            raise Refused(_("That is longer than %(n)d characters. Shorten it.") % {"n": MOST_TEXT})
        council.tell(part_in(by, run.project), legible(text), desk)


def stop_run(*, run: Run, by: User) -> None:
    with sitting(run) as council:
        require_owner(by, run.project)
        council.stop(CANCELLED)


def _within_caps(run: Run, council: Council, step: Step) -> Step:
    """A round that the caps cannot fill is not begun. Calls under way are heard out."""
    under_way = Exchange.objects.filter(run=run, outcome=Exchange.RUNNING, turn__is_open=True)
    if not step.turns or under_way.exists():
        return step
    spent = spent_on(run)
    if spent.calls + len(step.turns) > run.most_calls:
        council.stop(CALLS_SPENT, exhausted=True)
    elif spent.tokens >= run.most_tokens:
        council.stop(TOKENS_SPENT, exhausted=True)
    return council.wanted


def _advance(run: Run, council: Council) -> None:
    project, now = run.project, timezone.now()
    step = _within_caps(run, council, driver_of(run).step(council))
    fresh = council.journal[run.length :]
    Line.objects.bulk_create(Line(project=project, run=run, seq=each.seq, body=each.as_json()) for each in fresh)
    driver_of(run).keep(fresh)
    _keep_turns(run, step)
    run.length = len(council.journal)
    if not run.ended:
        is_asking = any(each.data["want"] == APPROVAL for each in step.requests) or bool(step.turns and run.trouble)
        run.asked = (run.asked or now) if is_asking else None
    if step.ending and not run.ended:
        run.ending, run.ended = asdict(step.ending), now
        record(project, "council.ended", council=run.id, outcome=step.ending.outcome, entries=run.length)
    run.save(update_fields=_CHANGING)
    touch(project.id)


def _keep_turns(run: Run, step: Step) -> None:
    wanted = {(each.round, each.seat): each for each in step.turns}
    kept = {(each.round, each.seat): each.id for each in Turn.objects.filter(run=run, is_open=True)}
    Turn.objects.filter(id__in=[turn for name, turn in kept.items() if name not in wanted]).update(is_open=False)
    dealt = Exchange.objects.filter(run=run, door=Exchange.Door.API, outcome=Exchange.RUNNING)
    dealt.filter(turn__is_open=False).update(outcome=Exchange.OVERTAKEN)
    # One that was paused comes back under its old name.
    Turn.objects.bulk_create(
        (
            Turn(project=run.project, run=run, round=each.round, desk=each.desk, seat=each.seat)
            for name, each in wanted.items()
            if name not in kept
        ),
        update_conflicts=True,
        unique_fields=["run", "round", "seat"],
        update_fields=["is_open"],
    )
