"""Runs the approved commands, each time in a new checkout."""

import threading
from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from apps.git.repository import Repository
from apps.repair.approvals import CHECKS, ONE_TEST, Approval
from apps.repair.rules.wants import Checked, Ran, Reproduce
from apps.repair.workshop import outcomes, processes
from apps.repair.workshop.checkouts import Checkouts
from apps.repair.workshop.processes import Finished
from apps.repair.workshop.surroundings import environment


class _Usual(NamedTuple):
    """What the checks do at the base."""

    written: set[str]
    failing: set[str]


class Checks:
    def __init__(self, checkouts: Checkouts, approval: Approval, base: str, stopping: threading.Event) -> None:
        self._checkouts, self._approval, self._base, self._stopping = checkouts, approval, base, stopping
        self._usual: _Usual | None = None
        # A suite may take a fixed port or database.
        self._one_suite = threading.RLock()

    def check(self, commit: str) -> Checked:
        runs, written = self._run_all(commit)
        return Checked(runs={name: self._unless_it_strayed(ran, written[name]) for name, ran in runs.items()})

    def reproduce(self, want: Reproduce) -> Ran:
        """The path must be known to be safe."""
        commands, path = self._approval.commands, PurePosixPath(want.path)
        # The rules choose the path, and it becomes part of one argument, never an option or a command.
        words = commands.get(ONE_TEST) or commands.get("tests", ())
        argv = [
            word.replace("{file}", str(path)).replace("{folder}", str(path.parent)).replace("{name}", path.stem)
            for word in words
        ]
        if not argv:
            return Ran(status="broken", output="No command that runs tests is approved.")
        is_wider = not any("{file}" in word or "{name}" in word for word in words)
        with self._one_suite if is_wider else nullcontext(), self._checkouts.of(want.commit) as checkout:
            file, content = checkout.root / path, want.content.encode(errors="replace")
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(content)
            ran = outcomes.of_tests(self._run(argv, checkout.root), self._approval.seconds, is_one_file=True)
            written = _changed(checkout) - {want.path}
            if not file.is_file() or file.read_bytes() != content:
                written.add(want.path)
        # A command that cannot be told the file runs other tests too. Their old failures are not this file's.
        if is_wider and ran.status == "failed" and ran.failing and set(ran.failing) <= self._at_base().failing:
            ran = Ran(status="passed", output=f"Only tests that failed before any change fail.\n{ran.output}")
        return self._unless_it_strayed(ran, written, "broken")

    def _at_base(self) -> _Usual:
        with self._one_suite:
            if self._usual is None:
                self._run_all(self._base)
            assert self._usual
            return self._usual

    def _run_all(self, commit: str) -> tuple[dict[str, Ran], dict[str, set[str]]]:
        runs, written, seen = {}, {}, set[str]()
        with self._one_suite, self._checkouts.of(commit) as checkout:
            for name in CHECKS:
                if argv := self._approval.commands.get(name):
                    read = outcomes.of_tests if name == "tests" else outcomes.of_tool
                    runs[name] = read(self._run(argv, checkout.root), self._approval.seconds)
                    written[name] = _changed(checkout) - seen
                    seen |= written[name]
            if commit == self._base:
                self._usual = _Usual(seen, set(runs["tests"].failing if "tests" in runs else ()))
        return runs, written

    def _unless_it_strayed(self, ran: Ran, written: set[str], status: str = "failed") -> Ran:
        """Code that rewrites the repository as it runs has not tested the commit. What the base rewrites is usual."""
        if not written or not (stray := sorted(written - self._at_base().written)):
            return ran
        output = f"{ran.output}\nRefused: running it changed {', '.join(stray)}. Code may not rewrite the repository."
        failing = (*ran.failing, *(f"changed {path}" for path in stray))
        return ran.model_copy(update={"status": status, "output": output, "failing": failing})

    def _run(self, argv: Sequence[str], folder: Path) -> Finished:
        root, program = self._checkouts.repository.root, argv[0]
        if "/" in program and not (folder / program).exists():
            program = str(root / program)
        variables = environment(root, folder, self._approval.variables)
        code, output = processes.run([program, *argv[1:]], folder, variables, self._approval.seconds, self._stopping)
        # Names must be the same in every checkout, and a card has no need of the person's folders.
        for place, short in ((f"{folder}/", ""), (str(folder), "."), (f"{root}/", ""), (f"{Path.home()}/", "~/")):
            output = output.replace(place, short) if len(place) > 2 else output
        return Finished(code, output)


def _changed(checkout: Repository) -> set[str]:
    return set(checkout.uncommitted(untracked=False))
