from django.conf import settings
from django.db import models

from apps.audit import works
from apps.identity.models import Key
from apps.projects.models import TenantModel


class Receipt(TenantModel):
    """A work's latest. Its fields are those of `works.Receipt`, and the registry has the earlier ones."""

    work = models.PositiveIntegerField()
    commit = models.CharField(max_length=64)
    parent = models.CharField(max_length=64)
    blobs = models.CharField(max_length=64)
    branch = models.CharField(max_length=200)
    base = models.CharField(max_length=200)
    folder = models.CharField(max_length=200, blank=True)
    pull = models.CharField(max_length=300, blank=True)
    merge = models.CharField(max_length=64, blank=True)
    replaces = models.CharField(max_length=64, blank=True)
    key = models.ForeignKey(Key, models.PROTECT, related_name="+", db_index=False)
    signature = models.BinaryField()
    by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    at = models.DateTimeField(auto_now=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "work"], name="one_receipt_per_work")]

    def __str__(self) -> str:
        return self.commit

    @property
    def said(self) -> works.Receipt:
        return works.Receipt.among(vars(self))


class Byline(models.Model):
    """How a person has chosen to be named as a co-author. With none, a commit has only their name on this site."""

    person = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, primary_key=True, related_name="+")
    text = models.CharField(max_length=254, help_text="A GitHub name, or an email address.")

    def __str__(self) -> str:
        return self.text
