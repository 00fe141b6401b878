"""The site's own code as a wheel, for volunteers to install. A checkout and an installation give the same one.

Anyone may download it, so it holds only listed files, of the kinds that Waggle is made of. Git lists a checkout's.
Anything else goes by `LIST`, since a source archive, or a wheel that was built from one, may hold an operator's files.
"""

import hashlib
import io
import re
import shutil
import subprocess
import tomllib
import zipfile
from base64 import urlsafe_b64encode
from functools import cache, cached_property
from importlib import metadata
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from django.conf import settings

_PARTS = ("apps", "config", "templates", "static", "locale", "docs/format.md", "docs/capabilities")
# Not config/deploy, where an operator writes their own settings.
_KINDS = {".css", ".html", ".js", ".json", ".md", ".mo", ".png", ".po", ".py", ".svg", ".txt", ".wasm", ".wat"}
LIST = Path(__file__).with_name("files.txt")


class _Facts(NamedTuple):
    version: str
    python: str
    requires: list[str]
    scripts: dict[str, str]


class Wheel:
    def __init__(self, root: Path) -> None:
        facts = _of_checkout(root) if (root / "manage.py").exists() else _of_installation(root)
        self.name, self._info = f"waggle-{facts.version}-py3-none-any.whl", f"waggle-{facts.version}.dist-info"
        paths = tracked(root) or LIST.read_text("utf-8").splitlines()
        self._files = {path: (root / path).read_bytes() for path in sorted(paths) if is_own(root, path)}
        self._files |= {f"{self._info}/{name}": text.encode() for name, text in _descriptions(facts).items()}
        rows = [f"{path},sha256={_hash(content)},{len(content)}\n" for path, content in self._files.items()]
        record = self._files[f"{self._info}/RECORD"] = "".join([*rows, f"{self._info}/RECORD,,\n"]).encode()
        self.digest = hashlib.sha256(record).hexdigest()[:12]
        """It is in the address, since installers keep what they have fetched, and the version seldom changes."""

    @cached_property
    def content(self) -> bytes:
        with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
            for path, content in self._files.items():
                member = zipfile.ZipInfo(path)
                member.create_system, member.external_attr = 3, 0o100644 << 16
                archive.writestr(member, content, zipfile.ZIP_DEFLATED)
        return buffer.getvalue()


@cache
def own_wheel() -> Wheel:
    return Wheel(settings.BASE_DIR)


def _of_checkout(root: Path) -> _Facts:
    project = tomllib.loads((root / "pyproject.toml").read_text("utf-8"))["project"]
    extras = project["optional-dependencies"].items()
    requires = [*project["dependencies"], *(f"{each}; extra == '{name}'" for name, needs in extras for each in needs)]
    return _Facts(project["version"], project["requires-python"], requires, project["scripts"])


def tracked(root: Path) -> list[str]:
    if not ((root / ".git").exists() and (git := shutil.which("git"))):
        return []
    # A service often runs as another user than the checkout's owner, for whom git would list nothing.
    words = [git, "-c", f"safe.directory={root.resolve().as_posix()}", "ls-files", "-z"]
    return subprocess.run(words, cwd=root, capture_output=True).stdout.decode().split("\0")[:-1]


def _of_installation(root: Path) -> _Facts:
    package = next(iter(metadata.distributions(name="waggle", path=[str(root)])))
    scripts = {each.name: each.value for each in package.entry_points.select(group="console_scripts")}
    return _Facts(package.version, package.metadata["Requires-Python"], package.requires or [], scripts)


def is_own(root: Path, name: str) -> bool:
    path = PurePosixPath(name)
    return (
        any(map(path.is_relative_to, _PARTS))
        and (path.suffix in _KINDS or path.name.endswith("LICENSE"))
        and not any(part.startswith(".") for part in path.parts)
        and (root / path).is_file()
        and not (root / path).is_symlink()
    )


def _descriptions(facts: _Facts) -> dict[str, str]:
    about = f"Metadata-Version: 2.1\nName: waggle\nVersion: {facts.version}\nRequires-Python: {facts.python}\n"
    extras = {name for each in facts.requires for name in re.findall(r"extra == '(.+)'", each)}
    about += "".join(f"Provides-Extra: {name}\n" for name in sorted(extras))
    scripts = "".join(f"{name} = {target}\n" for name, target in sorted(facts.scripts.items()))
    return {
        "METADATA": about + "".join(f"Requires-Dist: {each}\n" for each in sorted(facts.requires)),
        "WHEEL": "Wheel-Version: 1.0\nGenerator: waggle\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        "entry_points.txt": f"[console_scripts]\n{scripts}",
    }


def _hash(content: bytes) -> str:
    return urlsafe_b64encode(hashlib.sha256(content).digest()).decode().rstrip("=")
