"""A Scout's split of a feature, and whether it covers that feature's examples."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from apps.formats.app import App
from apps.formats.examples import checks_something, example_faults
from apps.formats.files import Files, Json, Problem
from apps.wording import _

SPLIT = "split.json"

# The names of inherited examples may begin with a digit, since each carries the path of the feature that brought it.
_NEW_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_-]{0,49}")


@dataclass(frozen=True)
class Parent:
    """What the gate must know of the feature that is being split."""

    examples: Files
    is_library: bool
    is_root: bool

    @property
    def kind(self) -> str:
        """Of the files that hold its examples."""
        return "call" if self.is_library else "example"

    def path_of(self, name: str) -> str:
        return f"{self.kind}s/{name}.json"


def split_problems(answer: App, parent: Parent) -> Iterator[Problem]:
    split, inherited = answer.all("split")[SPLIT], App.parse(parent.examples).all(parent.kind)
    sent = answer.all(parent.kind)
    for name in answer.all("example" if parent.is_library else "call"):
        yield Problem(SPLIT, _("Write the example “%(name)s” as %(path)s.", name=name, path=parent.path_of(name)))
    for name, example in sent.items():
        causes = _changes(example, inherited[name]) if name in inherited else _faults(name, example, parent)
        yield from (Problem(parent.path_of(name), cause) for cause in causes)
    if parent.is_root and not {"name", "summary"} <= split.keys():
        yield Problem(SPLIT, _("Give the whole project a “name” and a “summary”."))
    if split["features"]:
        yield from (Problem(SPLIT, cause) for cause in _gaps(split["features"], inherited, sent, parent))
    elif parent.is_library and not inherited | sent:
        yield Problem("calls/", _("There is no example, so nothing would test the library. Write at least one."))


def _changes(sent: Json, inherited: Json) -> Iterator[str]:
    if sent != inherited:
        yield _("This example is inherited, and cannot be changed. Send it again exactly as the card has it.")


def _faults(name: str, example: Json, parent: Parent) -> Iterator[str]:
    if not _NEW_NAME.fullmatch(name):
        yield _("Name it with a letter and then up to 49 letters, digits and dashes. Remove it under this name.")
    if parent.is_library:
        if len(example.keys() & {"output", "like", "error"}) != 1:
            yield _("It needs exactly one of “output”, “like” and “error”.")
        return
    yield from example_faults(example)
    if not checks_something(example):
        yield _("The example checks nothing. Add a step such as “sees”.")


def _gaps(features: list[Json], inherited: Json, sent: Json, parent: Parent) -> Iterator[str]:
    if len(features) == 1:
        yield _("A split has at least two features. If this one is small enough, leave “features” empty.")
    known, given = inherited | sent, Counter(name for feature in features for name in feature["examples"])
    for name in (name for name in inherited if name not in given):
        yield _("No feature has the inherited example “%(name)s”. Add it to the “examples” of one.", name=name)
    for name in (name for name in sent if name not in given and name not in inherited):
        yield _(
            "No feature has the example “%(name)s”. Add it to the “examples” of one, or remove it by sending "
            '%(path)s holding just {"delete": true}.',
            name=name,
            path=parent.path_of(name),
        )
    for name, times in given.items():
        if name not in known:
            yield _("There is no example “%(name)s”. Write %(path)s.", name=name, path=parent.path_of(name))
        elif times > 1:
            yield _("The example “%(name)s” is listed more than once. Give it to just one feature.", name=name)
    builders = defaultdict(set)
    for number, feature in enumerate(features if parent.is_library else []):
        for name in known.keys() & feature["examples"]:
            builders[known[name]["bee"]].add(number)
    for bee in sorted(bee for bee, numbers in builders.items() if len(numbers) > 1):
        yield _("A Bee belongs to one feature. Give all the examples of %(bee)s to the same one.", bee=bee)
