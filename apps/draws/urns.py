"""A project's urn. Change it only inside `changing`."""

import secrets
from uuid import UUID

from django.db.models import QuerySet

from apps.chance import seeds
from apps.draws.models import Urn
from apps.projects.scope import prepared
from apps.registry.chain import append


@prepared
def _urns(project_id: UUID) -> QuerySet[Urn]:
    return Urn.objects.filter(project=project_id)


def urn_of(project_id: UUID) -> Urn:
    """It is stored when it is first kept."""
    return next(iter(_urns(project_id)), None) or Urn(project_id=project_id)


def refill(urn: Urn) -> None:
    """Commits to as many chains of secrets as it lacks."""
    while len(urn.chains) < seeds.chains_wanted(has_beacon=urn.has_beacon):
        last = secrets.token_hex(32)
        entry = append(urn.project_id, "draws.begun", {"commitment": seeds.before(last, seeds.LENGTH)})
        urn.chains.append(seeds.new_chain(last))
        if urn.has_beacon:
            seeds.call_round(urn.chains, entry.at)


def take_secret(urn: Urn) -> tuple[str, str]:
    """The next secret, which the caller must publish, and the beacon's signature that goes with it, if any."""
    refill(urn)
    chain = urn.chains[0]
    chain["left"] -= 1
    if not chain["left"]:
        del urn.chains[0]
    return seeds.latest_of(chain), chain["signature"]


def keep(urn: Urn) -> None:
    urn.awaited = min(seeds.awaited(urn.chains), default=None) if urn.has_beacon else None
    urn.save()
