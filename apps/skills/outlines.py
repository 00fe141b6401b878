"""Shorter forms of an app's files, for a card that must fit a chat. Examples and types lose nothing in theirs."""

import json

from apps.formats.app import App, awaited
from apps.formats.files import Json, classify
from apps.formats.honey import types_of

_STRUCTURE = ("type", "properties", "required", "additionalProperties", "items", "enum", "anyOf", "$ref")


def _short(value: Json) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def _example(example: Json) -> str:
    setting = [f"{key} {_short(example[key])}" for key in ("title", "now", "people") if key in example]
    steps = [
        " ".join([step.get("who", ""), *(f"{key} {_short(value)}" for key, value in step.items() if key != "who")])
        for step in example["steps"]
    ]
    return "\n".join([", ".join(setting), *map(str.strip, steps)])


def _type(schema: Json) -> str:
    limits = [f"{key} {_short(value)}" for key, value in schema.items() if key not in _STRUCTURE]
    ways = [*map(_type, schema.get("anyOf", [])), *map(_short, schema.get("enum", []))]
    for kind in types_of(schema) if "enum" not in schema else ():
        fields = [
            f"{name}{'' if name in schema.get('required', []) else '?'}: {_type(each)}"
            for name, each in schema.get("properties", {}).items()
        ]
        fields += [f"[any key]: {_type(others)}"] if (others := schema.get("additionalProperties")) else []
        items = f"[{_type(schema['items'])}]" if "items" in schema else kind
        ways.append({"object": f"{{{', '.join(fields)}}}", "array": items}.get(kind, kind))
    return " ".join([schema.get("$ref") or " | ".join(ways), *limits]).strip()


def _dance(dance: Json) -> str:
    """What a screen must know of it."""
    kept = ("input", "startedBy", "runsOn", "setsPage", "schedule")
    steps = [
        step["description"]
        + (f" (waits for {'/'.join(awaited(step))} from {step['from']})" if "from" in step else "")
        + (f" (page.set {_short(step.get('with'))})" if step.get("alias") == "page.set" else "")
        + (f" (or refuses {_short(step['refuse'])})" if "refuse" in step else "")
        for step in dance["steps"]
    ]
    return ", ".join(f"{key} {_short(dance[key])}" for key in kept if key in dance) + ": " + "; ".join(steps)


def outline(app: App, path: str) -> str | None:
    """None for a file that has no shorter form."""
    kind, name = classify(path) or ("", "")
    if (content := app.all(kind).get(name)) is None:
        return None
    match kind:
        case "example":
            return _example(content)
        case "honey":
            return f"{content['description']}: {_type(content['schema'])}"
        case "dance":
            return _dance(content)
        case "contract":
            return f"{content['description']}: {content['input']} to {content['output']}"
    return None
