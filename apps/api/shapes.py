"""Small shapes that several resources show."""

from typing import Any

from rest_framework import serializers as s

from apps.api.endpoints import Shape


def sentences(about: str | None = None, **options: Any) -> s.ListField:
    return s.ListField(child=s.CharField(), help_text=about, **options)


class Person(Shape):
    id = s.IntegerField()
    name = s.CharField(source="username")


class Search(Shape):
    q = s.CharField(max_length=200, default="", allow_blank=True, help_text="Words that each result must hold.")
