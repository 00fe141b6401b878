"""Carries out `email.send`. A Dance's errand names people by id; it becomes one errand for each who has agreed.

So a failure repeats one person's email, and what an app can queue is bounded by the quotas of those who agreed.
"""

import logging
from smtplib import SMTPRecipientsRefused, SMTPResponseException

from django.conf import settings
from django.db import transaction
from django.db.models import Q
from django.utils.translation import gettext as _

from apps.accounts.models import User
from apps.formats.capabilities.email import OWNER
from apps.formats.files import Json
from apps.formats.text import shortened
from apps.hives import incidents, rations
from apps.hives.access import may_open
from apps.hives.commits import Conflict, now_ms, save_commit
from apps.hives.errands import Runner, TryAgain, before_waiting
from apps.hives.identities import id_of
from apps.hives.models import Errand, Hive, Identity
from apps.hives.quotas import MINUTE_MS, Meter, quotas
from apps.mail.consents import address_of, standing
from apps.mail.letters import letter
from apps.mail.models import Consent
from apps.projects.access import role_in
from apps.projects.models import Membership
from apps.runtime.storage import EVERYONE, Commit, Message, to_person

logger = logging.getLogger(__name__)

_DONE: Json = {"result": {}}
_DAY_MS = 24 * 60 * MINUTE_MS
_SHOWN_IN_A_PREVIEW = 500


def _run(errand: Errand) -> Json:
    if errand.hive.kind == Hive.Kind.PREVIEW:
        _show(errand)
    elif not settings.HAS_MAIL:
        logger.warning("The app %s tried to send email, and there is no mail server", errand.project.slug)
    elif "consent" in errand.input:
        _post(errand)
    else:
        _share_out(errand)
    return _DONE


def _owner() -> User:
    return Membership.objects.filter(role=Membership.Role.OWNER).earliest("id").user


def _show(errand: Errand) -> None:
    """A preview's email is only a notification."""
    to, words = errand.input["to"], errand.input | {"text": shortened(errand.input["text"], _SHOWN_IN_A_PREVIEW)}
    body = {"kind": "notification", "message": _("Email, which a preview never sends: %(subject)s: %(text)s") % words}
    if to == EVERYONE:
        messages = [Message(EVERYONE, body)]
    else:
        people = {id_of(errand.hive, _owner()) if each == OWNER else each for each in to}
        messages = [Message(to_person(each), body) for each in sorted(people)]
    try:
        with transaction.atomic():
            if hive := Hive.objects.select_for_update().filter(id=errand.hive_id).first():
                save_commit(hive, Commit(hive.counter, messages=messages))
    except Conflict:
        raise TryAgain(_DONE) from None


@transaction.atomic
def _share_out(errand: Errand) -> None:
    # Of two tries at once, only one finds the row.
    if not Errand.objects.filter(id=errand.id).delete()[0]:
        return
    consents, to, now = standing(), errand.input["to"], now_ms()
    if to != EVERYONE:
        known = Identity.objects.filter(hive=errand.hive_id, user_id__in=to)
        consents = consents.filter(Q(person__in=known.values("account")) | Q(person__in=[_owner()] * (OWNER in to)))
    # One more than the app may send, so that its owner is told. Whoever was mailed longest ago comes first.
    chosen = consents.order_by("paid_until", "id").values_list("id", flat=True)[: quotas().emails_a_day + 1]
    addressed = list(Consent.objects.filter(id__in=list(chosen)).select_for_update().order_by("id"))
    allowed = [each for each in addressed if _spend(each, now)]
    if len(allowed) < len(addressed):
        limit = quotas().emails_to_one_person_a_day
        incidents.note(errand.hive, incidents.Kind.RATION, f"{limit:,} emails to one person a day")
    Consent.objects.bulk_update(allowed, ["paid_until"], batch_size=100)
    words = {"subject": errand.input["subject"], "text": errand.input["text"]}
    same = {"project_id": errand.project_id, "hive_id": errand.hive_id, "alias": errand.alias, "due": now}
    Errand.objects.bulk_create(Errand(**same, input=words | {"consent": each.id}) for each in allowed)


def _spend(consent: Consent, now: int) -> bool:
    meter = Meter(quotas().emails_to_one_person_a_day, _DAY_MS, consent.paid_until)
    meter.spend(1, now)
    consent.paid_until = meter.paid_until
    return meter.rest(now) < 1


def _post(errand: Errand) -> None:
    consent = standing().filter(id=errand.input["consent"]).select_related("person", "project").first()
    if consent is None or not (address := address_of(consent.person)):
        return
    if not may_open({"role": role_in(consent.person, consent.project)}, consent.project, Hive.Kind.LIVE):
        return
    if not errand.input.get("is_counted"):
        if not rations.take(errand.hive, "emails_a_day"):
            return
        Errand.objects.filter(id=errand.id).update(input=errand.input | {"is_counted": True})
    message = letter(consent, address, errand.input["subject"], errand.input["text"], key=errand.key)
    before_waiting()
    try:
        message.send()
    except OSError as error:
        # Its text may quote the address.
        code = _reply_code(error)
        logger.warning("An email from %s was not taken: %s %s", errand.project.slug, type(error).__name__, code or "")
        if code < 500:
            raise TryAgain(_DONE) from None


def _reply_code(error: OSError) -> int:
    """In SMTP, a code from 500 up is final."""
    if isinstance(error, SMTPRecipientsRefused):
        return min(code for code, _text in error.recipients.values())
    return error.smtp_code if isinstance(error, SMTPResponseException) else 0


RUNNER = Runner(_run, pauses=(60, 600, 3600))
