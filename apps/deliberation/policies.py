"""The two ways to count and to end. docs/councils.md gives the reasons."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Policy:
    name: str
    resolves_citations: bool
    """A trace that cites a row which its author could not read counts for nothing."""
    one_vote: bool
    """A seat's latest vote replaces its earlier ones, and declared reliability breaks ties."""
    checks_veto: bool
    """A failed check removes a topic, and an objection removes nobody."""
    one_at_a_time: bool
    """After the blind round, seats speak singly, dissenters first, until none has anything new."""
    always_answers: bool
    """A quorum stands without its commit. With no quorum, the blind plurality is returned as unverified."""
    settling_lead: int | None
    """A lead of this many blind votes, over all the desks heard, spares the other desks."""


CLASSIC = Policy(
    "classic",
    resolves_citations=False,
    one_vote=False,
    checks_veto=False,
    one_at_a_time=False,
    always_answers=False,
    settling_lead=None,
)
DEFAULT = Policy(
    "default",
    resolves_citations=True,
    one_vote=True,
    checks_veto=True,
    one_at_a_time=True,
    always_answers=True,
    settling_lead=6,
)
POLICIES = {policy.name: policy for policy in (DEFAULT, CLASSIC)}
