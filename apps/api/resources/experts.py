"""A team of experts turns an open brief into a checked document. Its turns are answered as a council's are."""

from typing import Any

from django.http import HttpResponse
from django.urls import path
from drf_spectacular.types import OpenApiTypes
from rest_framework import serializers as s

from apps.api.endpoints import OwnersEndpoint, ReadersEndpoint, Shape, operation
from apps.api.forms import shape_of, valid
from apps.councils.access import access_run
from apps.councils.models import Run
from apps.councils.teams import documents
from apps.councils.teams.acts import team_of
from apps.councils.teams.forms import BriefForm, InterventionForm


class Expert(Shape):
    id = s.CharField()
    name = s.CharField()
    objective = s.CharField()
    deliverables = s.ListField(child=s.CharField())
    method = s.ListField(child=s.CharField())
    criteria = s.ListField(child=s.CharField())
    skills = s.ListField(child=s.CharField())
    status = s.CharField(help_text="`working`, `waiting`, `completed`, `paused`, `cancelled` or `stopped`.")
    progress = s.IntegerField(help_text="Out of 100, by its own account.")
    work = s.CharField(help_text="In Markdown.")


class CriterionVerdict(Shape):
    criterion = s.CharField()
    met = s.BooleanField()
    quote = s.CharField(help_text="From the document, for one that is met.")
    reason = s.CharField()


class TeamOfExperts(Shape):
    id = s.IntegerField(help_text="It is its id as a council too.")
    brief = s.CharField()
    experts = Expert(many=True)
    is_paused = s.BooleanField()
    has_ended = s.BooleanField()
    document = s.CharField(help_text="In Markdown. Empty until the merge.")
    verdicts = CriterionVerdict(many=True)
    caution = s.CharField(help_text="For a person. Empty once the document has passed its check.")


class DocumentKind(Shape):
    kind = s.ChoiceField(list(documents.KINDS), default="html")


def _shown(run: Run) -> dict[str, Any]:
    team = team_of(run)
    return {
        "id": run.id,
        "brief": team.question,
        "experts": [
            each.expert.model_dump() | {"status": team.status(seat), "progress": each.progress, "work": each.work}
            for seat, each in team.members.items()
        ],
        "is_paused": team.is_paused,
        "has_ended": bool(team.ending),
        "document": team.document,
        "verdicts": team.verdicts,
        "caution": documents.caution_for(team),
    }


class Teams(OwnersEndpoint):
    @operation(body=shape_of("Brief", BriefForm.base_fields), gives=TeamOfExperts, status=201)
    def post(self, **given: Any) -> dict[str, Any]:
        """Give a brief to a new team. Its first turn casts the experts."""
        return _shown(valid(BriefForm(given)).carry_out(self.project, self.person))


class OneTeam(ReadersEndpoint):
    who = "Those whom its owner lets read it."

    @operation(gives=TeamOfExperts)
    def get(self, team: int) -> dict[str, Any]:
        """Read a team's experts, their work, its document and the check."""
        return _shown(access_run(self.request.user, self.project.slug, team))


class Interventions(OwnersEndpoint):
    @operation(body=shape_of("Intervention", InterventionForm.base_fields), gives=TeamOfExperts)
    def post(self, team: int, **given: Any) -> dict[str, Any]:
        """Pause, resume, inform, adjust, restart or cancel some experts, or all."""
        run = access_run(self.person, self.project.slug, team)
        valid(InterventionForm(given)).carry_out(run, self.person)
        return _shown(run)


class Document(ReadersEndpoint):
    who = OneTeam.who

    @operation(query=DocumentKind, also={(200, *documents.KINDS.values()): OpenApiTypes.STR})
    def get(self, team: int, kind: str) -> HttpResponse:
        """Download a team's document. Before the merge, it is the experts' own work."""
        return documents.download(team_of(access_run(self.request.user, self.project.slug, team)), kind)


_IN = "projects/<slug:slug>/teams/"
urls = [
    path(_IN, Teams.as_view(), name="api_teams"),
    path(f"{_IN}<id:team>/", OneTeam.as_view(), name="api_team"),
    path(f"{_IN}<id:team>/interventions/", Interventions.as_view(), name="api_interventions"),
    path(f"{_IN}<id:team>/document/", Document.as_view(), name="api_team_document"),
]
