"""The journal's codes, in words."""

from typing import NamedTuple

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from apps.councils.telling import STATUSES
from apps.deliberation import journal as kinds
from apps.deliberation.acting import RULES
from apps.deliberation.journal import Ending, Entry
from apps.deliberation.teams import team
from apps.wording.stored import translated

TEAMS_DESKS = {
    team.CAST: gettext_lazy("Casting"),
    team.WORK: gettext_lazy("The experts"),
    team.MERGE: gettext_lazy("The document"),
}
_PHASES = {
    "deliberate": gettext_lazy("open debate"),
    "commit": gettext_lazy("recording the decision"),
    "referral": gettext_lazy("answering a question"),
    team.CAST: gettext_lazy("casting the experts"),
    team.WORK: gettext_lazy("the experts work"),
    team.MERGE: gettext_lazy("writing the document"),
    team.CHECK: gettext_lazy("checking the document"),
}
_MESSAGES = {
    "discovery": gettext_lazy("Discovery"),
    "insight": gettext_lazy("Insight"),
    "suggestion": gettext_lazy("Suggestion"),
    "question": gettext_lazy("Question"),
    "alignment_request": gettext_lazy("Asks to agree"),
    "alignment_response": gettext_lazy("Reply"),
    "confirmation": gettext_lazy("Confirmation"),
    "correction": gettext_lazy("Correction"),
    "alignment": gettext_lazy("For their attention"),
    "checkpoint": gettext_lazy("Progress"),
    "completion": gettext_lazy("Finished"),
    "human_intervention": gettext_lazy("From a person"),
}
_ACTIONS = {
    "pause": gettext_lazy("Paused"),
    "resume": gettext_lazy("Resumed"),
    "inform": gettext_lazy("Informed"),
    "adjust": gettext_lazy("Adjusted"),
    "restart": gettext_lazy("Restarted"),
    "cancel": gettext_lazy("Cancelled"),
}
_OUTCOMES = {
    "converged": gettext_lazy("Agreed"),
    "exhausted": gettext_lazy("Out of turns"),
    "deadlocked": gettext_lazy("Deadlocked"),
    "idle": gettext_lazy("Nothing more to say"),
    "stopped": gettext_lazy("Stopped"),
    "unopened": gettext_lazy("Not needed"),
}
_REFUSALS = {
    "hop_limit_reached": gettext_lazy("It has passed through too many desks."),
    "desk_closed": gettext_lazy("That desk has ended."),
    "unlinked": gettext_lazy("The desks are not linked."),
    "width_cap": gettext_lazy("The desk has no questions or turns left."),
    "unknown_desk": gettext_lazy("There is no such desk."),
}
_PLAIN = {
    kinds.QUESTION: gettext_lazy("Question"),
    kinds.PERSON: gettext_lazy("From a person"),
    kinds.REFERRAL: gettext_lazy("Referred a question"),
    kinds.RETURN: gettext_lazy("Reply"),
    kinds.REPORT: gettext_lazy("Another desk's decision"),
    team.MISREAD: gettext_lazy("Answer refused"),
}


class Told(NamedTuple):
    label: str
    text: str = ""
    tone: str = ""
    """A class of badge."""


def outcome_of(ending: Ending) -> str:
    return str(_OUTCOMES[ending.outcome] if ending.topic or ending.outcome != "converged" else STATUSES["completed"])


def told(entry: Entry) -> Told:
    data, text = entry.data, entry.text
    match entry.kind:
        case kinds.ROUND:
            phase = _("blind answers") if data["blind"] else _PHASES[data["phase"]]
            return Told(_("Round %(n)d: %(phase)s") % {"n": data["round"], "phase": phase})
        case kinds.DESK_END | kinds.END:
            ending = Ending(**data)
            words = [outcome_of(ending), ending.topic, _("unverified") if ending.unverified else ""]
            return Told(" · ".join(filter(None, words)), tone="done" if ending.outcome == "converged" else "")
        case kinds.TURN if entry.audience:
            return Told(_("Aside, not delivered") if data.get("aside_refused") else _("Aside"), text)
        case kinds.TURN:
            return Told(_("Blind") if data["blind"] else "", translated(text) if "verdicts" in data else text)
        case kinds.CHECK:
            return Told(_("Check passed"), text, "done") if data["passed"] else Told(_("Check failed"), text, "failed")
        case kinds.REFUSAL:
            return Told(_("Not passed on"), str(_REFUSALS.get(data["reason"], _("The rules do not allow it."))))
        case kinds.REQUEST if data["want"] == team.TOOL:
            return Told(_("Called %(tool)s") % {"tool": data["tool"]})
        case kinds.REQUEST:
            return Told(_("Asks for approval"), text)
        case kinds.RESULT if entry.author == RULES and data["approved"]:
            return Told(_("Allowed"), _("The rules allow it. Nothing has been carried out."), "done")
        case kinds.RESULT if entry.author == RULES:
            return Told(_("Refused"), f"{_('The rules do not allow it.')} ({data['reason']})", "failed")
        case kinds.RESULT if "approved" in data:
            return Told(_("Allowed"), text, "done") if data["approved"] else Told(_("Refused"), text, "failed")
        case kinds.RESULT:
            return Told(_("Answered"), tone="done") if data.get("ok", True) else Told(_("Failed"), tone="failed")
        case kinds.MEMORY if data["refused"]:
            return Told(_("Not remembered"), text, "failed")
        case kinds.MEMORY:
            return Told(_("Remembered"), text)
        case kinds.PATCH if data["refused"]:
            return Told(_("Edit stopped by the guard"), translated(text), "failed")
        case kinds.PATCH:
            return Told(_("Proposed an edit"), text)
        case team.MESSAGE:
            is_waggles = data["trigger"] in ("drift", "progress")
            return Told(str(_MESSAGES[data["type"]]), translated(text) if is_waggles else text)
        case team.INTERVENTION:
            return Told(str(_ACTIONS[data["action"]]))
        case team.MISREAD:
            return Told(str(_PLAIN[entry.kind]), translated(text), "failed")
    return Told(str(_PLAIN.get(entry.kind, entry.kind)), text)
