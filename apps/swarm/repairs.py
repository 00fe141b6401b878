"""A failure in the live app becomes a repair, if its owner agrees. Its card says where, and holds no data."""

from django.utils.translation import gettext as _

from apps.accounts.models import User
from apps.beehub.artifacts import digest
from apps.cells.lifecycle import rebase, reopen
from apps.cells.models import Cell
from apps.cells.parts import working_files
from apps.formats.app import App
from apps.formats.files import Json
from apps.formats.text import legible
from apps.governance.decisions import decide, with_detail
from apps.governance.models import Decision
from apps.hives.faults import faults_of
from apps.hives.models import Incident
from apps.hives.programs import compiled
from apps.projects.changes import changing
from apps.projects.models import Project
from apps.releases.history import live_hive
from apps.review.approvals import already_moved_on

_CAUSES = {
    "crashed": "its Bee crashed",
    "limit": "it ran past a limit on instructions, memory or steps",
    "no_value": "a placeholder in one of its templates had no value",
    "invalid": "its input, its result or the record that it wrote did not fit the Honey type",
}
_IN_BROWSER = {
    "screen": "{screen} failed while drawing the screen",
    "action": "a browser Dance that {screen} starts crashed, ran past a limit or met a placeholder with no value",
}


def _step(app: App, fault: Json) -> Json:
    return next(step for step in app.dances[fault["dance"]]["steps"] if step["id"] == fault["step"])


def open_faults() -> list[Incident]:
    """Those that a repair could mend now: the live app was built from cards, and no change to it is under way."""
    hive = live_hive()
    if hive is None or not (faults := faults_of(hive)):
        return []
    statuses = set(Cell.objects.values_list("status", flat=True)) - {Cell.Status.DROPPED}
    return faults if statuses == {Cell.Status.DONE} and hive.release.content_hash == digest(working_files()) else []


def fault_sentence(incident: Incident) -> str:
    fault: Json = incident.kept
    if "browser" in fault:
        return {
            "screen": _("Someone's browser reported that it could not draw the screen."),
            "action": _("Someone's browser reported that one of the app's actions failed."),
        }[fault["browser"]]
    app = compiled(incident.project_id, fault["release"]).app
    names = {"action": app.plan["actions"][fault["dance"]], "step": _step(app, fault)["description"]}
    return str(legible(_("“%(action)s” went wrong at the step “%(step)s”, and changed nothing.") % names))


def _report(app: App, fault: Json) -> str:
    error = f" ({fault['error']})" if fault["error"] else ""
    if "browser" in fault:
        return f"In the live app, {_IN_BROWSER[fault['browser']].format(screen=app.config['screen'])}{error}."
    step = _step(app, fault)
    place = f"step “{fault['step']}” ({step.get('alias', 'no alias')}) of {fault['dance']}"
    return f"In the live app, {place} failed: {_CAUSES[fault['code']]}{error}."


def repair_faults(*, project: Project, by: User, reason: str = "") -> None:
    with changing(project):
        if not (faults := open_faults()):
            raise already_moved_on()
        files = working_files()
        reason = with_detail(reason, " ".join(map(fault_sentence, faults)))
        decide(project, Decision.Kind.REPAIR_WANTED, digest(files), by=by, reason=reason)
        cell = Cell.objects.filter(kind=Cell.Kind.REPAIR).first() or Cell(project=project, kind=Cell.Kind.REPAIR)
        rebase(cell, digest(files))
        app = App.parse(files)
        reports = [_report(app, each.kept) for each in faults]
        advice = "People's data is private and is not shown. Work out what input or stored record could cause this."
        reopen(cell, "\n".join([*reports, advice]))


def dismiss_faults(*, project: Project, by: User, reason: str = "") -> None:
    """One that happens again is proposed again."""
    with changing(project):
        if not open_faults():
            raise already_moved_on()
        decide(project, Decision.Kind.FAULTS_DISMISSED, "", by=by, reason=reason)
        Incident.objects.filter(kind=Incident.Kind.FAULT).delete()
