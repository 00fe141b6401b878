"""Mails people about what waits for them, once it has waited long enough to show that they are not at the keyboard."""

from collections import defaultdict
from contextlib import suppress
from datetime import timedelta
from smtplib import SMTPRecipientsRefused

from django.conf import settings
from django.core.cache import cache
from django.core.mail import send_mail
from django.db import transaction
from django.urls import reverse
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from apps.accounts.models import User
from apps.beekeeping.waiting import operators_queue, owners_step
from apps.councils.models import Run
from apps.councils.telling import status_of
from apps.dashboard.models import Standing
from apps.mail.consents import address_of
from apps.projects.models import Membership, Project
from apps.projects.scope import across_projects
from apps.swarm.steps import FOR_THE_OWNER

PATIENCE = timedelta(minutes=5)
_REMINDERS_APART = timedelta(hours=12)
_DAY = timedelta(days=1)
_MOST_A_SWEEP = 20


def _address_of(person: User) -> str | None:
    return address_of(person) if person.wants_mail else None


def _send(person: User, lines: list[str], page: str) -> None:
    """Names stay out of the subject, since anyone who answers a card may have chosen them."""
    if address := _address_of(person):
        link = settings.PUBLIC_URL + reverse(page) if settings.PUBLIC_URL else _("Open Beekeeping in Waggle to decide.")
        body = "\n\n".join([*lines, link, _("To stop these messages, change the setting on your account page.")])
        send_mail(settings.ACCOUNT_EMAIL_SUBJECT_PREFIX + _("Something waits for you in Waggle"), body, None, [address])


@transaction.atomic
def _claim_untold() -> dict[User, list[Project]]:
    """Any number of workers may try, and each project goes to one."""
    due = Standing.objects.filter(
        is_told=False,
        situation__in=[*FOR_THE_OWNER, "closed"],
        since__lt=timezone.now() - PATIENCE,
        project__is_stale=False,
    )
    claimed = list(due.select_for_update(skip_locked=True, of=["self"]).values_list("pk", flat=True)[:_MOST_A_SWEEP])
    Standing.objects.filter(pk__in=claimed).update(is_told=True)
    with across_projects():
        owners = Membership.objects.filter(project__in=claimed, role=Membership.Role.OWNER)
    found = defaultdict(list)
    for each in owners.select_related("user", "project__standing"):
        found[each.user].append(each.project)
    return found


def tell_owners() -> None:
    """Once for each wait. What a mail server does not take is tried again by the next sweep."""
    untold = _claim_untold()
    try:
        for owner, projects in list(untold.items()):
            with translation.override(owner.language or settings.LANGUAGE_CODE), suppress(SMTPRecipientsRefused):
                _send(owner, [f"{each.name}\n{owners_step(each).text}" for each in projects], "beekeeping:index")
            del untold[owner]
    finally:
        Standing.objects.filter(project__in=[each for left in untold.values() for each in left]).update(is_told=False)


def tell_of_councils() -> None:
    """Once for each wait. The cache remembers which were told, so a wait of over a day is taken to have been."""
    now = timezone.now()
    with across_projects():
        due = Run.objects.filter(asked__range=(now - _DAY, now - PATIENCE), project__is_taken_down=False)
        owners = Membership.objects.filter(role=Membership.Role.OWNER).select_related("user")
    for run in due.select_related("project").defer("files"):
        if cache.add(key := f"council_told:{run.id}:{run.asked:%Y%m%d%H%M%S%f}", 1, _DAY.total_seconds()):
            owner = owners.get(project=run.project_id).user
            try:
                with translation.override(owner.language or settings.LANGUAGE_CODE), suppress(SMTPRecipientsRefused):
                    _send(owner, [f"{run.project.name}\n{run.name}: {status_of(run)}"], "beekeeping:index")
            except OSError:
                cache.delete(key)
                raise


def remind_operator() -> None:
    """Strangers fill this queue, so they must not set how often the mail goes."""
    operator = User.objects.filter(runs_site=True).first()
    if operator and operators_queue(operator) and cache.add("operator_reminded", 1, _REMINDERS_APART.total_seconds()):
        try:
            with translation.override(operator.language or settings.LANGUAGE_CODE):
                _send(operator, [_("A report, or a project that asks to be public, waits for you.")], "beekeeping:site")
        except OSError:
            cache.delete("operator_reminded")
            raise
