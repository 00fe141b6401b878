"""Writes the entries that work would leave, and audits the books against them."""

import json

from apps.accounts.models import User
from apps.audit.entries import SITE, Entry
from apps.audit.replays import replays_for
from apps.nectar import statements, sweeping
from apps.nectar.models import Account
from apps.projects.changes import changing, create_project, record
from apps.projects.models import Project
from apps.registry import models as registry


def person(name):
    return User.objects.get_or_create(username=name)[0]


def project_of(owner, *, is_listed=True, goal="A shared list"):
    project = create_project(goal=goal, by=person(owner))
    if is_listed:
        Project.objects.filter(id=project.id).update(listing="public")
        project.refresh_from_db()
    return project


def note(project, kind, **facts):
    with changing(project):
        record(project, kind, **facts)


def finish(project, cell, *names):
    setting, authors = "public" if project.is_listed else "private", [person(name).pk for name in names]
    note(project, "cell.checked", cell=cell, status="done", setting=setting, authors=authors)


def sweep():
    sweeping.sweep(seconds=600)


def held(kind, name=None):
    return sum(each.balance for each in Account.objects.filter(kind=kind, person=person(name).pk if name else 0))


def findings():
    """The codes that the replays give, for the site and every project."""
    found = []
    for chain in [SITE, *Project.objects.values_list("id", flat=True)]:
        replay = replays_for(chain)["nectar"]
        for row in registry.Entry.objects.filter(chain=chain, kind__in=replay.kinds).order_by("number"):
            assert row.readers == "public"
            found += replay.fold(Entry(chain, row.number, row.kind, row.at, json.loads(row.body.text)))
        live = (statements.of_site if chain == SITE else statements.of_project)(chain)
        found += replay.compare(json.loads(json.dumps(live)))
    return {finding.code for finding in found}
