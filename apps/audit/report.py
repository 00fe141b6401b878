"""What an audit found, what it saw, and what it could not see."""

from dataclasses import dataclass, field

from apps.audit.entries import Finding

MOST_FINDINGS = 100
_LONGEST = 400


def plain(text: str) -> str:
    """Sentences quote the export, which may hold anything. What is left can neither steer nor flood a terminal."""
    shown = "".join(each if each.isprintable() else "?" for each in text[:_LONGEST])
    return shown + "…" * (len(text) > _LONGEST)


@dataclass
class Part:
    """Of one chain or, with no `chain`, of the export as a whole."""

    chain: str = ""
    slug: str = ""
    """Empty for the site's own chain."""
    entries: int = 0
    sealed: int = 0
    """The last entry that the seal covers."""
    withheld: int = 0
    erased: int = 0
    replayed: list[str] = field(default_factory=list)
    published: list[int] = field(default_factory=list)
    reverified: list[int] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    more_findings: int = 0

    def find(self, *findings: Finding) -> None:
        for each in findings:
            if len(self.findings) < MOST_FINDINGS:
                self.findings.append(Finding(each.code, plain(each.sentence), each.number))
            else:
                self.more_findings += 1

    def note(self, sentence: str) -> None:
        self.notes.append(plain(sentence))


@dataclass
class Report:
    fingerprint: str = ""
    reader: str = ""
    sealed_at: str = ""
    whole: Part = field(default_factory=Part)
    chains: list[Part] = field(default_factory=list)

    @property
    def findings(self) -> list[Finding]:
        return [finding for part in (self.whole, *self.chains) for finding in part.findings]

    @property
    def holds(self) -> bool:
        return not self.findings
