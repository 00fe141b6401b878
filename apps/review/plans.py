"""The plans that an owner has approved, and how the one in hand differs from the last of them."""

from django.db.models import QuerySet

from apps.beehub.artifacts import digest
from apps.cells.models import Cell
from apps.formats.files import Files, Json, of_kinds
from apps.projects.scope import prepared
from apps.review.models import ApprovedPlan


def plan_hash(cell: Cell, files: Files) -> str:
    """The owner's corrections count too, because they reach later cards even when the plan stays the same."""
    return digest([of_kinds(files, "plan", "example"), cell.notes])


@prepared
def _last_approved() -> QuerySet[ApprovedPlan]:
    return ApprovedPlan.objects.order_by("-id")[:1]


def last_approved() -> ApprovedPlan | None:
    return next(iter(_last_approved()), None)


def is_approved(cell: Cell, files: Files) -> bool:
    approved = ApprovedPlan.objects.order_by("id").values_list("hash", flat=True).last()
    return cell.status == Cell.Status.DONE and approved == plan_hash(cell, files)


def keep_approved(cell: Cell, files: Files) -> None:
    """Call it inside `changing`."""
    plan = {"files": of_kinds(files, "plan", "example"), "requests": len(cell.notes)}
    ApprovedPlan.objects.create(project=cell.project, hash=plan_hash(cell, files), **plan)


def requested_examples() -> Json:
    """The examples as they stood when a request of the owner's last changed them.

    Those that were added or reworded with no request only make the gate stricter, and reopen nothing that passes.
    """
    found, before, asked = None, None, -1
    for requests, files in ApprovedPlan.objects.order_by("id").values_list("requests", "files"):
        examples = of_kinds(files, "example")
        found = examples if requests > asked and examples != before else found
        before, asked = examples, requests
    return found


def requests_in_hand(cell: Cell) -> int:
    """The place in the plan's notes where the requests for the change that is being made begin."""
    earlier = ApprovedPlan.objects.filter(requests__lt=len(cell.notes)).order_by("requests")
    return earlier.values_list("requests", flat=True).last() or 0
