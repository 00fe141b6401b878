"""Whether a seat may do something: allowed, denied, or put to one person. It is a function of its arguments alone.

The order of the rules in a package means nothing. A denial beats a grant, a grant or an allowance beats a question.
"""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from apps.deliberation.documents import is_safe_path
from apps.deliberation.manifest import Approval, ApprovalRule

ALLOW, ASK, DENY = "allow", "ask", "deny"
CALL, ACTION, RESOURCE = SCOPES = ("call", "action", "resource")
"""From the narrowest."""
READ_ONLY, MUTATING, UNCLASSIFIED = "read_only", "mutating", "unclassified"
_VERBS = {
    **dict.fromkeys(("read", "list", "inspect"), READ_ONLY),
    **dict.fromkeys(("write", "delete", "deploy", "restart", "revert", "send"), MUTATING),
}


class Request(NamedTuple):
    call: int
    """Its place in the journal."""
    epoch: int
    """It advances when a person gives new direction."""
    actor: str
    desk: str
    verb: str
    target: str
    effect: str


class Answer(NamedTuple):
    """A person's grant or refusal."""

    to: Request
    approved: bool
    scope: str = CALL
    given: int = 0
    until: int = 0
    """Milliseconds, as `given` is."""
    revoked: bool = False

    def covers(self, request: Request) -> bool:
        was = self.to
        if (was.actor, was.verb, was.effect) != (request.actor, request.verb, request.effect):
            return False
        if self.scope == RESOURCE:
            return is_under(request.target, root_of(was.target))
        return was.target == request.target and (self.scope == ACTION or was.call == request.call)


class Ruling(NamedTuple):
    verdict: str
    reason: str
    approver: str = ""


def is_under(path: str, root: str) -> bool:
    """By whole segments: `production` is not under `prod`."""
    return f"{path}/".startswith(f"{root}/")


def root_of(target: str) -> str:
    """What a grant for a resource reaches: the target, and all that is beside it."""
    return target.rpartition("/")[0] or target


def verbs_of(policy: Approval) -> dict[str, str]:
    """Each with its effect. A seat never says what effect its own act has."""
    return {rule.verb.lower(): rule.effect for rule in policy.rules if rule.verb and rule.effect} | _VERBS


def _matches(rule: ApprovalRule, request: Request) -> bool:
    if rule.effect not in (None, request.effect) or (rule.verb or request.verb).lower() != request.verb:
        return False
    if rule.target is None:
        return True
    return is_under(request.target, rule.target.root) if rule.target.root else request.target == rule.target.name


def _is_live(grant: Answer, request: Request, policy: Approval, now: int) -> bool:
    is_within_cap = policy.max_grant_ttl is None or grant.until - grant.given <= policy.max_grant_ttl
    return is_within_cap and not grant.revoked and grant.given <= now < grant.until and grant.to.call <= request.call


def rule_on(policy: Approval, request: Request, seats: Collection[str], answers: Sequence[Answer], now: int) -> Ruling:
    verdicts = {rule.verdict for rule in policy.rules if _matches(rule, request)}
    covering = [each for each in answers if each.covers(request)]
    denials = {
        "disabled": not policy.enabled,
        "malformed_request": not (request.actor and request.verb and is_safe_path(request.target)),
        "unknown_actor": request.actor not in seats,
        "unclassified_action": request.effect == UNCLASSIFIED,
        "policy_denied": DENY in verdicts,
        "remembered_refusal": any(not each.approved and each.to.epoch == request.epoch for each in covering),
    }
    if reason := next((name for name, applies in denials.items() if applies), None):
        return Ruling(DENY, reason)
    scopes = [each.scope for each in covering if each.approved and _is_live(each, request, policy, now)]
    if policy.allow_grants and scopes:
        return Ruling(ALLOW, f"{min(scopes, key=SCOPES.index)}_grant")
    if ALLOW in verdicts:
        return Ruling(ALLOW, "rule")
    if ASK not in verdicts and policy.default != ASK:
        return Ruling(DENY, "no_rule")
    if policy.approver.kind == "absent":
        return Ruling(DENY, "no_approver")
    person = policy.approver.at(request.desk).strip()
    return (
        Ruling(ASK, "rule" if ASK in verdicts else "default", person)
        if person
        else Ruling(DENY, "unresolvable_approver")
    )
