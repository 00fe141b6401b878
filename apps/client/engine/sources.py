"""What a person lends. A source is one key, address or subscription, with its models. Only this file holds keys."""

from dataclasses import dataclass, field, replace
from typing import Annotated, Any, Literal, TypeVar

from pydantic import Field, TypeAdapter, ValidationError

from apps.client.engine.tools import risk
from apps.client.home import Home
from apps.llm.addresses import Allowance, entry_of

T = TypeVar("T")
Kind = Literal["free", "local", "paid", "subscription"]
Tier = Literal["economy", "standard", "frontier"]
Money = Annotated[float, Field(ge=0, allow_inf_nan=False)]

TIERS: tuple[Tier, ...] = ("economy", "standard", "frontier")
FILE = "engine"


@dataclass(frozen=True)
class Model:
    """`context` and `most_tokens` (of one answer) are in tokens. Prices are for a million tokens."""

    name: str
    context: int
    tier: Tier = "economy"
    most_tokens: int = 16_000
    price_in: Money = 0
    price_out: Money = 0

    def cost(self, tokens_in: int, tokens_out: int) -> float:
        return (tokens_in * self.price_in + tokens_out * self.price_out) / 1_000_000


@dataclass(frozen=True)
class Source:
    """`protocol` is `openai_chat`, `anthropic_messages`, or `tool` for a subscription, which has no address or key.

    `per_day` counts calls, if it is known, in the days of `zone`. `budget` is a paid key's money for a calendar month.
    """

    name: str
    service: str
    kind: Kind
    protocol: Literal["openai_chat", "anthropic_messages", "tool"]
    models: tuple[Model, ...]
    address: str = ""
    key: str = field(default="", repr=False)
    per_day: int | None = None
    is_counted_by_model: bool = False
    zone: Literal["UTC", "America/Los_Angeles"] = "UTC"
    budget: Money = 0
    only: tuple[str, ...] = ()
    """The models that the person named, if they did."""
    is_risk_accepted: bool = False

    @property
    def unaccepted_risk(self) -> str:
        """It can arise after a tool was added."""
        return "" if self.is_risk_accepted or self.protocol != "tool" else risk(self.service)

    @property
    def allowance(self) -> Allowance:
        """For `guarded_client`. The person chose this address, so it may be a private one."""
        return Allowance.parse(entry_of(self.address))


_SOURCES = TypeAdapter(dict[str, Source])


def shaped(adapter: TypeAdapter[T], value: Any, home: Home, name: str) -> T:
    try:
        return adapter.validate_python(value)
    except ValidationError:
        # The error itself quotes the file, and so the keys.
        raise home.damaged(name) from None


def sources(home: Home) -> list[Source]:
    return list(shaped(_SOURCES, home.read(FILE, {}), home, FILE).values())


def keep(home: Home, source: Source) -> None:
    """It replaces any of the same name."""
    with home.changing(FILE, {}) as kept:
        shaped(_SOURCES, kept, home, FILE)
        kept.update(_SOURCES.dump_python({source.name: source}, mode="json"))


def change(home: Home, name: str, **fields: Any) -> bool:
    """False if there is no such source."""
    with home.changing(FILE, {}) as kept:
        if source := shaped(_SOURCES, kept, home, FILE).get(name):
            kept.update(_SOURCES.dump_python({name: replace(source, **fields)}, mode="json"))
        return bool(source)


def remove(home: Home, name: str) -> bool:
    with home.changing(FILE, {}) as kept:
        return kept.pop(name, None) is not None
