"""What an owner decides about guarding. Both reasons are published."""

from django.utils import timezone
from django.utils.translation import gettext as _

from apps.accounts.models import User
from apps.governance.decisions import decide
from apps.governance.models import Decision
from apps.guards.counterexamples import send_back
from apps.guards.models import Result, Watch
from apps.guards.panels import Panel
from apps.projects.access import listed, require_owner
from apps.projects.changes import Refused, changing
from apps.projects.models import Project
from apps.trust.wald import MOST_FLOOR, Terms, are_allowed, loosest


def _require_reason(reason: str) -> None:
    if not reason.strip():
        raise Refused(_("Give your reason. Whoever can see the project can read it."))


def set_terms(*, project: Project, by: User, one_in: int, floor: int, reason: str) -> None:
    """They hold for the Bees that still wait, too."""
    with changing(project):
        require_owner(by, project)
        _require_reason(reason)
        is_public, terms = listed().filter(id=project.id).exists(), Terms(one_in, floor)
        if not are_allowed(terms, is_public=is_public):
            message = _("Choose 1 in %(one_in)s or a smaller chance from the list, and %(floor)s to %(most)s guards.")
            raise Refused(message % (loosest(is_public=is_public)._asdict() | {"most": MOST_FLOOR}))
        Watch.objects.update_or_create(project=project, defaults=terms._asdict() | {"was_public": is_public})
        subject = f"{one_in} {floor}"
        decide(project, Decision.Kind.GUARDING_SET, subject, by=by, reason=reason, terms=terms, listed=is_public)
        Result.objects.filter(standing=Result.Standing.WAITING).update(due=timezone.now())


def arbitrate(*, project: Project, by: User, result: int, accept: bool, reason: str) -> None:
    """`result` is its number. The Builder of a Bee that is sent back is told the reason."""
    with changing(project):
        require_owner(by, project)
        _require_reason(reason)
        found = Result.objects.filter(number=result).values_list("id", flat=True).first()
        if panel := Panel(found) if found else None:
            panel.void_if_changed()
            panel.recount()
        if not panel or panel.result.standing != Result.Standing.WAITING:
            raise Refused(_("That Bee no longer waits for a ruling. Look at the list again."))
        if not panel.result.is_stalled:
            raise Refused(_("The guards still have time. You can rule if they have not concluded after two hours."))
        label = panel.result.cell.label
        decide(project, Decision.Kind.ARBITRATED, label, by=by, reason=reason, result=result, accepted=accept)
        panel.settle(Result.Standing.ARBITRATED if accept else Result.Standing.RETURNED)
        if not accept:
            send_back(panel, f"The owner sent this Bee back: {reason}")
        panel.recount()
