"""The services and webhooks that an app's plan names, and how each stands. The project must be in scope."""

import hashlib
import json
from dataclasses import dataclass
from datetime import timedelta

from django.conf import settings
from django.urls import reverse
from django.utils import timezone

from apps.formats.capabilities.outside import SIGNERS
from apps.formats.files import Json
from apps.formats.text import legible
from apps.hives.models import Hive
from apps.hives.programs import compiled
from apps.outside.models import Contact
from apps.projects.changes import changing
from apps.projects.models import Project
from apps.projects.vault import unseal

SERVICE, WEBHOOK, UNUSED = "service", "webhook", "unused"
_LISTED_AS = {SERVICE: ("http", "services"), WEBHOOK: ("webhooks", "webhooks")}
_NOTED_EVERY = timedelta(minutes=1)


@dataclass(frozen=True)
class Connection:
    kind: str
    name: str
    terms: Json
    """Its entry in the plan."""

    @property
    def id(self) -> str:
        """A key is kept under this, so a plan that sends it to another host, or in another way, does not have it."""
        terms = {key: value for key, value in self.terms.items() if key != "description"}
        return hashlib.sha256(json.dumps([self.kind, self.name, terms], sort_keys=True).encode()).hexdigest()[:32]

    @property
    def party(self) -> str:
        return str(self.terms["host"] if self.kind == SERVICE else SIGNERS[self.terms["signedBy"]])

    @property
    def takes_key(self) -> bool:
        return self.kind == WEBHOOK or "secret" in self.terms


def connections_in(hive: Hive, kind: str) -> dict[str, Connection]:
    """By name, and none without the permission."""
    plan, (permission, listed) = compiled(hive.project_id, hive.release_id).app.plan, _LISTED_AS[kind]
    named = plan.get(listed, {}) if permission in plan.get("permissions", []) else {}
    return {name: Connection(kind, name, terms) for name, terms in named.items()}


def planned() -> dict[str, Connection]:
    """By id. Those of the preview too, so that keys can be entered before it is published."""
    hives = Hive.objects.order_by("kind")
    return {each.id: each for hive in hives for kind in _LISTED_AS for each in connections_in(hive, kind).values()}


def key_for(project: Project, connection: Connection) -> str | None:
    """Empty if there is none, and None if it is lost."""
    stored = Contact.objects.filter(connection=connection.id)
    if (key := unseal(stored.first() or Contact())) is None:
        # A rotation may have ended since the row was read.
        with changing(project):
            return unseal(stored.first() or Contact())
    return key


def note_use(project: Project, connection: Connection, trouble: str = "") -> None:
    """The same news is written at most once a minute."""
    now, trouble = timezone.now(), legible(trouble)
    contact, _is_new = Contact.objects.get_or_create(project=project, connection=connection.id)
    if contact.trouble != trouble or not contact.used or now - contact.used > _NOTED_EVERY:
        Contact.objects.filter(id=contact.id).update(trouble=trouble, used=now)


@dataclass(frozen=True)
class Standing:
    """All that the owner is shown."""

    id: str
    kind: str
    label: str
    contact: Contact
    connection: Connection | None = None
    address: str = ""

    @property
    def description(self) -> str:
        return str(legible(self.connection.terms["description"])) if self.connection else ""

    @property
    def has_key(self) -> bool:
        return bool(self.contact.sealed_key and unseal(self.contact))

    @property
    def needs_key(self) -> bool:
        return self.connection is not None and self.connection.takes_key and not self.has_key


def label_of(connection: Connection) -> str:
    return f"{connection.name} · {connection.party}"


def standings(project: Project, site: str = "") -> list[Standing]:
    """With any key that no plan uses any more. It is kept, because a release can be undone."""
    contacts, found = {each.connection: each for each in Contact.objects.order_by("id")}, []
    for each in planned().values():
        path = reverse("webhook", args=[project.slug, each.name]) if each.kind == WEBHOOK else ""
        address = path and (settings.PUBLIC_URL or site) + path
        found.append(Standing(each.id, each.kind, label_of(each), contacts.pop(each.id, Contact()), each, address))
    return found + [Standing(name, UNUSED, each.label, each) for name, each in contacts.items() if each.sealed_key]
