"""The parts of the live state that the audit works out again from the entries alone."""

from collections.abc import Iterable
from pkgutil import resolve_name
from typing import NamedTuple, Protocol
from uuid import UUID

from apps.audit.entries import SITE, Entry, Finding
from apps.formats.files import Json


class Replay(Protocol):
    """One is made, with no arguments, for each chain.

    Entries and state come from a server that nobody trusts. A replay may raise LookupError, TypeError, ValueError,
    AttributeError or ArithmeticError on one of the wrong shape, and the audit names that as a finding.

    A project's may also have `cross(site)`, which is given the site's replay of the same name if that is at hand, and
    `reverify(work)`, for each piece of its section's `work`. Both give findings. Any may have `notes()`.

    Rows too large to hold are an iterator in the live state. `streams` then has, under the same name, a function that
    takes each page of them before `compare`, and gives findings.
    """

    kinds: frozenset[str]
    """Those that it is given. Each must be public in `readers.py`."""

    def fold(self, entry: Entry) -> Iterable[Finding]:
        """Takes the next entry, which has a body."""

    def compare(self, live: Json) -> Iterable[Finding]:
        """Takes its section of the live state, after the last entry."""


class Section(NamedTuple):
    """Both parts are named and not imported, because they live in packages above this one."""

    name: str
    replay: str
    """A `Replay` class, which imports no Django."""
    live: str
    """A function from the chain's id to a JSON object that anyone who may see the chain may read.

    It is called inside one snapshot of the database, with the project, or for the site all projects, in scope.
    """
    work: str = ""
    """A function that gives what `--reverify` runs again, for a reader who is given files. It takes `is_owner`."""


OF_A_PROJECT: list[Section] = [
    Section("cells", "apps.audit.cells:Cells", "apps.evidence.state:cells"),
    Section("releases", "apps.audit.releases:Releases", "apps.evidence.state:releases"),
    Section("nectar", "apps.merit.replays:ProjectBooks", "apps.nectar.statements:of_project"),
    Section("draws", "apps.chance.replays:Draws", "apps.draws.evidence:draws"),
    Section("signatures", "apps.identity.replays:Signatures", "apps.identity.evidence:signatures"),
    Section("guards", "apps.trust.replays:Guarding", "apps.guards.evidence:of_project", "apps.guards.evidence:work"),
    Section("receipts", "apps.audit.receipts:Receipts", "apps.receipts.evidence:receipts"),
]
OF_THE_SITE: list[Section] = [
    Section("nectar", "apps.merit.replays:SiteBooks", "apps.nectar.statements:of_site"),
    Section("keys", "apps.identity.replays:Keys", "apps.identity.evidence:keys"),
    Section("guards", "apps.trust.histories:Histories", "apps.guards.evidence:of_site"),
]


def sections_of(chain: UUID) -> list[Section]:
    return OF_THE_SITE if chain == SITE else OF_A_PROJECT


def replays_for(chain: UUID) -> dict[str, Replay]:
    return {section.name: resolve_name(section.replay)() for section in sections_of(chain)}
