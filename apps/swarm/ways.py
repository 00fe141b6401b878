"""Each kind of failure has one way forward: the kind of cell that must mend it, or the owner's own judgement."""

from apps.cells.models import Cell
from apps.formats.files import Json
from apps.intake.corrections import messages_of
from apps.review.golden import is_binding

Kind = Cell.Kind


def mender_of(check: Json) -> str | None:
    """None if it passed, or is for the owner: examples that notice too little, or a change that they may have meant."""
    match check:
        case {"passed": True}:
            return None
        case {"kind": "mutation", "facts": {"questions": questions}}:
            return Kind.TESTS if questions else Kind.BEE
        case {"kind": "tests" | "properties" | "reference" | "differential"}:
            return Kind.BEE
        case {"kind": "mutation"}:
            return None
        case {"kind": "golden"}:
            return Kind.REPAIR if is_binding(check) else None
    return Kind.REPAIR


def held_against(kind: str) -> tuple[str, ...]:
    """The menders whose failures count against an answer to this kind of cell.

    Weak tests are no fault of a Builder's, and the questions about them are not for a Builder's eyes.
    """
    return Kind.REPAIR, Kind.TESTS if kind == Kind.TESTS else Kind.BEE


def messages_for(checks: list[Json], *kinds: str) -> list[str]:
    return messages_of([check for check in checks if mender_of(check) in kinds])
