"""Holds an export to the rules: the keys, the seal, each chain and its anchor, and whatever the auditor knew before."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import partial
from uuid import UUID

from apps.audit import links
from apps.audit.anchors import Head, root_from
from apps.audit.chains import ChainCheck, fact_of, has_its_body, is_as_signed, keys_in, two_histories
from apps.audit.clones import CloneCheck
from apps.audit.entries import SITE, Finding
from apps.audit.exports import MOST_RELEASES, in_order, statement
from apps.audit.readers import Readers
from apps.audit.receipts import Receipts
from apps.audit.releases import Releases
from apps.audit.report import Part, Report, plain
from apps.formats.files import Json, Unusable, digest
from apps.git.repository import Repository
from apps.wording import _


@dataclass
class History:
    """What an export proves that the site once signed."""

    fingerprint: str = ""
    sealed: int = 0
    hashes: dict[UUID, dict[int, str]] = field(default_factory=lambda: defaultdict(dict))
    slugs: dict[UUID, str] = field(default_factory=dict)
    projects: list[ChainCheck] = field(default_factory=list)


def sealed_root(keys: links.Keys, seal: Json) -> str:
    """The root of the anchors, if the seal and its entry are the site's own. Otherwise nothing."""
    link = seal["entry"]
    if is_as_signed(keys, SITE, link) and has_its_body(link) and keys.sealed(link["hash"], seal["signature"]):
        return fact_of(link, links.ANCHORED, "root")
    return ""


def _forged_keys() -> Finding:
    return Finding("keys.forged", _("The site's first entry, which announces its keys, was changed."))


class Auditor:
    """It takes one export. Raises Unusable for what is not one.

    An export holds one chain, and is sealed and signed as it is made. Records that come straight from a database
    `are_stored`: they hold any number of chains, unsigned, and the newest may not be sealed yet.
    """

    def __init__(
        self,
        *,
        key: str = "",
        since: History | None = None,
        reverify: bool = False,
        are_stored: bool = False,
        clone: Repository | None = None,
    ) -> None:
        self._clone = clone
        self._pin, self._since, self._reverify, self._are_stored = key, since or History(), reverify, are_stored
        self._report = Report()
        self._kept: History | None = None
        self._root = ""
        self._seal: Json = None
        self._site: dict[int, str] = {}
        self._deleted: set[str] = set()
        self._sites_check: ChainCheck | None = None

    def audit(self, records: Iterable[Json]) -> Report:
        steps = {
            "opening": self._open,
            "chain": self._begin_chain,
            "entry": self._take_entry,
            "work": self._take_work,
            "rows": self._take_rows,
            "state": self._end_chain,
            "files": self._take_files,
            "end": self._end,
        }
        for record in in_order(records):
            steps[record["is"]](record)
        self._compare_projects()
        if self._reverify:
            self._note_unverified()
        return self._report

    def remember(self, records: Iterable[Json]) -> History:
        """For a later audit to be held to."""
        self._kept = kept = History()
        if any(each.code in ("keys.forged", "export.changed") for each in self.audit(records).findings):
            raise Unusable(_("The earlier export is not as its site signed it, so it proves nothing. Use another."))
        kept.fingerprint, kept.sealed = self._keys.fingerprint, self._sealed
        kept.hashes[SITE] |= self._site
        kept.slugs = {UUID(part.chain): part.slug for part in self._report.chains}
        return kept

    @property
    def _sealed(self) -> int:
        return int(self._seal["entry"]["number"]) if self._root else 0

    def _open(self, opening: Json) -> None:
        report, founding, self._seal = self._report, opening["founding"], opening["seal"]
        self._reader = Readers(opening["reader"])
        self._keys = keys = keys_in(founding)
        report.reader, report.fingerprint = self._reader.value, keys.fingerprint
        if founding["number"] == 1 and is_as_signed(keys, SITE, founding) and has_its_body(founding):
            self._site[1] = founding["hash"]
        else:
            report.whole.find(_forged_keys())
        if self._pin and self._pin != keys.fingerprint:
            report.whole.find(Finding("keys.unpinned", _("The site's keys are not the ones that were expected.")))
        if self._since.fingerprint not in ("", keys.fingerprint):
            report.whole.find(Finding("keys.changed", _("The site's keys are not those of the earlier export.")))
            self._since = History()
        self._check_seal()
        # A chain with no anchor may only be new, so it takes the root of all of them to show that one was removed.
        if self._are_stored and self._root not in ("", opening["anchors"]):
            report.whole.find(Finding("anchor.forged", _("The stored anchors are not the ones that were sealed.")))

    def _check_seal(self) -> None:
        whole = self._report.whole
        self._root = sealed_root(self._keys, self._seal) if self._seal else ""
        if self._root:
            self._site[self._sealed] = self._seal["entry"]["hash"]
            self._report.sealed_at = plain(self._seal["entry"]["at"])
        elif self._seal:
            whole.find(Finding("seal.forged", _("The seal is forged, or the entry that it seals was changed.")))
        elif not self._are_stored:
            whole.find(Finding("seal.missing", _("The export has no seal.")))
        if self._sealed < self._since.sealed:
            whole.find(Finding("seal.older", _("The site's history was cut: the earlier export has a later seal.")))
        known = self._since.hashes[SITE]
        whole.find(*(two_histories(at) for at, found in self._site.items() if known.get(at, found) != found))

    def _begin_chain(self, record: Json) -> None:
        if self._report.chains and not self._are_stored:
            raise Unusable(_("The export holds more than one chain. Download it again."))
        chain = UUID(record["chain"])
        part = Part(record["chain"], "" if chain == SITE else plain(record["slug"]) or record["chain"])
        self._report.chains.append(part)
        self._check = ChainCheck(part, self._keys, self._reader, self._since.hashes[chain])
        self._given: set[int] = set()
        self._rows: dict[str, dict[str, list[Json]]] = defaultdict(dict)
        self._anchor = self._anchor_of(chain, record["anchor"])

    def _anchor_of(self, chain: UUID, anchor: Json) -> Head | None:
        """The head that the seal vouches for."""
        if not self._root:
            return None
        if chain == SITE:
            return Head(SITE, self._sealed, self._site[self._sealed])
        if anchor is None:
            if not self._are_stored:
                self._check.part.find(Finding("anchor.missing", _("This project is not anchored in the site's chain.")))
            return None
        head = Head(chain, anchor["number"], anchor["hash"])
        if root_from(self._keys.fingerprint, head, anchor["blind"], anchor["path"]) == self._root:
            return head
        self._check.part.find(Finding("anchor.forged", _("This project's anchor is not the one that was sealed.")))
        return None

    def _take_entry(self, link: Json) -> None:
        check, number = self._check, link["number"]
        if not check.take(link):
            return
        if self._kept:
            self._kept.hashes[check.chain][number] = link["hash"]
        if self._anchor and number == self._anchor.number:
            if link["hash"] == self._anchor.hash:
                check.part.sealed = number
            else:
                said = _("The history was rewritten: entry %(number)s is not the one that was sealed.", number=number)
                check.part.find(Finding("history.rewritten", said, number))
        if check.chain == SITE:
            self._take_site_entry(link)

    def _take_site_entry(self, link: Json) -> None:
        number, part = link["number"], self._check.part
        if number == 1 and self._site.get(1, link["hash"]) != link["hash"]:
            part.find(_forged_keys())
        if (deleted := fact_of(link, "project.deleted", "project")) and has_its_body(link):
            self._deleted.add(deleted)
        # An anchor and its seal are written together.
        if number > self._sealed and (self._root or not self._seal) and fact_of(link, links.ANCHORED, "root"):
            part.find(Finding("seal.missing", _("The seal of entry %(number)s is missing.", number=number), number))

    def _take_work(self, record: Json) -> None:
        if self._reverify:
            self._check.reverify(record["section"], record["work"])

    def _cross(self, check: ChainCheck) -> None:
        """The site's chain must be the later of the two, so it comes first in a database, or after `--since`."""
        if check.chain == SITE:
            self._sites_check = check
            for earlier in self._since.projects:
                earlier.part = self._report.whole
                earlier.cross(check)
        elif self._sites_check:
            check.cross(self._sites_check)
        elif self._kept:
            self._kept.projects.append(check)

    def _take_rows(self, record: Json) -> None:
        section, name, rows = record["section"], record["name"], record["rows"]
        if take := getattr(self._check.replays.get(section), "streams", {}).get(name):
            self._check.require(section, partial(take, rows))
        else:
            self._rows[section].setdefault(name, []).extend(rows)

    def _end_chain(self, state: Json) -> None:
        check = self._check
        if self._anchor and self._anchor.number > check.last:
            said = _(
                "The history was cut: it ends at entry %(last)s, and entry %(sealed)s was sealed.",
                last=check.last,
                sealed=self._anchor.number,
            )
            check.part.find(Finding("history.cut", said, check.last + 1))
        self._cross(check)
        sections = state["sections"].items()
        check.finish({name: rest | self._rows[name] if type(rest) is dict else rest for name, rest in sections})
        if isinstance(releases := check.replays.get("releases"), Releases):
            check.part.published = sorted(releases.published)
        if self._clone:
            if not isinstance(receipts := check.replays.get("receipts"), Receipts):
                raise Unusable(_("--clone is for one project. Give its address, or an export of it."))
            check.require("receipts", CloneCheck(self._clone, receipts, check.part).findings)

    def _take_files(self, record: Json) -> None:
        part, release, releases = self._check.part, record["release"], self._check.replays.get("releases")
        if not isinstance(releases, Releases) or release in self._given or len(self._given) == MOST_RELEASES:
            raise Unusable(_("The export holds files that do not belong in it. Download it again."))
        self._given.add(release)
        if faults := list(releases.compare_files(release, digest(record["files"]))):
            part.find(*faults)
        elif self._reverify and release in releases.published:
            # The gate takes longer to load than most audits take to run.
            from apps.audit.reverifying import reverify

            reverify(part, release, record["files"])

    def _end(self, record: Json) -> None:
        if not self._keys.signed(statement(record["digest"]), record["signature"]):
            self._report.whole.find(Finding("export.changed", _("The export was changed after the site signed it.")))

    def _compare_projects(self) -> None:
        here, whole = {UUID(part.chain): part.slug for part in self._report.chains}, self._report.whole
        for chain, slug in self._since.slugs.items():
            if chain in here:
                continue
            if str(chain) in self._deleted:
                whole.note(_("The project “%(slug)s”, which the earlier export holds, was deleted.", slug=slug))
            elif slug in here.values():
                said = _("There are two histories: the other export has another chain for “%(slug)s”.", slug=slug)
                whole.find(Finding("history.forked", said))
            elif self._are_stored:
                said = _("The project “%(slug)s”, which the earlier export holds, is gone.", slug=slug)
                whole.find(Finding("chain.missing", said))
            elif chain == SITE or SITE in here:
                whole.note(_("The two exports are of different chains, so only the site's entries were compared."))
            else:
                raise Unusable(_("The earlier export is of another project, “%(slug)s”. Use another.", slug=slug))

    def _note_unverified(self) -> None:
        for part in self._report.chains:
            if left := sorted(set(part.published) - set(part.reverified)):
                said = _(
                    "These published releases were not run again, because their files were not given: %(releases)s.",
                    releases=", ".join(map(str, left)),
                )
                part.note(said)
