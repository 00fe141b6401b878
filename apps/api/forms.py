"""Lets the API take what a page's form takes. A serializer made from the form checks JSON's types and documents them;
the form itself then has the last word.
"""

from collections.abc import Mapping
from typing import Any, TypeVar

from django import forms
from rest_framework import serializers

from apps.api.endpoints import Shape
from apps.api.media import LARGEST

F = TypeVar("F", bound=forms.BaseForm)

# Each kind of field, and the attributes that mean the same on both sides. A subclass comes before its parent.
_KINDS: list[tuple[type[forms.Field], type[serializers.Field[Any, Any, Any, Any]], tuple[str, ...]]] = [
    (forms.BooleanField, serializers.BooleanField, ()),
    (forms.DecimalField, serializers.DecimalField, ("min_value", "max_value", "max_digits", "decimal_places")),
    (forms.IntegerField, serializers.IntegerField, ("min_value", "max_value")),
    (forms.ChoiceField, serializers.ChoiceField, ("choices",)),
    (forms.FileField, serializers.FileField, ("allow_empty_file",)),
    (forms.CharField, serializers.CharField, ("max_length",)),
]


def _counterpart(field: forms.Field) -> serializers.Field[Any, Any, Any, Any]:
    kind, shared = next((ours, shared) for theirs, ours, shared in _KINDS if isinstance(field, theirs))
    options = {name: getattr(field, name) for name in shared}
    messages = {key: said for key, said in field.error_messages.items() if "%(" not in said}
    if kind is serializers.CharField:
        options |= {"allow_blank": not field.required, "trim_whitespace": False}
        messages["blank"] = messages["required"]
    if kind is serializers.IntegerField:
        options["max_value"] = min(options["max_value"] or LARGEST, LARGEST)
    options |= {"required": field.required} if field.initial is None else {"default": field.initial}
    return kind(help_text=field.help_text or field.label, error_messages=messages, **options)


def shape_of(name: str, fields: Mapping[str, forms.Field]) -> type[Shape]:
    return type(name, (serializers.Serializer,), {key: _counterpart(field) for key, field in fields.items()})


def valid(form: F) -> F:
    if not form.is_valid():
        raise serializers.ValidationError({name: [str(each) for each in said] for name, said in form.errors.items()})
    return form
