"""Makes a fresh checkout runnable with what the person has installed, and sees that it imports its own code."""

import os
import re
import shutil
from collections.abc import Iterable, Iterator
from fnmatch import fnmatch
from pathlib import Path

from apps.git.repository import Repository

_PASSED_ON = re.compile(
    r"PATH|HOME|USER|LOGNAME|SHELL|LANG|LC_\w+|TZ|TMPDIR|XDG_(CACHE|CONFIG|DATA)_HOME|(DY)?LD_LIBRARY_PATH|SDKROOT"
    r"|CONDA_PREFIX|PYENV_(ROOT|VERSION)|NVM_DIR|JAVA_HOME|GO(ROOT|PATH|CACHE|MODCACHE|FLAGS)|(CARGO|RUSTUP)_HOME"
)
_SETTINGS = {
    "CI": "true",
    "NO_COLOR": "1",
    "PYTHONUNBUFFERED": "1",
    # Whatever the repository's own options, every test runs and each failure is named.
    "PYTEST_ADDOPTS": "-rfE --verbosity=0 --tb=short --color=no --maxfail=0 --continue-on-collection-errors",
    # `uv run` would otherwise install the checkout into the person's environment.
    "UV_NO_SYNC": "1",
}
_GENERATED = ("*version*.py", "*.so", "*.pyd", "*.mo")


def virtual_environment(root: Path) -> Path | None:
    """The repository's own, or else the one that is active."""
    folders = [root / ".venv", root / "venv", root / "env", *map(Path, filter(None, [os.environ.get("VIRTUAL_ENV")]))]
    return next((folder for folder in folders if (folder / "pyvenv.cfg").is_file()), None)


def environment(root: Path, checkout: Path, variables: Iterable[str] = ()) -> dict[str, str]:
    given = {name: value for name, value in os.environ.items() if _PASSED_ON.fullmatch(name) or name in variables}
    # An editable install points at the person's working tree, and PYTHONPATH is searched before it.
    paths = [*map(str, _import_roots(root, checkout)), *filter(None, [given.get("PYTHONPATH")])]
    made = {**_SETTINGS, **given, "PYTHONPATH": os.pathsep.join(dict.fromkeys(paths))}
    if venv := virtual_environment(root):
        made["PATH"] = os.pathsep.join([str(venv / "bin"), made.get("PATH", os.defpath)])
        made["VIRTUAL_ENV"] = made["UV_PROJECT_ENVIRONMENT"] = str(venv)
    return made


def _import_roots(root: Path, checkout: Path) -> Iterator[Path]:
    if (checkout / "src").is_dir() and not (checkout / "src" / "__init__.py").exists():
        yield checkout / "src"
    if venv := virtual_environment(root):
        for file in sorted(venv.glob("lib/python*/site-packages/*.pth")):
            for path in map(Path, file.read_text(errors="replace").splitlines()):
                if path.is_absolute() and path.resolve().is_relative_to(root):
                    yield checkout / path.resolve().relative_to(root)
    yield checkout


def furnish(repository: Repository, checkout: Path) -> None:
    """Adds what installing made and git ignores: Node's packages, and Python's versions, extensions and catalogues."""
    listed = repository.output("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
    for name in {*map(os.fsdecode, filter(None, listed.split(b"\0"))), "node_modules/"}:
        theirs, ours = repository.root / name, checkout / name
        if os.path.lexists(ours) or not ours.parent.is_dir() or not ours.resolve().is_relative_to(checkout):
            continue
        if theirs.name == "node_modules" and theirs.is_dir():
            _link_packages(theirs, ours, repository.root, checkout)
        elif theirs.is_file() and any(fnmatch(ours.name, each) for each in _GENERATED):
            shutil.copy(theirs, ours)


def _link_packages(theirs: Path, ours: Path, root: Path, checkout: Path) -> None:
    """One link each, so that caches are written here, and a workspace's own packages are the checkout's."""
    ours.mkdir()
    for package in theirs.iterdir():
        target = package.resolve()
        if package.name.startswith("@") and package.is_dir():
            _link_packages(package, ours / package.name, root, checkout)
        elif target.is_relative_to(root) and "node_modules" not in target.relative_to(root).parts:
            (ours / package.name).symlink_to(checkout / target.relative_to(root))
        elif package.name == ".bin" or not package.name.startswith("."):
            (ours / package.name).symlink_to(package)
