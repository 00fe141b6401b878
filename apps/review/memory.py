"""The verdicts that the gate has reached for a project, so that it never reaches one twice."""

from apps.formats.files import Json
from apps.projects.models import Project
from apps.review.models import Verdict

_KEPT = 200


def known_verdicts() -> dict[str, Json]:
    return dict(Verdict.objects.values_list("key", "checks"))


def keep_verdicts(project: Project, learned: dict[str, Json]) -> None:
    """Call it inside `changing`. Only the newest are kept."""
    rows = [Verdict(project=project, key=key, checks=checks) for key, checks in learned.items()]
    Verdict.objects.bulk_create(rows, ignore_conflicts=True)
    Verdict.objects.filter(id__in=list(Verdict.objects.order_by("-id").values_list("id", flat=True)[_KEPT:])).delete()
