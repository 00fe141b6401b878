"""Checks a tool's arguments, and turns those that hold an answer into the text that every door hands in."""

import json
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from itertools import islice
from typing import Any

from jsonschema import Draft202012Validator, ValidationError

from apps.client.mcp.tools import Schema
from apps.llm.answer.verbatim import marked

_PATH = re.compile(r"[\w./-]{1,200}", re.ASCII)
_NAME = re.compile(r"[\w-]+", re.ASCII)
_IN_A_FENCE = re.compile(r"\s*```[^\n`]*\n(.*)\n```\s*", re.DOTALL)
_REMOVAL = {"delete": True}


class Misuse(Exception):
    """A call that cannot be carried out. The text tells the model what to do instead."""


def checked(given: Any, schema: Schema) -> Any:
    arguments = _as_meant(given, schema)
    if faults := [_fault(each) for each in islice(Draft202012Validator(schema).iter_errors(arguments), 5)]:
        raise Misuse("\n".join(["Nothing was done. Correct the arguments and call again.", *faults]))
    return arguments


def _as_meant(value: Any, schema: Schema) -> Any:
    """Models send null or an empty text for what they leave out, and JSON inside a string."""
    if isinstance(value, str) and schema.get("type", "string") != "string":
        with suppress(ValueError, RecursionError):
            value = json.loads(value)
    if isinstance(value, list) and "items" in schema:
        return [_as_meant(each, schema["items"]) for each in value]
    if isinstance(value, dict) and "properties" in schema:
        present = {name: each for name, each in value.items() if each not in (None, "")}
        return {name: _as_meant(each, schema["properties"].get(name, {})) for name, each in present.items()}
    return value


def _fault(error: ValidationError) -> str:
    """The library's message quotes the whole value, which may be a whole answer."""
    is_of_names = error.validator in ("required", "additionalProperties")
    said = error.message[:300] if is_of_names else f"it must meet “{error.validator}: {error.validator_value}”"
    return f"- {'.'.join(map(str, error.absolute_path)) or 'arguments'}: {said}"


def removals(paths: Iterable[str]) -> dict[str, Any]:
    return dict.fromkeys(paths, _REMOVAL)


def notes(discoveries: Iterable[str], dead_ends: Iterable[str]) -> dict[str, Any]:
    said = {"discoveries": list(discoveries), "deadEnds": list(dead_ends)}
    return {"notes.json": said} if any(said.values()) else {}


def split_files(whole: Mapping[str, Any], *, is_library: bool) -> dict[str, Any]:
    """`whole` is what swarm_decompose takes."""
    files: dict[str, Any] = {}

    def filed(example: Mapping[str, Any]) -> str:
        if not _NAME.fullmatch(name := str(example["name"])):
            raise Misuse(f"Nothing was sent. Name the example {name!r} with only letters, digits and dashes.")
        if (path := f"{'calls' if is_library else 'examples'}/{name}.json") in files:
            raise Misuse(f"Nothing was sent. Two examples are named {name!r}. Give each its own name.")
        files[path] = example["content"]
        return name

    features = [
        {key: each[key] for key in ("title", "goal", "small") if key in each}
        | {"examples": [*each.get("inherited", []), *map(filed, each.get("examples", []))]}
        for each in whole["features"]
    ]
    for example in whole.get("examples", []):
        filed(example)
    heading = {key: whole[key] for key in ("name", "summary") if key in whole}
    return {"split.json": heading | {"features": features}} | files


def as_answer(files: Mapping[str, Any], *, is_whole: bool, is_verbatim: bool = False) -> str:
    """If more follows, an end line here would hide from the reader that the rest was cut off."""
    if is_verbatim:
        body = marked({path: _exactly(path, value) for path, value in files.items()})
    else:
        body = "".join(f"// file: {path}\n{_content(path, value)}\n" for path, value in files.items())
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall(r"`+", body))])
    ending = "// end of answer\n" if is_whole else ""
    return f"{fence}\n{body}{ending}{fence}\n"


def _exactly(path: str, value: Any) -> str:
    """A repository's file may have any name."""
    if not path.isprintable():
        raise Misuse(f"Nothing was sent. {path[:80]!r} is not a path. Use those that the card names.")
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, indent=2)


def _content(path: str, value: Any) -> str:
    if not _PATH.fullmatch(path):
        raise Misuse(f"Nothing was sent. {path[:80]!r} is not a path. Use those that the card names.")
    if isinstance(value, str):
        text = value.removeprefix("\ufeff").replace("\r\n", "\n")
        return (fenced[1] if (fenced := _IN_A_FENCE.fullmatch(text)) else text).rstrip("\n")
    if path.endswith(".json") and isinstance(value, dict | list):
        return json.dumps(value, ensure_ascii=False)
    raise Misuse(f"Nothing was sent. Give the whole text of {path} as a string.")
