"""A project's urn. Change it only inside `changing`."""

import secrets

from apps.chance import seeds
from apps.draws.models import Urn
from apps.projects.models import Project
from apps.registry.chain import append


def urn_of(project: Project) -> Urn:
    """It is stored when it is first saved."""
    return Urn.objects.filter(project=project).first() or Urn(project=project)


def refill(urn: Urn) -> None:
    """Commits to a new chain of secrets, if there are none left. The caller saves the urn."""
    if not urn.left:
        last = secrets.token_bytes(32)
        entry = append(urn.project_id, "draws.begun", {"commitment": seeds.before(last, seeds.LENGTH).hex()})
        urn.secret, urn.left, urn.begun = last.hex(), seeds.LENGTH, entry.at


def take_secret(urn: Urn) -> bytes:
    """The caller reveals it, and saves the urn."""
    refill(urn)
    urn.left -= 1
    return seeds.before(bytes.fromhex(urn.secret), urn.left)
