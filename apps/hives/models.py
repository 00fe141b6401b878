import secrets

from django.conf import settings
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from apps.beehub.models import Artifact
from apps.projects.fields import JsonText
from apps.projects.models import Project, TenantModel


class Release(TenantModel):
    """An immutable set of artifact versions that passed the gate."""

    number = models.PositiveIntegerField(_("number"))
    artifacts = models.ManyToManyField(Artifact, related_name="+")
    content_hash = models.CharField(max_length=64)
    engine_hash = models.CharField(max_length=64)
    checks = JsonText()
    created = models.DateTimeField(_("created"), auto_now_add=True)

    class Meta:
        verbose_name = _("release")
        verbose_name_plural = _("releases")
        constraints = [models.UniqueConstraint(fields=["project", "number"], name="one_release_per_number")]

    def __str__(self) -> str:
        return _("Release %(number)s") % {"number": self.number}

    def files(self) -> dict[str, str]:
        return dict(self.artifacts.values_list("path", "text"))


def new_salt() -> str:
    return secrets.token_hex(16)


def new_key() -> str:
    return secrets.token_hex(32)


class Hive(TenantModel):
    class Kind(models.TextChoices):
        LIVE = "live", _("live")
        PREVIEW = "preview", _("preview")

    kind = models.CharField(max_length=10, choices=Kind)
    release = models.ForeignKey(Release, models.RESTRICT, related_name="+")
    salt = models.CharField(max_length=32, default=new_salt, help_text="Makes people's ids differ in every app.")
    key = models.CharField(max_length=64, default=new_key, help_text="What the app signs and seals with.")
    version = models.BigIntegerField(default=0, help_text="The number of the last commit.")
    counter = models.BigIntegerField(default=0, help_text="The last number given to a record or a run.")
    due = models.BigIntegerField(null=True, db_index=True, help_text="No run is due before this time, in ms.")
    records = models.BigIntegerField(default=0, help_text="How many it holds.")
    runs = models.BigIntegerField(default=0, help_text="How many are waiting.")
    paid_until = models.BigIntegerField(default=0, help_text="When it will have earned the instructions it has spent.")
    committed = models.BigIntegerField(default=0, help_text="The time of the last commit.")
    held_until = models.BigIntegerField(default=0, help_text="It runs nothing before this, while a release goes in.")
    careful = models.IntegerField(default=0, help_text="How many more things it runs one at a time.")
    tries = models.IntegerField(default=0, help_text="How often the next thing has been tried alone.")
    trial_ends = models.BigIntegerField(default=0, help_text="Until when the current try may still be running.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "kind"], name="one_hive_of_each_kind")]

    def __str__(self) -> str:
        return f"{self.project} ({self.kind})"


class HiveRow(TenantModel):
    """These tables are written on every click, so they carry only the indexes that each one names."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+", db_index=False)
    hive = models.ForeignKey(Hive, models.CASCADE, related_name="+", db_index=False)

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return f"{type(self).__name__} {self.pk}"


class InboxItem(HiveRow):
    """A Honey. Once it has run, only its key is kept, so that a resend runs nothing."""

    key = models.CharField(max_length=120)
    envelope = JsonText(null=True)
    received = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["hive", "key"], name="a_honey_runs_once")]
        indexes = [
            models.Index(fields=["hive", "id"], condition=models.Q(envelope__isnull=False), name="inbox_pending")
        ]


class Record(HiveRow):
    key = models.CharField(max_length=32, help_text="A hash of the collection and the record's id.")
    collection = models.CharField(max_length=80)
    added = models.BigIntegerField()
    data = JsonText()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["hive", "key"], name="one_record_per_id"),
            models.UniqueConstraint(fields=["hive", "collection", "added"], name="records_in_order"),
        ]


class IndexEntry(HiveRow):
    """Says that a record may hold a value. A collision only adds a candidate, which the query then rejects."""

    value = models.BigIntegerField(help_text="A hash of the collection, the field and the value.")
    added = models.BigIntegerField()

    class Meta:
        indexes = [models.Index(fields=["hive", "value", "added"], name="records_by_value")]


class WaitingRun(HiveRow):
    number = models.BigIntegerField()
    due = models.BigIntegerField(null=True)
    content = JsonText()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["hive", "number"], name="one_run_per_number")]
        indexes = [models.Index(fields=["hive", "due"], name="runs_by_due_time")]


class RunKey(HiveRow):
    """A Honey that a run may be waiting for, or an instance id that it may hold."""

    value = models.BigIntegerField()
    number = models.BigIntegerField()

    class Meta:
        indexes = [
            models.Index(fields=["hive", "value"], name="runs_by_key"),
            models.Index(fields=["hive", "number"], name="keys_by_run"),
        ]


class Announcement(HiveRow):
    """The outbox: what one commit changed and whom it tells, for anyone who missed it."""

    version = models.BigIntegerField()
    changes = JsonText(null=True, help_text="Null when there were too many, or once they have been forgotten.")
    messages = JsonText()
    at = models.DateTimeField(default=timezone.now, db_index=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["hive", "version"], name="one_announcement_per_commit")]


class Errand(HiveRow):
    """Something that a commit left to be done outside. apps/hives/errands.py runs it, and then removes it."""

    alias = models.CharField(max_length=40)
    input = JsonText()
    call = models.CharField(max_length=64, blank=True, help_text="What its result must name, if a step waits.")
    key = models.CharField(max_length=32, default=new_salt, help_text="The same on every try.")
    due = models.BigIntegerField(db_index=True, help_text="When it may next be tried, in ms.")
    tries = models.IntegerField(default=0, help_text="How many have begun.")
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        indexes = [models.Index(fields=["hive", "due"], name="errands_by_hive")]


class Ration(TenantModel):
    """A project's meter for one quota. It outlasts the project's Hives."""

    name = models.CharField(max_length=80)
    paid_until = models.FloatField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="one_ration_per_quota")]

    def __str__(self) -> str:
        return self.name


class Notification(HiveRow):
    to = models.CharField(max_length=80)
    body = JsonText()
    at = models.DateTimeField(default=timezone.now, db_index=True)

    class Meta:
        indexes = [models.Index(fields=["hive", "to", "id"], name="notifications_by_person")]


class Trace(HiveRow):
    """The steps that the Dances of one commit took. It holds payloads only for a Dance that logs in detail."""

    segments = JsonText()
    at = models.DateTimeField(default=timezone.now, db_index=True)

    class Meta:
        indexes = [models.Index(fields=["hive", "id"], name="traces_in_order")]


class Take(HiveRow):
    """One turn of a preview's work. apps/runtime/takes.py describes it."""

    content = JsonText(null=True)

    class Meta:
        indexes = [models.Index(fields=["hive", "id"], name="takes_in_order")]


class Incident(HiveRow):
    """Something that the owner should hear of."""

    class Kind(models.TextChoices):
        INSTRUCTIONS = "instructions"
        RECORDS = "records"
        WAITING_RUNS = "waiting_runs"
        WAITING_HONEY = "waiting_honey"
        SOCKETS = "sockets"
        HONEY_A_SECOND = "honey_a_second"
        RATION = "ration"
        SET_ASIDE = "set_aside"
        PUT_OFF = "put_off"
        FAULT = "fault"

    kind = models.CharField(max_length=20, choices=Kind)
    subject = models.CharField(max_length=100, blank=True)
    kept = JsonText(null=True, help_text="The Honey that was set aside, or the place of a fault.")
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        indexes = [models.Index(fields=["hive", "kind"], name="incidents_by_kind")]


class OpenTab(HiveRow):
    """A socket, for as long as its process keeps vouching for it."""

    user_id = models.CharField(max_length=64)
    user = JsonText()
    tab = models.CharField(max_length=32, default="")
    expires = models.DateTimeField(db_index=True)

    class Meta:
        indexes = [models.Index(fields=["hive", "user_id"], name="tabs_by_person")]


class Identity(HiveRow):
    """An id by which a live app knows someone. apps/hives/identities.py says how one changes hands."""

    class Kind(models.TextChoices):
        VISITOR = "visitor"
        SPARE = "spare"
        ACCOUNT = "account"
        MERGED = "merged"
        ERASED = "erased"

    kind = models.CharField(max_length=10, choices=Kind)
    user_id = models.CharField(max_length=24)
    browser = models.CharField(max_length=64, blank=True, help_text="A hash of the visitor's cookie.")
    account = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    due = models.BigIntegerField(null=True, help_text="When its data is next to be merged or erased, in ms.")
    rounds = models.PositiveIntegerField(default=0, help_text="How often that has been done.")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["hive", "user_id"], name="one_holder_per_id"),
            models.UniqueConstraint(
                fields=["browser", "hive"],
                condition=models.Q(kind__in=["visitor", "spare"]),
                name="one_id_per_browser",
            ),
            models.UniqueConstraint(
                fields=["account", "hive"], condition=models.Q(kind="account"), name="one_id_per_account"
            ),
        ]
        indexes = [
            models.Index(fields=["browser"], name="identities_by_browser"),
            models.Index(fields=["due"], condition=models.Q(due__isnull=False), name="unsettled_identities"),
        ]
