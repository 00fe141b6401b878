"""What a capability adds to the format. Each is one entry of a plan's `permissions`."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, ClassVar

from apps.formats.files import Json, Problem
from apps.formats.honey import record

if TYPE_CHECKING:
    from apps.formats.app import App


@dataclass(frozen=True)
class Call:
    """A System Bee that needs a permission. The kernel holds its input and its result to these types."""

    side: str
    takes: Json
    gives: Json = field(default_factory=record)
    waits: bool = False
    """Its step waits, and the result comes back as `__Result__` Honey."""
    is_waggles: bool = False
    """Only the Dances that Waggle supplies can call it."""
    typed_by: str | None = None
    """A field of `with` that may name a Honey, which is then the type of the result."""
    prepared: Callable[[Json], Json] = dict
    """Rewrites `with` before it is compiled."""

    def result_type(self, step: Json) -> str | None:
        named = step["with"].get(self.typed_by) if isinstance(step.get("with"), dict) else None
        return named if isinstance(named, str) else None


@dataclass(frozen=True)
class Verb:
    """A kind of step in an example."""

    needs: tuple[str, ...] = ("who",)
    may: tuple[str, ...] = ()
    is_check: bool = False


@dataclass(frozen=True)
class Supplies:
    """What Waggle adds to an app's server side, written as an app would write it. See `is_supplied`."""

    dances: Mapping[str, Json] = field(default_factory=dict)
    honey: Mapping[str, Json] = field(default_factory=dict)
    feeds: Mapping[str, Json] = field(default_factory=dict)
    access: Mapping[str, Json] = field(default_factory=dict)


def is_supplied(name: str) -> bool:
    """No file of an app can have such a name, and the kernel lets no Dance or screen send Honey of one."""
    return name.startswith("__")


class Capability:
    permission: ClassVar[str]
    title: ClassVar[str]
    """Its page in docs/capabilities/ has the sections “<title>: planning”, “<title>: Dances” and “<title>: screen”."""
    calls: ClassVar[Mapping[str, Call]] = {}
    honey: ClassVar[Mapping[str, Json]] = {}
    """Built-in types, which only an app with the permission has."""
    arrives_on: ClassVar[Mapping[str, str]] = {}
    """The side to which the Hive sends each of its `__Name__` types."""
    verbs: ClassVar[Mapping[str, Verb]] = {}
    step_fields: ClassVar[Mapping[str, Json]] = {}
    """The shapes of the fields that it adds to a step. Then those of a plan and app.json."""
    plan_fields: ClassVar[Mapping[str, Json]] = {}
    config_fields: ClassVar[Mapping[str, Json]] = {}

    def sentences(self, app: "App") -> list[str]:
        """What the owner approves."""
        raise NotImplementedError

    def exceptions(self, app: "App") -> list[str]:
        """What the owner should know of its use by the Dances, before publishing."""
        return []

    def supplies(self) -> Supplies:
        return Supplies()

    def step_templates(self) -> dict[str, str]:
        """The sentence for each verb."""
        return {}

    def plan_problems(self, app: "App") -> Iterable[Problem]:
        return ()

    def design_problems(self, app: "App") -> Iterable[Problem]:
        """Asked once the Architect's files have passed every other check."""
        return ()

    def compiled(self, app: "App", side: str) -> Json:
        """What that side's bundle holds under `permissions`. A browser's is public."""
        return {}
