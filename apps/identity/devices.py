"""Registers, renames and revokes a person's keys. A key is registered once, and never passes to anyone else."""

from datetime import timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from apps.accounts.models import User
from apps.identity.models import Key
from apps.projects.changes import Refused
from apps.registry.chain import append_to_site, changing_site
from apps.signing import statements
from apps.signing.keys import PUBLIC_BYTES, SIGNATURE_BYTES, PublicKey, from_text

MOST_KEYS = 20
# Each adds to the site's chain for good.
MOST_KEYS_A_DAY = 40
# Reading through the API should not cost a second write for each request.
_USE_NOTED_EVERY = timedelta(minutes=10)


def keys_of(person: User) -> QuerySet[Key]:
    return Key.objects.filter(user=person.pk)


def active_keys(person: User) -> QuerySet[Key]:
    return keys_of(person).filter(revoked=None).order_by("-created")


def proven_key(site: str, public_key: str, proof: str) -> PublicKey:
    """Raises Refused unless whoever offers the key holds its seed."""
    try:
        key = PublicKey(from_text(public_key, PUBLIC_BYTES))
        if key.has_signed(statements.registration(site), from_text(proof, SIGNATURE_BYTES)):
            return key
    except ValueError:
        pass
    message = _("The key’s proof does not hold for %(site)s. Use the site at that address, and try again.")
    raise Refused(message % {"site": site})


def already_registered() -> Refused:
    return Refused(_("That key was revoked, or belongs to an account already. Make a new key."))


def register_key(person: User, key: PublicKey, *, name: str) -> Key:
    """The caller makes sure of the key's proof, and that the person has just signed in. Theirs already, it is kept."""
    with transaction.atomic():
        # A request that was under way during a reset must not add a key just after every other was revoked.
        if not User.objects.select_for_update().filter(pk=person.pk, password=person.password).values("pk"):
            raise Refused(_("Your password has just been changed. Sign in again, then add the device."))
        if theirs := active_keys(person).filter(id=key.id).first():
            return theirs
        if active_keys(person).count() >= MOST_KEYS:
            message = _("You have %(most)s devices, which is the most allowed. Revoke one, then try again.")
            raise Refused(message % {"most": MOST_KEYS})
        if keys_of(person).filter(created__gt=timezone.now() - timedelta(days=1)).count() >= MOST_KEYS_A_DAY:
            raise Refused(_("You have added too many devices today. Try again tomorrow."))
        with changing_site():
            if Key.objects.filter(id=key.id).exists():
                raise already_registered()
            append_to_site("key.registered", {"actor": person.pk, "key": key.id})
            return Key.objects.create(id=key.id, public=key.raw, user=person, name=name)


def rename_key(person: User, key_id: str, name: str) -> bool:
    """False if the person has no such key."""
    return active_keys(person).filter(id=key_id).update(name=name) > 0


def let_start(person: User, key_id: str, *, may_start: bool) -> None:
    """The caller makes sure that the person has just signed in."""
    active_keys(person).filter(id=key_id).update(may_start=may_start)


def note_use(key: Key) -> None:
    now = timezone.now()
    if key.last_used is None or now - key.last_used >= _USE_NOTED_EVERY:
        Key.objects.filter(id=key.id).update(last_used=now)


def _revoke(keys: QuerySet[Key]) -> int:
    """An answer that is being signed in holds its key's lock, so its entry is dated before the revocation's."""
    with transaction.atomic():
        held = list(keys.select_for_update(no_key=True).values_list("id", "user"))
        for key_id, person in held:
            Key.objects.filter(id=key_id).update(revoked=timezone.now())
            append_to_site("key.revoked", {"actor": person, "key": key_id})
    return len(held)


def revoke_key(person: User, key_id: str) -> bool:
    """False if the person has no such key."""
    return _revoke(active_keys(person).filter(id=key_id)) > 0


def revoke_every_key(person: User, **_signal: object) -> None:
    _revoke(active_keys(person))


def disown_keys(instance: User, **_signal: object) -> None:
    """For an account that is being deleted. A device's name is often its person's."""
    revoke_every_key(instance)
    keys_of(instance).update(name="", last_used=None)
