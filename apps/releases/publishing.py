"""An owner's two decisions about the live app: to publish a release, and to undo the last one."""

from django.utils.translation import gettext as _

from apps.accounts.models import User
from apps.formats.text import legible
from apps.governance.decisions import decide, with_detail
from apps.governance.models import Decision
from apps.hives.models import Hive, Release
from apps.hives.programs import compiled
from apps.hives.releases import start_hive
from apps.projects.access import listed, require_owner
from apps.projects.announcements import announce, door_group
from apps.projects.changes import Refused, changing, record
from apps.projects.models import Project
from apps.projects.scope import in_projects
from apps.releases.history import history, live_hive
from apps.releases.switching import Switcher


def _went_live(release: Release) -> None:
    """The decision holds the owner's reason, so anyone else's audit needs an entry of its own."""
    is_listed = listed().filter(id=release.project_id).exists()
    record(release.project, "release.live", release=release.number, hash=release.content_hash, listed=is_listed)
    name = compiled(release.project_id, release.id).app.plan["name"]
    Project.objects.filter(id=release.project_id).update(name=legible(name))


def publish_release(*, release: Release, by: User, approved_hash: str, audience: str, reason: str = "") -> None:
    """Make the release live. The hash ties the approval to what the owner saw."""
    project = release.project
    require_owner(by, project)
    if release.content_hash != approved_hash:
        raise Refused(_("The app has changed since you opened this page. Look at it again before you publish."))

    def note() -> None:
        Project.objects.filter(id=project.id).update(audience=audience)
        announce(door_group(project.id), "door")
        _went_live(release)
        decide(project, Decision.Kind.RELEASE_PUBLISHED, approved_hash, by=by, reason=reason)

    with changing(project):
        hive = live_hive()
        if hive is None:
            start_hive(release, Hive.Kind.LIVE)
        if hive is None or hive.release_id == release.id:
            note()
            return
    with in_projects(project.id):
        Switcher(hive, release).run(note)


def undo_release(*, project: Project, by: User, switch_id: int, reason: str = "") -> None:
    """Go back to the release that was live before this switch, which must be the last one that stands."""
    require_owner(by, project)
    with changing(project):
        hive, behind = live_hive(), history().behind
    if hive is None or not behind or behind[-1].id != switch_id:
        raise Refused(_("The app has changed since you opened this page. Look at it again before you undo."))
    undone = behind[-1]

    def note() -> None:
        _went_live(undone.before)
        numbers = {"after": undone.after.number, "before": undone.before.number}
        said = with_detail(reason, _("From release %(after)s back to release %(before)s") % numbers)
        decide(project, Decision.Kind.RELEASE_UNDONE, undone.after.content_hash, by=by, reason=said)

    with in_projects(project.id):
        Switcher(hive, undone.before, undone).run(note)
