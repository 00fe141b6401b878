"""What answering a card earns. A cell pays once in the project's life, however often it is reopened.

Its note holds `paid`, or until then each person's `failures`. A Bee's also holds its last `authors`, and whether it has
been `refuted` and `corrected`.
"""

from apps.merit import scouting
from apps.merit.amounts import A_COUNTEREXAMPLE, CELLS, FINDING
from apps.merit.deeds import ASSEMBLED, CONFIRMED, FOUND, LAPSED, REJECTED
from apps.merit.earning import Authors, Earnings, Facts, if_still_listed

# Hidden tests make a first correction part of honest work.
FREE_FAILURES = 1

_DEEDS = {"design": (CONFIRMED, ASSEMBLED), "screen": (CONFIRMED, ASSEMBLED), "review": (), "ruling": ()}
_DEEDS |= {"repo-check": ()}
_DEEDS |= {kind: () for kind in CELLS if kind == "skill" or kind.startswith("try-")}


def job_of(label: str, branch: str = "") -> str:
    """The name under which a cell is paid. An app uses the same cells again for each of its top-level features.

    A screen under another name is still the screen.
    """
    kind, _space, subject = label.partition(" ")
    place = subject if kind == "split" or (subject and kind != "screen") else branch
    return f"{kind} {place}".strip()


def inherit(earnings: Earnings, facts: Facts) -> None:
    """A copy, or a library that its owner launched, began with these."""
    for label in facts["cells"]:
        earnings.notes[job_of(label)]["paid"] = True


def check(earnings: Earnings, facts: Facts) -> None:
    if "setting" not in facts:
        return
    earnings.memory.is_replay |= facts["setting"] == "replay"
    job, is_listed = job_of(facts["cell"], facts.get("branch", "")), facts["setting"] == "public"
    note, (kind, _space, subject) = earnings.notes[job], facts["cell"].partition(" ")
    is_paid = note.get("paid") or job in earnings.memory.scouted
    if (person := facts.get("failed")) and not is_paid and earnings.is_public(person, is_listed):
        failures = note.setdefault("failures", {})
        failures[str(person)] = failures.get(str(person), 0) + 1
        if failures[str(person)] == FREE_FAILURES + 1:
            earnings.credit(person, REJECTED)
    if not (authors := earnings.authors(facts.get("authors", []), is_listed)):
        return
    if kind == "split" or (kind == "plan" and not is_paid):
        scouting.propose(earnings, job, authors)
    elif not is_paid:
        note.pop("failures", None)
        note["paid"] = True
        earnings.pay(authors, kind, CELLS[kind], *_DEEDS.get(kind, (CONFIRMED,)))
    if kind == "bee":
        _correct(earnings, job, authors)
    elif kind == "review" and subject:
        scouting.finish_feature(earnings, subject, is_listed)


def _correct(earnings: Earnings, job: str, authors: Authors) -> None:
    """The first correction of a refuted Bee is a repair, unless it is by whoever made the mistake."""
    note = earnings.notes[job]
    if note.get("refuted") and not note.get("corrected"):
        note["corrected"] = True
        others = {person: is_public for person, is_public in authors.items() if person not in note.get("authors", {})}
        earnings.pay(others, "repair", CELLS["repair"], CONFIRMED)
    note["authors"] = authors


def refute(earnings: Earnings, facts: Facts) -> None:
    """A Bee has one bounty, so planting mistakes in it cannot go on paying. Owning up costs nothing."""
    note, finder, is_listed = earnings.notes[job_of(facts["cell"])], facts["finder"], bool(facts["listed"])
    is_first, note["refuted"] = not note.get("refuted"), True
    if facts["is_own"]:
        return
    for person, is_public in if_still_listed(note.get("authors", {}), is_listed).items():
        if is_public:
            earnings.credit(int(person), REJECTED)
    if finder and is_first:
        earnings.give(finder, FINDING, A_COUNTEREXAMPLE, is_public := earnings.is_public(finder, is_listed))
        if is_public:
            earnings.credit(finder, FOUND)


def lapse(earnings: Earnings, facts: Facts) -> None:
    """A chosen person's lease only steers others, and one that ran out while Waggle was down names nobody."""
    if (holder := facts["actor"]) and earnings.is_public(holder, bool(facts.get("volunteer"))):
        earnings.credit(holder, LAPSED)
