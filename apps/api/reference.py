"""The OpenAPI document as a page, which needs no script and nothing from another site."""

import json
import re
from dataclasses import dataclass
from functools import cache

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.template.loader import render_to_string
from django.utils.html import escape, format_html, format_html_join
from django.utils.safestring import SafeString, mark_safe
from django.utils.translation import get_language
from django.views.decorators.http import require_safe

from apps.api.describing import FAILURES
from apps.api.schema import document
from apps.formats.files import Json

_PREFIX = "/api/v1/"
_CHOICE = re.compile(r"^\* `(.*)` - (.*)$", re.MULTILINE)
_BOUNDS = {"minimum": "≥ {:,}", "maximum": "≤ {:,}", "maxLength": "≤ {:,} characters", "maxItems": "≤ {:,} items"}
# A bound this large is the database's, and says nothing to a reader.
_HUGE = 2**31


@dataclass(frozen=True)
class Field:
    name: str
    kind: SafeString
    is_required: bool
    about: list[SafeString]
    choices: list[tuple[str, str]]


def _prose(text: str) -> list[SafeString]:
    """Paragraphs, with `code` marked."""
    paragraphs = filter(None, map(str.strip, text.split("\n\n")))
    return [mark_safe(re.sub("`([^`]+)`", r"<code>\1</code>", escape(each))) for each in paragraphs]


def _name(shape: Json) -> str:
    return str(shape.get("$ref", "").rpartition("/")[2])


def _kind(shape: Json) -> SafeString:
    if name := _name(shape):
        if listed := re.fullmatch("Paginated(.+)List", name):
            return format_html('page of <a href="#{0}">{0}</a>', listed[1])
        return format_html('<a href="#{0}">{0}</a>', name)
    if options := shape.get("oneOf") or shape.get("allOf"):
        return format_html_join(" or ", "{}", ([_kind(each)] for each in options))
    if isinstance(kind := shape.get("type", "any JSON"), list):
        return _kind({"oneOf": [shape | {"type": each} for each in kind]})
    if kind == "array":
        return format_html("list of {}", _kind(shape["items"]))
    if kind == "object" and shape.get("additionalProperties"):
        return format_html("map of {}", _kind(shape["additionalProperties"]))
    said = shape.get("format", kind).replace("binary", "file") if kind == "string" else kind
    bounds = [
        form.format(shape[key]) for key, form in _BOUNDS.items() if shape.get(key, _HUGE) < _HUGE and kind != "null"
    ]
    return escape(", ".join([said, *bounds]))


def _field(name: str, shape: Json, is_required: bool, about: str) -> Field:
    labels = dict(_CHOICE.findall(about))
    choices = [(each, labels.get(each, each)) for each in shape.get("enum", []) if each]
    default = f" Left out, it is `{json.dumps(shape['default'])}`." if shape.get("default", "") != "" else ""
    return Field(name, _kind(shape), is_required, _prose(_CHOICE.sub("", about).strip() + default), choices)


def _fields(shape: Json) -> list[Field]:
    fields = (
        _field(name, each, name in shape.get("required", []), each.get("description", ""))
        for name, each in shape.get("properties", {}).items()
    )
    return sorted(fields, key=lambda field: not field.is_required)


def _operation(method: str, path: str, described: Json, shapes: Json) -> Json:
    bodies = described.get("requestBody", {}).get("content", {})
    answers = {status: each for status, each in described["responses"].items() if int(status) not in FAILURES}
    return {
        "id": described["operationId"],
        "method": method.upper(),
        "segments": re.findall("[^/]+/", path.removeprefix(_PREFIX)),
        "summary": _prose(described["summary"])[0],
        "about": _prose(described["description"]),
        "parameters": [
            _field(each["name"], each["schema"], each.get("required", False), each.get("description", ""))
            for each in described.get("parameters", [])
            if each["in"] != "path"
        ],
        "bodies": [(media, _fields(shapes[_name(each["schema"])])) for media, each in bodies.items()],
        "answers": [
            (status, [(media, _kind(each["schema"])) for media, each in answer.get("content", {}).items()])
            for status, answer in answers.items()
        ],
    }


def _title(tag: str) -> str:
    return "BeeHub" if tag == "beehub" else tag.replace("_", " ").capitalize()


@cache
def _reference(language: str) -> SafeString:
    schema = json.loads(document())
    shapes = schema["components"]["schemas"]
    groups = {
        tag["name"]: tag | {"title": _title(tag["name"]), "about": _prose(tag["description"]), "operations": []}
        for tag in schema["tags"]
    }
    for path, methods in schema["paths"].items():
        for method, described in methods.items():
            groups[described["tags"][0]]["operations"].append(_operation(method, path, described, shapes))
    nested = set(re.findall(r"schemas/(\w+Request)", json.dumps(shapes)))
    objects = [
        {"name": name, "about": _prose(shape.get("description", "")), "fields": _fields(shape)}
        for name, shape in shapes.items()
        if name in nested or not re.fullmatch("Paginated.+List|.+Request", name)
    ]
    context = {"groups": groups.values(), "objects": objects, "failures": FAILURES.items()}
    return render_to_string("api/_reference.html", context)


@require_safe
def reference_page(request: HttpRequest) -> HttpResponse:
    context = {"reference": _reference(get_language()), "base": request.build_absolute_uri(_PREFIX)}
    return render(request, "api/docs.html", context)
