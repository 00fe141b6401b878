"""Each entry of a run as a plain line for a terminal. The ledger has every event, and this has those that matter."""

from apps.deliberation import journal as kinds
from apps.deliberation.journal import Entry
from apps.repair.narration import asking, in_phase
from apps.repair.rules.library import is_worse
from apps.repair.rules.run import EVENT
from apps.repair.rules.state import State
from apps.repair.rules.wants import Question, wanted_by
from apps.wording import _

_LONGEST = 200


def telling(entry: Entry, state: State) -> str:
    """Empty for most entries. `state` may be a little later than the entry."""
    data = entry.data
    if entry.kind == kinds.REQUEST and isinstance(want := wanted_by(entry), Question):
        return asking(want)
    if entry.kind == EVENT and data["type"] == "phase.entered":
        return in_phase(data["detail"]["round"], data["detail"]["name"])
    if entry.kind == kinds.ROUND:
        line = _again(entry, state)
    elif entry.kind == EVENT:
        line = _of_check(entry, state) or _of_problem(entry, state) or _of_fix(entry, state) or _of_whole(entry)
    else:
        return ""
    line = " ".join(line.split())
    return line and (f"  {line[:_LONGEST]}…" if len(line) > _LONGEST else f"  {line}")


def _again(entry: Entry, state: State) -> str:
    earlier = [card for card in state.seats[entry.author].cards if card.number < entry.data["round"]]
    if not earlier:
        return ""
    if why := earlier[-1].refused.partition("\n")[0]:
        return _("%(seat)s is asked again. It was told: %(why)s", seat=entry.author, why=why)
    return _("%(seat)s gets another card, with what it asked for.", seat=entry.author)


def _of_check(entry: Entry, state: State) -> str:
    """A cause's checks are meant to fail, and a fix's are told by what becomes of the fix."""
    ref, detail = entry.data["ref"], entry.data["detail"]
    if entry.data["type"] != "verification.result" or ref not in ("base", "whole"):
        return ""
    name = entry.text.partition(" ")[0]
    evidence = [each for each in state.evidence if each.check == name]
    ran = next(each.ran for each in evidence if each.seq == detail["entry"])
    if name == "reproduction":
        return "" if ran.status == "passed" else _("With all the fixes together, a new test no longer passes.")
    if ref == "base":
        return {
            "passed": _("The check “%(name)s” passes before any change.", name=name),
            "failed": _("The check “%(name)s” already fails before any change. The run goes on.", name=name),
            "broken": _("The check “%(name)s” could not run, so it guards little. Is everything installed?", name=name),
            "timeout": _("The check “%(name)s” ran out of time, so it guards nothing. See --timeout.", name=name),
        }[ran.status]
    if ran.status == "passed":
        return _("With all the fixes together, the check “%(name)s” passes.", name=name)
    if is_worse(evidence[0].ran, ran):
        return _("With all the fixes together, the check “%(name)s” has a new failure.", name=name)
    return _("With all the fixes together, the check “%(name)s” is no worse than before any change.", name=name)


def _of_problem(entry: Entry, state: State) -> str:
    ref, detail = entry.data["ref"], entry.data["detail"]
    words = {"name": state.causes[ref].problem if ref in state.causes else ref, "text": entry.text}
    match entry.data["type"]:
        case "thread.open":
            return _("%(name)s is to be examined: %(text)s", **words)
        case "root_cause.proposed" if detail["fault"]:
            return _("%(name)s: a new test shows the fault. A second seat will try to disprove it.", **words)
        case "root_cause.proposed":
            return _("%(name)s: a new test finds no fault. A second seat will try to find one.", **words)
        case "decision" if ref in state.causes:
            return _("%(name)s: another seat agrees on the cause.", **words)
        case "root_cause.refuted" if detail["verdict"] != "no-fault":
            return _("%(name)s: the diagnosis was overruled. %(text)s", **words)
        case "thread.closed":
            return {
                "fixed": _("%(name)s is fixed: its test failed before, and passes now.", **words),
                "refuted": _("%(name)s was a false lead.", **words),
                "unresolved": _("%(name)s could not be settled.", **words),
            }[detail["status"]]
    return ""


def _of_fix(entry: Entry, state: State) -> str:
    if not (fix := state.fixes.get(entry.data["ref"])):
        return ""
    detail, words = entry.data["detail"], {"name": fix.id, "text": entry.text}
    match entry.data["type"]:
        case "fix.proposed" if fix.cause:
            return _("%(name)s is planned for %(problem)s: %(text)s", problem=state.causes[fix.cause].problem, **words)
        case "fix.proposed":
            return _("%(name)s is planned: %(text)s", **words)
        case "decision" if fix.dropped and detail["text"] == "dropped":
            return _("%(name)s is given up. %(why)s", why=fix.dropped, **words)
        case "decision":
            return _("%(name)s has a new plan, since a critic objected.", **words)
        case "fix.in_progress":
            return _("%(name)s is being written.", **words)
        case "fix.fixed":
            return _("%(name)s is written, and breaks nothing that passed.", **words)
        case "review.verdict" if detail["spec"] == "PASS":
            return _("%(name)s passed its review.", **words)
        case "review.verdict":
            return _("%(name)s did not pass its review: %(why)s", why=detail["quality_issues"][0], **words)
        case "fix.verified":
            return _("%(name)s is verified, together with every other fix.", **words)
        case "pr.opened":
            return _("%(name)s has a pull request: %(text)s", **words)
    return ""


def _of_whole(entry: Entry) -> str:
    detail = entry.data["detail"]
    match entry.data["type"]:
        case "review.verdict" if detail["spec"] == "PASS":
            return _("The fixes passed their review together.")
        case "review.verdict":
            return _("The fixes did not pass their review together: %(why)s", why=detail["quality_issues"][0])
        case "sweep.result" if detail["found"]:
            return _("A fresh look found more to examine.")
        case "sweep.result":
            return _("A fresh look found nothing more.")
    return ""
