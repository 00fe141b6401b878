from django.db import models

from apps.beehub.models import Artifact
from apps.catalogue.models import Use, Version
from apps.formats.files import classify
from apps.hives.models import Hive, Release
from apps.projects.fields import JsonText
from apps.projects.models import TenantModel


class Day(TenantModel):
    """The worst that a Bee's code or a Dance did in a live app on one day. More traffic cannot improve it."""

    artifact = models.ForeignKey(Artifact, models.CASCADE, related_name="+", db_index=False)
    date = models.DateField(db_index=True)
    has_failed = models.BooleanField(default=False)
    cost = models.BigIntegerField(default=0, help_text="The instructions of its costliest run.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["artifact", "date"], name="one_row_a_day")]

    def __str__(self) -> str:
        return str(self.date)


class Bookmark(TenantModel):
    """How far a live Hive's traces have been read."""

    hive = models.OneToOneField(Hive, models.CASCADE, related_name="+")
    version = models.BigIntegerField(default=0, help_text="The Hive's, when they were last read to the end.")
    trace = models.BigIntegerField(default=0)

    def __str__(self) -> str:
        return str(self.trace)


class SkillScore(models.Model):
    """Of one of the site's Skills, as it is now. A project's own reach no other project, and have none."""

    name = models.CharField(max_length=64, unique=True)
    score = models.PositiveSmallIntegerField()
    scoring = JsonText(help_text="As an Item's.")
    is_listed = models.BooleanField(default=True, help_text="A delisted one goes on a card only if a plan names it.")
    created = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.name


class Evolution(TenantModel):
    """A Bee's code or a Dance is due a better version. Each is asked for only once."""

    class Reason(models.TextChoices):
        FAILING = "failing"
        SLOW = "slow"
        LOW = "low"

    class State(models.TextChoices):
        WANTED = "wanted"
        OPEN = "open"
        OVER = "over"

    artifact = models.OneToOneField(Artifact, models.CASCADE, related_name="+")
    reason = models.CharField(max_length=10, choices=Reason)
    state = models.CharField(max_length=10, choices=State, default=State.WANTED, db_index=True)
    begun = models.DateTimeField(null=True)
    release = models.ForeignKey(
        Release, models.CASCADE, null=True, related_name="+", help_text="The one published then."
    )
    bound = JsonText(default=list, help_text="The ids of the golden cases that it made binding.")

    def __str__(self) -> str:
        return str(self.artifact)

    @property
    def part(self) -> str:
        """The Bee's or the Dance's name."""
        return (classify(self.artifact.path) or ("", ""))[1]

    @property
    def is_of_a_bee(self) -> bool:
        return self.artifact.path.startswith("bees/")


class Offer(TenantModel):
    """A Bee that the project reuses has a newer version."""

    use = models.ForeignKey(Use, models.CASCADE, related_name="+", db_index=False)
    version = models.ForeignKey(Version, models.CASCADE, related_name="+")
    is_declined = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["use", "version"], name="one_offer_per_version")]

    def __str__(self) -> str:
        return str(self.use)
