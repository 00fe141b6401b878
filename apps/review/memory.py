"""The verdicts that the gate has reached for a project, so that it never reaches one twice."""

from django.db.models import QuerySet

from apps.formats.files import Json
from apps.gate.memory import Known
from apps.projects.models import Project
from apps.projects.scope import prepared
from apps.review.models import Verdict

_KEPT, _SPARE = 200, 50


@prepared
def _checks_under(key: str) -> QuerySet[Verdict, Json]:
    return Verdict.objects.filter(key=key).values_list("checks", flat=True)


@prepared
def _all_but_the_newest() -> QuerySet[Verdict, int]:
    return Verdict.objects.order_by("-id").values_list("id", flat=True)[_KEPT:]


class _Kept:
    def get(self, key: str) -> Json:
        return next(iter(_checks_under(key)), None)


def known_verdicts() -> Known:
    """Each is read when the gate asks for it, so the project must stay in scope."""
    return _Kept()


def keep_verdicts(project: Project, learned: dict[str, Json]) -> None:
    """Call it inside `changing`. Only the newest are kept."""
    for key, checks in learned.items():
        if not _checks_under(key):
            Verdict(project=project, key=key, checks=checks).save()
    if len(oldest := _all_but_the_newest()) > _SPARE:
        Verdict.objects.filter(id__in=oldest).delete()
