"""The sections of the live state that `apps.audit.replays` names."""

from uuid import UUID

from apps.cells.models import Cell
from apps.formats.files import Json, digest
from apps.goals.publishing import published_release
from apps.hives.models import Hive, Release


def cells(_chain: UUID) -> Json:
    return {cell.label: cell.status for cell in Cell.objects.only("kind", "subject", "status")}


def live_release() -> Release | None:
    """Or a library's published one."""
    live = Hive.objects.filter(kind=Hive.Kind.LIVE).values("release")
    return Release.objects.filter(id__in=live).defer("checks").first() or published_release()


def releases(_chain: UUID) -> Json:
    live = live_release()
    return {
        "hashes": {str(number): content for number, content in Release.objects.values_list("number", "content_hash")},
        "live": live and live.number,
        "files": live and digest(live.files()),
    }
