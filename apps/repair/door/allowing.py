"""The repositories in which the person lets an agent start and staff runs."""

from pathlib import Path

from apps.client.home import Home

_FILE = "repairing-agents"


def allowed_root(home: Home, folder: Path) -> Path | None:
    """The allowed repository that holds the folder. A repository inside an allowed one must be allowed itself."""
    folder = folder.resolve()
    root = next((each for each in (folder, *folder.parents) if (each / ".git").exists()), None)
    return root if root and str(root) in home.read(_FILE, []) else None


def set_allowed(home: Home, root: Path, *, is_allowed: bool) -> None:
    name = str(root.resolve())
    with home.changing(_FILE, []) as roots:
        roots[:] = [each for each in roots if each != name] + [name] * is_allowed
