"""The STUN and TURN servers that a page in a voice room may use. By default there are none."""

import base64
import hmac
import time

from django.conf import settings

from apps.formats.files import Json
from apps.hives.models import Hive
from apps.hives.storage import DatabaseStorage
from apps.runtime.calls.voice import held_seat

CREDENTIAL_SECONDS = 6 * 3600


def _turn_server(person: str) -> Json:
    """Credentials that the TURN server checks against the shared secret, as coturn does with `use-auth-secret`."""
    username = f"{int(time.time()) + CREDENTIAL_SECONDS}:{person}"
    signature = hmac.digest(settings.TURN_SECRET.encode(), username.encode(), "sha1")
    return {"urls": settings.TURN_URLS, "username": username, "credential": base64.b64encode(signature).decode()}


def relays_for(hive: Hive, person: str, tab: str) -> Json:
    """An RTCConfiguration. It names no server unless that tab holds a seat."""
    servers = []
    if held_seat(DatabaseStorage(hive), person, tab):
        servers += [{"urls": settings.STUN_URLS}] if settings.STUN_URLS else []
        servers += [_turn_server(person)] if settings.TURN_URLS else []
    return {"iceServers": servers, "iceTransportPolicy": "relay" if settings.TURN_ONLY else "all"}
