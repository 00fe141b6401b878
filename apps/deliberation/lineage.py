"""The designs that a package has been through. It only grows, and those that were rejected stay."""

import hashlib
import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Annotated, Any, Literal

from pydantic import Field

from apps.deliberation.manifest import Shape
from apps.deliberation.memories import lasting
from apps.deliberation.package import Package
from apps.deliberation.patches import Patch, PatchRefused
from apps.wording import _


class Score(Shape):
    value: Annotated[float, Field(allow_inf_nan=False)]
    direction: Literal["maximize", "minimize"]

    @property
    def merit(self) -> float:
        return self.value if self.direction == "maximize" else -self.value


class Record(Shape):
    id: str
    content_id: str
    parent: str | None
    patch: dict[str, Any] | None = None
    """None for a design that a person wrote."""
    edit_class: str | None = Field(default=None, alias="class")
    rationale: str = ""
    transcript_refs: list[str] = []
    scores: Annotated[dict[str, Score], Field(min_length=1)]
    verdict: Literal["accepted", "rejected"]
    memory_watermarks: dict[str, str]

    def as_json(self) -> dict[str, Any]:
        return self.model_dump(by_alias=True)

    def dominates(self, other: "Record") -> bool:
        """Designs that were scored in different ways are not compared."""
        ours, theirs = (
            {(name, each.direction): each.merit for name, each in side.scores.items()} for side in (self, other)
        )
        return ours.keys() == theirs.keys() and ours != theirs and all(ours[key] >= theirs[key] for key in ours)


def design_id(package: Package, watermarks: Mapping[str, str]) -> str:
    if set(watermarks) != set(lasting(package)):
        raise ValueError("A design has a watermark for each memory that outlasts a run, and no other.")
    design = {"memory_watermarks": watermarks, "package": package.content}
    text = json.dumps(design, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return "sha256:" + hashlib.sha256(text.encode()).hexdigest()


class Lineage:
    def __init__(self, records: Iterable[Record] = ()) -> None:
        self.records: dict[str, Record] = {}
        for record in records:
            self._append(record)

    def require_new(self, design: str) -> None:
        if design in self.records:
            raise PatchRefused("duplicate", _("This design is in the lineage already. Try another change."))

    def _append(self, record: Record) -> Record:
        self.require_new(record.id)
        if record.parent not in (self.records or [None]):
            raise PatchRefused(
                "unknown_parent", _("A design comes before its parent. Restore the lineage from a copy.")
            )
        self.records[record.id] = record
        return record

    @property
    def head(self) -> Record | None:
        return next((each for each in reversed(self.records.values()) if each.verdict == "accepted"), None)

    @property
    def frontier(self) -> list[Record]:
        """Those that no other beats on one score without losing on another. Ties stay."""
        return [
            each for each in self.records.values() if not any(other.dominates(each) for other in self.records.values())
        ]

    def enter(
        self,
        package: Package,
        watermarks: Mapping[str, str],
        scores: dict[str, Score],
        patch: Patch | None = None,
        refs: Sequence[str] = (),
        *,
        accepted: bool = True,
    ) -> Record:
        """As a child of the head."""
        fields = {"id": design_id(package, watermarks), "content_id": package.content_id, "scores": scores}
        edit = {"patch": patch.as_json(), "class": patch.edit_class, "rationale": patch.rationale} if patch else {}
        place = {"parent": self.head and self.head.id, "verdict": "accepted" if accepted else "rejected"}
        grounds = {"transcript_refs": list(refs), "memory_watermarks": dict(watermarks)}
        return self._append(Record.model_validate({**fields, **edit, **place, **grounds}))

    def enter_base(self, package: Package, watermarks: Mapping[str, str], scores: dict[str, Score]) -> None:
        """The design that a patch was made to, if a person wrote it: the first, or one edited by hand since."""
        is_head = self.head is not None and self.head.content_id == package.content_id
        if not is_head and design_id(package, watermarks) not in self.records:
            self.enter(package, watermarks, scores)
