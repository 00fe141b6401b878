"""The shapes of a package's JSON files. A field that is not named here is refused."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

MOST_SEATS, MOST_TURNS = 200, 2000

Id = Annotated[str, Field(pattern=r"^\w[\w.-]*$", max_length=80)]
Text = Annotated[str, Field(min_length=1)]
Count = Annotated[int, Field(ge=0, le=1_000_000)]
Positive = Annotated[int, Field(ge=1, le=1_000_000)]
Section = dict[str, Any]
EditClass = Literal["prompt", "context", "memory", "roster", "topology", "policy", "goal", "integration"]
Deployment = Section | list[Any] | None
"""Settings for other hosts, which are kept and not used."""


class Shape(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, frozen=True, defer_build=True)


class Role(Shape):
    id: Id
    charter: str


class Tools(Shape):
    allow: list[str] | None = None
    deny: list[str] = []


class Seat(Shape):
    id: Id
    role: str
    prompt: str
    template: str
    label: str | None = None
    config: Section = {}
    model: str | None = None
    tools: Tools | None = None
    mcp: Deployment = None
    skills: Deployment = None
    profile: str | None = None
    agent_id: str | None = None
    toolpacks: Deployment = None
    hooks: Deployment = None
    permissions: Deployment = None
    limits: Section | None = None
    context: Deployment = None

    @property
    def reliability(self) -> float:
        """How often the package's author expects this seat to be right. It only breaks ties."""
        return float(self.config.get("reliability", 0.5))

    def may_use(self, tool: str) -> bool:
        """Only a tool that is granted by name, and not also denied."""
        return self.tools is not None and tool in (self.tools.allow or ()) and tool not in self.tools.deny


class Desk(Shape):
    id: Id
    name: Text
    members: Annotated[list[str], Field(min_length=1)]
    description: str | None = None
    responder_mode: Literal["lead", "auto"] = "lead"


class Goal(Shape):
    id: Id
    description: Text
    acceptance: list[str] = []
    subgoals: list[str] = []


class Mission(Shape):
    id: Id
    role: str
    goals: list[str]


class Link(Shape):
    source: str = Field(alias="from")
    to: str


class Quorum(Shape):
    threshold: Positive = 2
    window: Positive = 30
    require_grounded: bool = True


class Weights(Shape):
    recency: Count = 5
    importance: Count = 30
    relevance: Count = 20
    half_life: Positive = 20


class Episode(Shape):
    turn_budget: Annotated[int, Field(ge=1, le=MOST_TURNS)] = 12
    round_width: Positive = 1
    revealed_width: Positive = 1
    blind_round: bool = True
    dominance_cap: Count = 50
    repetition_cap: Count = 3
    distance: Literal["sequence", "live"] = "sequence"
    quorum: Quorum = Field(default_factory=Quorum)
    weights: Weights = Field(default_factory=Weights)


class Asides(Shape):
    enabled: bool = False
    max_members: Count = 2
    max_messages: Count = 6
    must_surface: bool = True
    require_thread: bool = False


class Referrals(Shape):
    enabled: bool = False
    max_hops: Count = 2
    reach: Literal["local", "channels", "desks"] = "desks"
    returns: bool = True


class Target(Shape):
    kind: Literal["named", "resource"]
    name: Text | None = None
    root: Text | None = None


class ApprovalRule(Shape):
    effect: Literal["read_only", "mutating", "unclassified"] | None = None
    verb: Text | None = None
    target: Target | None = None
    verdict: Literal["allow", "ask", "deny"]


class Override(Shape):
    desk_id: str
    person_id: str


class Approver(Shape):
    kind: Literal["absent", "person", "per_desk"] = "absent"
    id: str | None = None
    default: str | None = None
    overrides: list[Override] = []

    def at(self, desk: str) -> str:
        if self.kind == "person":
            return self.id or ""
        return next((each.person_id for each in self.overrides if each.desk_id == desk), self.default or "")


class Approval(Shape):
    enabled: bool = False
    default: Literal["deny", "ask"] = "deny"
    rules: list[ApprovalRule] = []
    approver: Approver = Field(default_factory=Approver)
    allow_grants: bool = False
    max_grant_ttl: Annotated[int, Field(ge=0, le=10**12)] | None = None
    """Milliseconds."""


class Policies(Shape):
    episode: Episode = Field(default_factory=Episode)
    aside: Asides = Field(default_factory=Asides)
    referral: Referrals = Field(default_factory=Referrals)
    approval: Approval = Field(default_factory=Approval)
    routing: Section = {}
    digest: Section = {}
    brevity: Section = {}
    directory: Section = {}
    exchange: Section = {}
    division: Section = {}
    conduct: Section = {}


class Manifest(Shape):
    address: Literal["https://tinyhumans.ai/schemas/hive/v1"] = Field(alias="$schema")
    version: Annotated[int, Field(ge=1, le=1)]
    id: Id
    name: Text
    seats: Annotated[list[Seat], Field(min_length=1, max_length=MOST_SEATS)]
    roles: Annotated[list[Role], Field(max_length=MOST_SEATS)] = []
    desks: Annotated[list[Desk], Field(max_length=MOST_SEATS)] = []
    goals: Annotated[list[Goal], Field(max_length=MOST_SEATS)] = []
    missions: list[Mission] = []
    topology: list[Link] = []
    referrals: list[Link] = []
    context: list[str] = []
    policies: Policies = Field(default_factory=Policies)
    coordinator: Section | None = None
    runtime: Deployment = None
    providers: Deployment = None
    models: Deployment = None
    mcp: Deployment = None
    skills: Deployment = None
    tools: Deployment = None
    toolpacks: Deployment = None
    permissions: Deployment = None
    profiles: Deployment = None
    hooks: Deployment = None
    session: Deployment = None
    jev: Deployment = None
    features: Deployment = None
    workflows: Deployment = None


class Constitution(Shape):
    max_turns: Positive = 60
    max_width: Positive = 8
    hard_constraints: list[Any] = []
    permitted_edits: list[EditClass] = []
    read_only_memories: list[str] = []
    protected_namespaces: list[str] = []
    contamination_canaries: list[Text] = []
    evaluation: Any = None
    acceptance: Any = None
    telemetry: Any = None

    def has_canary(self, text: str) -> bool:
        return any(canary.casefold() in text.casefold() for canary in self.contamination_canaries)


class Identity(Shape):
    id: Id
    namespace: str
    kind: Literal["agent", "pool"] = "agent"
    lifecycle: Literal["run", "hive"] = "run"
    read_only: bool = False
    fork_parent: str | None = None


class Read(Shape):
    at: str
    inherit: bool = False
    descendants: bool = False


class Binding(Shape):
    seat: str
    identity: str
    budget_chars: Positive
    reads: Annotated[list[Read], Field(max_length=MOST_SEATS)] = []
    recall_at: list[Literal["session_start", "rejoin", "compaction"]] = []
    remember: list[Literal["observation", "failed_attempt", "outcome", "note"]] = []


class Memory(Shape):
    root: Text
    identities: Annotated[list[Identity], Field(max_length=2 * MOST_SEATS)] = []
    bindings: Annotated[list[Binding], Field(max_length=MOST_SEATS)] = []

    def identity(self, name: str) -> Identity:
        return next(each for each in self.identities if each.id == name)

    def binding(self, seat: str) -> Binding | None:
        return next((each for each in self.bindings if each.seat == seat), None)
