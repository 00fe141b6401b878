from typing import cast

from django.contrib.auth.models import AbstractUser
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from apps.accounts.names import folded


class FoldedNameField(models.TextField):
    def pre_save(self, model_instance: models.Model, add: bool) -> str:
        name = folded(cast("User", model_instance).username)
        setattr(model_instance, self.attname, name)
        return name


class User(AbstractUser):
    folded_name = FoldedNameField(unique=True, editable=False)
    runs_site = models.BooleanField(_("runs this site"), default=False, editable=False)
    is_guest = models.BooleanField(_("is a guest"), default=False, editable=False)
    language = models.CharField(max_length=10, blank=True, help_text="For mail, which has no browser to ask.")
    wants_mail = models.BooleanField(_("Email me when a decision waits for me"), default=True)

    class Meta:
        verbose_name = _("person")
        verbose_name_plural = _("people")
        constraints = [
            models.UniqueConstraint(fields=["runs_site"], condition=models.Q(runs_site=True), name="one_site_owner")
        ]
        indexes = [models.Index(fields=["date_joined"], condition=models.Q(is_guest=True), name="guests_by_age")]


class ApiToken(models.Model):
    """Lets a program act as its person. The secret itself is never stored."""

    user = models.ForeignKey(User, models.CASCADE, related_name="api_tokens")
    name = models.CharField(_("name"), max_length=60)
    digest = models.CharField(max_length=64, unique=True)
    ending = models.CharField(max_length=4, help_text="The secret's last characters, to tell tokens apart.")
    created = models.DateTimeField(default=timezone.now)
    expires = models.DateTimeField(null=True, blank=True)
    last_used = models.DateTimeField(null=True, blank=True)

    class Meta:
        ordering = ["-created", "-pk"]

    def __str__(self) -> str:
        return self.name

    @property
    def is_expired(self) -> bool:
        return self.expires is not None and self.expires <= timezone.now()
