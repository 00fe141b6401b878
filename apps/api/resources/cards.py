"""A card is a prompt for an AI. Fetch one, give its text to any model, and hand in the reply as an answer."""

from contextlib import suppress

from django.db.models import QuerySet
from django.http import Http404
from django.shortcuts import get_object_or_404
from django.urls import path
from rest_framework import serializers as s

from apps.accounts.models import User
from apps.api.endpoints import Shape, WorkersEndpoint, operation
from apps.api.errors import Error
from apps.api.media import LARGEST
from apps.api.shapes import Stored, sentences
from apps.cells import models
from apps.identity.answers import BadSignature, submit_signed
from apps.identity.site import site_of
from apps.projects.access import part_in
from apps.projects.changes import Refused
from apps.projects.models import Project
from apps.projects.scope import prepared
from apps.swarm import kits
from apps.swarm.answers import answerable, correction_for
from apps.swarm.cards import deadline_of, give_back, next_card, take_card


class Card(Shape):
    id = s.IntegerField()
    project = s.UUIDField(source="project_id", help_text="A signature names it.")
    role = s.ChoiceField(models.Role.choices)
    skill = s.CharField(help_text="Each Skill that it quotes, with its version. Commas come between them.")
    cells = s.ListField(source="bases", child=s.IntegerField(), help_text="The ids of the cells that it is for.")
    text = s.CharField(help_text="The whole prompt.")


def _files(help_text: str, allow_null: bool = False) -> s.DictField:
    return s.DictField(child=s.CharField(), help_text=help_text, allow_null=allow_null)


class Slot(Shape):
    """One of a card's cells."""

    kind = s.ChoiceField(models.Cell.Kind.choices)
    subject = s.CharField()
    reads = s.ListField(child=s.CharField(), allow_null=True, help_text="Null, unless it is a library's.")
    draft = _files("By path, the whole files of earlier answers.")
    files = _files("By path, those that its stage of the gate reads, less what its role may not see.")
    may_split = s.BooleanField(help_text="Whether a split may take the place of a plan.")
    fixed = s.ListField(child=s.CharField(), help_text="The paths of examples that must stay as they are.")
    splitting = Stored(allow_null=True, help_text="For a split, the feature that is being split.")
    offers = s.DictField(child=_files("Its contract and types."), help_text="For a design, Bees from BeeHub, by name.")
    scope = s.ListField(child=s.CharField(), help_text="In a repository, the files and folders that it may write.")


class Kit(Shape):
    gate = s.CharField(help_text="A hash of the code of the site's gate.")
    slots = Slot(many=True)
    types = _files("For a library's design, the library's Honey types. Null if there are too many.", allow_null=True)


class Lease(Shape):
    cells = s.ListField(child=s.IntegerField())
    until = s.DateTimeField()


class _OfCard(Shape):
    card = s.IntegerField(min_value=1, max_value=LARGEST)
    model = s.CharField(max_length=80, default="", allow_blank=True, help_text="The AI's name, as you know it.")


class NewLease(_OfCard):
    is_remembered = s.BooleanField(
        default=False, help_text="The card goes to an agent that recalls earlier ones. The release's report says so."
    )


class NewAnswer(_OfCard):
    text = s.CharField(trim_whitespace=False, help_text="The AI's whole reply.")
    signature = s.CharField(
        max_length=5000,
        default="",
        allow_blank=True,
        help_text="The id of one of your keys, a dot, and its signature of the `answer` statement in base64url.",
    )


class Answer(Shape):
    id = s.IntegerField()
    card = s.IntegerField(source="card_id")
    model = s.CharField()
    status = s.ChoiceField(models.Answer.Status.choices)
    problems = s.ListField(child=Stored(), help_text="What the gate found wrong.")
    ignored = sentences("Files in it that the card did not ask for.")
    correction = s.SerializerMethodField(help_text="If it was rejected, the message to send back to the same chat.")
    created = s.DateTimeField()

    def get_correction(self, answer: models.Answer) -> str:
        return correction_for(answer) if answer.status == models.Answer.Status.REJECTED else ""


class WholeAnswer(Answer):
    text = s.CharField()
    signed_by = s.CharField(source="signature.key_id", allow_null=True, help_text="A key's id. Null if it is unsigned.")


@prepared
def _cards(card_id: int) -> QuerySet[models.Card]:
    return models.Card.objects.filter(id=card_id)


def _card_of(project: Project, card_id: int) -> models.Card:
    for card in _cards(card_id):
        card.project = project
        return card
    raise Http404


class NextCard(WorkersEndpoint):
    @operation(gives=Card, also={204: None}, keys=True)
    def get(self) -> models.Card | None:
        """See the next card.

        It is the one that you hold, or else, for the owner and members, one that nobody does. A volunteer gets a card
        only by asking for work. There is none while your own answer is being checked. Give each card to a new chat, so
        that a Builder never sees what a Tester wrote.
        """
        return next_card(self.project, self.person)


class CardsKit(WorkersEndpoint):
    @operation(gives=Kit, also={409: Error}, keys=True)
    def get(self, card: int) -> kits.Kit:
        """Get what is needed to check an answer on your own computer.

        It holds no hidden test or reference for a Builder or a Reviewer, and no Bee for a Tester. Reading it counts as
        being shown the card. A 409 means that you cannot answer the card now.
        """
        return kits.kit_for(card=_card_of(self.project, card), by=self.person)


class Leases(WorkersEndpoint):
    @operation(body=NewLease, gives=Lease, keys=True)
    def put(self, card: int, model: str, is_remembered: bool) -> dict[str, object]:
        """Take a card, or keep it for longer.

        Others are given other work until the lease ends. It replaces any that you held in this project. You can answer
        a card without one. A volunteer can only renew, for up to two hours from when the card was dealt.
        """
        taken = _card_of(self.project, card)
        take_card(card=taken, by=self.person, model=model, is_remembered=is_remembered)
        held = models.Cell.objects.filter(id__in=taken.bases, worker=self.person, held_until__isnull=False)
        return {"cells": list(held.values_list("id", flat=True)), "until": deadline_of(taken, self.person)}

    @operation(keys=True)
    def delete(self) -> None:
        """Give your card back.

        A volunteer who does so often is dealt fewer cards for a while.
        """
        give_back(project=self.project, by=self.person)


def _can_be_answered(card: models.Card, by: User) -> bool:
    with suppress(Refused):
        return bool(answerable(card, by, part_in(by, card.project), card.project))
    return False


class OwnAnswers(WorkersEndpoint):
    """Nobody reads another's, not even the owner: a Tester's holds the hidden tests."""

    def own(self) -> QuerySet[models.Answer]:
        return models.Answer.objects.filter(by=self.person)


class Answers(OwnAnswers):
    @operation(lists=Answer, keys=True)
    def get(self) -> list[models.Answer]:
        """List your own answers, the latest first."""
        return self.page(self.own().defer("text").order_by("-id"))

    @operation(body=NewAnswer, gives=Answer, status=202, keys=True)
    def post(self, card: int, text: str, model: str, signature: str) -> models.Answer:
        """Hand in an answer.

        The gate checks it within seconds: read it again until its `status` is no longer `checking`. A 400 means that
        the text is no answer to this card. A 409 means that the card is out of date or not yours to answer, that your
        last answer is being checked, or that you are a volunteer and Autopilot is at work.
        """
        answered = _card_of(self.project, card)
        try:
            site = site_of(self.request)
            return submit_signed(card=answered, by=self.person, text=text, model=model, signature=signature, site=site)
        except BadSignature as fault:
            raise s.ValidationError({"signature": [str(fault)]}) from None
        except Refused as refusal:
            if type(refusal) is Refused and _can_be_answered(answered, self.person):
                raise s.ValidationError({"text": [str(refusal)]}) from None
            raise


class OneAnswer(OwnAnswers):
    @operation(gives=WholeAnswer, keys=True)
    def get(self, answer: int) -> models.Answer:
        """Read one of your own answers."""
        return get_object_or_404(self.own(), id=answer)


urls = [
    path("projects/<slug:slug>/card/", NextCard.as_view(), name="api_card"),
    path("projects/<slug:slug>/cards/<id:card>/kit/", CardsKit.as_view(), name="api_kit"),
    path("projects/<slug:slug>/lease/", Leases.as_view(), name="api_lease"),
    path("projects/<slug:slug>/answers/", Answers.as_view(), name="api_answers"),
    path("projects/<slug:slug>/answers/<id:answer>/", OneAnswer.as_view(), name="api_answer"),
]
