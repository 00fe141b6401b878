import secrets

from django.conf import settings
from django.db import models

from apps.projects.models import TenantModel


def new_token() -> str:
    return secrets.token_hex(16)


class Consent(TenantModel):
    """The row outlasts a withdrawal, so that the link in every earlier email works if they agree again."""

    person = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    given = models.DateTimeField()
    withdrawn = models.DateTimeField(null=True)
    token = models.CharField(max_length=32, default=new_token, unique=True, help_text="It can only unsubscribe.")
    site = models.CharField(max_length=300, help_text="Where they agreed. Links lead there if WAGGLE_URL is not set.")
    paid_until = models.FloatField(default=0, help_text="The meter of what the app has sent them.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "person"], name="one_consent_per_app")]

    def __str__(self) -> str:
        return f"Consent {self.pk}"
