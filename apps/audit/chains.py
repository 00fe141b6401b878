"""Checks one chain, an entry at a time, and feeds its replays."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from datetime import datetime
from functools import partial
from itertools import islice
from uuid import UUID

from apps.audit import links
from apps.audit.entries import Entry, Finding
from apps.audit.exports import ERASED, WITHHELD
from apps.audit.readers import Readers, open_to, readers_of
from apps.audit.replays import replays_for
from apps.audit.report import Part
from apps.formats.files import Json
from apps.wording import _

# A replay may take long over each finding, and one is enough to fail.
_MOST_AT_ONCE = 1000
_MISSHAPEN = (LookupError, TypeError, ValueError, AttributeError, ArithmeticError, RecursionError)


def is_as_signed(keys: links.Keys, chain: UUID, link: Json) -> bool:
    fields = (link[name] for name in ("number", "at", "readers", "body_hash", "previous"))
    return bool(links.entry_hash(chain, *fields) == link["hash"]) and keys.signed(link["hash"], link["signature"])


def has_its_body(link: Json) -> bool:
    body = link["body"]
    return type(body) is dict and links.body_hash(body["salt"], body["kind"], body["text"]) == link["body_hash"]


def fact_of(link: Json, kind: str, name: str) -> str:
    """One text from the body of an entry that should be of this kind, or nothing."""
    try:
        fact = json.loads(link["body"]["text"])[name] if link["body"]["kind"] == kind else ""
    except _MISSHAPEN:
        return ""
    return fact if type(fact) is str and fact.isascii() else ""


def keys_in(founding: Json) -> links.Keys:
    return links.Keys(*(fact_of(founding, links.FOUNDED, name) for name in ("signing", "sealing")))


class ChainCheck:
    """`known` has hashes that certain entries must have, from an earlier export."""

    def __init__(self, part: Part, keys: links.Keys, reader: Readers, known: Mapping[int, str]) -> None:
        self.part, self.chain = part, UUID(part.chain)
        self.replays = replays_for(self.chain)
        self._keys, self._readable, self._known = keys, open_to(reader), known
        self._number, self._hash, self._has_forked = 0, links.START, False
        self.last = 0

    def take(self, link: Json) -> bool:
        """Whether the site's key signed it as it stands."""
        number, is_signed = link["number"], is_as_signed(self._keys, self.chain, link)
        self.part.entries += 1
        self.part.find(*self._faults_of_place(link))
        self._number, self._hash, self.last = number, link["hash"], max(number, self.last)
        if not is_signed:
            said = _("Entry %(number)s was changed after it was signed, or this site never signed it.", number=number)
            self.part.find(Finding("entry.changed", said, number))
            return False
        if self._known.get(number, link["hash"]) != link["hash"] and not self._has_forked:
            self._has_forked = True
            self.part.find(two_histories(number))
        self.part.find(*self._faults_of_body(link))
        return True

    def _faults_of_place(self, link: Json) -> Iterator[Finding]:
        number, expected = link["number"], self.last + 1
        if number == expected + 1:
            yield Finding("entry.missing", _("Entry %(number)s is missing from its place.", number=expected), expected)
        elif number > expected:
            said = _("Entries %(first)s to %(last)s are missing from their place.", first=expected, last=number - 1)
            yield Finding("entry.missing", said, expected)
        elif number < expected:
            yield Finding("entry.order", _("Entry %(number)s is out of order.", number=number), number)
        elif number == self._number + 1 and link["previous"] != self._hash:
            yield Finding("entry.link", _("Entry %(number)s does not follow the one before it.", number=number), number)

    def _faults_of_body(self, link: Json) -> Iterator[Finding]:
        number, body = link["number"], link["body"]
        if body in (WITHHELD, ERASED):
            self.part.withheld += body == WITHHELD
            self.part.erased += body == ERASED
            if link["readers"] == Readers.PUBLIC or (body == WITHHELD and link["readers"] in self._readable):
                said = _("The body of entry %(number)s is yours to read, and the site did not give it.", number=number)
                yield Finding("body.hidden", said, number)
        elif not has_its_body(link):
            yield Finding("body.changed", _("Entry %(number)s was changed in its kind or body.", number=number), number)
        elif readers_of(body["kind"]) == Readers.PUBLIC and link["readers"] != Readers.PUBLIC:
            said = _("Entry %(number)s should be public, and was signed as if it were not.", number=number)
            yield Finding("body.misfiled", said, number)
        else:
            self._replay(link)

    def _replay(self, link: Json) -> None:
        number, kind = link["number"], link["body"]["kind"]

        def findings() -> Iterator[Finding]:
            entry = Entry(
                self.chain, number, kind, datetime.fromisoformat(link["at"]), json.loads(link["body"]["text"])
            )
            for replay in interested:
                yield from replay.fold(entry)

        interested = [replay for replay in self.replays.values() if kind in replay.kinds]
        if interested and not self._survives(findings):
            said = _("Entry %(number)s does not say what an entry of its kind must.", number=number)
            self.part.find(Finding("body.misshapen", said, number))

    def _survives(self, findings: Callable[[], Iterable[Finding]]) -> bool:
        try:
            for each in islice(findings(), _MOST_AT_ONCE):
                self.part.find(each)
        except _MISSHAPEN:
            return False
        return True

    def cross(self, site: "ChainCheck") -> None:
        """Holds a project to what only the site's chain says."""
        for name, replay in sorted(self.replays.items()):
            theirs = site.replays.get(getattr(replay, "held_to", name))
            if theirs is not None and (cross := getattr(replay, "cross", None)):
                self.require(name, partial(cross, theirs))

    def reverify(self, name: str, work: Json) -> None:
        if reverify := getattr(self.replays.get(name), "reverify", None):
            self.require(name, partial(reverify, work))

    def require(self, name: str, findings: Callable[[], Iterable[Finding]]) -> None:
        if not self._survives(findings):
            self.part.find(_misshapen(name))

    def finish(self, sections: Json) -> None:
        if not self.last:
            self.part.find(Finding("chain.missing", _("Every entry is missing.")))
        elif (earlier := max(self._known, default=0)) > self.last:
            said = _(
                "The history was cut: it ends at entry %(last)s, and the earlier export goes on to %(earlier)s.",
                last=self.last,
                earlier=earlier,
            )
            self.part.find(Finding("history.cut", said, self.last + 1))
        for name, replay in self.replays.items():
            if name in sections and self._survives(partial(replay.compare, sections[name])):
                self.part.replayed.append(name)
                for sentence in getattr(replay, "notes", tuple)():
                    self.part.note(sentence)
            else:
                self.part.find(_misshapen(name))
        if unknown := sorted(sections.keys() - self.replays.keys()):
            self.part.note(_("This version of Waggle cannot check these: %(names)s.", names=", ".join(unknown)))


def _misshapen(name: str) -> Finding:
    said = _("The site did not give its “%(name)s” in a form that can be compared.", name=name)
    return Finding("state.misshapen", said)


def two_histories(number: int) -> Finding:
    said = _("There are two histories: the site signed another entry %(number)s for the other export.", number=number)
    return Finding("history.forked", said, number)
