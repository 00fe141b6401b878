"""The plans that an owner has approved, and how the one in hand differs from the last of them."""

from apps.beehub.artifacts import digest
from apps.cells.models import Cell
from apps.formats.files import Files, Json, of_kinds
from apps.review.models import ApprovedPlan


def plan_hash(cell: Cell, files: Files) -> str:
    """The owner's corrections count too, because they reach later cards even when the plan stays the same."""
    return digest([of_kinds(files, "plan", "example"), cell.notes])


def last_approved() -> ApprovedPlan | None:
    return ApprovedPlan.objects.order_by("id").last()


def is_approved(cell: Cell, files: Files) -> bool:
    approved = ApprovedPlan.objects.order_by("id").values_list("hash", flat=True).last()
    return cell.status == Cell.Status.DONE and approved == plan_hash(cell, files)


def keep_approved(cell: Cell, files: Files) -> None:
    """Call it inside `changing`."""
    plan = {"files": of_kinds(files, "plan", "example"), "requests": len(cell.notes)}
    ApprovedPlan.objects.create(project=cell.project, hash=plan_hash(cell, files), **plan)


def requested_examples() -> Json:
    """The examples as they were first approved after the owner's last request.

    Later ones, added or reworded with no request, only make the gate stricter, and reopen nothing that still passes.
    """
    return of_kinds(ApprovedPlan.objects.order_by("-requests", "id").values_list("files", flat=True)[0], "example")
