import secrets

from django.db import models
from django.utils import timezone

from apps.formats.files import Json
from apps.hives.models import HiveRow


def new_key() -> str:
    return secrets.token_hex(16)


class Blob(models.Model):
    """Bytes in Django's default storage. The row is written before them and removed after them, so that none is ever
    left behind: it outlives its Upload, however that was deleted, until the sweep finds it unused.
    """

    key = models.CharField(primary_key=True, max_length=32, default=new_key)
    created = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return path_of(self.key)


def path_of(key: str) -> str:
    return f"{key[:2]}/{key}"


class Upload(HiveRow):
    file_id = models.CharField(max_length=32, default=new_key)
    name = models.CharField(max_length=200)
    type = models.CharField(max_length=100)
    size = models.BigIntegerField()
    weight = models.BigIntegerField(help_text="What it counts for in the quotas, in bytes.")
    by = models.CharField(max_length=64, help_text="The uploader's id in the app.")
    content = models.ForeignKey(Blob, models.PROTECT, related_name="+")
    view = models.ForeignKey(Blob, models.PROTECT, null=True, related_name="+", help_text="A picture, for screens.")
    wanted = models.DateTimeField(default=timezone.now, db_index=True, help_text="When it was last known to be in use.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["hive", "file_id"], name="one_upload_per_id")]

    @property
    def honey(self) -> Json:
        return {"id": self.file_id, "name": self.name, "type": self.type, "size": self.size}
