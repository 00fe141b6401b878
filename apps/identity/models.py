from django.conf import settings
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from apps.cells.models import Answer
from apps.projects.models import TenantModel
from apps.signing.keys import PublicKey, fingerprint
from config.saving import QuickModel

LONGEST_NAME = 60


class OfferedKey(QuickModel):
    id = models.CharField(primary_key=True, max_length=64, help_text="The hash of both public keys.")
    public = models.BinaryField()
    name = models.CharField(_("name"), max_length=LONGEST_NAME)
    created = models.DateTimeField(default=timezone.now)

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return self.name

    @property
    def public_key(self) -> PublicKey:
        return PublicKey(bytes(self.public))

    @property
    def fingerprint(self) -> str:
        return fingerprint(self.id)


class Key(OfferedKey):
    """A device's. The row outlives revocation and the account, so that what it signed can still be checked."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="signing_keys")
    revoked = models.DateTimeField(null=True, blank=True)
    last_used = models.DateTimeField(null=True, blank=True)
    early_requests = models.PositiveIntegerField(default=0, help_text="Those refused for being dated in the future.")
    may_start = models.BooleanField(default=False, help_text="Its person lets it start private projects.")


class Pairing(OfferedKey):
    """A key that waits for someone to type its code."""

    code = models.CharField(max_length=8, unique=True)
    network = models.CharField(max_length=50, help_text="Where it asked from.")
    expires = models.DateTimeField(db_index=True)


class Nonce(models.Model):
    """A signed request that has been seen."""

    id = models.UUIDField(primary_key=True, help_text="Its time, then a hash of its key and nonce.")

    def __str__(self) -> str:
        return self.id.hex


class Signature(TenantModel):
    """The statement that it signs is in the registry, with this row's digest."""

    answer = models.OneToOneField(Answer, models.CASCADE, primary_key=True, related_name="signature")
    key = models.ForeignKey(Key, models.PROTECT, related_name="+", db_index=False)
    digest = models.CharField(max_length=64, unique=True)
    value = models.BinaryField()

    def __str__(self) -> str:
        return self.digest
