"""Starts `git` or `gh` so that it waits for no keyboard, and looks only at the folder that it is given."""

import os
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path

from apps.git.errors import GitError
from apps.wording import _

SECONDS = 300

# Inside a hook these are set, and would point every command at another repository or index.
LOCATORS = frozenset(
    {"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY", "GIT_NAMESPACE", "GH_REPO"}
)
_SETTINGS = {
    "GIT_TERMINAL_PROMPT": "0",
    "GH_PROMPT_DISABLED": "1",
    # Without this `git status` rewrites the person's index.
    "GIT_OPTIONAL_LOCKS": "0",
    # A replacement would let one object be read under another's hash.
    "GIT_NO_REPLACE_OBJECTS": "1",
    "NO_COLOR": "1",
}


def run(
    argv: Sequence[str], folder: Path, *, given: bytes = b"", env: Mapping[str, str] | None = None
) -> subprocess.CompletedProcess[bytes]:
    inherited = {name: value for name, value in os.environ.items() if name not in LOCATORS}
    try:
        return subprocess.run(
            argv,
            cwd=folder,
            input=given,
            env={**inherited, **_SETTINGS, **(env or {})},
            capture_output=True,
            timeout=SECONDS,
            check=False,
        )
    except subprocess.TimeoutExpired:
        message = _("%(program)s did not finish in %(n)d seconds. Try again.", program=argv[0], n=SECONDS)
        raise GitError(message) from None
    except (OSError, ValueError) as error:
        raise GitError(_("%(program)s could not be started: %(cause)s", program=argv[0], cause=error)) from None


def complaint(done: subprocess.CompletedProcess[bytes]) -> str:
    """What a program said as it failed, on one line."""
    lines = (done.stderr or done.stdout).decode(errors="replace").splitlines()
    return " ".join(" ".join(line for line in lines if not line.startswith("hint:")).split())[:500]
