"""The live state that the audit compares with its own draws."""

from uuid import UUID

from apps.chance import seeds
from apps.draws.urns import urn_of
from apps.formats.files import Json
from apps.projects.models import Project


def draws(project_id: UUID) -> Json:
    """Each chain's secrets are hashed down to the latest that is published."""
    urn = urn_of(project_id)
    return {
        "paused": Project.objects.filter(id=project_id, is_paused=True).exists(),
        "beacon": urn.has_beacon,
        "secrets": [chain | {"link": seeds.latest_of(chain)} for chain in urn.chains],
        "tallies": urn.tallies,
        "boosts": urn.boosts,
    }
