"""Fills and reads a site's database. The browser tests call these through `inside`."""

from datetime import timedelta

from django.db.models import F
from django.utils import timezone

from apps.accounts.guests import create_guest
from apps.accounts.owner import site_owner
from apps.cells.models import Allowance, Answer
from apps.cli.startup import migrate
from apps.guards import sweeping
from apps.guards.models import Result, Seat
from apps.identity.models import Signature
from apps.projects.scope import across_projects
from apps.swarm import verdicts
from apps.swarm.answers import submit_answer
from apps.swarm.cards import card_holding
from apps.swarm.founding import launch_library
from apps.trust.lots import Lot
from apps.trust.records import NEWCOMER
from tests.goals.growing import TYPES, call, code, contract, each, suite, texts
from tests.guards.panel import PROVEN, give_record
from tests.lending.guests import browser_of
from tests.swarm.building import reply


def library(*numbers, name="Sums", is_public=True, more=None):
    """With a Bee to build for each number."""
    files = texts(TYPES | each(contract, numbers) | each(call, numbers) | each(suite, numbers)) | (more or {})
    project = launch_library(name=name, goal="Ways to add", by=site_owner(), is_public=is_public, files=files)
    verdicts.inspect_all()
    return project


def with_cards(name, *numbers):
    return library(*numbers, name=name).slug


def _guest_with(traps, record):
    """The cookies of a new guest who will meet just that many traps."""
    with across_projects():
        results = list(Result.objects.all())
    assert results and all(result.trap_count for result in results)
    while True:
        guest = create_guest()
        if sum(Lot(each.secret, guest.pk, 0).trap(record, each.trap_count) is not None for each in results) == traps:
            give_record(guest, record)
            return {name: cookie.value for name, cookie in browser_of(guest).cookies.items()}


def with_bees(name, count, guards, is_proven=False):
    """Finishes that many Bees before the server starts. `guards` has the number of traps for each of some guests."""
    migrate()
    project = library(*range(1, count + 1), name=name)
    for k in range(1, count + 1):
        submit_answer(card=card_holding(project, [f"bee Add{k}Bee"]), by=site_owner(), text=reply(code(k)))
        verdicts.inspect_all()
    sweeping.sweep()
    return [_guest_with(traps, PROVEN if is_proven else NEWCOMER) for traps in guards]


def pass_a_minute():
    with across_projects():
        Seat.objects.update(sealed=F("sealed") - timedelta(minutes=1))


def facts():
    with across_projects():
        seats = Seat.objects.exclude(state=Seat.State.AUTHOR).order_by("id")
        return {
            "answers": list(Answer.objects.exclude(by=site_owner()).order_by("id").values_list("status", flat=True)),
            "signed": Signature.objects.count(),
            "struck": Allowance.objects.filter(person__isnull=False, clear__gt=timezone.now()).count(),
            "seats": [seat.mark or seat.state for seat in seats],
            "results": list(Result.objects.values_list("standing", flat=True)),
        }
