"""An Architect takes a Bee from BeeHub by writing `{"reuse": "<its name there>"}` as its contract.

A draft keeps that line. It is replaced by the real contract and types for the gate, and again when it is accepted.
"""

from collections.abc import Iterator, Mapping

from apps.formats.app import App
from apps.formats.checks import honey_problems
from apps.formats.evolution import Type
from apps.formats.files import Files, Json, of_kinds, parse_json
from apps.formats.text import legible
from apps.wording import english

Offers = Mapping[str, Files]
"""By a Bee's name in BeeHub, its contract and its types."""

MOST_TAKEN = 50


def _lines(files: Files) -> Iterator[tuple[str, Json]]:
    for path, text in of_kinds(files, "contract").items():
        try:
            content = parse_json(text) if "reuse" in text else None
        except ValueError:
            continue
        if isinstance(content, dict) and "reuse" in content:
            yield path, content


def wanted_in(files: Files) -> dict[str, str]:
    """By the path of its contract, the name in BeeHub of each Bee that these files take."""
    return {path: str(content["reuse"]).strip() for path, content in _lines(files)}


def clashing(offer: Files, files: Files) -> list[str]:
    """The paths of the offer's types that `files` have too, for other values. An illegal type is left to the gate."""
    types = of_kinds(offer, "honey")
    theirs, ours = App.parse(types), App.parse(types | of_kinds(files, "plan", "dance", "honey"))
    if ours.problems or any(honey_problems(ours)):
        return []
    names = (name for name in theirs.all("honey") if not Type(name, theirs.schemas).is_same(Type(name, ours.schemas)))
    return [f"honey/{name}.json" for name in names]


def lacking(offer: Files, files: Files) -> dict[str, str]:
    """The offer's types that `files` do not have."""
    return {path: text for path, text in of_kinds(offer, "honey").items() if path not in files}


def with_reused(files: Files, offers: Offers) -> tuple[dict[str, str], list[str]]:
    """The design with the contracts and types of the Bees that it takes, and what stands in the way of any."""
    whole, problems, lines = dict(files), list[str](), dict(_lines(files))
    if len(lines) > MOST_TAKEN:
        return whole, [english("A design may take at most %(most)s Bees from BeeHub at once.", most=MOST_TAKEN)]
    screen = App.parse(of_kinds(files, "app")).config.get("screen")
    for path, name in wanted_in(files).items():
        words = {"path": path, "name": name[:160]}
        if len(lines[path]) > 1:
            said = english(
                "%(path)s: A Bee from BeeHub is taken as it is. Write only “reuse”, or leave it out.", **words
            )
        elif name not in offers:
            said = english(
                "%(path)s: BeeHub does not offer “%(name)s” now. Copy its name exactly from the card, or write a "
                "contract of your own.",
                **words,
            )
        elif path == f"bees/{screen}/contract.json":
            said = english("%(path)s: That is the screen's name. Take the Bee under another.", **words)
        elif clashes := clashing(offers[name], whole):
            said = english(
                "%(path)s: %(name)s brings its own %(types)s, and this design has another type of that name. To use "
                'the Bee\'s type, send that file holding just {"delete":true}, and give yours another name if you '
                "still need it. If two reused Bees disagree on it, write a contract of your own for one of them.",
                types=", ".join(clashes),
                **words,
            )
        else:
            (contract,) = of_kinds(offers[name], "contract").values()
            whole |= lacking(offers[name], whole) | {path: contract}
            continue
        problems.append(legible(said))
    return whole, problems
