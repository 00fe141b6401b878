"""A version in sentences, for its page and for the API. Hidden tests and references never leave here."""

from collections.abc import Iterator

from django.http import Http404
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _
from django.utils.translation import pgettext

from apps.catalogue.access import earlier_than, newer_than, public_items, public_versions, reusable_versions, users_of
from apps.catalogue.contents import main_path
from apps.catalogue.fields import fields_of
from apps.catalogue.models import Item, Use, Version
from apps.formats.app import App
from apps.formats.files import Json, classify, of_kinds
from apps.formats.sentences import case_sentence
from apps.formats.text import legible
from apps.projects.scope import in_projects

Kind = Item.Kind

_MOST_USERS, _MOST_VERSIONS = 20, 50


def version_at(slug: str, kind: str, name: str, number: int | None = None) -> Version:
    """With no number, the current one. What is private looks missing, even to its own people."""
    item = get_object_or_404(public_items(), project__slug=slug, kind=kind, name=name)
    versions = public_versions().filter(item=item)
    if (version := versions.filter(**({"number": number} if number else {"id": item.current_id})).first()) is None:
        raise Http404
    return version


def shown_tests(version: Version) -> list[Json]:
    tests = App.parse(of_kinds(version.files, "tests")).all("tests")[version.item.name]["examples"]
    return [test for index, test in enumerate(tests) if index not in version.hidden]


def _parts() -> dict[str, str]:
    return {
        "contract": _("Contract"),
        "tests": _("Tests"),
        "bee": pgettext("a program's", "Code"),
        "honey": _("Type"),
        "dance": _("Steps"),
    }


def _makers(version: Version) -> Iterator[Json]:
    main = main_path(version.item.kind, version.item.name)
    with in_projects(version.item.project_id):
        writer = version.artifact.contributor
    for path, maker in version.makers.items():
        kind, name = classify(path) or ("", "")
        if name == version.item.name and kind in _parts():
            yield maker | {"part": _parts()[kind], "person": writer.username if writer and path == main else ""}


def _bee(version: Version, app: App) -> Json:
    contract = app.contracts[version.item.name]
    return {
        "description": contract["description"],
        "takes": contract["input"],
        "gives": contract["output"],
        "rules": contract.get("rules", []),
        "refusals": [{"code": code, "when": when} for code, when in contract.get("errors", {}).items()],
        "tests": [case_sentence(contract, test) for test in shown_tests(version)],
        "strength": version.strength | {"hidden": len(version.hidden)},
        "reuse": str(version) if reusable_versions().filter(id=version.id).exists() else "",
    }


def _dance(version: Version, app: App) -> Json:
    dance = app.dances[version.item.name]
    return {
        "description": dance.get("description", ""),
        "takes": dance.get("input", ""),
        "gives": dance.get("output", ""),
        "steps": [step["description"] for step in dance["steps"]],
    }


def _honey(version: Version, app: App) -> Json:
    return {"description": app.all("honey")[version.item.name].get("description", ""), "gives": version.item.name}


def described(version: Version) -> Json:
    item, app = version.item, App.parse(version.files)
    blank: Json = {"takes": "", "reuse": "", "strength": None, "rules": [], "refusals": [], "tests": [], "steps": []}
    said = blank | {"bee": _bee, "dance": _dance, "honey": _honey}[item.kind](version, app)
    types = sorted(app.all("honey").items(), key=lambda each: (each[0] != said["takes"], each[0] != said["gives"]))
    said["types"] = [
        {"name": name, "description": honey.get("description", ""), "fields": fields_of(honey["schema"])}
        for name, honey in types
    ]
    said["files"] = of_kinds(version.files, "contract", "bee", "honey", "dance")
    said["makers"] = list(_makers(version))
    users = users_of(item).order_by("name", "id")
    return legible(said) | {
        "item": item,
        "version": version,
        "is_current": version.id == item.current_id,
        "calls": list(public_items().filter(project=item.project, name__in=version.calls).order_by("name")),
        "versions": list(item.versions.order_by("-number").values("number", "created")[:_MOST_VERSIONS]),
        "users": list(users[:_MOST_USERS]),
        "user_count": users.count(),
    }


def described_uses() -> list[Json]:
    """The Bees from BeeHub that the project in scope has as they came. A source that has gone private is not named."""
    uses = list(Use.objects.filter(end="").order_by("bee"))
    public = public_versions().defer("files").in_bulk([use.version_id for use in uses if use.version_id])
    return [
        {"bee": use.bee, "licence": use.licence, "source": public.get(use.version_id), "newer": newer_than(use)}
        | {"earlier": earlier_than(use)}
        for use in uses
    ]
