"""Scores, better versions and offers in words, for pages and for the API."""

from django.utils.translation import gettext as _

from apps.catalogue.access import newer_than
from apps.catalogue.models import Item
from apps.formats.files import Json
from apps.formats.sentences import spoken
from apps.formats.text import legible
from apps.hives.models import Release
from apps.projects.models import Project
from apps.projects.scope import in_projects
from apps.scores.arithmetic import NEUTRAL, WEIGHTS
from apps.scores.evolutions import under_way
from apps.scores.feedback import rating_now
from apps.scores.models import Evolution, Offer, SkillScore
from apps.scores.upgrades import open_offers
from apps.skills.library import site_skills

Reason = Evolution.Reason


def score_of(thing: Item | SkillScore) -> Json:
    """None for a Honey, which never runs."""
    if isinstance(thing, Item) and thing.kind == Item.Kind.HONEY:
        return None
    return {"total": thing.score, "owners": 0, **dict.fromkeys(WEIGHTS, NEUTRAL), **thing.scoring}


def part_names() -> dict[str, str]:
    return {
        "correct": _("Runs without a fault"),
        "goal": _("Meets the goal"),
        "efficient": _("Efficient"),
        "reused": _("Used by others"),
        "feedback": _("Owners' feedback"),
    }


def described_skills() -> list[Json]:
    """The site's, the best first."""
    rows, found = SkillScore.objects.in_bulk(field_name="name"), []
    for name, skill in site_skills().items():
        row = rows.get(name) or SkillScore(score=NEUTRAL, scoring={})
        said = {"name": name, "version": skill.version, "description": skill.description, "is_craft": skill.is_craft}
        found.append(said | {"is_listed": row.is_listed, "score": score_of(row)})
    return sorted(found, key=lambda each: (-each["score"]["total"], each["name"]))


def _title(name: str) -> str:
    return str(legible(spoken(name.removesuffix("Bee").removesuffix("Dance"))))


def _wish(evolution: Evolution) -> Json:
    sentences: dict[str, str] = {
        Reason.FAILING: _("“%(part)s” has gone wrong in another app that uses it."),
        Reason.SLOW: _("“%(part)s” has been slow in real use."),
        Reason.LOW: _("“%(part)s” has a low score in BeeHub."),
    }
    why = sentences[evolution.reason] % {"part": _title(evolution.part)}
    return {"part": evolution.part, "reason": evolution.reason, "why": why}


def _evolution(project: Project) -> Json:
    evolution = under_way()
    return evolution and _wish(evolution) | {"can_stop": can_stop(project, evolution)}


def can_stop(project: Project, evolution: Evolution) -> bool:
    """A library offers its newest release whatever its files are, so there is no way back from one."""
    return not (project.is_library and Release.objects.filter(id__gt=evolution.release_id).exists())


def _offer(offer: Offer) -> Json:
    source = offer.version.item
    with in_projects(source.project_id):
        mended = Evolution.objects.filter(artifact=offer.use.version.artifact_id if offer.use.version else None)
        reason = mended.exclude(begun=None).values_list("reason", flat=True).first() or ""
    sentences: dict[str, str] = {
        Reason.FAILING: _("A better version was asked for because the one that you have went wrong in a live app."),
        Reason.SLOW: _("A better version was asked for because the one that you have was slow in a live app."),
        Reason.LOW: _("A better version was asked for because the one that you have had a low score."),
    }
    said = {"bee": offer.use.bee, "title": _title(offer.use.bee), "why": sentences.get(reason, "")}
    return said | {"version": offer.version.number, "page": source.get_absolute_url()}


def described_project(project: Project, due: Evolution | None) -> Json:
    """For its owner. An offer whose source has just gone private is left out before the sweep withdraws it."""
    with in_projects(project.id):
        offers = [each for each in open_offers().select_related("use__version") if newer_than(each.use)]
        said = {"rating": rating_now(), "due": due and _wish(due), "evolution": _evolution(project)}
        return said | {"upgrades": [*map(_offer, offers)]}
