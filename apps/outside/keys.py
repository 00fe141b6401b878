"""What an owner does with the keys of their app. A key can be entered and forgotten, and never read."""

import re

from django.utils.translation import gettext as _
from django.views.decorators.debug import sensitive_variables

from apps.accounts.models import User
from apps.outside.connections import Connection, label_of, planned
from apps.outside.models import Contact
from apps.outside.secrecy import SHORTEST_KEY
from apps.outside.signatures import is_usable
from apps.projects.access import require_owner
from apps.projects.changes import Refused, changing, record
from apps.projects.models import Project
from apps.projects.vault import seal

LONGEST_KEY = 2000


def _checked(connection: Connection, key: str) -> str:
    key = key.strip().removeprefix("Bearer " if connection.terms.get("secret") == "bearer" else "").strip()
    if not re.fullmatch(f"[ -~]{{{SHORTEST_KEY},{LONGEST_KEY}}}", key):
        message = _("A key has %(least)s to %(most)s plain characters, on one line. Copy it afresh from the service.")
        raise Refused(message % {"least": SHORTEST_KEY, "most": LONGEST_KEY})
    if not is_usable(connection.terms.get("signedBy", ""), key):
        raise Refused(_("That is not a signing secret, which begins with “whsec_”. Copy it from the webhook's page."))
    return key


@sensitive_variables()
def save_key(*, project: Project, by: User, connection: str, key: str, site: str) -> None:
    with changing(project):
        require_owner(by, project)
        if not (wanted := planned().get(connection)) or not wanted.takes_key:
            raise Refused(_("The app does not ask for that key now, so it was not saved. Look at the list again."))
        sealed = seal(Contact(project=project, connection=connection), _checked(wanted, key))
        fresh = {"sealed_key": sealed, "label": label_of(wanted), "site": site, "trouble": "", "used": None}
        Contact.objects.update_or_create(project=project, connection=connection, defaults=fresh)
        record(project, "key.saved", actor=by, of=fresh["label"])


def forget_keys(*, project: Project, by: User, connection: str | None = None) -> None:
    """One, or all."""
    with changing(project):
        require_owner(by, project)
        for contact in Contact.objects.exclude(sealed_key=""):
            if connection in (None, contact.connection):
                Contact.objects.filter(id=contact.id).update(sealed_key="", trouble="", used=None)
                record(project, "key.forgotten", actor=by, of=contact.label)
