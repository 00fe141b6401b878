"""Runs a Bee's properties, in a guest that never holds the Bee."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from apps.formats.files import Json
from apps.gate.bees.subject import Case, Metered, Outcome
from apps.gate.results import shown
from apps.wording import _


class PropertyBroken(Exception):
    pass


class Claim(NamedTuple):
    """One call to one function of one property."""

    property: int
    method: str
    values: tuple[Json, ...]
    now: int


class Examiner(Metered):
    def __init__(self, source: str | None) -> None:
        super().__init__({"modules": {"properties": source}})
        self.fault = self.guest.faults.get("properties") if source else None
        reply = self.guest.call("listProperties", module="properties") if source and not self.fault else {}
        if "error" in reply:
            self.fault = reply["error"].get("detail", reply["error"]["message"])
        self.properties: list[Json] = reply.get("value", [])
        self.holds = [index for index, each in enumerate(self.properties) if each["holds"]]
        self.relations = [index for index, each in enumerate(self.properties) if each["relation"]]

    def describe(self, index: int) -> str:
        return str(self.properties[index]["description"])[:300]

    def answers(self, claims: Sequence[Claim]) -> Iterator[Json]:
        """What each call returns, or a PropertyBroken in its place. It stops early if they use up the budget."""
        items = [
            {"index": index, "method": method, "values": values, "now": now} for index, method, values, now in claims
        ]
        for claim, result in zip(claims, self._each("callProperties", items, module="properties"), strict=False):
            if "error" not in result:
                yield result["value"]
                continue
            message = _(
                "The property “%(property)s” itself crashes on %(values)s: %(fault)s",
                property=self.describe(claim.property),
                values=shown(claim.values),
                fault=result["error"].get("detail", result["error"]["message"]),
            )
            yield PropertyBroken(message)

    def claims_about(self, case: Case, outcome: Outcome) -> list[Claim]:
        return [Claim(index, "holds", (case.payload, outcome), case.now) for index in self.holds]

    def refutes(self, claims: Sequence[Claim]) -> bool:
        return any(answer is not True for answer in self.answers(claims))
