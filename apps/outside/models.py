from django.db import models

from apps.projects.models import KeyHolder, TenantModel


class Contact(KeyHolder):
    """What is kept about one Connection: the owner's key, and how it last went."""

    RESEALED = "key.resealed"

    connection = models.CharField(max_length=32)
    label = models.TextField(blank=True, help_text="Names the key once no plan does.")
    site = models.CharField(max_length=300, blank=True, help_text="Where the key was entered, for want of WAGGLE_URL.")
    trouble = models.TextField(blank=True, help_text="What went wrong the last time, in English.")
    used = models.DateTimeField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "connection"], name="one_contact_per_connection")]

    def __str__(self) -> str:
        return self.label

    @property
    def sealed_for(self) -> str:
        return f"connection {self.connection}"


class Receipt(TenantModel):
    """A webhook's message that was taken. It never expires, since some senders' signatures never do."""

    digest = models.CharField(max_length=32)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "digest"], name="a_message_is_taken_once")]

    def __str__(self) -> str:
        return self.digest
