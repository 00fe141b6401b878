"""Each kind of failure has one way forward: the kind of cell that must mend it, or the owner's own judgement."""

from apps.cells.models import Cell
from apps.formats.files import Json
from apps.review.golden import is_binding
from apps.wording import english

Kind = Cell.Kind

_TOLD_EXAMPLES = 2


def mender_of(check: Json) -> str | None:
    """None if it passed, or is for the owner: examples that notice too little, or a change that they may have meant."""
    match check:
        case {"passed": True}:
            return None
        case {"kind": "mutation", "facts": {"questions": questions}}:
            return Kind.TESTS if questions else Kind.BEE
        case {"kind": "tests" | "properties" | "reference"}:
            return Kind.BEE
        case {"kind": "mutation"}:
            return None
        case {"kind": "golden"}:
            return Kind.REPAIR if is_binding(check) else None
    return Kind.REPAIR


def messages_for(checks: list[Json], *kinds: str) -> list[str]:
    """One fault often fails every example, so only the first two are told in full."""
    failed = [check for check in checks if mender_of(check) in kinds]
    untold = [check for check in failed if check["kind"] == "example"][_TOLD_EXAMPLES:]
    more = [english("More examples that fail: %(count)s.", count=len(untold))] if untold else []
    return [check["message"] for check in failed if check not in untold] + more
