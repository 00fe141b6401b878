"""Says what changed between the files that failed and those that passed. It quotes only what passed."""

import json
import re
from collections.abc import Iterator

from apps.formats.files import Files, Json, parse_json
from apps.memory.failures import line

# More changes than this are a new file, of which no excerpt would show the cure.
_MOST_CHANGES = 8


def _leaves(value: Json, place: str = "") -> Iterator[str]:
    """Places in lists are left out, so that a new item does not change those after it."""
    if isinstance(value, dict) and value:
        for key, item in value.items():
            yield from _leaves(item, f"{place}.{key}" if place else key)
    elif isinstance(value, list) and value:
        for item in value:
            yield from _leaves(item, place)
    else:
        yield f"{place} = {json.dumps(value, ensure_ascii=False)}"


def _pieces(path: str, text: str) -> list[str]:
    if not path.endswith(".json"):
        return [piece for each in re.split(r"\n|(?<=;) ", text) if (piece := each.strip())]
    try:
        return list(_leaves(parse_json(text)))
    except ValueError:
        return []


def _change(path: str, before: str | None, after: str) -> str:
    if before is None:
        return f"{path} was added."
    old, new = dict.fromkeys(_pieces(path, before)), dict.fromkeys(_pieces(path, after))
    added = [piece for piece in new if piece not in old]
    if not old or len(added) > _MOST_CHANGES:
        return f"{path} was written again."
    if added:
        return f"{path} now has: {' … '.join(added)}"
    return f"Part of {path} was taken out or moved."


def changed(before: Files, after: Files, target: str) -> list[str]:
    """The paths that differ. If the failure named one of them, then only that."""
    paths = [path for path, text in after.items() if text.split() != before.get(path, "").split()]
    return [path for path in paths if path == target or f"/{target}/" in path] or paths


def cure_in(paths: list[str], before: Files, after: Files) -> str:
    return line(" ".join(_change(path, before.get(path), after[path]) for path in paths[:3]))
