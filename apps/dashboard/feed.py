"""Tells the registry as sentences. A reader hears only the kinds that are listed here for their part in the project.

No sentence holds a reason, an amount, or anything from an app's data.
"""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any
from uuid import UUID

from django.db.models import BigIntegerField, Exists, OuterRef, Q, QuerySet
from django.utils.translation import gettext, ngettext
from django.utils.translation import gettext_lazy as _

from apps.accounts.models import User
from apps.cells.models import Cell, Role
from apps.formats.files import Json
from apps.governance.models import Decision
from apps.projects.access import TEAM, listed
from apps.projects.models import Membership, Project
from apps.registry.models import Entry
from apps.trust.records import Mark

_FOR_EVERYONE = {
    "project.created": _("%(who)s started the project."),
    "project.copied": _("%(who)s began from a copy of a public app."),
    "answer.submitted": _("%(who)s handed in an answer."),
    "cell.checked": _("Waggle checked a cell."),
    "dispute.opened": _("The Builder said that a test is wrong."),
    "dispute.settled": _("A dispute about a test was settled."),
    "dispute.ruled": _("%(who)s ruled on a test."),
    "plan.approved": _("%(who)s approved the plan."),
    "plan.corrected": _("%(who)s asked for a change."),
    "change.withdrawn": _("%(who)s withdrew a change."),
    "cell.reopened": _("%(who)s sent work back."),
    "tests.accepted": _("%(who)s accepted some tests as they are."),
    "tests.returned": _("%(who)s asked for better tests."),
    "examples.wanted": _("%(who)s asked for more examples."),
    "example.written": _("%(who)s wrote an example."),
    "example.removed": _("%(who)s removed an example."),
    "models.allowed": _("%(who)s chose which AIs may see cards."),
    "independence.set": _("%(who)s chose who may write tests and code."),
    "inspection.retried": _("%(who)s had the app checked again."),
    "release.created": _("A new version passed its checks."),
    "release.published": _("%(who)s published a version."),
    "release.undone": _("%(who)s went back to an earlier version."),
    "ownership.transferred": _("%(who)s handed the project on to %(whom)s."),
    "listing.approved": _("The project became public."),
    "project.launched": _("%(who)s launched the project, with its first split prepared."),
    "split.proposed": _("%(who)s proposed a split into features."),
    "split.approved": _("%(who)s approved a split."),
    "split.refused": _("%(who)s sent a split back."),
    "split.undone": _("%(who)s undid a split."),
    "feature.accepted": _("%(who)s went on to the next feature."),
    "bee.reused": _("A finished Bee was taken from BeeHub."),
    "bee.owned": _("A Bee from BeeHub has to change, and is now the project's own."),
    "bee.upgraded": _("%(who)s chose another version of a Bee from BeeHub."),
    "evolution.opened": _("One part is due a better version."),
    "cell.escalated": _("A cell now asks for a stronger AI."),
    "result.refuted": _("A Bee was shown to be wrong, and goes back to be corrected."),
    "result.arbitrated": _("%(who)s ruled where the guards could not."),
    "guarding.set": _("%(who)s chose how sure the guards must be."),
    "project.paused": _("%(who)s paused the project."),
    "project.resumed": _("%(who)s let the project go on."),
    "branch.boosted": _("%(who)s boosted a feature."),
    "beacon.set": _("%(who)s chose where draws come from."),
    "repository.set": _("%(who)s put the project on a repository."),
    "repository.proposed": _("%(who)s proposed a repository cell."),
    "repository.approved": _("%(who)s approved a repository cell."),
    "repository.accepted": _("%(who)s accepted files that no test has run."),
    "repository.returned": _("%(who)s sent unchecked files back."),
    "repository.dropped": _("%(who)s dropped a repository cell."),
    "repository.verified": _("A repository cell is verified, and ready to be committed."),
    "commit.receipted": _("%(who)s signed a receipt for a commit."),
    "commit.merged": _("%(who)s recorded that a commit was merged."),
}
_FOR_THE_TEAM = {
    "member.joined": _("%(who)s joined the project."),
    "skill.added": _("%(who)s uploaded a Skill."),
    "skill.written": _("%(who)s wrote a Skill that the plan needs."),
    "skill.skipped": _("%(who)s went on without a Skill."),
    "skill.tried": _("A Skill's trial has ended."),
    "skill.retried": _("%(who)s gave a Skill another trial."),
    "skill.adopted": _("%(who)s adopted a Skill."),
    "skill.declined": _("%(who)s declined a Skill."),
    "skill.retired": _("%(who)s stopped using a Skill."),
    "member.left": _("%(who)s left the project."),
    "member.removed": _("%(who)s removed %(whom)s from the project."),
    "role.set": _("%(who)s gave %(whom)s another role."),
    "repair.wanted": _("%(who)s asked for a repair."),
    "golden.kept": _("%(who)s approved what the preview did."),
    "golden.changed": _("%(who)s accepted a change to what was approved."),
    "golden.upheld": _("%(who)s refused a change to what was approved."),
    "listing.wanted": _("%(who)s asked to make the project public."),
    "listing.withdrawn": _("%(who)s made the project private."),
    "listing.refused": _("Whoever runs this site did not make the project public."),
    "project.taken_down": _("Whoever runs this site took the project down."),
    "project.put_back": _("Whoever runs this site put the project back."),
}
_FOR_THE_OWNER = {
    "invitation.made": _("%(who)s made an invitation."),
    "invitation.revoked": _("%(who)s revoked an invitation."),
    "faults.dismissed": _("%(who)s left a fault as it is."),
    "upgrade.declined": _("%(who)s kept the version of a Bee that the app has."),
    "evolution.stopped": _("%(who)s kept a part as it is."),
    "app.rated": _("%(who)s said whether it does what they wanted."),
    "record.added": _("%(who)s added a record."),
    "record.corrected": _("%(who)s corrected a record."),
    "record.removed": _("%(who)s removed a record."),
    "records.imported": _("%(who)s imported records."),
    "records.undone": _("%(who)s undid a change to records."),
    "records.forgotten": _("%(who)s made a change to records final."),
    "records.exported": _("%(who)s exported records."),
    "app.exported": _("%(who)s exported the app and its data."),
    "app.restored": _("%(who)s restored the app and its data."),
    "memory.forgotten": _("%(who)s had a memory forgotten."),
    "note.removed": _("%(who)s removed a note from the board."),
    "key.saved": _("%(who)s entered a key for an outside service."),
    "key.forgotten": _("%(who)s removed a key for an outside service."),
    "council.started": _("%(who)s asked a council."),
    "council.ended": _("A council ended."),
    "council.allowed": _("%(who)s allowed what a council asked."),
    "council.refused": _("%(who)s refused what a council asked."),
    "council.stopped": _("%(who)s stopped a council."),
    "autopilot.set_up": _("%(who)s set up Autopilot."),
    "autopilot.stopped": _("Autopilot stopped."),
    "autopilot.paused": _("%(who)s paused Autopilot."),
    "autopilot.resumed": _("%(who)s let Autopilot go on."),
    "autopilot.removed": _("%(who)s removed Autopilot."),
}
SENTENCES = _FOR_EVERYONE | _FOR_THE_TEAM | _FOR_THE_OWNER
UNTOLD = {"cells.moved", "release.live", "files.accepted", "autopilot.called", "autopilot.resealed"}
UNTOLD |= {"plan.adopted", "owner.changed", "cells.inherited", "guards.marked"}
UNTOLD |= {"answer.signed", "split.adopted", "draws.begun", "work.drawn", "lease.expired", "lease.returned"}
UNTOLD |= {"beacon.heard", "reason.kept", "reason.published", "skill.trial_begun", "key.resealed"}
UNTOLD |= {"result.opened", "verdict.sealed", "result.settled", "seats.opened"}
"""Bookkeeping, or what the entry next to it says better. Of the last two, a verified Bee and a caught trap are told."""

LABELS: dict[str, Any] = dict(Decision.Kind.choices) | {
    "project.created": _("Started the project"),
    "project.copied": _("Copied a public app"),
    "answer.submitted": _("Handed in an answer"),
    "answer.signed": _("Signed an answer"),
    "cell.checked": _("Checked a part"),
    "files.accepted": _("Accepted a part"),
    "plan.adopted": _("Adopted the plan"),
    "owner.changed": _("Became the owner"),
    "cells.inherited": _("Began with finished cells"),
    "bee.reused": _("Took a Bee from BeeHub"),
    "evolution.opened": _("Asked for a better version"),
    "bee.owned": _("Made a reused Bee its own"),
    "dispute.opened": _("Disputed a test"),
    "dispute.settled": _("Settled a dispute"),
    "release.created": _("Made a release"),
    "release.live": _("Changed the live release"),
    "cells.moved": _("Moved parts along"),
    "project.launched": _("Launched the project"),
    "split.proposed": _("Proposed a split"),
    "repository.set": _("Put the project on a repository"),
    "repository.proposed": _("Proposed a repository cell"),
    "repository.verified": _("Verified a repository cell"),
    "commit.receipted": _("Signed a receipt"),
    "commit.merged": _("Recorded a merge"),
    "skill.written": _("Wrote a Skill"),
    "skill.trial_begun": _("Began a Skill's trial"),
    "skill.tried": _("Ended a Skill's trial"),
    "split.adopted": _("Adopted a split"),
    "draws.begun": _("Committed to the draws"),
    "work.drawn": _("Drew work"),
    "lease.expired": _("Let a card run out"),
    "lease.returned": _("Gave a card back"),
    "cell.escalated": _("Asked for a stronger AI"),
    "result.opened": _("Put a Bee before the guards"),
    "verdict.sealed": _("Sealed a verdict"),
    "result.settled": _("Counted the guards' verdicts"),
    "seats.opened": _("Published the guards' verdicts"),
    "guards.marked": _("Updated the guards' records"),
    "result.refuted": _("Showed a Bee to be wrong"),
    "memory.forgotten": _("Had a memory forgotten"),
    "note.removed": _("Removed a note from the board"),
    "beacon.heard": _("Took a round from the beacon"),
    "reason.kept": _("Gave a reason in private"),
    "reason.published": _("Gave a reason in public"),
    "member.joined": _("Joined the project"),
    "member.left": _("Left the project"),
    "record.added": _("Added a record"),
    "record.corrected": _("Corrected a record"),
    "record.removed": _("Removed a record"),
    "records.imported": _("Imported records"),
    "records.undone": _("Undid a change to records"),
    "records.forgotten": _("Made a change to records final"),
    "records.exported": _("Exported records"),
    "app.exported": _("Exported the app and its data"),
    "app.restored": _("Restored the app and its data"),
    "key.saved": _("Entered a key"),
    "key.forgotten": _("Removed a key"),
    "key.resealed": _("Encrypted a key again"),
    "council.started": _("Asked a council"),
    "council.ended": _("A council ended"),
    "autopilot.called": _("Autopilot asked a model"),
    "autopilot.stopped": _("Autopilot stopped"),
    "autopilot.resealed": _("Encrypted Autopilot's key again"),
}
"""A few words for every kind, for lists of the registry itself."""

# Bodies are canonical JSON, so the text can be searched.
_VOLUNTEERED = Q(kind="member.joined", body__text__contains='"role":"volunteer"')
_VERIFIED = Q(kind="result.settled", body__text__contains='"standing":"verified"')
_TRAP_CAUGHT = Q(kind="seats.opened", body__text__contains=f'"{Mark.CAUGHT}"')
_VERDICTS = {
    Cell.Status.DONE: _("%(cell)s: checked and done."),
    Cell.Status.OPEN: _("%(cell)s: needs another answer."),
    Cell.Status.STUCK: _("%(cell)s: keeps failing, so the owner is asked."),
    Cell.Status.DISPUTED: _("%(cell)s: waits for a ruling."),
    Cell.Status.WAITING: _("%(cell)s: waits for earlier work to be done again."),
}
_GOOD = ("plan.approved", "split.approved", "result.settled", "seats.opened", "release.created", "release.published")


@dataclass(frozen=True)
class Event:
    project: Project
    number: int
    """Its place in the project's registry. There are gaps where the reader hears nothing."""
    position: int
    """Its place among the entries of all projects."""
    at: datetime
    kind: str
    who: str
    """A username. It is empty for Waggle's own acts, the operator's, a deleted account and an erased entry."""
    sentence: str
    tone: str
    """`good`, `bad` or `plain`."""


def _heard_by(part: str) -> QuerySet[Entry]:
    kinds = SENTENCES if part == Membership.Role.OWNER else _FOR_EVERYONE | (_FOR_THE_TEAM if part in TEAM else {})
    heard = Q(kind__in=list(kinds)) | _VOLUNTEERED | _VERIFIED | _TRAP_CAUGHT
    return Entry.objects.filter(heard).select_related("body")


def _window(entries: QuerySet[Entry], order: str, after: int | None, before: int | None, most: int) -> list[Entry]:
    bounds = {f"{order}__{side}": bound for side, bound in (("gt", after), ("lt", before)) if bound is not None}
    return list(entries.filter(**bounds).order_by(f"-{order}" if after is None else order)[:most])


def project_feed(
    project: Project, part: str, *, after: int | None = None, before: int | None = None, most: int = 20
) -> list[Event]:
    """The newest first or, with `after`, the oldest first. The bounds are numbers.

    The reader must be allowed to see the project. `part` is their role in it, or nothing.
    """
    entries = _window(_heard_by(part).filter(chain=project.id), "number", after, before, most)
    return _told(entries, {project.id: project})


def site_feed(*, after: int | None = None, before: int | None = None, most: int = 20) -> list[Event]:
    """The same across all listed projects, as an outsider hears it. The bounds are positions."""
    if after is None and before is None:
        # The newest entries are in the projects that changed last, however many private ones have been written since.
        among = Q(chain__in=list(listed().order_by("-changed").values_list("id", flat=True)[: most * 2]))
    else:
        among = Q(Exists(listed().filter(id=OuterRef("chain"))))
    entries = _window(_heard_by("").filter(among), "id", after, before, most)
    return _told(entries, listed().in_bulk({entry.chain for entry in entries}))


def _person(value: Json) -> int | None:
    """Nothing holds a body to a shape, so what stands for a person may be anything."""
    return value if type(value) is int and 0 < value <= BigIntegerField.MAX_BIGINT else None


def names_of(people: Iterable[Json]) -> dict[int | None, str]:
    return dict(User.objects.filter(id__in=set(filter(_person, people))).values_list("id", "username"))


def _told(entries: list[Entry], projects: Mapping[UUID, Project]) -> list[Event]:
    bodies: list[Json] = [json.loads(entry.body.text) if hasattr(entry, "body") else {} for entry in entries]
    names = names_of(facts.get(key) for facts in bodies for key in ("actor", "about"))
    return [
        _event(projects[entry.chain], entry, facts, names)
        for entry, facts in zip(entries, bodies, strict=True)
        if entry.chain in projects
    ]


def _event(project: Project, entry: Entry, facts: Json, names: Mapping[int | None, str]) -> Event:
    wording, words = _wording(entry.kind, facts)
    actor, about = (names.get(_person(facts.get(key)), "") for key in ("actor", "about"))
    who = actor if "%(who)s" in wording else ""
    words |= {"who": who or gettext("Someone"), "whom": about or gettext("someone")}
    status = facts.get("status") if entry.kind == "cell.checked" else None
    is_good = entry.kind in _GOOD or status == Cell.Status.DONE
    is_bad = entry.kind == "result.refuted" or status in ("open", "stuck", "disputed")
    tone = "good" if is_good else "bad" if is_bad else "plain"
    return Event(project, entry.number, entry.id, entry.at, entry.kind, who, wording % words, tone)


def _cell(label: str) -> Cell:
    kind, _space, subject = label.partition(" ")
    return Cell(kind=kind, subject=subject)


def _wording(kind: str, facts: Json) -> tuple[str, dict[str, object]]:
    """The fullest sentence that the facts allow, and its words other than people's names."""
    match kind, facts:
        case "answer.submitted", {"role": role, "model": model} if role in Role.values:
            named = gettext("%(who)s handed in the %(role)s's answer, from %(model)s.")
            unnamed = gettext("%(who)s handed in the %(role)s's answer.")
            return named if model else unnamed, {"role": Role(role).label, "model": model}
        case "cell.checked", {"cell": label, "status": status} if status in _VERDICTS:
            return str(_VERDICTS[status]), {"cell": _cell(label)}
        case "result.settled", {"cell": label, "approvals": list(approvals)}:
            count = len(approvals)
            said = ngettext("%(cell)s: verified by %(count)s guard.", "%(cell)s: verified by %(count)s guards.", count)
            return said, {"cell": _cell(label), "count": count}
        case "result.refuted", {"cell": label}:
            return gettext("%(cell)s: shown to be wrong, so it goes back to be corrected."), {"cell": _cell(label)}
        case "seats.opened", {"cell": label}:
            return gettext("%(cell)s: a guard caught a trap."), {"cell": _cell(label)}
        case "release.created", {"release": number}:
            return gettext("Version %(number)s passed its checks."), {"number": number}
        case "member.joined", {"role": Membership.Role.VOLUNTEER}:
            return gettext("%(who)s came to help."), {}
    return str(SENTENCES.get(kind, LABELS[kind])), {}
