from django.db import models
from django.utils.translation import gettext_lazy as _


class Entry(models.Model):
    """One link of a chain. It holds only a salted hash of its body, so the body can be withheld or erased."""

    chain = models.UUIDField()
    number = models.PositiveIntegerField(_("number"))
    kind = models.CharField(_("kind"), max_length=60)
    at = models.DateTimeField(_("time"))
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


class Body(models.Model):
    class Visibility(models.TextChoices):
        PUBLIC = "public", _("public")
        MEMBERS = "members", _("members only")
        SEALED = "sealed", _("sealed")

    entry = models.OneToOneField(Entry, models.CASCADE, primary_key=True, related_name="body")
    visibility = models.CharField(max_length=10, choices=Visibility)
    salt = models.CharField(max_length=32)
    text = models.TextField()

    def __str__(self) -> str:
        return str(self.entry)
