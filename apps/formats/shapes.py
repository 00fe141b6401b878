"""The JSON Schema of each kind of file, and plain sentences for what does not fit."""

from collections.abc import Iterable, Iterator
from functools import cache
from itertools import islice

from jsonschema import Draft202012Validator, ValidationError
from jsonschema.exceptions import best_match
from referencing import Registry

from apps.formats.capabilities import gathered
from apps.formats.files import BEE_NAME, Json
from apps.formats.schemas import (
    COUNT,
    FLAG,
    KEY,
    MS,
    OBJECT,
    SKILL_NAME,
    TEXT,
    TRUE,
    WORDS,
    group,
    list_of,
    map_of,
    text_or,
)
from apps.wording import _

ROLES = ["visitor", "signedIn", "member", "owner"]
JSON_TYPES = ["object", "array", "string", "number", "integer", "boolean", "null"]
MAX_FEED_LIMIT = 5000
MOST_PARTS = 12

_STAMP = {"name": TEXT, "version": {"type": ["string", "integer"]}}
_AS_APP = {"as": {"const": "app"}}

_RULE = text_or(
    {
        **group({"own": WORDS}, {"via": KEY, "same": text_or(list_of(WORDS, 2, 2))}),
        "dependentRequired": {"via": ["same"], "same": ["via"]},
    },
    {"enum": ROLES},
)
_ACCESS = group({"description": WORDS, "read": list_of(_RULE), "change": list_of(_RULE)}, {"add": list_of(_RULE)})

_SCHEMA = {"$ref": "#/$defs/schema"}
_KEYWORDS = {
    "type": text_or({**list_of({"enum": JSON_TYPES}, 1), "uniqueItems": True}, {"enum": JSON_TYPES}),
    "properties": map_of(_SCHEMA),
    "required": list_of(TEXT),
    "additionalProperties": {"if": {"type": "boolean"}, "else": _SCHEMA},
    "items": _SCHEMA,
    "enum": {"type": "array"},
    "const": {},
    "anyOf": list_of(_SCHEMA, 1),
    **{name: {"type": "number"} for name in ("minimum", "maximum")},
    **dict.fromkeys(("minLength", "maxLength", "minItems", "maxItems"), COUNT),
    "uniqueItems": {"type": "boolean"},
    **dict.fromkeys(("pattern", "description", "$ref"), TEXT),
}

_RETRY = {"maxRetries": {**COUNT, "maximum": 100}}
_DELAY = {"delayMs": {**COUNT, "maximum": 10**13}}
_PINS = list_of(group({"name": WORDS}, {"version": _STAMP["version"], "alias": WORDS}))
_MULTIPLICITY = group(
    {"source": text_or(list_of({}), WORDS)},
    {"instanceIdTemplate": WORDS, "inputTemplate": {}, "parallel": FLAG, "wait": FLAG},
)
_HONEY = group({"type": WORDS, "payload": {}})
_MOCK = {
    **group(
        {},
        {
            "onSuccess": group({"resultHoney": _HONEY}, {"reportHoney": {}}),
            "onFail": group({"errorHoney": group({"type": WORDS, "payload": OBJECT})}, {"reportHoney": {}}),
        },
    ),
    "minProperties": 1,
    "maxProperties": 1,
}
_CHILD = group({}, {"danceName": TEXT, "instanceId": TEXT, "input": _HONEY})
_SCENARIO = group(
    {
        "description": WORDS,
        "expectedTrace": {
            **group(
                {},
                {
                    "stepIds": list_of(TEXT),
                    "subDanceInstanceCreations": list_of(_CHILD),
                    "subDanceInstanceTerminations": list_of(_CHILD),
                    "outputHoney": _HONEY,
                    "status": {"enum": ["done", "failed", "waiting", "terminated"]},
                    "error": TEXT,
                },
            ),
            "minProperties": 1,
        },
    },
    {
        "inputSequence": list_of(group({}, {"type": WORDS, "payload": {}, **_DELAY}), 0, 200),
        "given": group(
            {},
            {
                "now": {**COUNT, "maximum": 9 * 10**12},
                "user": group({"id": KEY, "name": TEXT, "role": {"enum": ROLES}}),
                "page": OBJECT,
                "feeds": map_of(list_of(OBJECT, 0, MAX_FEED_LIMIT)),
            },
        ),
        "mockBeeResponses": map_of({"if": {"type": "array"}, "then": list_of(_MOCK, 1), "else": _MOCK}),
    },
)

_STEP = group(
    {"id": KEY, "description": WORDS},
    {
        "alias": WORDS,
        "with": {},
        "onSuccess": text_or(group({"on": TEXT, "cases": map_of(TEXT)}, {"otherwise": TEXT})),
        "onFail": TEXT,
        "refuse": WORDS,
        "triggeredBy": text_or(list_of(TEXT, 1)),
        "match": OBJECT,
        "from": {"enum": [*ROLES, "starter"]},
        "timeout": MS,
        **dict.fromkeys(("input", "output", "rollback"), WORDS),
        "fork": text_or(list_of(TEXT, 1, 50)),
        **dict.fromkeys(("join", "cascadeTermination"), FLAG),
        "multiplicity": _MULTIPLICITY,
        "retry": group(_RETRY, _DELAY),
        **_AS_APP,
    },
)
_SCHEDULE = {
    "if": {"required": ["interval"]},
    "then": group({"interval": MS}),
    "else": group({"cron": TEXT}, {"timezone": TEXT}),
}
_FEED = group(
    {"collection": KEY},
    {
        "where": OBJECT,
        "orderBy": text_or(group({"optional": TEXT})),
        "limit": {"type": ["integer", "string", "object"], "minimum": 0},
        "fields": list_of(TEXT),
        "search": group({"text": text_or(group({"optional": TEXT})), "in": list_of(TEXT, 1)}),
        "totals": group({"by": TEXT}, {"sum": TEXT}),
        "description": TEXT,
        **_AS_APP,
    },
)
TEST = group(
    {"description": WORDS, "input": {}},
    {
        "now": {**COUNT, "maximum": 9 * 10**12},
        "output": {},
        "like": OBJECT,
        "error": TEXT,
        "then": list_of({}, 0, 101),
    },
)
CALL = TEST | {
    "required": [*TEST["required"], "bee"],
    "properties": TEST["properties"] | {"bee": {"type": "string", "pattern": BEE_NAME}},
}
_FEATURE = group(
    {"title": {**WORDS, "maxLength": 100}, "goal": {**WORDS, "maxLength": 2000}, "examples": list_of(WORDS, 1, 50)},
    {"small": FLAG},
)
_EXAMPLE_TEXTS = "who on fill press choose in sees doesNotSee neverReceives near remembers isNotified isNotNotified"
_EXAMPLE_STEP = group(
    {},
    {
        **dict.fromkeys(_EXAMPLE_TEXTS.split(), WORDS),
        **dict.fromkeys(("doubleClick", "blur", "key", "isTicked", "isNotTicked", "isEmpty", "hasFocus"), WORDS),
        **dict.fromkeys(("lags", "reloads", "leaves", "goesBack"), TRUE),
        "visits": {"type": "string", "pattern": r"^\?"},
        "with": TEXT,
        "as": KEY,
        "wait": COUNT,
        **gathered("step_fields"),
    },
)

_MOMENT = {"at": {**COUNT, "maximum": 9 * 10**12}, "seed": TEXT}
_CHANGE = group({"collection": TEXT, "id": TEXT, "record": {"type": ["object", "null"]}})
_TRACE = group({"dance": TEXT, "steps": list_of(TEXT)})
_RESULT = {"refusal": {"type": ["string", "null"]}, "changes": list_of(_CHANGE), "notified": list_of(TEXT)}
_TAKE = group(
    {**_MOMENT, "then": group({**_RESULT, "traces": list_of(_TRACE)})},
    {
        "honey": _HONEY,
        "user": group({"id": TEXT, "name": TEXT, "role": {"enum": ROLES}}),
        "languages": list_of(TEXT),
        "fromBrowser": FLAG,
    },
)

SHAPES: dict[str, Json] = {
    "plan": group(
        {"name": {**WORDS, "maxLength": 100}, "summary": WORDS, "actions": map_of(WORDS), "data": map_of(_ACCESS, KEY)},
        {"assumptions": list_of(WORDS), "questions": list_of(WORDS), "permissions": list_of(TEXT), **_STAMP}
        | {"uses": list_of({"enum": ["workflows", "languages"]}), "look": WORDS, **gathered("plan_fields")}
        | {"knowHow": {**map_of({**WORDS, "maxLength": 300}, SKILL_NAME), "maxProperties": 2}},
    ),
    "example": group(
        {"title": WORDS, "steps": list_of(_EXAMPLE_STEP, 1)},
        {"now": TEXT, "people": map_of({"enum": ROLES}), **_STAMP},
    ),
    "call": CALL | {"properties": {key: each for key, each in CALL["properties"].items() if key != "then"}},
    "split": group(
        {"features": list_of(_FEATURE, 0, MOST_PARTS)},
        {"name": {**WORDS, "maxLength": 100}, "summary": {**WORDS, "maxLength": 2000}},
    ),
    "app": group(
        {"screen": {"type": "string", "pattern": BEE_NAME}},
        {
            "page": group({"type": TEXT, "initial": OBJECT}, {"url": list_of(TEXT)}),
            "collections": map_of(TEXT, KEY),
            "feeds": map_of(_FEED, KEY),
            "migrations": map_of(TEXT, KEY),
            **gathered("config_fields"),
            **_STAMP,
        },
    ),
    "honey": {**group({"description": WORDS, "schema": _SCHEMA}, _STAMP), "$defs": {"schema": group({}, _KEYWORDS)}},
    "dance": group(
        {"description": WORDS, "steps": list_of(_STEP, 1, 200)},
        {
            **dict.fromkeys(("input", "output", "instanceId"), WORDS),
            "runsOn": {"enum": ["server", "browser"]},
            "startedBy": {"enum": ROLES},
            "setsPage": OBJECT,
            "schedule": _SCHEDULE,
            "bees": _PINS,
            "dances": _PINS,
            "retry": group(_RETRY, {"step": TEXT, **_DELAY}),
            "cascadeTermination": FLAG,
            "log": {"enum": ["none", "summary", "detail"]},
            "timeout": MS,
            **_STAMP,
        },
    ),
    "contract": group(
        {"description": WORDS, "input": WORDS, "output": WORDS},
        {"rules": list_of(WORDS), "errors": map_of(WORDS), "receives": list_of(WORDS), **_STAMP},
    ),
    "tests": group({"examples": list_of(TEST, 1)}, _STAMP),
    "scenarios": group({"scenarios": list_of(_SCENARIO, 1, 100)}, {"forDance": WORDS, "description": TEXT, **_STAMP}),
    "golden": group({"title": WORDS, **_MOMENT, "takes": list_of(_TAKE, 1)}),
    "seed": list_of(OBJECT, 0, 10_000),
    "language": OBJECT,
}


def _joined(values: Iterable[object]) -> str:
    return ", ".join(str(value) for value in values)


def _cause(error: ValidationError) -> str:
    expected: Json = error.validator_value
    found: Json = error.instance
    schema: Json = error.schema
    match error.validator:
        case "additionalProperties":
            unknown = _joined(f"“{key[:40]}”" for key in found if key not in schema["properties"])[:200]
            known = _joined(schema["properties"])
            return _("has %(unknown)s, which is not allowed. Use only: %(known)s.", unknown=unknown, known=known)
        case "required":
            return _("lacks “%(field)s”. Add it.", field=next(key for key in expected if key not in found))
        case "type":
            kinds = expected if isinstance(expected, str) else _joined(expected)
            return _("must be of type %(type)s. Correct it.", type=kinds)
        case "enum":
            return _("must be one of: %(values)s.", values=_joined(expected))
        case "pattern" if expected == WORDS["pattern"]:
            return _("is blank. Write something there.")
        case "pattern" if expected == BEE_NAME:
            return _("is not the name of a Bee. Write one such as TasksScreenBee.")
        case "pattern":
            return _("has the name “%(name)s”. Use only letters, digits, - and _.", name=found[:80])
        case "minProperties" | "maxProperties":
            return _("must have one of: %(known)s.", known=_joined(schema["properties"]))
        case "maxItems" | "maxLength":
            return _("is too long: the limit is %(limit)s.", limit=expected)
    return _("is not allowed: %(reason)s. Correct it.", reason=error.message[:200])


def validator(shape: Json) -> Draft202012Validator:
    # With an empty registry, no reference is ever fetched.
    return Draft202012Validator(shape, registry=Registry())


@cache
def _validator_of(kind: str) -> Draft202012Validator:
    return validator(SHAPES[kind])


def misfits(shape: str | Draft202012Validator, data: Json) -> Iterator[str]:
    """The first few ways in which data does not fit a kind of file, or a validator."""
    checker = _validator_of(shape) if isinstance(shape, str) else shape
    for found in islice(checker.iter_errors(data), 5):
        error = best_match([found])
        place = ".".join(str(part) for part in error.absolute_path)[:200]
        subject = f"“{place}”" if place else _("The file")
        yield f"{subject} {_cause(error)}"
