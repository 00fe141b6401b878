"""What anyone may read of BeeHub. Each query asks whether the project is public now, so no sweep has to be in time."""

import re
from collections.abc import Iterable

from django.db.models import Exists, F, OuterRef, Q, QuerySet

from apps.catalogue.models import Item, Use, Version
from apps.cells.models import Cell, Part
from apps.projects.access import listed
from apps.projects.models import Project
from apps.projects.scope import across_projects
from apps.review.suites import judged_by_hidden_tests

_NAMED = re.compile(r"([-\w]{1,60})/(\w{1,77}Bee)@([0-9]{1,9})", re.ASCII)


def _public(project: str) -> Q:
    return Q(Exists(listed().filter(id=OuterRef(project))))


def public_items() -> QuerySet[Item]:
    """Those that have a page, delisted or not."""
    return Item.objects.filter(_public("project"), current__isnull=False).select_related("project")


def listed_items() -> QuerySet[Item]:
    return public_items().filter(is_listed=True)


def public_versions() -> QuerySet[Version]:
    versions = Version.objects.filter(_public("item__project"), item__current__isnull=False)
    return versions.select_related("item__project")


def sound_versions() -> QuerySet[Version]:
    """A Bee takes its hidden tests with it, so it stays at home while they may still judge a Builder there.

    Nor may code be taken that its own project has since replaced, perhaps because it was shown to be wrong.
    """
    home = Q(project=OuterRef("item__project"))
    with across_projects():
        judged = judged_by_hidden_tests().filter(home, Q(subject=OuterRef("item__name")) | Q(kind=Cell.Kind.REPAIR))
        kept = Part.objects.filter(home, path=OuterRef("artifact__path"), artifact__text=OuterRef("artifact__text"))
    return public_versions().filter(~Exists(judged), Exists(kept), item__kind=Item.Kind.BEE)


def reusable_versions() -> QuerySet[Version]:
    return sound_versions().filter(item__is_listed=True)


def names_in(words: Iterable[str]) -> list[str]:
    """Each name of a Bee in BeeHub that someone has written, in order."""
    return [*dict.fromkeys(found[0] for each in words for found in _NAMED.finditer(each))]


def reusable_named(names: Iterable[str]) -> dict[str, Version]:
    """Those of these names, such as `chat/CleanTitleBee@1`, that may be taken now."""
    wanted = Q(pk__in=[])
    for found in filter(None, map(_NAMED.fullmatch, names)):
        wanted |= Q(item__project__slug=found[1], item__name=found[2], number=int(found[3]))
    return {str(version): version for version in reusable_versions().filter(wanted)}


def newer_than(use: Use) -> Version | None:
    """The version that its Bee's project publishes now, if that is a later one. Delisted or not: it may be the cure."""
    if use.version is None:
        return None
    later = sound_versions().filter(item=use.version.item_id, number__gt=use.version.number)
    return later.filter(item__current=F("id")).first()


def earlier_than(use: Use) -> Version | None:
    """The earlier version that this one took the place of. Its project must be in scope."""
    if use.version is None:
        return None
    had = Use.objects.filter(bee=use.bee, end=Use.End.MOVED, id__lt=use.id).values("version")
    earlier = Version.objects.filter(id__in=had, item=use.version.item_id, number__lt=use.version.number)
    return earlier.order_by("number").last()


def public_uses() -> QuerySet[Use]:
    """Past and present, by projects that are public now."""
    with across_projects():
        return Use.objects.filter(_public("project"))


def users_of(item: Item) -> QuerySet[Project]:
    """A private project is neither named nor counted."""
    uses = public_uses().filter(version__item=item, end="").exclude(project=item.project_id)
    return Project.objects.filter(id__in=uses.values("project"))
