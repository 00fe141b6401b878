"""Makes one program of a suite of tests and all that it imports."""

import json
import re
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

from apps.formats.files import Files, Json
from apps.formats.pins import in_scope, is_module, is_suite
from apps.gate.modules.parsing import WHOLE, Import, Module
from apps.sandbox.guest import Guest
from apps.wording import english

_FRAME = re.compile(r"[( ](m\d+):(\d+):\d+")
_CONSOLE = "const console = { log() {}, info() {}, warn() {}, error() {}, debug() {} };"
_NOW = 1_767_225_600_000  # 2026-01-01


class Unloadable(Exception):
    """The text says which file, why, and what to do."""


class Unavailable(Unloadable):
    def __init__(self, message: str, path: str) -> None:
        super().__init__(message)
        self.path = path


@cache
def _harness() -> str:
    return Path(__file__).with_name("harness.js").read_text("utf-8")


class Program:
    """Raises Unloadable. Modules in `blank` are taken to export anything, as undefined, and to do nothing."""

    def __init__(self, suite: str, files: Files, blank: Sequence[str] = ()) -> None:
        self._files, self._blank = files, blank
        self.modules = {suite: Module(suite, files[suite])}
        for module in (todo := [self.modules[suite]]):
            for path in module.needs:
                if is_suite(path) or path not in self.modules:
                    self.modules[path] = self._module(path, module.path)
                    todo.append(self.modules[path])
        self._places = {path: place for place, path in enumerate(self.modules)}
        self._named = {f"m{place}": module for place, module in enumerate(self.modules.values())}
        self._require_loaded(Guest({"modules": {name: module.alone() for name, module in self._named.items()}}))
        self._table = [self._entry(module) for module in self.modules.values()]
        # Each is compiled apart. In one text, a module that the parser misread could write the code around it.
        sources = {
            name: f"{_CONSOLE}export default {module.as_function(is_in_a_cycle=self._is_in_a_cycle(module))}"
            for name, module in self._named.items()
        }
        self._guest = Guest({"modules": sources | {"harness": _harness()}})
        self._require_loaded(self._guest)

    def _module(self, path: str, importer: str) -> Module:
        if not is_suite(path) and (is_module(path) or path.endswith(".json")):
            if in_scope(path, self._blank):
                return Module(path, "")
            if (text := self._files.get(path)) is not None:
                return Module(path, text if is_module(path) else f"export default JSON.parse({json.dumps(text)});")
        message = english(
            "%(importer)s imports “%(path)s”, which is not there. The sandbox has no packages and nothing of Node's. "
            "Import only .js, .mjs and .json files of the card or of your answer, by their whole relative paths.",
            importer=importer,
            path=path.removeprefix("/"),
        )
        raise Unavailable(message, path)

    def _require_loaded(self, guest: Guest) -> None:
        for name, module in self._named.items():
            if name in guest.faults or not module.is_understood:
                words = {"path": module.path, "fault": guest.faults.get(name, "SyntaxError")}
                raise Unloadable(english("%(path)s cannot be loaded: %(fault)s. Write one valid ES module.", **words))

    def _beyond(self, first: Sequence[str], link: str) -> list[Module]:
        """The modules that these lead to, through `needs` or through `stars`."""
        found = list(dict.fromkeys(first))
        for path in found:
            found += dict.fromkeys(each for each in getattr(self.modules[path], link) if each not in found)
        return [self.modules[path] for path in found]

    def _is_in_a_cycle(self, module: Module) -> bool:
        return module in self._beyond(module.needs, "needs")

    def _origins(self, wanted: Import) -> set[tuple[int, int]]:
        """Each is a module's place and that of its variable, which is -1 for its namespace."""
        found, todo = set(), [wanted]
        for path, name in todo:
            module, further = self.modules[path], []
            if name == WHOLE:
                found.add((self._places[path], -1))
            elif name in module.own:
                found.add((self._places[path], list(module.own).index(name)))
            elif name in module.passed_on:
                further = [module.passed_on[name]]
            elif name != "default":
                further = [Import(each, name) for each in module.stars]
            todo += [each for each in further if each not in todo]
        return found

    def _origin(self, wanted: Import, importer: Module) -> tuple[int, int] | None:
        if len(origins := self._origins(wanted)) == 1:
            return origins.pop()
        if any(in_scope(each.path, self._blank) for each in self._beyond([wanted.path], "stars")) or (
            self._blank and wanted.name in self.modules[wanted.path].passed_on
        ):
            return None
        message = english(
            "%(importer)s imports “%(name)s” from %(path)s, which has no one export of that name. Correct one of them.",
            importer=importer.path,
            name=wanted.name,
            path=wanted.path,
        )
        raise Unloadable(message)

    def _namespace(self, module: Module) -> Iterator[tuple[str, tuple[int, int]]]:
        names = {name for each in self._beyond([module.path], "stars") for name in (*each.own, *each.passed_on)}
        for name in sorted(names):
            if len(origins := self._origins(Import(module.path, name))) == 1:
                yield name, origins.pop()

    def _entry(self, module: Module) -> Json:
        for each in module.passed_on.values():
            self._origin(each, module)
        return {
            "needs": [self._places[path] for path in module.needs],
            "imports": [self._origin(each, module) for each in module.imports.values()],
            "names": list(self._namespace(module)),
        }

    def _where(self, stack: str) -> str:
        """The innermost line that is not the harness's."""
        for name, line in _FRAME.findall(stack):
            if name in self._named:
                return f" ({self._named[name].path}, line {line})"
        return ""

    def run(self, test: str | None) -> Json:
        """With no test, it lists the suite. See harness.js. A `failure` says where it happened."""
        request: Json = {"module": "harness", "others": list(self._named), "values": [self._table, test]}
        reply = self._guest.call("callModule", now=_NOW, **request)
        if error := reply.get("error"):
            return {"failure": error.get("detail") or error["message"]}
        result = reply["value"]
        return {"failure": result["failure"] + self._where(result["stack"])} if "failure" in result else result
