from django.db import models
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from apps.beehub.models import Artifact
from apps.hives.models import Release
from apps.projects.fields import JsonText
from apps.projects.models import Project, TenantModel


class Item(models.Model):
    """A Bee, Honey or Dance of one project. Its rows outlast the project's being public, so read through access.py."""

    class Kind(models.TextChoices):
        BEE = "bee", _("Bee")
        HONEY = "honey", _("Honey")
        DANCE = "dance", _("Dance")

    project = models.ForeignKey(Project, models.CASCADE, related_name="+", db_index=False)
    kind = models.CharField(max_length=5, choices=Kind)
    name = models.CharField(max_length=80)
    description = models.TextField(help_text="This, its details and its types are those of its current version.")
    details = models.TextField(blank=True, help_text="More words to find it by.")
    takes = models.CharField(max_length=80, blank=True, db_index=True)
    gives = models.CharField(max_length=80, blank=True, db_index=True, help_text="A Honey gives itself.")
    current = models.ForeignKey(
        "Version", models.SET_NULL, null=True, related_name="+", help_text="Null while its project does not publish it."
    )
    is_listed = models.BooleanField(default=True, help_text="A delisted item keeps its page, and is never offered.")
    score = models.PositiveSmallIntegerField(default=50, help_text="Of 100. apps/scores keeps it, and `is_listed`.")
    scoring = JsonText(default=dict, help_text="The parts of its score, and how many owners it rests on.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "kind", "name"], name="one_item_per_name")]
        indexes = [models.Index(fields=["kind", "id"], name="items_by_kind")]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("beehub_item", args=[self.project.slug, self.kind, self.name])


class Version(models.Model):
    """It never changes."""

    item = models.ForeignKey(Item, models.CASCADE, related_name="versions", db_index=False)
    number = models.PositiveIntegerField()
    digest = models.CharField(max_length=64, help_text="Of its files.")
    files = JsonText(help_text="Its own and its types', by path. A Bee's include hidden tests: see contents.py.")
    hidden = JsonText(default=list, help_text="The places of the tests that its Builder was not shown.")
    calls = JsonText(default=list, help_text="The names of the Bees and Dances that a Dance calls.")
    artifact = models.ForeignKey(Artifact, models.CASCADE, related_name="+", help_text="For a Bee, its code.")
    makers = JsonText(help_text="The Skill and the model of each of its files, by path.")
    strength = JsonText(default=dict, help_text="What the gate measured of a Bee's tests.")
    licence = models.CharField(max_length=40)
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["item", "number"], name="one_version_per_number")]

    def __str__(self) -> str:
        """How an Architect names it."""
        return f"{self.item.project.slug}/{self.item.name}@{self.number}"


class Stock(TenantModel):
    """The release that a project's items were last taken from. A project that publishes none has no row."""

    release = models.OneToOneField(Release, models.CASCADE, related_name="+")

    def __str__(self) -> str:
        return str(self.release)


class Use(TenantModel):
    """The project took a Bee from BeeHub. Only a public project's uses may be shown or counted outside it."""

    class End(models.TextChoices):
        OWNED = "owned", _("It was changed, and is now the project's own")
        MOVED = "moved", _("Another version took its place")
        DROPPED = "dropped", _("The design no longer has it")

    bee = models.CharField(max_length=80, help_text="Its name in this project.")
    version = models.ForeignKey(Version, models.SET_NULL, null=True, related_name="+")
    licence = models.CharField(max_length=40)
    promise = models.CharField(max_length=64, help_text="A hash of its contract and types, as the project had them.")
    digest = models.CharField(max_length=64, help_text="A hash of its code and tests, as they came.")
    end = models.CharField(max_length=10, choices=End, blank=True, help_text="Empty while it is in use.")
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "bee"], condition=models.Q(end=""), name="one_use_per_bee")
        ]

    def __str__(self) -> str:
        return self.bee
