"""A council is a team of seats that deliberates on a question. Each turn is a card, and its journal only grows."""

from typing import Any

from django.http import Http404
from django.shortcuts import get_object_or_404
from django.urls import path
from rest_framework import serializers as s

from apps.api.endpoints import Endpoint, OwnersEndpoint, ReadersEndpoint, Shape, WorkersEndpoint, operation
from apps.api.forms import shape_of, valid
from apps.councils import models
from apps.councils.access import may_speak, runs_for
from apps.councils.approvals import asking
from apps.councils.charters import charter_of
from apps.councils.costs import spent_on
from apps.councils.forms import ReplyForm, StartForm, WordsForm
from apps.councils.leases import give_turn_back, renew_turn
from apps.councils.runs import council_of, tell_run
from apps.councils.telling import status_of
from apps.councils.turns import card_of, open_turns, reply_to
from apps.deliberation.folders import shipped, shipped_names
from apps.deliberation.package import read_package
from apps.deliberation.reading import InvalidPackage
from apps.projects.access import require_owner


class CouncilPackage(Shape):
    id = s.CharField(source="manifest.id")
    name = s.CharField(source="manifest.name")
    summary = s.CharField()
    files = s.DictField(child=s.CharField(), help_text="By path. Change them, and send them as a council's `files`.")


_CHOSEN = shape_of("CouncilChoices", {name: each for name, each in StartForm.base_fields.items() if name != "upload"})


class NewCouncil(_CHOSEN):  # type: ignore[misc, valid-type]
    files = s.DictField(
        child=s.CharField(allow_blank=True, trim_whitespace=False),
        default=dict,
        help_text="A package of your own, by path. It takes the place of `package`.",
    )


class CouncilEnding(Shape):
    outcome = s.CharField(help_text="`converged`, `exhausted`, `deadlocked`, `idle` or `stopped`.")
    topic = s.CharField(allow_null=True, help_text="Its answer.")
    basis = s.CharField()
    unverified = s.BooleanField(help_text="The council did not agree, and no executed check has passed the answer.")
    checked = s.BooleanField()
    reason = s.CharField(help_text="The cap or the act that ended it.")


class Council(Shape):
    id = s.IntegerField()
    name = s.CharField()
    question = s.CharField()
    filler = s.ChoiceField(models.Run.Filler.choices)
    readers = s.ChoiceField(models.Run.Readers.choices)
    most_calls = s.IntegerField()
    most_tokens = s.IntegerField()
    length = s.IntegerField(help_text="The entries in its journal.")
    sentence = s.SerializerMethodField(help_text="Where it stands.")
    ending = CouncilEnding(allow_null=True)
    asked = s.DateTimeField(allow_null=True, help_text="Since when it has waited for the owner.")
    created = s.DateTimeField()
    ended = s.DateTimeField(allow_null=True)

    def get_sentence(self, run: models.Run) -> str:
        return status_of(run)


class CouncilEntry(Shape):
    seq = s.IntegerField()
    kind = s.CharField(source="entry.kind")
    desk = s.CharField(source="entry.desk")
    row = s.IntegerField(source="entry.row", help_text="The number by which seats cite it, or 0.")
    author = s.CharField(source="entry.author")
    text = s.CharField(source="entry.text")
    audience = s.ListField(source="entry.audience", child=s.CharField(), help_text="The seats of an aside.")
    data = s.DictField(source="entry.data")  # type: ignore[assignment]
    at = s.DateTimeField()


class CouncilTurn(Shape):
    id = s.IntegerField()
    council = s.IntegerField(source="run_id")
    round = s.IntegerField()
    desk = s.CharField()
    seat = s.CharField()
    text = s.CharField(help_text="The whole prompt.")


class CouncilCall(Shape):
    id = s.IntegerField()
    turn = s.IntegerField(source="turn_id")
    door = s.ChoiceField(models.Exchange.Door.choices)
    model = s.CharField()
    request = s.CharField()
    answer = s.CharField()
    outcome = s.CharField()
    tokens_in = s.IntegerField()
    tokens_out = s.IntegerField()
    cost = s.DecimalField(15, 6)
    is_estimate = s.BooleanField()
    started = s.DateTimeField()


class CouncilSpending(Shape):
    calls = s.IntegerField()
    tokens = s.IntegerField()
    cost = s.DecimalField(21, 6)
    is_estimate = s.BooleanField()


class CouncilCharter(Shape):
    identities = s.ListField(child=s.CharField(), help_text="The memories to which you can add.")
    memories = s.ListField(child=s.DictField(), help_text="What its seats keep between runs.")
    edits = s.ListField(
        child=s.DictField(), help_text="The patches of this run, each with its `seq`, `state`, `trials` and `scores`."
    )
    cases = s.CharField(help_text="The held-out cases that were last used.")
    lineage = s.ListField(child=s.DictField(), help_text="Its designs, the oldest first.")


class TurnsLease(Shape):
    until = s.DateTimeField()


def with_card(turn: models.Turn, text: str) -> dict[str, Any]:
    return {name: getattr(turn, name) for name in ("id", "run_id", "round", "desk", "seat")} | {"text": text}


def _run(view: Any, council: int) -> models.Run:
    return get_object_or_404(runs_for(view.request.user, view.project), id=council)


class Packages(Endpoint):
    @operation(lists=CouncilPackage)
    def get(self) -> list[Any]:
        """List the councils' packages that ship with Waggle."""
        return self.page([shipped(name) for name in shipped_names()])


class Councils(ReadersEndpoint):
    @operation(lists=Council)
    def get(self) -> list[models.Run]:
        """List the councils that you may read, the latest first."""
        return self.page(runs_for(self.request.user, self.project).defer("files"))

    def initial(self, request: Any, *args: Any, **path: Any) -> None:
        super().initial(request, *args, **path)
        if request.method == "POST":
            require_owner(request.user, self.project)

    @operation(body=NewCouncil, gives=Council, status=201)
    def post(self, files: dict[str, str], **given: Any) -> models.Run:
        """Start a council, as the project's owner."""
        try:
            package = read_package(files) if files else None
        except InvalidPackage as error:
            raise s.ValidationError({"files": [str(error)]}) from None
        return valid(StartForm(given)).start(self.project, self.person, package)


class WaitingCouncil(Council):
    """A Council in which an approval waits, or whose Autopilot has stopped."""

    project = s.CharField(source="project.slug")


class WaitingCouncils(Endpoint):
    @operation(lists=WaitingCouncil)
    def get(self) -> list[models.Run]:
        """List the councils that wait for you, the longest wait first."""
        return self.page(asking(self.person).defer("files"))


class OneCouncil(ReadersEndpoint):
    @operation(gives=Council)
    def get(self, council: int) -> models.Run:
        """Read a council."""
        return _run(self, council)


class Journal(ReadersEndpoint):
    @operation(lists=CouncilEntry)
    def get(self, council: int) -> list[models.Line]:
        """List a council's journal, from its start."""
        return self.page(models.Line.objects.filter(run=_run(self, council)))


class SpeakersEndpoint(WorkersEndpoint):
    who = "The project's owner, and its members unless the council is for the owner alone."
    run: models.Run

    def initial(self, request: Any, *args: Any, **path: Any) -> None:
        super().initial(request, *args, **path)
        self.run = _run(self, path["council"])
        if not may_speak(request.user, self.run):
            raise Http404

    def turn(self, turn: int) -> models.Turn:
        return get_object_or_404(models.Turn, run=self.run, id=turn)


class Words(SpeakersEndpoint):
    @operation(body=shape_of("CouncilWords", WordsForm.base_fields))
    def post(self, council: int, text: str) -> None:
        """Say something to a council. Its seats can cite it from their next round on, and it has no vote."""
        tell_run(run=self.run, by=self.person, **valid(WordsForm({"text": text})).cleaned_data)


class Turns(SpeakersEndpoint):
    @operation(lists=CouncilTurn)
    def get(self, council: int) -> list[dict[str, Any]]:
        """List the turns that wait for an answer, with their cards. Give each to a new chat."""
        state = council_of(self.run)
        names = {(each.round, each.seat) for each in state.wanted.turns}
        turns = [each for each in open_turns(self.run) if (each.round, each.seat) in names]
        return [with_card(each, card_of(self.run, each, state)) for each in self.page(turns)]


class Reply(SpeakersEndpoint):
    @operation(body=shape_of("TurnsReply", ReplyForm.base_fields), keys=True)
    def post(self, council: int, turn: int, **given: Any) -> None:
        """Answer a turn. A 409 means that it has been answered already, or that the council has ended."""
        said = valid(ReplyForm(given)).cleaned_data
        reply_to(run=self.run, turn=self.turn(turn), by=self.person, door=models.Exchange.Door.API, **said)


class TurnsLeases(SpeakersEndpoint):
    @operation(gives=TurnsLease, keys=True)
    def put(self, council: int, turn: int) -> dict[str, Any]:
        """Keep for longer a turn that you were dealt when you asked for work."""
        return {"until": renew_turn(turn=self.turn(turn), by=self.person)}

    @operation(keys=True)
    def delete(self, council: int, turn: int) -> None:
        """Give a turn back."""
        give_turn_back(turn=self.turn(turn), by=self.person)


class Calls(OwnersEndpoint):
    @operation(lists=CouncilCall)
    def get(self, council: int) -> list[models.Exchange]:
        """List every card that went out of a council, with its answer and its cost."""
        return self.page(models.Exchange.objects.filter(run=_run(self, council)))


class Spending(OwnersEndpoint):
    @operation(gives=CouncilSpending)
    def get(self, council: int) -> Any:
        """See what a council has spent."""
        return spent_on(_run(self, council))


class Charter(OwnersEndpoint):
    @operation(gives=CouncilCharter)
    def get(self, council: int) -> dict[str, Any]:
        """Read a council's memories, the edits that its seats have proposed, and its lineage."""
        return charter_of(_run(self, council))


_ONE = "projects/<slug:slug>/councils/<id:council>/"
urls = [
    path("me/waiting/councils/", WaitingCouncils.as_view(), name="api_waiting_councils"),
    path("council-packages/", Packages.as_view(), name="api_council_packages"),
    path("projects/<slug:slug>/councils/", Councils.as_view(), name="api_councils"),
    path(_ONE, OneCouncil.as_view(), name="api_council"),
    path(f"{_ONE}journal/", Journal.as_view(), name="api_council_journal"),
    path(f"{_ONE}words/", Words.as_view(), name="api_council_words"),
    path(f"{_ONE}turns/", Turns.as_view(), name="api_council_turns"),
    path(f"{_ONE}turns/<id:turn>/answer/", Reply.as_view(), name="api_council_reply"),
    path(f"{_ONE}turns/<id:turn>/lease/", TurnsLeases.as_view(), name="api_council_lease"),
    path(f"{_ONE}charter/", Charter.as_view(), name="api_council_charter"),
    path(f"{_ONE}calls/", Calls.as_view(), name="api_council_calls"),
    path(f"{_ONE}spending/", Spending.as_view(), name="api_council_spending"),
]
