"""What each kind of card gives up to fit a chat, in order. Its reader can ask for any file back."""

import re
from collections.abc import Iterable, Iterator

from apps.cells.models import Cell
from apps.formats.app import App
from apps.formats.evolution import types_within
from apps.formats.files import Files, classify, of_kinds
from apps.skills.fitting import Cut, Form

Kind = Cell.Kind

MEMORIES = "Memories"

_WORD = re.compile(r"[A-Z]?[a-z]{3,}|[^\0-\x7f]{2}")


def _outlined(names: Iterable[str]) -> list[Cut]:
    return [(name, Form.OUTLINE) for name in names]


def _absent(names: Iterable[str]) -> list[Cut]:
    return [(name, Form.ABSENT) for name in names]


def _name(path: str) -> str:
    return (classify(path) or ("", path))[1]


def _words(text: str) -> set[str]:
    return {word.lower() for word in _WORD.findall(text)}


def _least_relevant_first(files: Files, matter: str) -> list[str]:
    """By whether the matter in hand names a file, and then by the words that they share, the rarer the better."""
    wanted = _words(matter)
    held = {path: _words(f"{path} {text}") & wanted for path, text in files.items()}
    weight = {word: 1 / sum(word in each for each in held.values()) for word in set().union(*held.values())}

    def relevance(path: str) -> tuple[bool, float, str]:
        return _name(path) in matter, sum(sorted(weight[word] for word in held[path])), path

    return sorted(files, key=relevance)


def _hidden_from_screen(app: App) -> Iterator[str]:
    """Types that only pass between the steps of a Dance."""
    named = [*app.collections.values(), app.config.get("page", {}).get("type", "")]
    named += [dance.get("input", "") for dance in app.dances.values()]
    named += [name for dance in app.dances.values() for step in dance["steps"] for name in app.received_by(step)]
    shown = types_within(app.schemas, named)
    return (f"honey/{name}.json" for name in app.all("honey") if name not in shown)


def always_outlined(cell: Cell, files: Files) -> list[Cut]:
    """Only a Scout writes examples, so nobody else needs their JSON."""
    return [] if cell.kind in (Kind.PLAN, Kind.SPLIT) else _outlined(of_kinds(files, "example"))


def cuts_for(cell: Cell, app: App, files: Files, released: Files, request: str) -> list[Cut]:
    """`released` is the version that is being changed, if any, and `request` what the owner last said of it."""
    if cell.kind in (Kind.TESTS, Kind.BEE, Kind.RULING):
        return []
    examples, honey = of_kinds(files, "example"), of_kinds(files, "honey")
    unchanged = {path: text for path, text in files.items() if released.get(path) == text}
    news = [text for path, text in examples.items() if path not in unchanged]
    matter = " ".join(
        [*cell.feedback, *cell.notes[-1:]] if cell.kind == Kind.REPAIR else [request, *news, *cell.feedback]
    )

    def ranked(*kinds: str, among: Files = files) -> list[str]:
        return _least_relevant_first(of_kinds(among, *kinds), matter)

    settled = ranked("example", among=unchanged)
    screen = f"bees/{app.config.get('screen')}/bee.js"
    match cell.kind:
        case Kind.PLAN:
            return _outlined(ranked("example")) + _absent(ranked("example"))
        case Kind.SPLIT:
            return _outlined(ranked("example"))
        case Kind.DESIGN if cell.reads is not None:
            lent = [path for path in ranked("honey", "contract") if path not in (*cell.reads, *cell.draft)]
            return _outlined(path for path in lent if path in honey) + _absent(lent) + _outlined(ranked("honey"))
        case Kind.DESIGN:
            # An Architect who is changing a design has its own files as samples.
            samples = ["## How an app works", "## The plan", "## Contracts"] if honey else []
            stored = [f"honey/{name}.json" for name in app.collections.values()]
            cuts = _absent([*settled, *samples]) + _outlined(path for path in ranked("honey") if path not in stored)
            return cuts + _outlined([*ranked("dance", "contract"), *stored]) + _absent(ranked("example"))
        case Kind.SCREEN:
            cuts = _outlined([*honey, *ranked("dance")]) + _absent([*_hidden_from_screen(app), "## How an app works"])
            cuts += _absent([*settled, *of_kinds(files, "seed")]) + _outlined(ranked("contract"))
            # A screen's card is nearly always full, and screens fail most.
            cuts += _absent([MEMORIES])
            spare = (
                ["## Examples", "## Bees", "# Skill: ui-design", *ranked("contract", "dance")]
                if screen in files
                else []
            )
            return cuts + _absent([*spare, *ranked("example")])
        case Kind.REPAIR if not cell.feedback:
            # The live app failed on the server, at a step that the report names.
            others = [path for path in ranked("bee", "contract", "dance") if _name(path) not in matter]
            unseen = [*examples, screen, *of_kinds(files, "seed", "style", "language"), "## Examples", "## The screen"]
            return _absent([*unseen, *others]) + _outlined(ranked("honey"))
        case Kind.REPAIR:
            titles = {f"examples/{name}.json": each["title"] for name, each in app.all("example").items()}
            passing = [path for path in examples if f"“{titles.get(path)}”" not in matter]
            dances, types = ranked("dance"), ranked("honey")
            cuts = _absent([*of_kinds(files, "seed", "language"), *passing, "## How an app works"])
            cuts += _outlined([*types, *ranked("contract")]) + _absent(path for path in ranked("bee") if path != screen)
            cuts += _absent(["## Bees", *ranked("contract")]) + _outlined(dances[:-2])
            cuts += _absent(["## Examples", "plan.json", *_hidden_from_screen(app), *dances[:-2], *types[:-4]])
            # A file that cannot be written rightly without its part of the format goes before that part does.
            return cuts + _absent([*dances[-2:], "## Dances", "## The screen", *ranked("example")[:-1]])
        case Kind.REVIEW:
            cuts = _outlined(honey) + _absent(ranked("tests", "properties", "bee", among=unchanged))
            cuts += _outlined(ranked("dance", "contract", among=unchanged)) + _absent(ranked("honey", among=unchanged))
            cuts += _absent([screen, *ranked("properties"), *ranked("tests"), *honey])
            return cuts + _outlined(ranked("dance"))
    return []
