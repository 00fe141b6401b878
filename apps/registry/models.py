from django.db import models
from django.utils.translation import gettext_lazy as _

from config.saving import QuickModel


class Entry(QuickModel):
    """One link of a chain. It signs only a salted hash of its kind and body, so they can be withheld or erased."""

    chain = models.UUIDField()
    number = models.PositiveIntegerField(_("number"))
    kind = models.CharField(_("kind"), max_length=60)
    at = models.DateTimeField(_("time"))
    readers = models.CharField(max_length=10, default="sealed", help_text="Who may read its kind and body.")
    body_hash = models.CharField(max_length=64)
    previous = models.CharField(max_length=64)
    hash = models.CharField(_("hash"), max_length=64)
    signature = models.CharField(max_length=128)

    class Meta:
        verbose_name = _("registry entry")
        verbose_name_plural = _("registry entries")
        constraints = [models.UniqueConstraint(fields=["chain", "number"], name="one_entry_per_place")]

    def __str__(self) -> str:
        return f"{self.number}: {self.kind}"


class Body(QuickModel):
    entry = models.OneToOneField(Entry, models.CASCADE, primary_key=True, related_name="body")
    salt = models.CharField(max_length=32)
    text = models.TextField()

    def __str__(self) -> str:
        return str(self.entry)


class Anchor(models.Model):
    """A project's head, as the latest seal has it. It outlives the project, so that no chain can start again."""

    chain = models.UUIDField(unique=True)
    number = models.PositiveIntegerField(default=0, help_text="0 until it is first sealed.")
    hash = models.CharField(max_length=64, blank=True)

    def __str__(self) -> str:
        return f"{self.chain}: {self.number}"


class Seal(models.Model):
    """The site's one seal. Each covers all that the one before it did, and so takes its place."""

    key = models.TextField(help_text="The secret sealing key, encrypted under the registry key.")
    number = models.PositiveIntegerField(default=0, help_text="The site's entry that it seals, or 0.")
    signature = models.TextField(blank=True)
    salt = models.CharField(max_length=32, blank=True, help_text="It blinds the anchors, and is never shown.")

    def __str__(self) -> str:
        return str(self.number)
