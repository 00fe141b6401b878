"""Keeps BeeHub in step with what public projects publish: an app's live release, or a library's published one."""

import logging
from collections.abc import Iterable, Mapping
from functools import partial

from django.conf import settings
from django.db import Error, transaction
from django.db.models import BigIntegerField, Case, F, Max, OuterRef, Q, QuerySet, Subquery, When
from django.db.models.functions import Coalesce

from apps.beehub.models import Artifact
from apps.catalogue.contents import Content, contents_of
from apps.catalogue.models import Item, Stock, Version
from apps.catalogue.search import reindex
from apps.formats.files import Json, digest
from apps.formats.text import legible
from apps.hives.models import Hive, Release
from apps.projects.access import LISTED
from apps.projects.changes import Gone, changing
from apps.projects.models import Project
from apps.projects.scope import across_projects, in_projects

logger = logging.getLogger(__name__)

_BATCH = 500


def _behind() -> QuerySet[Project, Json]:
    """Each project whose stock is not what it publishes, with the id of the release that it should hold, or 0."""
    with across_projects():
        live = Hive.objects.filter(project=OuterRef("id"), kind=Hive.Kind.LIVE).values("release")
        library = Release.objects.filter(project=OuterRef("id"), number=OuterRef("published")).values("id")
        stocks = Stock.objects.all()
    wanted = Case(When(LISTED, then=Coalesce(Subquery(library), Subquery(live), output_field=BigIntegerField())))
    held = Subquery(stocks.filter(project=OuterRef("id")).values("release"))
    projects = Project.objects.filter(LISTED | Q(id__in=stocks.values("project"))).order_by()
    or_zero = partial(Coalesce, output_field=BigIntegerField())
    compared = projects.annotate(wanted=or_zero(wanted, 0), held=or_zero(held, 0))
    return compared.exclude(wanted=F("held")).values("id", "wanted")


def stock_all() -> None:
    for behind in list(_behind()):
        try:
            stock(Project(id=behind["id"]))
        except Gone:
            continue
        except Error:
            raise
        except Exception:
            # It would come first every time, and keep every other project's work out.
            logger.exception("Project %s could not be listed", behind["id"])


def stock(project: Project) -> None:
    """Lists what the project publishes now, and withdraws the rest. It does nothing if that has been done."""
    if not (behind := _behind().filter(id=project.id).first()):
        return
    # A release never changes, and a library's is slow to read, so that is done without the lock.
    with in_projects(project.id):
        release = Release.objects.filter(id=behind["wanted"]).first()
        artifacts = {each.path: each for each in release.artifacts.all()} if release else {}
    contents = {(each.kind, each.name): each for each in contents_of(artifacts, release.checks if release else [])}
    with changing(project):
        if behind in _behind().filter(id=project.id):
            Stock.objects.all().delete()
            Item.objects.filter(project=project).update(current=None)
            if release:
                Stock.objects.create(project=project, release=release)
                _shelve(project, artifacts, contents)
            reindex(Item.objects.filter(project=project))


def _shelve(project: Project, artifacts: Mapping[str, Artifact], contents: Mapping[tuple[str, str], Content]) -> None:
    theirs = Item.objects.filter(project=project)
    new = contents.keys() - set(theirs.values_list("kind", "name"))
    # The newest are shown first, so this puts a project's Bees before the rest of it.
    in_order = sorted(new, reverse=True)
    Item.objects.bulk_create((Item(project=project, kind=kind, name=name) for kind, name in in_order), _BATCH)
    items = [each for each in theirs.annotate(last=Max("versions__number")) if (each.kind, each.name) in contents]
    # Undoing a release brings back a version that has a number already.
    known = {
        (each.item_id, each.digest): each
        for each in Version.objects.filter(item__project=project).only("item", "digest")
    }
    fresh = []
    for item in items:
        content = contents[item.kind, item.name]
        if (version := known.get((item.id, digest(content.files)))) is None:
            makers = {path: {"skill": artifacts[path].skill, "model": artifacts[path].model} for path in content.files}
            fresh.append(version := _version(item, (item.last or 0) + 1, content, makers))
        item.current, item.description = version, legible(content.description)
        item.takes, item.gives, item.details = content.takes, content.gives, legible("\n".join(content.details))
    Version.objects.bulk_create(fresh, _BATCH)
    # For thousands of rows, `bulk_update` takes many times as long.
    changed = ["current", "description", "details", "takes", "gives"]
    Item.objects.bulk_create(items, _BATCH, update_conflicts=True, update_fields=changed, unique_fields=["id"])


def _version(item: Item, number: int, content: Content, makers: Json) -> Version:
    kept = {name: getattr(content, name) for name in ("files", "hidden", "calls", "artifact", "strength")}
    licence = settings.CATALOGUE_LICENCE
    return Version(item=item, number=number, digest=digest(content.files), makers=makers, licence=licence, **kept)


@transaction.atomic
def set_listed(items: Iterable[Item], is_listed: bool) -> None:
    """A delisted item leaves the search and the cards. It keeps its page, and stays in every release that has it."""
    changed = Item.objects.filter(id__in=[each.id for each in items])
    changed.update(is_listed=is_listed)
    reindex(changed)
