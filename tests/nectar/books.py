"""Writes the entries that work would leave, and audits the books against them."""

import json

from apps.accounts.models import User
from apps.audit.auditor import Auditor
from apps.audit.entries import SITE
from apps.audit.readers import Readers
from apps.evidence.gathering import gather
from apps.nectar import sweeping
from apps.nectar.access import own_record
from apps.nectar.models import Account, Transaction
from apps.projects.changes import changing, create_project, record
from apps.projects.models import Project
from apps.registry.chain import changing_site

OF_THE_BOOKS = ("nectar.", "shares.", "ledger.", "commons.", "reputation.", "trophy.", "deed.")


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


def awards_of(who):
    """After a sweep."""
    sweep()
    return list(Transaction.objects.filter(person=who.pk).order_by("id").values_list("cause", "amount"))


def trophies_of(who):
    return {each.code for each in own_record(who).trophies if each.count}


def held(kind, name=None):
    return sum(each.balance for each in Account.objects.filter(kind=kind, person=person(name).pk if name else 0))


def findings():
    """The codes that an audit of the site and every project gives to someone who reads only what is public."""
    with changing_site():
        slugs = {SITE: ""} | dict(Project.objects.values_list("id", "slug"))
    report = Auditor(are_stored=True).audit(json.loads(json.dumps(list(gather(slugs, Readers.PUBLIC)))))
    return {finding.code for part in (report.whole, *report.chains) for finding in part.findings}
