"""One door for every want. Each may be carried out twice, and several at once."""

import threading

from apps.git.errors import UnsafePath
from apps.repair.approvals import CHECKS, Approval
from apps.repair.folder import Folder
from apps.repair.rules import wants
from apps.repair.rules.wants import AnyWant, Ran, Reproduce, Surveyed, Value
from apps.repair.secrets import MASK, masked
from apps.repair.setup import Setup, kept_under
from apps.repair.workshop.checking import Checks
from apps.repair.workshop.checkouts import Checkouts
from apps.repair.workshop.fixing import Fixes
from apps.repair.workshop.reading import Reader
from apps.repair.workshop.shipping import Shipping


class Workshop:
    def __init__(
        self, checkouts: Checkouts, run: str, setup: Setup, approval: Approval, stopping: threading.Event
    ) -> None:
        repository = checkouts.repository
        self._setup, self._approval, self._folder = setup, approval, Folder(repository.root)
        self._reader = Reader(repository)
        self._fixes = Fixes(repository, self._reader, kept_under(run))
        self._checks = Checks(checkouts, approval, setup.base, stopping)
        self._shipping = Shipping(repository, setup, self._reader, self._fixes, self._checks, push=approval.push)

    def carry_out(self, want: AnyWant) -> Value:
        """Raises `GitError` or `OSError` when the machine is at fault, and not the work."""
        match want:
            case wants.Survey():
                return self._survey()
            case wants.Read():
                return self._reader.read(want)
            case wants.Search():
                return self._reader.search(want)
            case wants.Check():
                return self._checks.check(want.commit)
            case wants.Reproduce():
                return self._reproduce(want)
            case wants.Apply():
                return self._fixes.apply(want)
            case wants.Combine():
                return self._fixes.combine(want)
            case wants.Inspect():
                return self._shipping.inspect(want)
            case wants.Ship():
                return self._shipping.ship(want)
        raise TypeError(f"Only a person answers a {want.want}.")

    def _survey(self) -> Surveyed:
        setup, learnings = self._setup, self._folder.path / "learnings.md"
        return Surveyed(
            base=setup.base,
            branch=setup.branch,
            files=self._reader.sizes(setup.base),
            checks={name: masked(shown) for name, shown in self._approval.shown.items() if name in CHECKS},
            learnings=masked(learnings.read_text("utf-8", "replace")) if learnings.is_file() else "",
            sources=setup.sources,
            notes=setup.notes,
        )

    def _reproduce(self, want: Reproduce) -> Ran:
        try:
            self._fixes.check_target(want.commit, want.path)
        except UnsafePath as error:
            return Ran(status="broken", output=str(error))
        if MASK in want.content:
            return Ran(status="broken", output="It holds what looks like a secret. Use a short, plainly false value.")
        return self._checks.reproduce(want)
