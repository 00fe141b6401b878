"""What a run knows, for pages and views to read. Only the phases change it."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from apps.repair.rules.wants import Ran

Tier = Literal["economy", "standard", "frontier"]
TIERS: tuple[Tier, ...] = ("economy", "standard", "frontier")

ROLES: dict[str, Tier] = {
    "scout": "economy",
    "planner": "frontier",
    "investigator": "standard",
    "verifier": "frontier",
    "adjudicator": "frontier",
    "critic": "frontier",
    "fixer": "standard",
    "reviewer": "frontier",
    "sweeper": "standard",
    "scribe": "economy",
}
"""The tier at which each role begins."""

PHASES = ("ingest", "recon", "diagnose", "critique", "fix", "review", "verify", "sweep", "inspect", "ship", "learn")
FIX_STATES = ("proposed", "confirmed", "in_progress", "fixed", "reviewed", "verified")


class Place(NamedTuple):
    path: str
    first: int = 0
    """0 for the whole file."""
    last: int = 0

    def __str__(self) -> str:
        if not self.first:
            return self.path
        return f"{self.path}:{self.first}" + (f"-{self.last}" if self.last > self.first else "")


@dataclass
class Card:
    name: str
    """Unique in the run, and safe as a file's name."""
    seat: str
    role: str
    tier: Tier
    text: str
    unlike: tuple[str, ...] = ()
    """The models whose work it judges. Another should answer it, if there is one."""
    answer: str | None = None
    model: str = ""
    refused: str = ""
    """Why the answer could not be used."""

    @property
    def number(self) -> int:
        return int(self.name.partition("-")[0])


@dataclass
class Seat:
    name: str
    role: str
    tier: Tier
    ref: str = ""
    """The problem, cause or fix that it works on."""
    status: str = "working"
    """`working` while its card is open, `waiting` for the workshop, `done`, `failed` or `stopped`."""
    cards: list[Card] = field(default_factory=list)

    @property
    def models(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(card.model for card in self.cards if card.model))


@dataclass
class Problem:
    id: str
    title: str
    text: str
    places: tuple[Place, ...] = ()
    after: tuple[str, ...] = ()
    """The problems that must be fixed first: the edges of the graph."""
    round: int = 1
    status: str = "open"
    """`open`, `fixed`, `refuted` or `unresolved`."""
    history: list[str] = field(default_factory=list)
    """Why each earlier attempt at it failed."""


@dataclass
class Verdict:
    """A verifier's, an adjudicator's, a critic's or a reviewer's."""

    seat: str
    verdict: str
    text: str
    issues: tuple[str, ...] = ()


@dataclass
class Cause:
    id: str
    problem: str
    seat: str
    is_fault: bool
    """False if the investigator holds that the code is right."""
    text: str
    places: tuple[Place, ...]
    test_path: str
    test: str
    before: Ran
    after: Ran | None = None
    status: str = "proposed"
    """`proposed`, `upheld` by another seat, `confirmed` by its reproduction passing after a fix, `refuted` as no fault,
    or `overruled` and investigated again."""
    verdicts: list[Verdict] = field(default_factory=list)


@dataclass
class Fix:
    id: str
    cause: str
    """Empty for a follow-up to the review or the checks of the whole."""
    title: str
    plan: str
    files: tuple[str, ...]
    state: str = "proposed"
    """One of `FIX_STATES`."""
    dropped: str = ""
    """Why it was given up, in the state that it had reached."""
    onto: str = ""
    """The fix that it is stacked on."""
    commit: str = ""
    diff: str = ""
    concerns: str = ""
    critiques: list[Verdict] = field(default_factory=list)
    reviews: list[Verdict] = field(default_factory=list)
    branch: str = ""
    pull_request: str = ""


@dataclass
class Evidence:
    seq: int
    """The entry that holds it."""
    check: str
    """`build`, `tests`, `lint`, `types` or `reproduction`."""
    ref: str
    """`base`, `whole`, a problem, a cause or a fix."""
    commit: str
    ran: Ran


@dataclass
class Sweep:
    round: int
    found: tuple[str, ...]


@dataclass
class State:
    phase: str = PHASES[0]
    round: int = 1
    most_rounds: int = 3
    seats: dict[str, Seat] = field(default_factory=dict)
    problems: dict[str, Problem] = field(default_factory=dict)
    causes: dict[str, Cause] = field(default_factory=dict)
    fixes: dict[str, Fix] = field(default_factory=dict)
    reviews: list[Verdict] = field(default_factory=list)
    """Of the whole change."""
    evidence: list[Evidence] = field(default_factory=list)
    sweeps: list[Sweep] = field(default_factory=list)
    shipped: list[str] = field(default_factory=list)
    """Fixes, in the order in which they are to be merged."""
    notes: list[str] = field(default_factory=list)
    """What the person should know."""
    needs: list[str] = field(default_factory=list)
    """What the person should do."""
    learnings: str | None = None
    """What later runs are to be told. None until the survey."""
