from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from apps.accounts.guests import admits_guests
from apps.merit.amounts import A_COUNTEREXAMPLE, A_PROVEN_CATCH, A_VERDICT, CELLS, FINDING, GUARD
from apps.nectar.access import has_public_record, own_record, public_record, site_books
from apps.nectar.wording import cause_of
from apps.projects.access import signed_in


@require_safe
def books(request: HttpRequest) -> HttpResponse:
    amounts = CELLS | {FINDING: A_COUNTEREXAMPLE, GUARD: A_VERDICT}
    # A repository's tests and review have the names and the worth of an app's, and are listed once.
    values = [*dict.fromkeys((cause_of(kind, ""), amount) for kind, amount in amounts.items())]
    values += [(_("A trap caught by a new guard"), A_VERDICT), (_("A trap caught by a proven guard"), A_PROVEN_CATCH)]
    return render(request, "nectar/books.html", {"books": site_books(), "values": values})


@require_safe
@admits_guests
@login_required
def mine(request: HttpRequest) -> HttpResponse:
    person = signed_in(request)
    context = {"record": own_record(person), "is_own": True, "is_shown": has_public_record(person.pk)}
    return render(request, "nectar/record.html", context)


@require_safe
def contributor(request: HttpRequest, name: str) -> HttpResponse:
    return render(request, "nectar/record.html", {"record": public_record(name)})
