"""Removes from a live app what only deleted accounts could read. What they shared is the app's, and stays."""

from collections.abc import Iterator
from dataclasses import replace

from django.db import transaction

from apps.hives.commits import save_commit
from apps.hives.models import Hive, Identity, Notification
from apps.personal.holdings import Holdings
from apps.releases.kept import Kept, let_go
from apps.releases.models import KeptPage
from apps.runtime.storage import Change, Commit, Run, to_person


def erase(hive: Hive, gone: Identity) -> None:
    # An account's ids are erased together: a record that names two of them is shared with nobody.
    others = Identity.objects.filter(hive=hive, kind=Identity.Kind.ERASED, due__isnull=False)
    holdings = Holdings(hive, frozenset([gone.user_id, *others.values_list("user_id", flat=True)[:100]]))
    changes = [Change(name, row, None) for name, shelf in holdings.shelves.items() for row in shelf.private()]
    commit = Commit(hive.counter, changes, {run.number: run for run in _unnamed_runs(holdings)})
    earlier_forms = list(_earlier_forms(holdings, {each.before.added for each in changes if each.before}))
    with transaction.atomic():
        if commit.changes or commit.runs or earlier_forms:
            save_commit(hive, commit)
        let_go(earlier_forms)
        Notification.objects.filter(hive=hive, to=to_person(gone.user_id)).delete()


def _unnamed_runs(holdings: Holdings) -> Iterator[Run]:
    """They go on, because others may depend on one: it may close a poll, or free a seat."""
    for run in holdings.runs():
        people = {
            person: known | {"user": known["user"] | {"name": ""}} if person in holdings.ids else known
            for person, known in run.state["people"].items()
        }
        if people != run.state["people"]:
            yield replace(run, state=run.state | {"people": people})


def _earlier_forms(holdings: Holdings, removed: set[int]) -> Iterator[Kept]:
    """What is kept for an undo. It holds records that have been removed or set aside since, too."""
    for page in KeptPage.objects.iterator(10):
        shelf = holdings.shelf(page.collection)
        for added, was, became in page.entries:
            if page.amendment_id:
                is_theirs = any(shelf.is_private(form) for form in (was, became) if form)
            else:
                is_theirs = shelf.is_private(was) and not holdings.storage.record(shelf.name, was["id"])
            if added in removed or is_theirs:
                yield Kept(added, was, became, page.id)
