"""What a request's body may be, and what form an answer takes."""

import re
from collections.abc import Iterable, Mapping
from itertools import islice
from typing import IO, Any

from django.conf import settings
from django.core.exceptions import RequestDataTooBig
from django.utils.translation import gettext as _
from rest_framework.exceptions import ParseError
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.parsers import JSONParser
from rest_framework.renderers import BaseRenderer
from rest_framework.request import Request

from apps.formats.files import parse_json

LARGEST = 2**53 - 1
"""Beyond it a whole number is rounded, here as in JavaScript."""


MOST_VALUES = 100_000
_TEXT_OR_COMMA = re.compile(rb'"(?:[^"\\]++|\\.?)*+"?|,', re.DOTALL)


def _has_too_many_values(content: bytes) -> bool:
    """Without parsing it, since millions of tiny values would take seconds and hundreds of megabytes."""
    # Each comma comes with at most two texts: a name and its value.
    marks = [found.end() - found.start() for found in islice(_TEXT_OR_COMMA.finditer(content), 3 * MOST_VALUES)]
    return marks.count(1) >= MOST_VALUES or len(marks) == 3 * MOST_VALUES


class StrictJsonParser(JSONParser):
    """Reads JSON as an app's files are read, so a record means here what it means in the sandbox."""

    def parse(
        self, stream: IO[Any], media_type: str | None = None, parser_context: Mapping[str, Any] | None = None
    ) -> dict[str, Any]:
        if len(content := stream.read(settings.DATA_UPLOAD_MAX_MEMORY_SIZE + 1)) > settings.DATA_UPLOAD_MAX_MEMORY_SIZE:
            raise RequestDataTooBig
        if _has_too_many_values(content):
            raise RequestDataTooBig
        try:
            body = parse_json(content)
        except ValueError as error:
            raise ParseError(_("This is not valid JSON: %(cause)s. Correct it there.") % {"cause": error}) from None
        if not isinstance(body, dict):
            raise ParseError(_("The body must be one JSON object. Put its fields between { and }."))
        return body


class OneForm(DefaultContentNegotiation):
    """Each operation answers in one form, and a failure is always JSON, whatever the caller says that it accepts."""

    def select_renderer(
        self, request: Request, renderers: Iterable[BaseRenderer], format_suffix: str | None = None
    ) -> tuple[BaseRenderer, str]:
        renderer = next(iter(renderers))
        return renderer, renderer.media_type
