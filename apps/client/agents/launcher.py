"""The command by which an agent starts `waggle mcp`, from any folder, and after this terminal has closed."""

import json
import os
import shutil
import subprocess
import sys
from importlib import metadata
from pathlib import Path
from typing import NamedTuple

from apps.client.agents.notation import Entry
from apps.client.home import Home
from apps.client.replies import one_line
from apps.signing.keyring import Unusable
from apps.wording import _

# An agent starts it in any project, whose folder or PYTHONPATH may have an `apps` of its own.
ARGUMENTS = ["-EP", "-m", "apps.cli", "mcp"]


class Installation(NamedTuple):
    python: Path
    command: tuple[str, ...] = ()
    """What must be run first, to make it."""


def lasting() -> Installation:
    """This one, unless it is in a cache, as that of `uvx` is. Raises Unusable."""
    if not any((folder / "CACHEDIR.TAG").exists() for folder in Path(sys.prefix).resolve().parents):
        return Installation(Path(sys.executable))
    uv, source = os.environ.get("UV") or shutil.which("uv"), _source(metadata.distribution("waggle"))
    if not uv or not source:
        raise Unusable(_("This copy of Waggle is temporary. Install it first, with “uv tool install” or pipx."))
    tool = Path(_run(uv, "tool", "dir")).absolute() / "waggle"
    python = tool / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    folders = [str(each) for each in tool.glob("**/site-packages")]
    if python.exists() and source in map(_source, metadata.distributions(name="waggle", path=folders)):
        return Installation(python)
    return Installation(python, (uv, "tool", "install", source))


def install(installation: Installation) -> None:
    _run(*installation.command)


def entry_for(home: Home, installation: Installation) -> Entry:
    """It names the home, since an agent may pass on little of the environment."""
    env = {"WAGGLE_HOME": str(home.folder.absolute())}
    if home.keyring.folder != home.folder / "keys":
        env["WAGGLE_KEYS"] = str(home.keyring.folder.absolute())
    return {"command": str(installation.python), "args": ARGUMENTS, "env": env}


def _source(package: metadata.Distribution) -> str:
    """Where it was installed from (PEP 610). By its name alone, an index would give someone else's package."""
    match json.loads(package.read_text("direct_url.json") or "null"):
        case {"url": url, "vcs_info": {"vcs": system, "commit_id": commit}}:
            return f"{system}+{url}@{commit}"
        case {"url": str(url)}:
            return url
    return ""


def _run(*words: str) -> str:
    done = subprocess.run(words, capture_output=True, encoding="utf-8", errors="replace", stdin=subprocess.DEVNULL)
    if done.returncode:
        message = _(
            "Waggle could not be installed: %(cause)s. Correct that, and run this again.",
            cause=one_line(" ".join(done.stderr.split())[-300:]),
        )
        raise Unusable(message)
    return done.stdout.strip()
