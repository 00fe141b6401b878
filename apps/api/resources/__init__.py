"""One module for each group of the reference. Its docstring introduces the group."""

from django.urls import register_converter
from django.urls.converters import IntConverter


class Id(IntConverter):
    """Small enough for every database, and for JavaScript."""

    regex = "[0-9]{1,15}"


register_converter(Id, "id")
