from django.db import models

from apps.projects.models import Membership, TenantModel


class Invitation(TenantModel):
    digest = models.CharField(max_length=64, unique=True, help_text="A keyed hash of its code, which is not kept.")
    role = models.CharField(max_length=10, choices=Membership.Role)
    label = models.CharField(max_length=100, blank=True, help_text="Whom it is for, as a reminder to the owner.")
    uses_left = models.PositiveIntegerField()
    created = models.DateTimeField(auto_now_add=True)
    expires = models.DateTimeField()

    def __str__(self) -> str:
        return self.label or self.get_role_display()
