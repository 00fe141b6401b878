"""Draws a piece of work for someone, and records all that an auditor needs to draw it again."""

from django.utils import timezone

from apps.chance import boosts, rules, seeds
from apps.chance.rules import Drawn, Offers
from apps.draws.urns import keep, refill, take_secret, urn_of
from apps.projects.changes import touch
from apps.projects.models import Project
from apps.registry.chain import append


def draw(project: Project, person_id: int, offers: Offers) -> Drawn:
    """Call it inside `changing`, with something on offer. `index` is below `offers[role][branch]`."""
    urn, offers = urn_of(project.id), rules.on_offer(offers)
    secret, signature = take_secret(urn)
    now = timezone.now()
    drawn = rules.pick(seeds.seed_of(secret, signature), offers, urn.tallies, boosts.in_force(urn.boosts, now))
    append(project.id, "work.drawn", {"actor": person_id, "secret": secret, "offers": offers, "drawn": drawn}, now)
    refill(urn)
    keep(urn)
    touch(project.id)
    return drawn
