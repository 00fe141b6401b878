"""Proposes commands from a repository's own files. Nothing is run to find them, and no model has a say."""

import json
import os
import re
import shutil
from collections.abc import Callable, Collection, Mapping
from pathlib import Path

from apps.git.repository import Repository
from apps.repair.approvals import CHECKS, ONE_TEST
from apps.repair.workshop.surroundings import virtual_environment

Commands = dict[str, tuple[str, ...]]
_Reader = Callable[[str], str]

_NAMES = {"build": ("build",), "tests": ("test", "tests"), "lint": ("lint",), "types": ("typecheck", "types")}
_CARGO: Commands = {
    "build": ("cargo", "build"),
    "tests": ("cargo", "test", "--no-fail-fast"),
    ONE_TEST: ("cargo", "test", "--test", "{name}"),
}
_GO: Commands = {
    "build": ("go", "build", "./..."),
    "tests": ("go", "test", "./..."),
    "lint": ("go", "vet", "./..."),
    ONE_TEST: ("go", "test", "./{folder}"),
}


def propose(repository: Repository, commit: str) -> Commands:
    """For the one language that has most files. A Makefile stands in where that gives no tests."""
    paths = repository.tree(commit)

    def read(path: str) -> str:
        return (repository.read(commit, path) or b"").decode(errors="replace") if path in paths else ""

    offers: dict[tuple[str, ...], Commands] = {
        (".py",): _python(repository.root, read),
        (".js", ".mjs", ".cjs", ".jsx", ".ts", ".tsx"): _node(read),
        (".rs",): _CARGO if "Cargo.toml" in paths else {},
        (".go",): _GO if "go.mod" in paths else {},
    }
    counts = {ends: sum(path.endswith(ends) for path in paths) for ends in offers if offers[ends]}
    most = max(counts, key=counts.__getitem__)
    found = offers[most] if counts[most] else {}
    return in_order(
        found if "tests" in found else _named(("make",), re.findall(r"^(\w+):", read("Makefile"), re.M)) | found
    )


def in_order(commands: Mapping[str, tuple[str, ...]]) -> Commands:
    return {name: commands[name] for name in (*CHECKS, ONE_TEST) if commands.get(name)}


def one_test_from(tests: tuple[str, ...], root: Path) -> tuple[str, ...]:
    """For a runner that is known to take a file. It loses the places that it was told to look in."""
    for at, word in enumerate(tests):
        if Path(word).name in ("pytest", "jest", "vitest", "mocha", "--test"):
            rest = tests[at + 1 :]
            before = (word, *rest)
            kept = [
                each
                for earlier, each in zip(before, rest, strict=False)
                if earlier in ("-c", "--config", "--ignore") or not (root / each).exists()
            ]
            return (*tests[: at + 1], *kept, "{file}")
        if word == "unittest":
            return (*tests[: at + 1], "{file}")
    return ()


def _python(root: Path, read: _Reader) -> Commands:
    venv = virtual_environment(root)

    def has(tool: str) -> bool:
        return bool(shutil.which(tool, path=venv and venv / "bin"))

    python = os.path.relpath(venv, root) if venv and venv.is_relative_to(root) else venv
    module = (f"{python}/bin/python" if python else "python3", "-m")
    settings = "\n".join(map(read, ("pyproject.toml", "setup.cfg", "tox.ini", "pytest.ini")))
    runner = "pytest" if has("pytest") or "pytest" in settings else "unittest"
    start = module if venv or not has("pytest") else ()
    found: Commands = {"tests": (*start, runner), ONE_TEST: (*start, runner, "{file}")}
    if runner == "unittest" and (root / "tests").is_dir() and not (root / "tests" / "__init__.py").exists():
        found["tests"] += ("discover", "tests")
    start = module if venv else ()
    if has("ruff") and ("[tool.ruff" in settings or read("ruff.toml") or read(".ruff.toml")):
        found["lint"] = (*start, "ruff", "check", "--no-fix", "--output-format=concise")
    elif has("flake8") and ("[flake8]" in settings or read(".flake8")):
        found["lint"] = (*start, "flake8")
    if has("mypy") and re.search(r"\[(tool\.)?mypy\]", settings := settings + read("mypy.ini")):
        names_files = re.search(r"mypy\][^\[]*?^(files|packages) *=", settings, re.M)
        found["types"] = (*start, "mypy", *(() if names_files else ("src" if (root / "src").is_dir() else ".",)))
    return found


def _node(read: _Reader) -> Commands:
    try:
        scripts = dict(json.loads(read("package.json")).get("scripts", {}))
    except (ValueError, TypeError, AttributeError):
        return {}
    test = str(scripts.get("test", ""))
    if "no test specified" in test:
        del scripts["test"]
    runners = {"vitest": ("vitest", "run"), "jest": ("jest", "--runTestsByPath"), "mocha": ("mocha",)}
    runner = next(
        (("npx", "--no", "--", *words) for name, words in runners.items() if name in test), ("node", "--test")
    )
    return {**_named(("npm", "run"), scripts), ONE_TEST: (*runner, "{file}")}


def _named(runner: tuple[str, ...], offered: Collection[str]) -> Commands:
    return {check: (*runner, name) for check, names in _NAMES.items() for name in reversed(names) if name in offered}
