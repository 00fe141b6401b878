import secrets
import uuid

from django.db import models

from apps.projects.models import Project

UNSETTLED = 2**62
"""The revision of an entry that has no number yet. It is past every other, so each catching up looks at it again."""


def new_stamp() -> int:
    return secrets.randbits(62)


class Entry(models.Model):
    """What can be found of one thing. It is no tenant model: every process's index holds all the entries of a shelf."""

    shelf = models.CharField(max_length=20)
    key = models.CharField(max_length=200)
    project = models.ForeignKey(Project, models.CASCADE, null=True, related_name="+")
    is_shared = models.BooleanField(help_text="Anyone may find it while its project is listed.")
    text = models.TextField()
    title = models.TextField(blank=True)
    tags = models.TextField(help_text="A list, in JSON.")
    vector = models.BinaryField(null=True)
    stamp = models.BigIntegerField(default=new_stamp, help_text="It changes with every write.")
    revision = models.BigIntegerField(default=UNSETTLED)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["shelf", "key"], name="one_entry_for_each_key")]
        indexes = [
            models.Index(fields=["revision"], name="entries_by_revision"),
            models.Index(fields=["id"], condition=models.Q(vector=None), name="entries_to_embed"),
        ]

    def __str__(self) -> str:
        return f"{self.shelf}: {self.key}"


class Counter(models.Model):
    """One row, whose lock puts revisions in the order of their commits."""

    epoch = models.UUIDField(default=uuid.uuid4, help_text="An index from another epoch is of another database.")
    revision = models.BigIntegerField(default=0)

    def __str__(self) -> str:
        return str(self.revision)
