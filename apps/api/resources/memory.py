"""Memory holds what the gate has found and what cured it, and what you want of all your apps. Cards quote both."""

from typing import Any

from django.urls import path
from rest_framework import serializers as s

from apps.api.endpoints import Endpoint, ReadersEndpoint, Shape, operation
from apps.api.forms import shape_of, valid
from apps.memory import models
from apps.memory.access import LONGEST_QUERY, experiences_for
from apps.memory.forms import PreferenceForm
from apps.memory.preferences import add_preference, delete_preference, preferences_of


class Experience(Shape):
    id = s.IntegerField()
    result = s.ChoiceField(models.Experience.Result.choices)
    cell_kind = s.CharField(source="kind", help_text="Of the cell that had to mend it. Empty for a release.")
    goal = s.CharField(help_text="The project's, or for a Bee, its job.")
    skills = s.ListField(child=s.CharField())
    bees = s.ListField(child=s.CharField())
    failure = s.ChoiceField(models.Experience.Failure.choices, allow_blank=True)
    problem = s.CharField()
    cure = s.CharField()
    metrics = s.DictField(child=s.IntegerField(), help_text="`tries` and `seconds`, or `answers` and `rejected`.")
    at = s.DateTimeField()


class MemoryQuery(Shape):
    q = s.CharField(max_length=LONGEST_QUERY, allow_blank=True, default="", help_text="Words to search for.")


class Preference(Shape):
    id = s.IntegerField()
    text = s.CharField()
    at = s.DateTimeField()


class Memories(ReadersEndpoint):
    @operation(query=MemoryQuery, lists=Experience)
    def get(self, q: str) -> list[models.Experience]:
        """List what the project remembers, the latest first, or the 30 that best match a search.

        You get its release and the failures of Scouts and Architects. The owner gets all.
        """
        return self.page(experiences_for(self.request.user, self.project, q))


class Preferences(Endpoint):
    @operation(lists=Preference)
    def get(self) -> list[models.Preference]:
        """List what you want of every app that you own."""
        return self.page(preferences_of(self.person))

    @operation(body=shape_of("NewPreference", PreferenceForm.base_fields), gives=Preference, status=201)
    def post(self, **given: Any) -> models.Preference:
        """Add a preference. You may have seven, and whoever works on your projects reads them."""
        return add_preference(self.person, **valid(PreferenceForm(given)).cleaned_data)


class OnePreference(Endpoint):
    @operation()
    def delete(self, preference: int) -> None:
        """Delete one of your preferences."""
        delete_preference(self.person, preference)


urls = [
    path("projects/<slug:slug>/memories/", Memories.as_view(), name="api_memories"),
    path("me/preferences/", Preferences.as_view(), name="api_preferences"),
    path("me/preferences/<int:preference>/", OnePreference.as_view(), name="api_preference"),
]
