"""Whether a project is public: its owner asks, and the site's operator agrees, refuses or takes it down."""

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from apps.accounts.models import User
from apps.finding.shelves import relist
from apps.governance.decisions import decide, require_reason, require_turn, rule
from apps.governance.models import Decision
from apps.moderation.models import Report
from apps.projects.access import require_operator
from apps.projects.announcements import announce, door_group
from apps.projects.changes import Refused, changing, listing_for
from apps.projects.models import Project
from apps.swarm.pipeline import advance
from apps.wording import english

Listing = Project.Listing


def _set(project: Project, **fields: object) -> None:
    Project.objects.filter(id=project.id).update(**fields)
    project.refresh_from_db()
    relist(project.id)
    advance(project)
    announce(door_group(project.id), "door")


def requested() -> QuerySet[Project]:
    return Project.objects.filter(listing=Listing.REQUESTED, is_taken_down=False)


def ask_to_list(*, project: Project, by: User, reason: str = "") -> None:
    with changing(project):
        decide(project, Decision.Kind.LISTING_WANTED, "", by=by, reason=reason)
        if not Project.objects.filter(id=project.id, listing=Listing.PRIVATE, is_taken_down=False).exists():
            raise Refused(_("The project is public already, or waiting to be, or has been taken down."))
        _set(project, listing=listing_for(by), notice="")
        if project.is_listed:
            rule(project, Decision.Kind.LISTING_APPROVED, by=by, reason=english("It is the operator's own project."))


def make_private(*, project: Project, by: User, reason: str = "") -> None:
    with changing(project):
        decide(project, Decision.Kind.LISTING_WITHDRAWN, "", by=by, reason=reason)
        if Project.objects.filter(id=project.id, listing=Listing.PRIVATE).exists():
            raise Refused(_("The project is private already."))
        _set(project, listing=Listing.PRIVATE)


def answer_request(*, project: Project, by: User, agreed: bool, reason: str, turn: int | None = None) -> None:
    """To agree, name the project's `turn`. The reason for agreeing is published."""
    require_operator(by)
    with changing(project):
        if agreed:
            require_reason(reason)
            require_turn(project, turn)
        rule(project, Decision.Kind.LISTING_APPROVED if agreed else Decision.Kind.LISTING_REFUSED, by=by, reason=reason)
        if not requested().filter(id=project.id).exists():
            raise Refused(_("That project is no longer asking to be public."))
        if not agreed and not reason:
            raise Refused(_("Give a reason. The owner will read it."))
        _set(project, listing=Listing.PUBLIC if agreed else Listing.PRIVATE, notice="" if agreed else reason)


def take_down(*, project: Project, by: User, reason: str) -> None:
    """Its apps and cards close to everyone. Nothing is deleted, and its owner can still export it."""
    require_operator(by)
    if not reason:
        raise Refused(_("Give a reason. The owner will read it."))
    with changing(project):
        rule(project, Decision.Kind.TAKEN_DOWN, by=by, reason=reason)
        Report.objects.filter(project=project).update(is_open=False)
        _set(project, is_taken_down=True, notice=reason)


def put_back(*, project: Project, by: User, reason: str = "") -> None:
    with changing(project):
        rule(project, Decision.Kind.PUT_BACK, by=by, reason=reason)
        if not Project.objects.filter(id=project.id, is_taken_down=True).exists():
            raise Refused(_("That project has not been taken down."))
        _set(project, is_taken_down=False, notice="")
