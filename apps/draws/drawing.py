"""Draws a piece of work for someone, and records all that an auditor needs to draw it again."""

from apps.chance import rules, seeds
from apps.chance.rules import Drawn, Offers
from apps.draws.urns import refill, take_secret, urn_of
from apps.projects.changes import touch
from apps.projects.models import Project
from apps.registry.chain import append


def draw(project: Project, person_id: int, offers: Offers) -> Drawn:
    """Call it inside `changing`, with something on offer. `index` is below `offers[role][branch]`."""
    urn, offers = urn_of(project), rules.on_offer(offers)
    secret = take_secret(urn)
    drawn = rules.pick(seeds.seed_of(secret), offers, urn.tallies, {})
    append(project.id, "work.drawn", {"actor": person_id, "secret": secret.hex(), "offers": offers, "drawn": drawn})
    refill(urn)
    urn.save()
    touch(project.id)
    return drawn
