"""Compares finished work with the world outside the run, and hands it over. Whatever fails here is a line to read.

The remote is contacted only if the person chose to push.
"""

from collections.abc import Iterator
from contextlib import suppress

from apps.git.errors import GitError, NoRemote
from apps.git.pulls import Pulls
from apps.git.remote import Remote
from apps.git.repository import Repository
from apps.repair.rules.wants import Branch, Inspect, Inspected, Ship, Shipped
from apps.repair.secrets import is_secret_file
from apps.repair.setup import DETACHED, Setup
from apps.repair.workshop.checking import Checks
from apps.repair.workshop.fixing import Conflict, Fixes
from apps.repair.workshop.reading import Reader
from apps.wording import english


class Shipping:
    def __init__(
        self, repository: Repository, setup: Setup, reader: Reader, fixes: Fixes, checks: Checks, *, push: bool
    ) -> None:
        self._repository, self._setup, self._push = repository, setup, push
        self._reader, self._fixes, self._checks = reader, fixes, checks

    def inspect(self, want: Inspect) -> Inspected:
        notes: list[str] = []
        conflicts: list[str] = []
        collisions: list[str] = []
        tips = [
            self._repository.branch(self._setup.branch),
            self._repository.find(f"{self._setup.branch}@{{upstream}}"),
        ]
        # Shipping meets the same trouble, and reports it.
        with suppress(GitError):
            if self._push:
                tips[1] = (remote := Remote.of(self._repository)).fetch(self._setup.branch)
                collisions = list(_collisions(Pulls(remote), want.paths))
        for tip in dict.fromkeys(filter(None, tips)):
            if not self._repository.is_ancestor(tip, want.base):
                try:
                    conflicts += (clashes := self._repository.try_merge(tip, want.commit).conflicts)
                    notes.append(self._moved(want, tip, clashes))
                except (GitError, Conflict) as error:
                    notes.append(
                        english(
                            "%(branch)s has moved, and could not be compared. %(cause)s",
                            branch=self._setup.branch,
                            cause=error,
                        )
                    )
        return Inspected(
            secrets=tuple(self._new_secrets(want)),
            conflicts=tuple(dict.fromkeys(conflicts)),
            collisions=tuple(collisions),
            notes=tuple(notes),
        )

    def _moved(self, want: Inspect, tip: str, clashes: list[str]) -> str:
        words = {"branch": self._setup.branch, "commit": tip[:10]}
        if clashes:
            return english("%(branch)s has moved on, to %(commit)s.", **words)
        after = self._checks.check(self._fixes.pick(want.base, want.commit, tip, "Trial")).runs
        if not (failed := [name for name, ran in after.items() if ran.status != "passed"]):
            return english(
                "%(branch)s has moved on, to %(commit)s. The fixes apply to it, and the checks pass.",
                **words,
            )
        return english(
            "%(branch)s has moved on, to %(commit)s. The fixes apply to it, but these checks do not "
            "pass there: %(checks)s. Look at them before you merge.",
            checks=", ".join(failed),
            **words,
        )

    def _new_secrets(self, want: Inspect) -> Iterator[str]:
        """In any commit, since one that a later commit removes would still be pushed."""
        places = set()
        for commit in self._repository.between(want.base, want.commit):
            for path, entry in self._repository.changes(f"{commit}^", commit).items():
                added = self._reader.secrets(commit, path) - self._reader.secrets(want.base, path)
                if entry and (added or is_secret_file(path)):
                    places.add(path)
        yield from sorted(places)

    def ship(self, want: Ship) -> Shipped:
        for branch in want.branches:
            self._repository.set_branch(branch.name, branch.commit)
        pushed: list[str] = []
        opened: dict[str, str] = {}
        try:
            remote = Remote.of(self._repository)
            if held := self._why_not_push(remote):
                return Shipped(notes=(held, _how_to_push(remote, want.branches)))
            for branch in want.branches:
                remote.push(branch.commit, branch.name)
                pushed.append(branch.name)
            for branch in want.branches:
                opened[branch.name] = Pulls(remote).open(branch.name, branch.onto, branch.title, branch.body).url
        except NoRemote:
            return Shipped(
                notes=(english("This repository has no remote, so the branches are only on this computer."),)
            )
        except GitError as error:
            left = tuple(branch for branch in want.branches if branch.name not in pushed)
            notes = (str(error), _how_to_push(remote, left)) if left else (str(error),)
            return Shipped(pushed=tuple(pushed), pull_requests=opened, notes=notes)
        return Shipped(pushed=tuple(pushed), pull_requests=opened)

    def _why_not_push(self, remote: Remote) -> str:
        branch = self._setup.branch
        if not self._push:
            return english("Nothing was pushed, as you chose.")
        if branch == DETACHED:
            return english("Nothing was pushed, because the run did not begin on a branch.")
        if not (tip := remote.fetch(branch)) or not self._repository.is_ancestor(self._setup.base, tip):
            return english(
                "Nothing was pushed, because that would also publish commits of %(branch)s that you have not pushed.",
                branch=branch,
            )
        return ""


def _collisions(pulls: Pulls, paths: tuple[str, ...]) -> Iterator[str]:
    for pull in pulls.all_open():
        if shared := [path for path in pull.files if path in paths]:
            yield english("%(url)s also changes %(paths)s.", url=pull.url, paths=", ".join(shared))


def _how_to_push(remote: Remote, branches: tuple[Branch, ...]) -> str:
    names = " ".join(branch.name for branch in branches)
    return english("To share the work, run: git push %(remote)s %(names)s", remote=remote.name, names=names)
