"""One email as it leaves. The app chooses its subject and text, and no header or link around them."""

from email.utils import formataddr, parseaddr

from django.conf import settings
from django.core.mail import EmailMessage
from django.urls import reverse
from django.utils import translation
from django.utils.translation import gettext as _

from apps.mail.models import Consent
from apps.runtime.calls.email import one_line

# With these, a name could pass for an address.
_ADDRESS_MARKS = str.maketrans('<>@"\\', "     ")
# Longer, and an encoded name is folded, which Django refuses in an address.
_LONGEST_NAME = 60


def letter(consent: Consent, address: str, subject: str, text: str, *, key: str) -> EmailMessage:
    site, project = settings.PUBLIC_URL or consent.site, consent.project
    name = one_line(project.name.translate(_ADDRESS_MARKS))[:_LONGEST_NAME]
    stop, sender = site + reverse("unsubscribe", args=[consent.token]), parseaddr(settings.DEFAULT_FROM_EMAIL)[1]
    with translation.override(consent.person.language or settings.LANGUAGE_CODE):
        shown = _("%(name)s, an app on Waggle") % {"name": name}
        footer = [
            _("The app “%(name)s” wrote this, and you agreed to its email. Never give an app your password.")
            % {"name": name},
            _("Open the app: %(link)s") % {"link": site + reverse("live", args=[project.slug])},
            _("Unsubscribe: %(link)s") % {"link": stop},
        ]
    headers = {
        "List-Unsubscribe": f"<{stop}>",
        "List-Unsubscribe-Post": "List-Unsubscribe=One-Click",
        "Auto-Submitted": "auto-generated",
        "Message-ID": f"<{key}@{sender.rpartition('@')[2].encode('idna').decode()}>",
    }
    body = "\n".join([text.rstrip(), "", "-- ", *footer, ""])
    return EmailMessage(subject or name, body, formataddr((shown, sender)), [address], headers=headers)
