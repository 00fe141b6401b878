"""Ask for work, and Waggle draws some for you: a card for an AI, or a seat as a guard."""

from django.urls import path
from rest_framework import serializers as s

from apps.api.endpoints import Endpoint, Shape, operation
from apps.api.resources.cards import Card
from apps.api.resources.councils import CouncilTurn, with_card
from apps.api.resources.guards import Seat, outcomes_field, reveals_field
from apps.api.shapes import ProjectName
from apps.cells import models
from apps.councils.leases import deal_turn
from apps.dispatch.claims import ALL, NoWork, claim
from apps.dispatch.reasons import REASONS
from apps.guards.verdicts import reveal_all
from apps.projects.access import access_project
from apps.swarm.cards import deadline_of
from config.addresses import network_of

_TIERS = {tier.name.lower(): tier for tier in models.Cell.Tier}


class Claim(Shape):
    project = s.SlugField(max_length=60, default=None, help_text="Without it, any public project or one of your own.")
    roles = s.ListField(child=s.ChoiceField(ALL), min_length=1, max_length=len(ALL), default=list(ALL))
    tier = s.ChoiceField(list(_TIERS), default=None, help_text="Your best model's. Without it, you may get any card.")
    model = s.CharField(max_length=80, default="", allow_blank=True, help_text="The AI's name, as you know it.")
    turns = s.BooleanField(default=False, help_text="With no other work, take a council's turn in your own projects.")
    reveals = reveals_field(default=list)


class WorksProject(ProjectName):
    id = s.UUIDField(help_text="A signature names it.")


class Reason(Shape):
    code = s.ChoiceField(list(REASONS))
    sentence = s.CharField()
    retry_after = s.IntegerField(help_text="The seconds after which to ask again.")


class Work(Shape):
    """It has exactly one of `card`, `seat`, `turn` and `reason`."""

    card = Card(allow_null=True)
    seat = Seat(allow_null=True)
    turn = CouncilTurn(allow_null=True)
    reason = Reason(allow_null=True, help_text="Why there is no work.")
    project = WorksProject(allow_null=True)
    until = s.DateTimeField(allow_null=True, help_text="When it stops being kept for you.")
    outcomes = outcomes_field()


class Claims(Endpoint):
    @operation(body=Claim, gives=Work, keys=True)
    def post(
        self,
        project: str | None,
        roles: list[str],
        tier: str | None,
        model: str,
        turns: bool,
        reveals: list[dict[str, str]],
    ) -> dict[str, object]:
        """Ask for work.

        You get what you hold already, so it is safe to repeat. Otherwise a project, a role and a cell are drawn for
        you. A card of a public project makes you its volunteer: hand in the answer at the project's address.
        """
        within = access_project(self.person, project) if project else None
        told: dict[str, object] = {"outcomes": reveal_all(by=self.person, reveals=reveals)}
        work = claim(
            by=self.person,
            network=network_of(self.request.META.get("REMOTE_ADDR", "")),
            project=within,
            roles=roles,
            tier=_TIERS[tier] if tier else None,
            model=model,
        )
        if isinstance(work, NoWork):
            if turns and (dealt := deal_turn(by=self.person, project=within, model=model)):
                return told | {
                    "turn": with_card(dealt.turn, dealt.request),
                    "project": dealt.project,
                    "until": dealt.until,
                }
            return told | {"reason": work}
        if isinstance(work, models.Card):
            return told | {"card": work, "project": work.project, "until": deadline_of(work, self.person)}
        return told | {"seat": work, "project": work.project, "until": work.until}


urls = [path("work/", Claims.as_view(), name="api_work")]
