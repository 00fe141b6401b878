"""Each desk's share of its package's quorum and budget, and its links."""

from dataclasses import dataclass

from apps.deliberation.manifest import Desk, Manifest


@dataclass(frozen=True)
class Seating:
    id: str
    name: str
    description: str
    members: tuple[str, ...]
    quorum: int
    budget: int
    links: tuple[str, ...]
    """The desks that it reports to, and may ask."""
    waits_for: tuple[str, ...]
    """The earlier desks that link to it. It opens once they have all ended."""


def seatings(manifest: Manifest) -> dict[str, Seating]:
    """A package that declares no desk has one, with every seat."""
    desks = manifest.desks or [Desk(id=manifest.id, name=manifest.name, members=[seat.id for seat in manifest.seats])]
    episode, sizes = manifest.policies.episode, [len(desk.members) for desk in desks]
    links = dict.fromkeys((link.source, link.to) for link in (*manifest.topology, *manifest.referrals))
    return {
        desk.id: Seating(
            id=desk.id,
            name=desk.name,
            description=desk.description or "",
            members=tuple(desk.members),
            quorum=min(size, -(-episode.quorum.threshold * size // sum(sizes))),
            budget=budget,
            links=tuple(to for source, to in links if source == desk.id != to),
            waits_for=tuple(earlier.id for earlier in desks[:at] if (earlier.id, desk.id) in links),
        )
        for at, (desk, size, budget) in enumerate(zip(desks, sizes, _shares(episode.turn_budget, sizes), strict=True))
    }


def _shares(total: int, sizes: list[int]) -> list[int]:
    """In proportion, by largest remainder."""
    parts = [divmod(total * size, sum(sizes)) for size in sizes]
    spare = total - sum(whole for whole, _remainder in parts)
    favoured = sorted(range(len(sizes)), key=lambda at: -parts[at][1])[:spare]
    return [whole + (at in favoured) for at, (whole, _remainder) in enumerate(parts)]
