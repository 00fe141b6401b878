"""Like the registry, the ledger knows a project by its chain and a person by their number, and so holds no name."""

from typing import Any, NoReturn

from django.db import models

from apps.projects.fields import JsonText
from apps.projects.models import Project


class Written(models.Model):
    """A row that is added in bulk, and never changed."""

    class Meta:
        abstract = True

    def save(self, *args: Any, **options: Any) -> NoReturn:
        raise TypeError("The ledger is only added to, by apps.nectar.ledger.")

    def delete(self, *args: Any, **options: Any) -> NoReturn:
        raise TypeError("The ledger is only added to, by apps.nectar.ledger.")


class Cursor(models.Model):
    """How far a project's chain has been read."""

    project = models.OneToOneField(Project, models.CASCADE, primary_key=True, related_name="cursor")
    number = models.PositiveIntegerField(default=0)
    memory = JsonText(default=dict)

    def __str__(self) -> str:
        return str(self.number)


class Note(models.Model):
    """What the rules remember of one cell or result. It is kept apart, so that a vast project costs no more to read."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+", db_index=False)
    name = models.CharField(max_length=100)
    facts = JsonText()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="one_note_each")]

    def __str__(self) -> str:
        return self.name


class Transaction(Written):
    """An award or, on the site's chain, what the Commons was given to keep up."""

    chain = models.UUIDField()
    number = models.BigIntegerField(help_text="The entry that caused it. For the Commons, its balance afterwards.")
    at = models.DateTimeField()
    person = models.BigIntegerField()
    cause = models.CharField(max_length=10)
    amount = models.BigIntegerField()
    is_public = models.BooleanField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["chain", "number", "person", "cause", "is_public"], name="one_per_cause")
        ]
        indexes = [models.Index(fields=["person", "-at"], name="awards_by_person")]

    def __str__(self) -> str:
        return f"{self.number}: {self.cause}"


class Account(models.Model):
    chain = models.UUIDField()
    kind = models.CharField(max_length=14)
    person = models.BigIntegerField()
    balance = models.BigIntegerField(default=0, help_text="The sum of its postings.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["chain", "kind", "person"], name="one_account_each")]
        indexes = [models.Index(fields=["person", "kind", "chain", "balance"], name="balances_by_person")]

    def __str__(self) -> str:
        return f"{self.kind} {self.person}"


class Posting(Written):
    transaction = models.ForeignKey(Transaction, models.CASCADE, related_name="postings")
    account = models.ForeignKey(Account, models.RESTRICT, related_name="+")
    amount = models.BigIntegerField()

    def __str__(self) -> str:
        return str(self.amount)


class Deed(Written):
    chain = models.UUIDField()
    number = models.PositiveIntegerField()
    at = models.DateTimeField()
    person = models.BigIntegerField()
    kind = models.CharField(max_length=10)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["person", "kind", "chain", "number"], name="one_deed_each")]
        indexes = [
            models.Index(fields=["person", "-id"], name="deeds_in_order"),
            models.Index(fields=["chain"], name="deeds_by_chain"),
        ]

    def __str__(self) -> str:
        return self.kind


class Repute(models.Model):
    """What follows from one person's deeds in all projects."""

    person = models.BigIntegerField(primary_key=True)
    reputation = models.PositiveSmallIntegerField()
    since = models.DateTimeField(null=True, db_index=True, help_text="When they first contributed.")

    def __str__(self) -> str:
        return str(self.reputation)
