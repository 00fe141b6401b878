"""What an owner decides about guarding. Each decision needs a reason."""

from django.utils import timezone
from django.utils.translation import gettext as _

from apps.accounts.models import User
from apps.governance.decisions import decide, require_reason
from apps.governance.models import Decision
from apps.guards.access import stalled
from apps.guards.counterexamples import send_back
from apps.guards.models import Result, Watch
from apps.guards.panels import Panel, up_to_date
from apps.projects.access import listed, require_owner
from apps.projects.changes import Refused, changing
from apps.projects.models import Project
from apps.trust.wald import MOST_FLOOR, Terms, are_allowed, loosest

MOST_AT_ONCE = 100


def set_terms(*, project: Project, by: User, one_in: int, floor: int, reason: str) -> None:
    """They hold for the Bees that still wait, too."""
    with changing(project):
        require_owner(by, project)
        require_reason(reason)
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
        require_reason(reason)
        found = Result.objects.filter(number=result).values_list("id", flat=True).first()
        if not found or (panel := up_to_date(found)).result.standing != Result.Standing.WAITING:
            raise Refused(_("That Bee no longer waits for a ruling. Look at the list again."))
        if not panel.result.is_stalled:
            raise Refused(_("The guards still have time. You can rule if they have not concluded after two hours."))
        _rule(panel, by, reason, accept=accept)


def accept_stalled(*, project: Project, by: User, through: int, reason: str) -> None:
    """`through` is the number of the last result that the owner was shown."""
    with changing(project):
        require_owner(by, project)
        require_reason(reason)
        found = stalled(timezone.now()).filter(number__lte=through).values_list("id", flat=True)[:MOST_AT_ONCE]
        if not (panels := [panel for panel in map(up_to_date, found) if panel.result.is_stalled]):
            raise Refused(_("Those Bees no longer wait for a ruling. Look at the list again."))
        for panel in panels:
            _rule(panel, by, reason, accept=True)


def _rule(panel: Panel, by: User, reason: str, *, accept: bool) -> None:
    label, number = panel.result.cell.label, panel.result.number
    decide(panel.project, Decision.Kind.ARBITRATED, label, by=by, reason=reason, result=number, accepted=accept)
    panel.settle(Result.Standing.ARBITRATED if accept else Result.Standing.RETURNED)
    if not accept:
        send_back(panel, f"The owner sent this Bee back: {reason}")
    panel.recount()
