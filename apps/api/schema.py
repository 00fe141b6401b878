"""The OpenAPI document. It depends only on the code, so each process works it out once."""

import json
import threading
from functools import cache
from hashlib import sha256
from importlib import import_module

from django.http import HttpRequest, HttpResponse
from django.utils import translation
from django.views.decorators.http import etag, require_safe
from drf_spectacular.generators import SchemaGenerator
from rest_framework.utils.encoders import JSONEncoder

_generating = threading.Lock()


@cache
def document() -> bytes:
    # The generator keeps its state on the views, which every thread shares.
    with _generating, translation.override("en"):
        schema = SchemaGenerator().get_schema(public=True)  # type: ignore[no-untyped-call]
        tags = dict.fromkeys(each["tags"][0] for methods in schema["paths"].values() for each in methods.values())
        schema["tags"] = [
            {"name": tag, "description": import_module(f"apps.api.resources.{tag}").__doc__} for tag in tags
        ]
        return json.dumps(schema, cls=JSONEncoder).encode()


@require_safe
@etag(lambda _request: sha256(document()).hexdigest())
def schema_view(request: HttpRequest) -> HttpResponse:
    return HttpResponse(document(), content_type="application/vnd.oai.openapi+json")
