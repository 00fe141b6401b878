from collections.abc import Collection

from django.contrib.auth import HASH_SESSION_KEY, SESSION_KEY
from django.contrib.sessions.models import Session
from django.utils import timezone

from apps.accounts.models import User


def live_sessions(keys: Collection[str]) -> dict[str, int]:
    """Whom each still signs in, unless it is ended, expired, or outdated by a new password. It takes two queries."""
    sessions = Session.objects.filter(session_key__in=keys, expire_date__gt=timezone.now())
    contents = {session.session_key: session.get_decoded() for session in sessions}
    people = User.objects.filter(is_active=True, pk__in=[each.get(SESSION_KEY, 0) for each in contents.values()])
    valid = {(str(person.pk), person.get_session_auth_hash()) for person in people}
    return {
        key: int(each[SESSION_KEY])
        for key, each in contents.items()
        if (each.get(SESSION_KEY), each.get(HASH_SESSION_KEY)) in valid
    }
