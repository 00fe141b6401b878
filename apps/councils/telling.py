"""Where a run stands, in words."""

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, pgettext_lazy

from apps.autopilot.outcomes import HARMLESS
from apps.councils.matters import choice_of
from apps.councils.models import Exchange, Run
from apps.councils.piloting import SETBACKS
from apps.councils.runs import CALLS_SPENT, TOKENS_SPENT
from apps.deliberation.teams.casting import CASTER, CHECKER, EDITOR, RELAY

OFFICERS = {
    CASTER: gettext_lazy("Caster"),
    EDITOR: pgettext_lazy("a team's seat", "Editor"),
    CHECKER: gettext_lazy("Checker"),
    RELAY: gettext_lazy("The relay"),
}
STATUSES = {
    "working": gettext_lazy("Working"),
    "waiting": gettext_lazy("Waiting for the others"),
    "completed": gettext_lazy("Finished"),
    "paused": gettext_lazy("Paused"),
    "cancelled": gettext_lazy("Cancelled"),
    "stopped": gettext_lazy("Stopped"),
}
"""Of a seat."""


def status_of(run: Run) -> str:
    if not (ending := run.ending):
        if run.asked:
            return f"{SETBACKS[run.trouble].label}." if run.trouble else _("It waits for the owner's approval.")
        return _("The council is at work.")
    answer = {"answer": choice_of(run) or ending["topic"]}
    if ending["outcome"] == "stopped":
        return _("It was stopped.")
    if ending["outcome"] == "converged":
        return _("It agreed on “%(answer)s”.") % answer if ending["topic"] else _("It has finished.")
    causes = {CALLS_SPENT: _("It reached its cap on calls."), TOKENS_SPENT: _("It reached its cap on tokens.")}
    cause = causes.get(ending["reason"], _("It did not agree."))
    if not ending["topic"]:
        return f"{cause} {_('It has no answer.')}"
    leader = _("“%(answer)s” had the most blind votes.") % answer
    return " ".join([cause, leader, *([_("That is unverified.")] if ending["unverified"] else [])])


def outcome_of(exchange: Exchange) -> str:
    labels = {name: each.label for name, each in SETBACKS.items()} | HARMLESS
    own = {
        Exchange.RUNNING: _("Under way"),
        Exchange.ANSWERED: _("Answered"),
        Exchange.RETURNED: _("Given back"),
        Exchange.LAPSED: _("No answer came in time"),
    }
    return str(own.get(exchange.outcome) or labels[exchange.outcome])
