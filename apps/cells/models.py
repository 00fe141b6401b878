from functools import cached_property

from django.conf import settings
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext, pgettext_lazy
from django.utils.translation import gettext_lazy as _

from apps.beehub.models import Artifact
from apps.formats import pins
from apps.formats.files import Files
from apps.formats.sentences import spoken
from apps.intake.paths import TRIAL, work_of
from apps.llm.reader import read_answer
from apps.projects.fields import JsonText
from apps.projects.models import TenantModel


class Role(models.TextChoices):
    """In the order in which their cards are handed out."""

    SCOUT = "scout", _("Scout")
    ARCHITECT = "architect", _("Architect")
    TESTER = "tester", _("Tester")
    BUILDER = "builder", _("Builder")
    REVIEWER = "reviewer", _("Reviewer")


class Cell(TenantModel):
    """One unit of work. lifecycle.py has the moves between its states."""

    class Kind(models.TextChoices):
        PLAN = "plan", _("The plan and examples")
        SPLIT = "split", _("The split into features")
        DESIGN = "design", _("The design")
        TESTS = "tests", _("Tests")
        BEE = "bee", _("Logic")
        SCREEN = "screen", _("The screen")
        REPAIR = "repair", _("A repair")
        RULING = "ruling", _("A ruling on a test")
        REVIEW = "review", _("The review")
        SKILL = "skill", _("A new Skill")
        REPO_TESTS = pins.TESTS, _("Tests")
        REPO_CODE = pins.CODE, pgettext_lazy("a program's", "Code")
        REPO_REVIEW = pins.REVIEW, _("The review")
        TRY_PLAN = "try-plan", _("A Skill's trial on the plan")
        TRY_SPLIT = "try-split", _("A Skill's trial on a split")
        TRY_DESIGN = "try-design", _("A Skill's trial on the design")
        TRY_TESTS = "try-tests", _("A Skill's trial on tests")
        TRY_BEE = "try-bee", _("A Skill's trial on logic")
        TRY_SCREEN = "try-screen", _("A Skill's trial on the screen")
        TRY_REVIEW = "try-review", _("A Skill's trial on the review")

    class Status(models.TextChoices):
        WAITING = "waiting", _("Waiting its turn")
        OPEN = "open", _("Needs an answer")
        CHECKING = "checking", _("Being checked")
        DISPUTED = "disputed", _("Disputed")
        STUCK = "stuck", _("Needs the owner")
        DONE = "done", _("Done")
        DROPPED = "dropped", _("No longer needed")

    class Tier(models.IntegerChoices):
        ECONOMY = 0, _("Any AI")
        STANDARD = 1, _("A capable AI")
        FRONTIER = 2, _("One of the strongest AIs")

    kind = models.CharField(max_length=10, choices=Kind)
    subject = models.CharField(max_length=80, blank=True, help_text="The Bee or the feature that it concerns.")
    feature = models.CharField(max_length=24, blank=True, help_text="For a split, or in a library, its feature's path.")
    reads = JsonText(null=True, help_text="The files that it needs, beside its own Bee's. If null, all of them.")
    scope = JsonText(default=list, help_text="In a repository, the files and folders that it may write.")
    heeded = models.CharField(max_length=10, blank=True, help_text="Its status when a library's pipeline last looked.")
    branch = models.CharField(max_length=10, blank=True, help_text="The top-level feature that it serves, if any.")
    tier = models.PositiveSmallIntegerField(choices=Tier, default=Tier.ECONOMY)
    status = models.CharField(max_length=10, choices=Status, default=Status.WAITING)
    basis = models.CharField(max_length=64, blank=True, help_text="A hash of its inputs. When they change, it reopens.")
    notes = JsonText(default=list, help_text="What people and other roles have said to it.")
    extra_tests = JsonText(default=list, help_text="The Reviewer's cases that its Bee failed.")
    counterexamples = JsonText(default=list, help_text="Inputs on which a guard has shown its Bee to be wrong.")
    rival = JsonText(null=True, help_text="While a better version is sought, the code that its Bee must agree with.")
    wanted = JsonText(default=list, help_text="Files that its reader has asked to see whole.")
    draft = JsonText(default=dict, help_text="The whole files of answers that have not passed yet.")
    feedback = JsonText(default=list, help_text="What was wrong with the draft.")
    failures = JsonText(default=list, help_text="A fingerprint of each failure since it last opened.")
    worker = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+", help_text="Who has it, or finished it."
    )
    model = models.CharField(max_length=80, blank=True, help_text="The worker's AI, as they named it.")
    held_until = models.DateTimeField(null=True, help_text="The end of the worker's lease.")
    opened = models.DateTimeField(null=True, help_text="When it was last ready for its first answer.")
    finished = models.DateTimeField(null=True)
    is_unwatched = models.BooleanField(default=False, help_text="A finished Bee that the guards have yet to hear of.")

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["project", "kind", "subject"], name="one_cell_per_job")]
        indexes = [
            models.Index(fields=["held_until"], condition=models.Q(held_until__isnull=False), name="held_cells"),
            models.Index(fields=["finished"], name="cells_by_finish"),
            models.Index(fields=["id"], condition=models.Q(is_unwatched=True), name="unwatched_cells"),
            models.Index(fields=["project", "kind"], condition=models.Q(status="open"), name="open_cells"),
            models.Index(fields=["project", "feature"], name="cells_by_feature"),
            models.Index(
                fields=["project", "status", "feature"],
                condition=~models.Q(status=models.F("heeded")),
                name="unheeded_cells",
            ),
        ]

    def __str__(self) -> str:
        if self.kind in pins.KINDS:
            return gettext("%(kind)s (cell %(number)s)") % {"kind": self.get_kind_display(), "number": self.subject}
        if self.subject and work_of(self) in (self.Kind.SPLIT, self.Kind.DESIGN, self.Kind.REVIEW):
            return gettext("%(kind)s (feature %(path)s)") % {"kind": self.get_kind_display(), "path": self.subject}
        if work_of(self) not in (self.Kind.TESTS, self.Kind.BEE, self.Kind.RULING, self.Kind.SKILL):
            return self.get_kind_display()
        name = spoken(self.subject.removesuffix("Bee"))
        return gettext("%(kind)s for “%(name)s”") % {"kind": self.get_kind_display(), "name": name}

    @property
    def label(self) -> str:
        """Its name in the registry and in recordings."""
        return f"{self.kind} {self.subject}".strip()

    @property
    def role(self) -> Role:
        return ROLES[self.kind]

    @property
    def holder_id(self) -> int | None:
        """Whose lease is running."""
        return self.worker_id if self.held_until and self.held_until > timezone.now() else None

    def answers(self) -> "models.QuerySet[Answer]":
        """To any card that has carried it, the oldest first."""
        return Answer.objects.filter(card__role=self.role, card__bases__contains=f'"{self.id}":').order_by("id")


ROLES: dict[str, Role] = {
    Cell.Kind.PLAN: Role.SCOUT,
    Cell.Kind.SPLIT: Role.SCOUT,
    Cell.Kind.DESIGN: Role.ARCHITECT,
    Cell.Kind.TESTS: Role.TESTER,
    Cell.Kind.BEE: Role.BUILDER,
    Cell.Kind.SCREEN: Role.BUILDER,
    Cell.Kind.REPAIR: Role.BUILDER,
    Cell.Kind.RULING: Role.REVIEWER,
    Cell.Kind.REVIEW: Role.REVIEWER,
    Cell.Kind.SKILL: Role.ARCHITECT,
    Cell.Kind.REPO_TESTS: Role.TESTER,
    Cell.Kind.REPO_CODE: Role.BUILDER,
    Cell.Kind.REPO_REVIEW: Role.REVIEWER,
}
TRIALS: dict[str, Cell.Kind] = {kind.removeprefix(TRIAL): kind for kind in Cell.Kind if kind.startswith(TRIAL)}
"""For a kind of cell, the kind that does its work again to try a new version of a Skill."""
ROLES |= {trial: ROLES[kind] for kind, trial in TRIALS.items()}


class Part(TenantModel):
    """The version of a file that the project is now using."""

    path = models.CharField(max_length=200)
    artifact = models.ForeignKey(Artifact, models.CASCADE, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "path"], name="one_part_per_path")]

    def __str__(self) -> str:
        return self.path


class Card(TenantModel):
    role = models.CharField(max_length=10, choices=Role)
    skill = models.TextField(help_text="Each Skill on it, with its version. skills/provenance.py has the form.")
    bases = JsonText(help_text="The basis of each of its cells, by id, when it was written.")
    text = JsonText()
    digest = models.CharField(max_length=64)
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "digest"], name="one_row_per_card")]

    def __str__(self) -> str:
        return self.get_role_display()


class Answer(TenantModel):
    class Status(models.TextChoices):
        CHECKING = "checking", _("Being checked")
        ACCEPTED = "accepted", _("Accepted")
        REJECTED = "rejected", _("Needs correcting")
        UNCHECKED = "unchecked", _("Could not be checked")

    card = models.ForeignKey(Card, models.CASCADE, related_name="+")
    by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    model = models.CharField(max_length=80, blank=True)
    text = JsonText()
    status = models.CharField(max_length=10, choices=Status, default=Status.CHECKING)
    problems = JsonText(default=list)
    ignored = JsonText(default=list, help_text="Its paths that belong to none of its cells.")
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        indexes = [
            models.Index(fields=["by", "project"], condition=models.Q(status="checking"), name="at_the_gate"),
            models.Index(fields=["by", "project"], condition=models.Q(status="unchecked"), name="unchecked_answers"),
        ]

    def __str__(self) -> str:
        return f"{self.card}: {self.get_status_display()}"

    @cached_property
    def files(self) -> Files:
        """Those that it holds whole."""
        return read_answer(self.text).files


class Deal(TenantModel):
    """A person has been shown a cell's card. What they did with it counts only until the cell next opens."""

    cell = models.ForeignKey(Cell, models.CASCADE, related_name="+")
    person = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+", db_index=False)
    since = models.DateTimeField(help_text="When it was last dealt to them.")
    tries = models.PositiveIntegerField(default=0, help_text="Their answers since then that did not finish it.")
    failures = models.PositiveIntegerField(default=0, help_text="Their answers that the gate ran, and found wrong.")
    has_objected = models.BooleanField(default=False, help_text="They said that it cannot be done as it stands.")
    is_spent = models.BooleanField(default=False, help_text="They may not answer until it is dealt to them again.")
    barred_until = models.DateTimeField(null=True, help_text="Until then it is dealt only to others.")
    attempt = JsonText(default=dict, help_text="A volunteer's draft and its feedback, which nobody else is shown.")
    is_remembered = models.BooleanField(default=False, help_text="It went to an agent, which recalls its cards.")
    bees = JsonText(default=list, help_text="Those that a library's review showed them, which may move to any feature.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["person", "project", "cell"], name="one_deal_each")]

    def __str__(self) -> str:
        return f"{self.cell}: {self.person}"


class Allowance(models.Model):
    """The strikes of a person, or with no person, those of a network's newcomers. allowance.py has the rules."""

    person = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, null=True, related_name="+")
    network = models.CharField(max_length=16, blank=True, db_index=True, help_text="A keyed hash, for newcomers only.")
    is_proven = models.BooleanField(default=False, help_text="Some work of theirs has been accepted.")
    clear = models.DateTimeField(default=timezone.now, help_text="When the last strike will have worn off.")
    resumes = models.DateTimeField(default=timezone.now, help_text="Nothing is dealt before this.")
    turn = models.PositiveBigIntegerField(default=0, help_text="Counts what was dealt, so that claims cannot race.")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["network"], condition=models.Q(person=None), name="one_per_network")
        ]

    def __str__(self) -> str:
        return str(self.person or self.network)
