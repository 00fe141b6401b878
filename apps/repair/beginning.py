"""Opens a run, and puts one away. What a run is begun with is in its journal, so a resume needs no options."""

import secrets
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path

from filelock import Timeout

from apps.client.home import Home
from apps.deliberation.journal import END, Entry
from apps.formats.files import text_of
from apps.formats.text import encodable
from apps.git.paths import SUBMODULE
from apps.git.repository import Repository
from apps.repair.folder import NAME, CannotRun, Folder
from apps.repair.rules.repair import Repair
from apps.repair.secrets import is_secret_file, masked
from apps.repair.setup import DETACHED, SETUP, Limits, Setup, kept_under
from apps.repair.tray import PERSON
from apps.repair.workshop.checkouts import Checkouts
from apps.wording import _, english

ROUNDS = 3
MOST_SOURCES, MOST_SOURCE_BYTES = 10, 200_000


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def repository_at(folder: Path) -> Repository:
    """Raises `GitError` or `CannotRun` if no run can be kept there."""
    repository = Repository.at(folder)
    if not (repository.root / ".git").exists():
        raise CannotRun(_("%(folder)s has no working tree. Go to a clone of it, and try again.", folder=folder))
    # A journal that came with the repository would be a stranger's orders.
    path = repository.root / NAME
    if path.is_symlink() or path.is_file() or repository.text("ls-files", "--", f":(icase){NAME}"):
        message = _("Waggle keeps its runs in .swarm, but this repository has its own. Rename that, and try again.")
        raise CannotRun(message)
    return repository


@contextmanager
def holding(folder: Folder) -> Iterator[None]:
    folder.make()
    try:
        held = folder.lock().acquire(timeout=1)
    except Timeout:
        raise CannotRun(_("A run is already going on here. See it with “waggle repair --status”.")) from None
    with held:
        yield


def begin(
    repository: Repository,
    home: Home,
    goal: str,
    *,
    sources: Sequence[Path] = (),
    rounds: int = ROUNDS,
    limits: Limits | None = None,
    author: str = PERSON,
) -> Repair:
    """Writes the start of a journal, for a `Driver` to take up. An earlier run must have ended."""
    base, branch = repository.resolve(), repository.current_branch() or DETACHED
    repository.identity()
    run = f"{datetime.now():%Y%m%d}-{secrets.token_hex(2)}"
    repair = Repair.open(masked(encodable(goal)), run, rounds=rounds, author=author, clock=now)
    notes = tuple(_remarks(repository, base))
    setup = Setup(base=base, branch=branch, sources=_read(sources), notes=notes, limits=limits or Limits())
    repair.note(SETUP, **setup.model_dump(mode="json"))
    with holding(folder := Folder(repository.root)):
        if (earlier := folder.journal()) and not any(entry.kind == END for entry in earlier):
            message = _(
                "An unfinished run is here: “%(goal)s”. Go on with “waggle repair”, or put it away with "
                "“waggle repair --discard”.",
                goal=earlier[0].text[:100],
            )
            raise CannotRun(message)
        if earlier:
            _put_away(repository, home, earlier)
        folder.clear_tray()
        folder.rewrite(repair.journal)
    return repair


def discard(repository: Repository, home: Home) -> Path:
    """Gives the folder that its journal has moved to. Its branches stay."""
    if not (folder := Folder(repository.root)).journal_file.exists():
        raise CannotRun(_("There is no run here to discard."))
    with holding(folder):
        try:
            journal = folder.journal()
        except CannotRun:
            journal = []
        return _put_away(repository, home, journal)


def _put_away(repository: Repository, home: Home, journal: list[Entry]) -> Path:
    Checkouts(repository, home).clear()
    if journal:
        repository.release(kept_under(journal[0].data["run"]))
    return Folder(repository.root).archive()


def _remarks(repository: Repository, base: str) -> Iterator[str]:
    if changed := repository.uncommitted():
        yield english(
            "You have changes that are not committed (%(paths)s). They are left as they are, and the run works from "
            "the last commit, %(commit)s.",
            paths=", ".join([*changed[:3], *(["…"] if changed[3:] else [])]),
            commit=base[:10],
        )
    if any(entry.mode == SUBMODULE for entry in repository.tree(base).values()):
        yield english("This repository has submodules. The run neither reads them nor checks them out.")


def _read(sources: Sequence[Path]) -> dict[str, str]:
    if len(sources) > MOST_SOURCES:
        raise CannotRun(_("A run takes at most %(n)d sources. Join some into one file.", n=MOST_SOURCES))
    texts: dict[str, str] = {}
    for path in sources:
        if is_secret_file(path.name):
            raise CannotRun(
                _("%(path)s looks like a file of secrets, and models would read it. Leave it out.", path=path)
            )
        with path.open("rb") as file:
            content = file.read(MOST_SOURCE_BYTES + 1)
        text = text_of(content, "replace")
        if len(content) > MOST_SOURCE_BYTES or "\0" in text:
            raise CannotRun(_("%(path)s is not a text of up to 200 KB. Give only the part that matters.", path=path))
        if "\ufffd" in text:
            raise CannotRun(_("%(path)s has letters that are not UTF-8. Save it again as UTF-8.", path=path))
        name = encodable(path.name)
        texts[f"{len(texts) + 1}-{name}" if name in texts else name] = masked(text)
    return texts
