"""A seat's `!act VERB TARGET why`, ruled on and entered in the journal. Waggle gives leave, and executes nothing."""

from typing import TYPE_CHECKING, Any

from apps.deliberation import journal as kinds
from apps.deliberation.approval import (
    ACTION,
    ALLOW,
    ASK,
    CALL,
    DENY,
    UNCLASSIFIED,
    Answer,
    Request,
    Ruling,
    root_of,
    rule_on,
    verbs_of,
)
from apps.deliberation.journal import Entry, Turn

if TYPE_CHECKING:
    from apps.deliberation.council import Council

APPROVAL, RULES = "approval", "the approval rules"
USUAL_GRANT = 900_000
"""Milliseconds, for a package that sets no cap."""


def _request(asked: Entry) -> Request:
    return Request(call=asked.seq, actor=asked.author, desk=asked.desk, **asked.data["action"])


def _epoch(council: "Council") -> int:
    return sum(entry.kind == kinds.PERSON for entry in council.journal)


def _answers(council: "Council") -> list[Answer]:
    """A person's new words revoke the grants before them."""
    told = max((entry.seq for entry in council.journal if entry.kind == kinds.PERSON), default=0)
    answers = []
    for entry in council.journal:
        if entry.kind == kinds.RESULT and (held := entry.data.get("held")):
            request = _request(council.journal[entry.data["request"] - 1])._replace(epoch=held["epoch"])
            times = (held["given"], held["until"])
            answers.append(Answer(request, entry.data["approved"], held["scope"], *times, revoked=entry.seq < told))
    return answers


def ask_to_act(council: "Council", turn: Turn, words: str) -> None:
    policy, (verb, target, *why) = council.package.manifest.policies.approval, [*words.split(), "", ""]
    verb, target = verb.lower(), target.strip("`\"'*,:;")
    action: dict[str, Any] = {"epoch": _epoch(council), "verb": verb, "target": target}
    action["effect"] = verbs_of(policy).get(verb, UNCLASSIFIED)
    request = Request(call=len(council.journal) + 1, actor=turn.seat, desk=turn.desk, **action)
    ruling = rule_on(policy, request, council.package.seats, _answers(council), council.now)
    if ruling.verdict == ASK and not council.is_attended:
        ruling = Ruling(DENY, "no_approver")
    more = {"approver": ruling.approver, "root": root_of(target), "lasts": _lasts(council)} if ruling.approver else {}
    said = ": ".join(filter(None, [f"{verb} {target}", " ".join(why).strip()]))
    asked = council.request(APPROVAL, turn.desk, turn.seat, said, action=action, **more)
    if ruling.verdict != ASK:
        approved = ruling.verdict == ALLOW
        text = f"{_sentence(asked, approved=approved)} ({ruling.reason})"
        council.resolve(asked.seq, RULES, text, approved=approved, reason=ruling.reason)


def _lasts(council: "Council") -> int:
    policy = council.package.manifest.policies.approval
    return (USUAL_GRANT if policy.max_grant_ttl is None else policy.max_grant_ttl) if policy.allow_grants else 0


def _sentence(asked: Entry, *, approved: bool) -> str:
    if not (action := asked.data.get("action")):
        return "Approved." if approved else "Refused."
    deed = f"{action['verb']} {action['target']}"
    return f"{asked.author} may {deed}. Nothing has been executed." if approved else f"{asked.author} may not {deed}."


def answer(
    council: "Council", asked: Entry, person: str, *, approved: bool, reason: str = "", scope: str = CALL
) -> Entry:
    """A refusal holds for the same act at least, or the seat could simply ask again."""
    data: dict[str, Any] = {"approved": approved}
    if "action" in asked.data:
        scope = ACTION if scope == CALL and not approved else scope
        data["held"] = {
            "scope": scope,
            "epoch": _epoch(council),
            "given": council.now,
            "until": council.now + _lasts(council),
        }
    return council.resolve(asked.seq, person, f"{_sentence(asked, approved=approved)} {reason}".strip(), **data)
