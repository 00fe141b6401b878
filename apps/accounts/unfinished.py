"""Sign-ups whose mailed code was never entered.

Such an account holds neither its name nor its address, and cannot sign in: signing up again replaces it. So nobody can
squat on an address, a mistyped one strands nobody, and a sign-up leaves no trace of whether its address was free.
"""

from datetime import timedelta

from django.db.models import Q, QuerySet
from django.utils import timezone

from apps.accounts.models import User
from apps.accounts.names import folded

_KEPT_FOR = timedelta(days=1)


def unfinished() -> QuerySet[User]:
    newcomers = User.objects.filter(last_login=None, runs_site=False)
    return newcomers.filter(Q(emailaddress__verified=False)).exclude(Q(emailaddress__verified=True))


def is_unfinished(person: User) -> bool:
    return person.last_login is None and unfinished().filter(pk=person.pk).exists()


def is_name_taken(name: str) -> bool:
    return User.objects.filter(folded_name=folded(name)).exclude(pk__in=unfinished()).exists()


def make_way_for(*, name: str = "", address: str = "") -> None:
    """Also clears away the abandoned ones."""
    abandoned = Q(date_joined__lt=timezone.now() - _KEPT_FOR)
    unfinished().filter(Q(folded_name=folded(name)) | Q(email=address) | abandoned).delete()
