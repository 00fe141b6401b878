"""Who may read an entry's kind and body. Everyone who may see a chain gets every entry's place, time and hashes."""

from enum import StrEnum


class Readers(StrEnum):
    """From the widest circle to the narrowest."""

    PUBLIC = "public"
    """Whoever may see the project. In the site's chain, anyone."""
    MEMBERS = "members"
    """Its owner, members and observers."""
    OWNER = "owner"
    SEALED = "sealed"
    """Nobody, short of reading the database."""


_CIRCLES = list(Readers)

_KINDS = {
    Readers.PUBLIC: [
        "site.founded",
        "heads.anchored",
        "project.created",
        "answer.submitted",
        *("answer.signed", "key.registered", "key.revoked"),
        "cell.checked",
        "cells.moved",
        "dispute.opened",
        "dispute.settled",
        "release.created",
        "release.live",
        *("plan.adopted", "owner.changed", "cells.inherited", "nectar.entered"),
        *("bee.reused", "bee.owned", "evolution.opened"),
        *("repository.set", "repository.proposed", "repository.verified"),
        *("commit.receipted", "commit.merged"),
        *("split.proposed", "split.adopted", "project.launched"),
        *("draws.begun", "work.drawn", "lease.expired", "lease.returned", "cell.escalated"),
        *("result.opened", "verdict.sealed", "result.settled", "seats.opened", "result.refuted", "guards.marked"),
        # Decisions that bear on other people's work. One made in private has its reason in `reason.kept`.
        *("split.approved", "split.refused", "split.undone", "project.paused", "project.resumed"),
        *("branch.boosted", "beacon.set", "guarding.set", "result.arbitrated"),
        *("beacon.heard", "reason.published"),
    ],
    Readers.MEMBERS: [
        "member.joined",
        "member.left",
        "reason.kept",
        *("skill.written", "skill.trial_begun", "skill.tried"),
    ],
    Readers.OWNER: [
        "project.copied",
        *("council.started", "council.ended", "council.allowed", "council.refused", "council.stopped"),
        "files.accepted",
        "note.removed",
        "memory.forgotten",
        # The app's data, and what the owner spends.
        *("record.added", "record.corrected", "record.removed", "records.imported", "records.exported"),
        *("records.undone", "records.forgotten"),
        *("app.exported", "app.restored", "autopilot.called", "autopilot.stopped", "autopilot.resealed"),
        *("key.saved", "key.forgotten", "key.resealed"),
        # Other decisions, since each holds a reason.
        *("plan.approved", "plan.corrected", "change.withdrawn", "cell.reopened", "dispute.ruled"),
        *("tests.accepted", "tests.returned", "examples.wanted", "example.written", "example.removed"),
        *("repair.wanted", "faults.dismissed", "independence.set", "inspection.retried", "feature.accepted"),
        *("skill.added", "skill.skipped", "skill.retried", "skill.adopted", "skill.declined", "skill.retired"),
        *("models.allowed", "bee.upgraded", "upgrade.declined", "evolution.stopped", "app.rated"),
        *("repository.approved", "repository.accepted", "repository.returned", "repository.dropped"),
        *("golden.kept", "golden.changed", "golden.upheld", "release.published", "release.undone"),
        *("autopilot.set_up", "autopilot.paused", "autopilot.resumed", "autopilot.removed"),
        *("invitation.made", "invitation.revoked", "role.set", "member.removed", "ownership.transferred"),
        *("listing.wanted", "listing.withdrawn", "listing.approved", "listing.refused"),
        *("project.taken_down", "project.put_back"),
    ],
    Readers.SEALED: [
        "project.deleted",
    ],
}
READERS = {kind: readers for readers, kinds in _KINDS.items() for kind in kinds}


def readers_of(kind: str) -> Readers:
    """A kind that nobody has thought about is shown to nobody."""
    return READERS.get(kind, Readers.SEALED)


def open_to(reader: Readers) -> list[Readers]:
    """The circles whose entries someone in this one may read."""
    return _CIRCLES[: _CIRCLES.index(reader) + 1]
