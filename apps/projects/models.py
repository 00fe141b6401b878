import uuid
from typing import Any, ClassVar, Self

from django.conf import settings
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from apps.projects.scope import TenantManager, require_in_scope
from config.saving import QuickModel

MAX_GOAL_LENGTH = 2000


class Project(QuickModel):
    class Audience(models.TextChoices):
        """Who may open the published app, which is set apart from who may see the project."""

        VISITOR = "visitor", _("Anyone with the link")
        SIGNED_IN = "signedIn", _("Anyone with the link who signs in")
        MEMBER = "member", _("Only members of this project")

    class Independence(models.TextChoices):
        """How far apart the Tester and the Builder of a Bee must be."""

        CARDS = "cards", _("Separate chats are enough")
        MODELS = "models", _("They must come from different AIs")
        PEOPLE = "people", _("They must come from different people")

    class Listing(models.TextChoices):
        """Who may see the project, and help to build it."""

        PRIVATE = "private", _("Private")
        REQUESTED = "requested", _("Waiting to be public")
        PUBLIC = "public", _("Public")

    class ModelKind(models.TextChoices):
        LOCAL = "local", _("Models on the member's own computer")
        PAID = "paid", _("Paid keys")
        SUBSCRIPTION = "subscription", _("Subscriptions, such as Claude Code's")
        FREE = "free", _("Free keys, whose providers may keep or train on what they are sent")

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    slug = models.SlugField(_("address"), max_length=60, unique=True)
    name = models.CharField(_("name"), max_length=100)
    goal = models.TextField(_("goal"), max_length=MAX_GOAL_LENGTH)
    audience = models.CharField(_("who may open the app"), max_length=10, choices=Audience, default=Audience.MEMBER)
    independence = models.CharField(max_length=10, choices=Independence, default=Independence.CARDS)
    model_kinds = models.CharField(max_length=40, default="local paid", help_text="Those trusted while it is private.")
    model_names = models.TextField(blank=True, help_text="Patterns that narrow them, one on each line.")
    is_library = models.BooleanField(_("a library of Bees, with no screen"), default=False)
    repository = models.CharField(max_length=300, blank=True, help_text="Its address, if the work is on one.")
    base_branch = models.CharField(max_length=200, blank=True, help_text="What the repository's pull requests go to.")
    published = models.PositiveIntegerField(null=True, help_text="In a library, the number of the published release.")
    is_replay = models.BooleanField(_("built from recorded answers"), default=False)
    listing = models.CharField(_("who may see it"), max_length=10, choices=Listing, default=Listing.PRIVATE)
    is_paused = models.BooleanField(default=False, help_text="It hands out no work. Its live app goes on.")
    is_taken_down = models.BooleanField(default=False)
    notice = models.TextField(blank=True, help_text="Why the operator refused to list it, or took it down.")
    created = models.DateTimeField(_("created"), auto_now_add=True)
    changed = models.DateTimeField(default=timezone.now)
    is_stale = models.BooleanField(default=True, help_text="It has changed since its standing was worked out.")

    class Meta:
        verbose_name = _("project")
        verbose_name_plural = _("projects")
        ordering = ["-created"]
        indexes = [
            models.Index(fields=["changed"], condition=models.Q(is_stale=True), name="stale_projects"),
            models.Index(fields=["listing", "-changed"], name="projects_by_listing"),
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def is_listed(self) -> bool:
        return self.listing == self.Listing.PUBLIC and not self.is_taken_down


class TenantModel(QuickModel):
    project = models.ForeignKey(Project, models.CASCADE, related_name="+", verbose_name=_("project"))

    objects: ClassVar[TenantManager[Self]] = TenantManager()

    class Meta:
        abstract = True

    def save(self, *args: Any, **options: Any) -> None:
        require_in_scope(self.project_id)
        super().save(*args, **options)

    def delete(self, *args: Any, **options: Any) -> tuple[int, dict[str, int]]:
        require_in_scope(self.project_id)
        return super().delete(*args, **options)


class KeyHolder(TenantModel):
    """A row with one of the owner's keys, which apps/projects/vault.py seals, opens and rotates."""

    RESEALED: ClassVar[str]
    """The kind of registry entry that a rotation leaves."""

    sealed_key = models.TextField(blank=True)

    class Meta:
        abstract = True

    @property
    def sealed_for(self) -> str:
        raise NotImplementedError


class Membership(TenantModel):
    class Role(models.TextChoices):
        OWNER = "owner", _("owner")
        MEMBER = "member", _("member")
        OBSERVER = "observer", _("observer")
        VOLUNTEER = "volunteer", _("volunteer")

    project = models.ForeignKey(Project, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    role = models.CharField(max_length=10, choices=Role)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "user"], name="one_membership_each"),
            models.UniqueConstraint(fields=["project"], condition=models.Q(role="owner"), name="one_owner"),
        ]

    def __str__(self) -> str:
        return f"{self.user} ({self.role})"
