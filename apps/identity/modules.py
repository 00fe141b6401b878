"""Lets a page load the vendored modules unchanged. They import each other by package name, which takes an import map.

A browser reads an import map only inline, so these pages' policy allows that one text, by its hash.
"""

import base64
import hashlib
import json
from collections.abc import Callable
from functools import wraps
from typing import Any

from django.conf import settings
from django.http import HttpResponse

from config.middleware import POLICY

IMPORT_MAP = json.dumps({"imports": {"@noble/": f"{settings.STATIC_URL}vendor/noble/"}})

_HASH = base64.b64encode(hashlib.sha256(IMPORT_MAP.encode()).digest()).decode()
_POLICY = POLICY.replace("script-src ", f"script-src 'sha256-{_HASH}' ")


def allows_import_map(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    @wraps(view)
    def allowing(*args: Any, **path: Any) -> HttpResponse:
        response = view(*args, **path)
        response["Content-Security-Policy"] = _POLICY
        return response

    return allowing
