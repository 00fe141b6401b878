from django.contrib.auth.models import AbstractUser
from django.db import models
from django.utils.translation import gettext_lazy as _


class User(AbstractUser):
    runs_site = models.BooleanField(_("runs this site"), default=False, editable=False)
    language = models.CharField(max_length=10, blank=True, help_text="For mail, which has no browser to ask.")
    wants_mail = models.BooleanField(_("Email me when a decision waits for me"), default=True)

    class Meta:
        verbose_name = _("person")
        verbose_name_plural = _("people")
        constraints = [
            models.UniqueConstraint(fields=["runs_site"], condition=models.Q(runs_site=True), name="one_site_owner")
        ]
