"""Authenticator apps, recovery codes and passkeys."""

import base64
import ipaddress
import logging

from allauth.mfa.adapter import DefaultMFAAdapter
from django.http import HttpRequest
from django.http.request import split_domain_port
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext as _
from nacl.exceptions import CryptoError
from nacl.secret import SecretBox

from apps.accounts.models import User

logger = logging.getLogger(__name__)


def _derived(purpose: str, text: str = "") -> bytes:
    return salted_hmac(f"waggle.second-factor.{purpose}", text, algorithm="sha256").digest()


def passkeys_work_at(request: HttpRequest) -> bool:
    """Browsers offer them only on a host name, never a number, and only over HTTPS or on localhost."""
    host = split_domain_port(request.get_host())[0]
    try:
        ipaddress.ip_address(host.strip("[]"))
    except ValueError:
        return request.is_secure() or host == "localhost"
    return False


class SecondFactorAdapter(DefaultMFAAdapter):  # type: ignore[misc]
    """Secrets are sealed with a key derived from SECRET_KEY, so that a copy of the database yields no codes."""

    def encrypt(self, text: str) -> str:
        return SecretBox(_derived("key")).encrypt(text.encode()).hex()

    def decrypt(self, encrypted_text: str) -> str:
        try:
            return SecretBox(_derived("key")).decrypt(bytes.fromhex(encrypted_text)).decode()
        except CryptoError:
            logger.error("A second factor was sealed with another secret key. Restore that key, or remove the factor.")
            # A secret that nobody holds: the account stays shut to codes, and its passkeys still work.
            return base64.b32encode(_derived("lost", encrypted_text)).decode()

    def get_public_key_credential_rp_entity(self) -> dict[str, str]:
        return {**super().get_public_key_credential_rp_entity(), "name": "Waggle"}

    def generate_authenticator_name(self, user: User, type: str) -> str:
        return _("My passkey")
