"""What the live app's switches add up to. The project must be in scope."""

from dataclasses import dataclass, field

from apps.formats.app import App
from apps.hives.models import Hive
from apps.hives.programs import compiled
from apps.releases.models import Switch


@dataclass
class History:
    """As in an editor: each undo goes one further back, and publishing something else forgets the way forward."""

    behind: list[Switch] = field(default_factory=list)
    """The last is the one to undo next."""
    ahead: list[Switch] = field(default_factory=list)
    """Those that were undone. The last is the one to do again next."""


def history() -> History:
    found = History()
    switches = Switch.objects.select_related("before", "after").defer("before__checks", "after__checks")
    for switch in switches.order_by("id"):
        if switch.is_undo:
            found.ahead.append(found.behind.pop())
        else:
            again = found.ahead and found.ahead[-1].after_id == switch.after_id
            found.ahead = found.ahead[:-1] if again else []
            found.behind.append(switch)
    return found


def live_hive() -> Hive | None:
    return Hive.objects.filter(kind=Hive.Kind.LIVE).first()


def storing_releases(hive: Hive) -> dict[str, int]:
    """By collection, the release whose type its records have. A removed collection's records are still there."""
    dormant = Switch.objects.order_by("-id").values_list("dormant", flat=True).first() or {}
    return dormant | dict.fromkeys(compiled(hive.project_id, hive.release_id).app.collections, hive.release_id)


def last_release_with(hive: Hive, collection: str) -> int:
    """For a collection that some live release has had. One that was empty when it was removed is stored by none."""
    earlier = Switch.objects.order_by("-id").values_list("before", flat=True)
    return next(each for each in earlier if collection in compiled(hive.project_id, each).app.collections)


def stored_by(hive: Hive | None) -> dict[str, App]:
    if hive is None:
        return {}
    return {name: compiled(hive.project_id, release).app for name, release in storing_releases(hive).items()}
