"""A council's journal: plain data, only ever appended to. Everything else about a run is a fold over it.

An entry of a kind that is not listed here is kept and changes nothing, so a driver may add its own.
"""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any

# Written for whoever drives the council.
QUESTION = "question"  # Row 1 of every desk. data: package, content_id, policy, attended, trial
TURN = "turn"  # What a seat said. data: round, blind, and `aside_refused` with the reason
PERSON = "person"  # A person's words. They can be cited, and never vote.
CHECK = "check"  # Something that was executed. data: topic, passed
REQUEST = "request"  # Its desk waits for a result. data: want ("approval", "tool", …), and the driver's own
RESULT = "result"  # data: request (its seq), and the driver's own

# Written by the rules.
ROUND = "round"  # data: round, seats, blind, phase, topic, and for a referral's answer `referral` (its seq)
REFERRAL = "referral"  # A question, on the desk that is asked. data: from, seat, hop
RETURN = "return"  # Its answer, on the desk that asked. data: from, hop
REPORT = "report"  # A desk's decision, on a desk that it links to. data: from, hop, topic
REFUSAL = "refusal"  # data: what ("referral", "return" or "report"), to, reason
MEMORY = "memory"  # What a seat would remember. data: round, namespace, as (its kind), refused (a reason, or "")
PATCH = "patch"  # An edit that a seat proposes, with its rationale. data: patch (JSON text), refused
DESK_END = "desk_end"  # data: an Ending
END = "end"  # data: an Ending


@dataclass(frozen=True, slots=True)
class Entry:
    seq: int
    """Its place in the journal, from 1."""
    kind: str
    desk: str = ""
    row: int = 0
    """The number by which its desk's seats cite it, or 0 if they do not see it."""
    author: str = ""
    text: str = ""
    audience: tuple[str, ...] = ()
    """The only seats that may read it, if it is private. People read everything."""
    data: Mapping[str, Any] = field(default_factory=dict)

    def as_json(self) -> dict[str, Any]:
        return {**asdict(self), "audience": list(self.audience)}

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "Entry":
        return cls(**{**stored, "audience": tuple(stored.get("audience", ()))})


@dataclass(frozen=True, slots=True)
class Turn:
    round: int
    """With `seat`, it names the turn within the run."""
    desk: str
    seat: str
    blind: bool
    phase: str
    """`deliberate`, `commit` or `referral`."""
    topic: str
    """What a commit turn is asked to record."""
    horizon: int
    """The last row that it may see."""


@dataclass(frozen=True, slots=True)
class Ending:
    outcome: str
    """`converged`, `exhausted`, `deadlocked`, `idle`, `stopped`, or for a desk `unopened`."""
    topic: str | None = None
    basis: str = ""
    """Why that topic: a desk's `quorum`, a wide `lead` in blind votes, or only their `plurality`."""
    unverified: bool = False
    """The council did not agree, and no executed check has passed the topic."""
    checked: bool = False
    """An executed check has passed the topic."""
    reason: str = ""
    """Why a driver stopped it."""


@dataclass(frozen=True, slots=True)
class Step:
    """What is wanted next. The turns and requests may be answered in any order, or at once."""

    turns: tuple[Turn, ...] = ()
    requests: tuple[Entry, ...] = ()
    ending: Ending | None = None
