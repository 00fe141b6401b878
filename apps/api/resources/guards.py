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

from django.http import Http404
from django.urls import path
from rest_framework import serializers as s

from apps.api.endpoints import Endpoint, ProjectEndpoint, ReadersEndpoint, Shape, operation
from apps.api.shapes import ProjectName
from apps.formats.files import Json
from apps.guards import access, counterexamples, models, seats, verdicts
from apps.identity.signatures import BadSignature
from apps.identity.site import site_of
from apps.projects.models import Project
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
        return {"outcomes": verdicts.reveal_all(by=self.person, reveals=reveals)}


_MILLIONTHS = "In millionths."


class Reliability(Shape):
    """What a guard's last 200 failing jobs, and their last 200 passing ones, have shown."""

    id = s.IntegerField(source="person")
    name = s.CharField(help_text="Empty if the account is deleted.")
    rank = s.ChoiceField([("unproven", "Being tested"), ("proven", "Proven"), ("benched", "Gets only traps")])
    caught = s.IntegerField(source="record.caught", help_text="Mistakes, planted or real, since their last fault.")
    upheld = s.IntegerField(source="record.upheld", help_text="Approvals that stood, since their last fault.")
    sensitivity = s.IntegerField(source="record.sensitivity", help_text=f"A 5% quantile. {_MILLIONTHS}")
    specificity = s.IntegerField(source="record.specificity", help_text=f"A 5% quantile. {_MILLIONTHS}")
    weight = s.IntegerField(help_text=f"The log-odds that their approval adds. {_MILLIONTHS}")
    trap_rate = s.IntegerField(source="record.trap_rate", help_text=_MILLIONTHS)


class Guarding(Shape):
    is_guarded = s.BooleanField(help_text="A private project with no members is not.")
    one_in = s.IntegerField(source="terms.one_in", help_text="A Bee is verified once its figure reaches this.")
    floor = s.IntegerField(source="terms.floor", help_text="The fewest guards for a Bee.")
    waiting = s.IntegerField(source="summary.waiting")
    verified = s.IntegerField(source="summary.verified")
    arbitrated = s.IntegerField(source="summary.arbitrated")
    guards = Reliability(many=True, help_text=f"The {access.MOST_GUARDS} who were most active of late.")


class Result(Shape):
    """The latest finished version of a Bee, before the guards."""

    number = s.IntegerField(source="result.number")
    cell = s.IntegerField(source="result.cell_id")
    bee = s.CharField(source="result.cell.subject")
    round = s.IntegerField(source="result.round", help_text="1 for the Bee's first result.")
    standing = s.ChoiceField(models.Result.Standing.choices, source="result.standing")
    sealed = s.IntegerField(help_text="Verdicts that were committed, on traps too.")
    approvals = s.IntegerField(source="result.approvals", help_text="Those counted when it was verified. 0 before.")
    one_in = s.IntegerField(
        allow_null=True,
        help_text="While it is verified: the chance that it fails its guards' jobs, and that all of them approved it "
        "anyway, is at most one in this many if they acted independently. It is not the chance of a bug.",
    )
    is_stalled = s.BooleanField(source="result.is_stalled", help_text="The owner may rule on it.")
    reason = s.CharField(help_text="The owner's, if they have.")


class NewCounterexample(Shape):
    result = s.IntegerField(min_value=1, max_value=2**31 - 1, help_text="Its number.")
    case = s.CharField(max_length=LONGEST_CASE, help_text="JSON text, with `input` and perhaps `now` and `then`.")


class Counterexample(Shape):
    id = s.IntegerField()
    result = s.IntegerField(source="result.number")
    status = s.ChoiceField(models.Counterexample.Status.choices)
    created = s.DateTimeField()


class Stall(ProjectName):
    bees = s.IntegerField(help_text="How many wait for a ruling.")


class Stalls(Shape):
    projects = Stall(many=True)


class MyRecord(Endpoint):
    @operation(gives=Reliability, keys=True)
    def get(self) -> access.Guard:
        """Read your reliability as a guard of public projects."""
        return access.own_guard(self.person)


class MyStalls(Endpoint):
    @operation(gives=Stalls)
    def get(self) -> dict[str, object]:
        """List your projects in which the guards have stalled."""
        return {"projects": access.stalls_for(self.person)}


class Guards(ReadersEndpoint):
    @operation(gives=Guarding)
    def get(self) -> dict[str, object]:
        """Read a project's terms, how many of its Bees are verified, and how reliable its guards are."""
        return access.overview_of(self.project)._asdict() | {"guards": access.guards_of(self.project)}


class Results(ReadersEndpoint):
    @operation(lists=Result)
    def get(self) -> list[access.Shown]:
        """List each Bee's standing and probability, the latest first."""
        return access.shown(self.request.user, self.project, self.page(access.latest_results()))


class Counterexamples(ProjectEndpoint):
    who = "Anyone who could guard in the project."

    def find(self, slug: str) -> Project:
        if not seats.place_in(project := super().find(slug), self.person.pk):
            raise Http404
        return project

    @operation(lists=Counterexample, keys=True)
    def get(self) -> list[models.Counterexample]:
        """List the cases that you have reported, the latest first."""
        return self.page(counterexamples.reported_by(self.person.pk))

    @operation(body=NewCounterexample, gives=Counterexample, status=202, keys=True)
    def post(self, result: int, case: str) -> models.Counterexample:
        """Report a case on which a Bee is wrong.

        It needs no seat. If the gate confirms it, the Bee is built again, even if it was verified. You may report ten
        cases an hour.
        """
        return counterexamples.report(project=self.project, by=self.person, result=result, case=case)


urls = [
    path("me/guard/", MyRecord.as_view(), name="api_my_guard"),
    path("me/stalls/", MyStalls.as_view(), name="api_stalls"),
    path("projects/<slug:slug>/guards/", Guards.as_view(), name="api_guards"),
    path("projects/<slug:slug>/results/", Results.as_view(), name="api_results"),
    path("projects/<slug:slug>/counterexamples/", Counterexamples.as_view(), name="api_counterexamples"),
    path("seats/<str:token>/", OneSeat.as_view(), name="api_seat"),
    path("reveals/", Revealing.as_view(), name="api_reveals"),
]
