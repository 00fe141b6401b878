"""Words a socket's frames in the language of the pages around it."""

import json

from django.http import HttpRequest
from django.utils import translation

from apps.wording.stored import translated_if_ours

ENGLISH = "en"
_WORDED = ("full", "error", "message")


def language_of_pages(cookies: dict[str, str], accepted: str) -> str:
    request = HttpRequest()
    request.COOKIES, request.META = cookies, {"HTTP_ACCEPT_LANGUAGE": accepted}
    return translation.get_language_from_request(request)


def in_language(language: str, text: str) -> str:
    """Frames are written in English, once for all who get them. Most hold no words, and are not read again."""
    if language == ENGLISH or ('"messages": [{' not in text and not text.startswith('{"full"')):
        return text
    frame = json.loads(text)
    with translation.override(language):
        for part in (frame, *frame.get("messages", [])):
            part |= {key: translated_if_ours(part[key]) for key in _WORDED if isinstance(part.get(key), str)}
    return json.dumps(frame)
