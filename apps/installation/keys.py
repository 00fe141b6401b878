"""Under other keys a site would seem to work, while second factors, invitations and visitors' identities were lost."""

from django.conf import settings
from django.db import connection
from django.utils.crypto import salted_hmac

from apps.installation.models import KeyMark


def _mark() -> str:
    return salted_hmac("waggle.installation", settings.REGISTRY_SIGNING_KEY, algorithm="sha256").hexdigest()


def remembers_keys() -> bool:
    """It writes nothing, and needs no migration first."""
    return KeyMark._meta.db_table in connection.introspection.table_names() and KeyMark.objects.exists()


def has_other_keys() -> bool:
    return remembers_keys() and KeyMark.objects.exclude(mark=_mark()).exists()


def remember_keys() -> None:
    """In place of any others. Hold the migration lock."""
    if not KeyMark.objects.filter(mark=_mark()).exists():
        KeyMark.objects.update_or_create(defaults={"mark": _mark()})
