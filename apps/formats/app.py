"""An app, parsed. Each file in it has the right shape; whether they agree with each other is for the checks."""

import re
from dataclasses import dataclass, field

from apps.formats.files import Files, Json, Problem, classify, parse_json
from apps.formats.honey import BUILT_IN
from apps.formats.shapes import SHAPES, misfits
from apps.wording import _

Step = dict[str, Json]


@dataclass
class App:
    """Any part may be absent: a library has no plan, and an app being built has no Bees yet."""

    parts: dict[str, dict[str, Json]] = field(default_factory=dict)
    """Content by kind of file, then by name."""
    problems: list[Problem] = field(default_factory=list)

    @classmethod
    def parse(cls, files: Files) -> "App":
        app = cls()
        for path, text in sorted(files.items()):
            app.problems += [Problem(path, cause) for cause in app._add(path, text)]
        return app

    def _add(self, path: str, text: str) -> list[str]:
        found = classify(path)
        if found is None:
            return [_("An app has no file of this name. Rename it to one of the format's paths, or remove it.")]
        kind, name = found
        content: Json = text
        if kind in SHAPES:
            try:
                content = parse_json(text)
            except ValueError as error:
                return [_("This is not valid JSON: %(cause)s. Correct it there.", cause=error)]
            if causes := list(misfits(kind, content)):
                return causes
        self.parts.setdefault(kind, {})[name] = content
        return []

    def all(self, kind: str) -> dict[str, Json]:
        return self.parts.get(kind, {})

    @property
    def plan(self) -> dict[str, Json]:
        return dict(self.all("plan").get("plan.json", {}))

    @property
    def config(self) -> dict[str, Json]:
        return dict(self.all("app").get("app.json", {}))

    @property
    def is_library(self) -> bool:
        return bool(self.parts) and self.parts.keys() <= {"honey", "contract", "tests", "properties", "bee", "language"}

    @property
    def schemas(self) -> dict[str, Json]:
        return {name: honey["schema"] for name, honey in self.all("honey").items()} | BUILT_IN

    @property
    def collections(self) -> dict[str, str]:
        return dict(self.config.get("collections", {}))

    @property
    def dances(self) -> dict[str, Json]:
        return self.all("dance")

    @property
    def contracts(self) -> dict[str, Json]:
        """The screen has no contract, even if a file gives it one."""
        return {name: each for name, each in self.all("contract").items() if name != self.config.get("screen")}


def side_of(dance: Json) -> str:
    return str(dance.get("runsOn", "server"))


def awaited(step: Step) -> list[str]:
    types = step.get("triggeredBy", [])
    return [types] if isinstance(types, str) else list(types)


def successors(step: Step) -> list[str]:
    """The steps that may follow when this one succeeds."""
    target = step.get("onSuccess")
    if isinstance(target, dict):
        return [*target["cases"].values(), *([target["otherwise"]] if "otherwise" in target else [])]
    return [] if target is None else [target]


def is_system_honey(name: str) -> bool:
    return bool(re.fullmatch(r"__\w+__", name))
