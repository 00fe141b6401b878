"""What has been used, refused and judged. Every process of this person's shares it, and it holds no key."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from pydantic import TypeAdapter

from apps.client.engine.sources import shaped
from apps.client.home import Home
from apps.llm.providers.exchange import Trouble

FILE = "usage"


@dataclass
class Meter:
    """Calls in a day, or money in a month."""

    period: str
    swarm: float = 0
    personal: float = 0


@dataclass
class Pause:
    """It holds for requests of `size` bytes or more. `times` counts refusals since the last answer."""

    trouble: Trouble
    until: float
    times: int = 1
    size: int = 0


@dataclass
class Record:
    passed: int = 0
    failed: int = 0

    @property
    def score(self) -> float:
        """The chance that the next answer passes, by Laplace's rule, so an untried model has a half."""
        return (self.passed + 1) / (self.passed + self.failed + 2)


@dataclass
class Usage:
    """Each is kept under a source's name, or a model's `Choice.id`."""

    calls: dict[str, Meter] = field(default_factory=dict)
    money: dict[str, Meter] = field(default_factory=dict)
    pauses: dict[str, Pause] = field(default_factory=dict)
    records: dict[str, Record] = field(default_factory=dict)


_USAGE = TypeAdapter(Usage)


def meter(meters: dict[str, Meter], name: str, period: str) -> Meter:
    """A clock that is set back does not refill a quota."""
    if name not in meters or meters[name].period < period:
        meters[name] = Meter(period)
    return meters[name]


def read(home: Home) -> Usage:
    return shaped(_USAGE, home.read(FILE, {}), home, FILE)


@contextmanager
def changing(home: Home) -> Iterator[Usage]:
    with home.changing(FILE, {}) as kept:
        usage = shaped(_USAGE, kept, home, FILE)
        yield usage
        kept.update(_USAGE.dump_python(usage, mode="json"))
