"""What a project's page says: sentences made from the structure that runs."""

from django.utils.translation import gettext as _

from apps.beekeeping.checked import checks_context
from apps.beekeeping.plan_diagram import plan_diagram
from apps.beekeeping.splitting import splitting_context
from apps.cells.models import Cell
from apps.cells.parts import working_files
from apps.formats import sentences
from apps.formats.app import App
from apps.formats.differences import differences
from apps.formats.files import Json
from apps.formats.text import legible
from apps.hives.models import Release
from apps.hives.programs import compiled
from apps.projects.models import Project
from apps.projects.scope import in_projects
from apps.releases.forecast import forecast
from apps.repositories.describing import for_the_owner
from apps.review.approvals import ways_back
from apps.review.models import Review
from apps.review.plans import last_approved, plan_hash
from apps.review.suites import code_hash, has_built_bee
from apps.swarm.progress import Progress
from apps.swarm.repairs import fault_sentence
from apps.training.gaps import know_how, open_gaps


def _plan(app: App) -> Json:
    data = [
        {
            "name": sentences.spoken(name),
            "description": access["description"],
            "read": sentences.who_may(access["read"]),
            "add": sentences.who_may(access.get("add", access["change"]), adding=True),
            "change": sentences.who_may(access["change"]),
        }
        for name, access in app.plan["data"].items()
    ]
    examples = [
        {
            "name": name,
            "title": example["title"],
            "setting": sentences.setting(example),
            "steps": [sentences.step_sentence(step) for step in example["steps"]],
        }
        for name, example in app.all("example").items()
    ]
    said = {"actions": list(app.plan["actions"].values()), "permissions": sentences.permissions(app)}
    return app.plan | said | {"data": data, "examples": examples}


def _release(release: Release, app: App, progress: Progress) -> Json:
    return checks_context(release, app, on_preview=release == progress.unpublished) | {
        "release": release,
        "exceptions": legible(sentences.exceptions(app)),
        "forecast": forecast(release),
        "code": code_hash(release.files()),
        "review": Review.objects.order_by("id").last() if release == progress.preview else None,
    }


def _change(before: App, after: App, requests: list[str]) -> Json:
    parts = [
        {"heading": each.heading, "lines": [line._asdict() for line in each.lines]}
        for each in differences(before, after)
    ]
    return {"is_change": True, "requests": legible(requests), "differences": legible(parts)}


def _move(progress: Progress, act: str) -> Json:
    """An undo is foretold by trying every record, so this is worked out only for an owner who asks."""
    switches = {"undo": progress.history.behind, "redo": progress.history.ahead}.get(act)
    if not switches:
        return None
    switch = switches[-1]
    target, undone = (switch.before, switch) if act == "undo" else (switch.after, None)
    return {"act": act, "switch": switch.id, "target": target, "forecast": forecast(target, undone)}


def project_context(project: Project, considering: str = "", page: str | None = None) -> dict[str, Json]:
    """`considering` is "undo" or "redo" when the owner has asked what that would do. `page` is of a library's Bees."""
    progress = Progress(project)
    labels = {
        Cell.Kind.TESTS.value: _("Have its tests written again"),
        Cell.Kind.REPO_TESTS.value: _("Have its tests written again"),
        Cell.Kind.DESIGN.value: _("Have the design looked at again"),
    }
    context: dict[str, Json] = {"project": project, "progress": progress, **splitting_context(progress, page)}
    with in_projects(project.id):
        context["stuck"] = [
            (
                cell,
                [(way, _("Try again") if way == cell.kind else labels[way]) for way in ways_back(cell)],
                has_built_bee(cell),
            )
            for cell in progress.stuck
        ]
        context["repository_cells"] = for_the_owner() if project.repository else []
        files = {} if project.is_library else working_files()
        app = App.parse(files)
        context["faults"] = [fault_sentence(each) for each in progress.faults]
        missing = open_gaps() if know_how(app.plan) else {}
        context["know_how"] = [(said, name in missing) for name, said in know_how(app.plan).items()]
        earlier = last_approved()
        context["can_withdraw"] = earlier and not progress.approved and not progress.checking
        if progress.plan and progress.next.code == "approve" and earlier:
            context |= _change(App.parse(earlier.files), app, progress.plan.notes[earlier.requests :])
        if release := progress.on_offer:
            app = compiled(project.id, release.id).app
            context["checked"] = _release(release, app, progress)
    context["move"] = _move(progress, considering)
    if app.plan:
        context["plan"], context["diagram"] = legible(_plan(app)), plan_diagram(app)
    if progress.plan:
        context["plan_hash"] = plan_hash(progress.plan, files)
    context["audiences"] = Project.Audience.choices
    context["audience"] = project.audience if progress.live else Project.Audience.VISITOR
    return context
