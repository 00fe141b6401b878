"""An app's server side, loaded: the guest that runs it, and tables that say where each Honey goes."""

from collections import defaultdict
from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

from apps.formats.capabilities import RESULT
from apps.formats.compiler import Bundle
from apps.formats.files import Json
from apps.runtime.values import token
from apps.sandbox.guest import Guest


class Wait(NamedTuple):
    """A step that waits for Honey."""

    dance: str
    step: str
    sender: str | None
    fields: tuple[str, ...]
    """Those that its `match` always has."""

    def key(self, values: Json) -> str:
        held = values if isinstance(values, dict) else {}
        return token([self.dance, self.step, *(token(held.get(field)) for field in self.fields)])


def claim_key(instance_id: str) -> str:
    return token(["id", instance_id])


def call_key(call: str) -> str:
    return token(["call", call])


def offspring_key(parent: str) -> str:
    return token(["parent", parent])


# Every run has this key, in an app whose QueenBee may list them.
ANY_RUN = "any"


def _certain_fields(match: Json) -> tuple[str, ...]:
    if match[0] == "value":
        return tuple(match[1])
    return tuple(field for field, node in match[1] if not (node[0] == "path" and node[2]))


class Program:
    def __init__(self, bundle: Bundle, release: int | None = None, load: Callable[[Bundle], Guest] = Guest) -> None:
        self.bundle, self._load = bundle, load
        self.release = release
        """Named in traces, so that each can be drawn and replayed on the code that made it."""
        self.dances: dict[str, Json] = bundle["dances"]
        self.has_queen = any(
            step.get("kind") == "queen" for each in self.dances.values() for step in each["steps"].values()
        )
        self.starts: dict[str, list[str]] = defaultdict(list)
        self.waits: dict[str, list[Wait]] = defaultdict(list)
        self.wait_at: dict[tuple[str, str], Wait] = {}
        for name, dance in self.dances.items():
            if "input" in dance:
                self.starts[dance["input"]].append(name)
            for step_id, step in dance["steps"].items():
                for honey in {*step.get("triggeredBy", []), *step.get("bee", {}).get("receives", [])}:
                    wait = Wait(name, step_id, step.get("from"), _certain_fields(step.get("match", ["value", {}])))
                    self.waits[honey].append(wait)
                    self.wait_at[name, step_id] = wait

    @cached_property
    def guest(self) -> Guest:
        return self._load({key: self.bundle[key] for key in ("types", "modules", "dances", "languages", "testing")})

    def takes(self, honey: str) -> bool:
        return honey in self.starts or honey in self.waits

    def _key_of(self, wait: Json) -> str:
        if wait["types"] == [RESULT]:
            return call_key(wait["match"]["call"])
        return self.wait_at[wait["dance"], wait["step"]].key(wait["match"])

    def keys_of(self, state: Json) -> frozenset[str]:
        """The keys by which a waiting run is found."""
        keys = {claim_key(claim) for claim in state["claims"]}
        keys |= {self._key_of(wait) for wait in state["waits"]}
        if "parent" in state:
            keys.add(offspring_key(state["parent"]))
        return frozenset(keys | {ANY_RUN, claim_key(state["id"])} if self.has_queen else keys)
