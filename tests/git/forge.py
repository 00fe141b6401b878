"""A bare repository, clones of it and a fake `gh`, kept apart from this machine's own settings of git."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path


def git(folder, *arguments):
    return subprocess.run(["git", *arguments], cwd=folder, check=True, capture_output=True, text=True).stdout.strip()


def commit(folder, files, message="Change"):
    """As a person would. None deletes a file."""
    for name, text in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if text is None:
            path.unlink()
        else:
            path.write_bytes(text.encode() if isinstance(text, str) else text)
    git(folder, "add", "-A")
    git(folder, "commit", "-qm", message)
    return git(folder, "rev-parse", "HEAD")


def belongings(folder):
    """Whatever is the person's: files, index, HEAD, and every branch that is not Waggle's."""
    files = {
        str(path.relative_to(folder)): path.read_bytes()
        for path in folder.rglob("*")
        if path.is_file() and path.relative_to(folder).parts[0] not in (".git", ".swarm")
    }
    branches = [line for line in git(folder, "show-ref", "--heads").splitlines() if "heads/waggle/" not in line]
    return files, branches, [(folder / ".git" / name).read_bytes() for name in ("index", "HEAD", "config")]


class Forge:
    def __init__(self, folder, monkeypatch):
        self.folder, self.bare, self.programs = folder, folder / "origin.git", folder / "bin"
        self.monkeypatch = monkeypatch
        self.programs.mkdir(parents=True)
        (folder / "gitconfig").write_text(
            "[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n"
        )
        for name in [name for name in os.environ if name.startswith(("GIT_", "EMAIL"))]:
            monkeypatch.delenv(name)
        monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(folder / "gitconfig"))
        monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
        (self.programs / "git").symlink_to(shutil.which("git"))
        (self.programs / "gh").write_text(
            f"#!{sys.executable} -S\n{Path(__file__).with_name('fake_gh.py').read_text()}"
        )
        (self.programs / "gh").chmod(0o755)
        monkeypatch.setenv("PATH", f"{self.programs}{os.pathsep}{os.environ['PATH']}")
        git(folder, "init", "-q", "--bare", "--template=", str(self.bare))

    def clone(self, name="clone", files=None):
        """With `files`, it commits them and pushes main."""
        git(self.folder, "clone", "-q", "--template=", str(self.bare), name)
        if files:
            commit(self.folder / name, files, "Start")
            git(self.folder / name, "push", "-q", "origin", "main")
        return self.folder / name

    def remove_gh(self):
        (self.programs / "gh").unlink()
        folders = [each for each in os.environ["PATH"].split(os.pathsep) if not shutil.which("gh", path=each)]
        self.monkeypatch.setenv("PATH", os.pathsep.join(folders))

    @property
    def pulls(self):
        store = self.bare / "pulls.json"
        return json.loads(store.read_text()) if store.exists() else []

    def change_pull(self, number, **fields):
        """Such as `state="MERGED", mergeCommit={"oid": …}`."""
        pulls = self.pulls
        pulls[number - 1].update(fields)
        (self.bare / "pulls.json").write_text(json.dumps(pulls))
