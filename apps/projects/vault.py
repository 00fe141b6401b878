"""Owners' keys at rest. The first vault key seals; any of them opens.

A key is sealed together with its project and what it is for, so it opens for no other. Seal and open inside `changing`,
which is what a rotation waits for.
"""

import json
import secrets
from contextlib import suppress

from django.apps import apps
from django.conf import settings
from django.utils.translation import gettext as _
from nacl.exceptions import CryptoError
from nacl.secret import SecretBox

from apps.disk import put
from apps.projects.changes import Refused, changing, record
from apps.projects.models import KeyHolder, Project
from config.keys import is_secret, stored_secret


def _vault_keys() -> list[str]:
    return settings.VAULT_KEYS or list(filter(is_secret, stored_secret(settings.VAULT_FILE).split()))


def _place(holder: KeyHolder) -> list[str]:
    return [str(holder.project_id), holder.sealed_for]


def seal(holder: KeyHolder, key: str) -> str:
    if not (keys := _vault_keys()):
        raise Refused(_("Waggle's vault.key file is damaged. Ask whoever runs Waggle to restore it or remove it."))
    return SecretBox(bytes.fromhex(keys[0])).encrypt(json.dumps([*_place(holder), key]).encode()).hex()


def unseal(holder: KeyHolder) -> str | None:
    """Empty if there is no key, and None if it is lost."""
    if not holder.sealed_key:
        return ""
    for vault_key in _vault_keys():
        with suppress(CryptoError, ValueError):
            *place, key = json.loads(SecretBox(bytes.fromhex(vault_key)).decrypt(bytes.fromhex(holder.sealed_key)))
            return str(key) if place == _place(holder) else None
    return None


def rotate() -> tuple[int, int]:
    """Returns how many keys were sealed again, and how many are lost. Interrupted at any point, it loses none.

    Vault keys from the environment are the operator's to add and retire.
    """
    if settings.VAULT_KEYS:
        return _reseal()
    retired = _vault_keys()
    put(settings.VAULT_FILE, "\n".join([secrets.token_hex(32), *retired]))
    counts = _reseal()
    put(settings.VAULT_FILE, "\n".join(key for key in _vault_keys() if key not in retired))
    return counts


def _reseal() -> tuple[int, int]:
    sealed = lost = 0
    kinds = [model for model in apps.get_models() if issubclass(model, KeyHolder)]
    # Every project, since one may be saving its first key at this moment.
    for project in Project.objects.only("id"):
        with changing(project):
            for holder in (each for kind in kinds for each in kind.objects.exclude(sealed_key="")):
                if key := unseal(holder):
                    holder.sealed_key = seal(holder, key)
                    holder.save(update_fields=["sealed_key"])
                    record(project, holder.RESEALED)
                sealed, lost = sealed + bool(key), lost + (not key)
    return sealed, lost
