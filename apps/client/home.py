"""The folder that holds a contributor's choices and unfinished work. Several processes may use it at once."""

import copy
import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import BaseFileLock, FileLock

from apps.disk import put
from apps.signing.keyring import Keyring, Unusable, usual_home
from apps.wording import _


class Home:
    def __init__(self, folder: Path | None = None) -> None:
        self.folder = folder or usual_home()
        self.keyring = Keyring(folder and folder / "keys")

    def path(self, name: str) -> Path:
        """A name may leave out `.json`."""
        return self.folder / (name if name.endswith(".json") else f"{name}.json")

    def read(self, name: str, default: Any) -> Any:
        """What the file holds must be of the default's type, unless that is None."""
        with self.using(path := self.path(name)):
            try:
                value = json.loads(path.read_bytes())
            except FileNotFoundError:
                return copy.deepcopy(default)
            except (ValueError, RecursionError):
                raise self.damaged(name) from None
        if default is not None and not isinstance(value, type(default)):
            raise self.damaged(name)
        return value

    def write(self, name: str, value: Any) -> None:
        self.put(self.path(name), json.dumps(value, indent=2) + "\n")

    @contextmanager
    def changing(self, name: str, default: Any) -> Iterator[Any]:
        """Change the value in place. Nothing is written if the block raises, or leaves it as it was."""
        with self.locked(self.path(name).name):
            value = self.read(name, default)
            before = copy.deepcopy(value)
            yield value
            if value != before:
                self.write(name, value)

    def put(self, path: Path, text: str) -> None:
        """In one step that outlasts a power cut. The file is private from its first byte."""
        with self.using(path):
            self.make(path.parent)
            put(path, text)

    def lock(self, name: str) -> BaseFileLock:
        """Any thread may release it, and the system does when its process ends."""
        with self.using(folder := self.folder / "locks"):
            self.make(folder)
        return FileLock(folder / f"{name}.lock", mode=0o600, thread_local=False)

    @contextmanager
    def locked(self, name: str) -> Iterator[None]:
        lock = self.lock(name)
        with self.using(Path(lock.lock_file)):
            lock.acquire()
        try:
            yield
        finally:
            lock.release()

    def make(self, folder: Path) -> None:
        for each in (self.folder, folder):
            each.mkdir(mode=0o700, parents=True, exist_ok=True)

    def damaged(self, name: str) -> Unusable:
        return Unusable(_("%(path)s is damaged. Correct it, or delete it to start it afresh.", path=self.path(name)))

    @staticmethod
    @contextmanager
    def using(path: Path) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            message = _(
                "%(path)s cannot be used: %(cause)s. Check its permissions, and that the disk has room.",
                path=path,
                cause=error.strerror,
            )
            raise Unusable(message) from None
