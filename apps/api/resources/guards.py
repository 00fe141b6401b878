"""A guard runs a finished Bee on fresh inputs, and says whether it holds. It takes no AI, only a device's key.

Ask for work in the role `guard`, and you may get a `seat`. Run its `job`. Your verdict is a `salt` of 32 random hex
digits and a `case`. The case is empty if the job passed. Otherwise it is the case that failed as JSON text, or
`null` if that text would pass 100,000 characters. Store both before you go on.

Commit within five minutes, with `PUT seats/{token}/`. With H for the SHA-256 of UTF-8 text in lower-case hex, the
commitment is H of four lines, joined by line feeds with none at the end: `waggle verdict 1`, the seat's `token`, the
salt, and H(case), which for an empty case is an empty line. Sign it as the `verdict` statement, whose facts are
`project`, `seat` (the token) and `commitment`.

Then reveal, with `POST reveals/` or under `reveals` when you next ask for work. While the outcome is `sealed`, try
again after `retry_after`: it takes a minute at most. Any other outcome means that you can forget the verdict. One
that is five minutes old keeps you from new seats, and after an hour it counts against you. Every request is safe to
repeat.
"""

from collections.abc import Iterable, Mapping

from django.urls import path
from rest_framework import serializers as s

from apps.accounts.models import User
from apps.api.endpoints import Endpoint, Shape, operation
from apps.formats.files import Json
from apps.guards import models, seats, verdicts
from apps.identity.signatures import BadSignature
from apps.identity.site import site_of
from apps.trust.verdicts import COMMITMENT, LONGEST_CASE, SALT


class Seat(Shape):
    token = s.CharField(help_text="Its name, in the commitment and in addresses.")
    project = s.UUIDField(source="project_id", help_text="A signature names it.")
    until = s.DateTimeField(help_text="Commit before this.")
    job = s.SerializerMethodField(help_text="What to run. It may be a trap, with a planted mistake.")

    def get_job(self, seat: models.Seat) -> dict[str, Json]:
        return dict(seats.job_of(seat))


class Commitment(Shape):
    commitment = s.RegexField(f"^{COMMITMENT.pattern}$", max_length=64)
    signature = s.CharField(
        max_length=5000,
        help_text="The id of one of your keys, a dot, and its signature of the `verdict` statement in base64url.",
    )


class Reveal(Shape):
    seat = s.RegexField(f"^{SALT.pattern}$", max_length=32, help_text="Its token.")
    salt = s.RegexField(f"^{SALT.pattern}$", max_length=32)
    case = s.CharField(max_length=LONGEST_CASE, default="", allow_blank=True, trim_whitespace=False)


class Outcome(Shape):
    seat = s.CharField(source="token")
    code = s.ChoiceField(list(verdicts.SENTENCES))
    sentence = s.CharField()
    retry_after = s.IntegerField(allow_null=True, help_text="While it is `sealed`, the seconds to wait.")


def reveals_field(**options: Json) -> s.ListField:
    return s.ListField(child=Reveal(), max_length=seats.MOST_SEALED, help_text="Sealed verdicts to reveal.", **options)


def outcomes_field() -> Shape:
    return Outcome(many=True, help_text="One for each of `reveals`, in their order.")


def outcomes_of(person: User, reveals: Iterable[Mapping[str, str]]) -> list[verdicts.Outcome]:
    return [verdicts.try_reveal(by=person, token=each["seat"], verdict=each) for each in reveals]


class Reveals(Shape):
    reveals = reveals_field()


class Outcomes(Shape):
    outcomes = outcomes_field()


class OneSeat(Endpoint):
    who = "Its guard."

    @operation(body=Commitment, gives=Outcome, keys=True)
    def put(self, token: str, commitment: str, signature: str) -> verdicts.Outcome:
        """Commit to a verdict.

        A 409 means that the seat is no longer yours, or that you have committed to another verdict.
        """
        signed = {"signature": signature, "site": site_of(self.request)}
        try:
            return verdicts.commit(by=self.person, token=token, commitment=commitment, **signed)
        except BadSignature as fault:
            raise s.ValidationError({"signature": [str(fault)]}) from None

    @operation(keys=True)
    def delete(self, token: str) -> None:
        """Give up a seat whose job you cannot run.

        It is a strike, and you get no other seat on that Bee. Once you have committed, this does nothing.
        """
        seats.give_up(verdicts.seat_of(self.person, token))


class Revealing(Endpoint):
    @operation(body=Reveals, gives=Outcomes, keys=True)
    def post(self, reveals: list[dict[str, str]]) -> dict[str, object]:
        """Reveal sealed verdicts.

        One that cannot be used does not stop the others. Send one that is `checking` again to learn how it ended.
        """
        return {"outcomes": outcomes_of(self.person, reveals)}


urls = [
    path("seats/<str:token>/", OneSeat.as_view(), name="api_seat"),
    path("reveals/", Revealing.as_view(), name="api_reveals"),
]
