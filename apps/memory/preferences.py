"""What a person wants of every app that they own."""

from django.db import transaction
from django.db.models import QuerySet
from django.http import Http404
from django.utils.translation import gettext as _

from apps.accounts.models import User
from apps.formats.text import legible
from apps.memory.models import Preference
from apps.projects.changes import Refused
from apps.projects.models import Membership
from apps.projects.scope import prepared

MOST_PREFERENCES = 7


def preferences_of(person: User) -> QuerySet[Preference]:
    return Preference.objects.filter(person=person)


@prepared
def owners_preferences() -> QuerySet[Preference, str]:
    """Of the project in scope."""
    owner = Membership.objects.filter(role=Membership.Role.OWNER).values("user")
    return Preference.objects.filter(person__in=owner).values_list("text", flat=True)


def add_preference(person: User, *, text: str) -> Preference:
    """Saying the same again changes nothing."""
    text = " ".join(legible(text).split())
    with transaction.atomic():
        User.objects.select_for_update(no_key=True).get(pk=person.pk)
        held = {each.text: each for each in preferences_of(person)}
        if text not in held and len(held) >= MOST_PREFERENCES:
            message = _("You have %(most)s preferences, which is all that a card has room for. Delete one first.")
            raise Refused(message % {"most": MOST_PREFERENCES})
        return held.get(text) or Preference.objects.create(person=person, text=text)


def delete_preference(person: User, preference_id: int) -> None:
    if not preferences_of(person).filter(id=preference_id).delete()[0]:
        raise Http404
