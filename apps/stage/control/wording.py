"""A run's codes, in words. A code that has none is shown as it is."""

from typing import NamedTuple

from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

_WORDS = {
    "ingest": pgettext_lazy("a repair's phase", "Read"),
    "recon": pgettext_lazy("a repair's phase", "Scout"),
    "diagnose": pgettext_lazy("a repair's phase", "Diagnose"),
    "critique": pgettext_lazy("a repair's phase", "Critique"),
    "fix": pgettext_lazy("a repair's phase", "Fix"),
    "review": pgettext_lazy("a repair's phase", "Review"),
    "verify": pgettext_lazy("a repair's phase", "Verify"),
    "sweep": pgettext_lazy("a repair's phase", "Sweep"),
    "inspect": pgettext_lazy("a repair's phase", "Inspect"),
    "ship": pgettext_lazy("a repair's phase", "Ship"),
    "learn": pgettext_lazy("a repair's phase", "Learn"),
    "scout": _("Scout"),
    "planner": _("Planner"),
    "investigator": _("Investigator"),
    "verifier": _("Verifier"),
    "adjudicator": _("Adjudicator"),
    "critic": _("Critic"),
    "fixer": _("Fixer"),
    "reviewer": _("Reviewer"),
    "sweeper": _("Sweeper"),
    "scribe": _("Scribe"),
    "economy": _("Economy tier"),
    "standard": _("Standard tier"),
    "frontier": _("Frontier tier"),
    "working": _("Working"),
    "waiting": _("Waiting"),
    "done": _("Finished"),
    "stopped": _("Stopped"),
    "open": pgettext_lazy("a problem", "Open"),
    "closed": pgettext_lazy("a problem", "Closed"),
    "thread": pgettext_lazy("in a repair", "Problem"),
    "setup": _("Settings"),
    "refuted": _("Refuted"),
    "unresolved": _("Unresolved"),
    "proposed": _("Proposed"),
    "root_cause": _("Cause"),
    "verdict": _("Verdict"),
    "verification": _("Check"),
    "result": _("Result"),
    "decision": _("Decision"),
    "dag": _("The graph"),
    "updated": _("Updated"),
    "pr": _("Pull request"),
    "opened": _("Opened"),
    "overruled": _("Overruled"),
    "fault": _("A fault"),
    "no-fault": _("No fault"),
    "flawed": _("A flawed diagnosis"),
    "agree": _("Agrees"),
    "revise": _("Wants it revised"),
    "pass": _("Passed"),
    "fail": _("Failed"),
    "upheld": _("Upheld"),
    "confirmed": _("Confirmed"),
    "in_progress": _("In progress"),
    "fixed": _("Fixed"),
    "reviewed": _("Reviewed"),
    "verified": _("Verified"),
    "passed": _("Passed"),
    "failed": _("Failed"),
    "shown": _("Failed, as it should"),
    "broken": _("Did not run"),
    "timeout": _("Out of time"),
    "build": pgettext_lazy("a check", "Build"),
    "tests": _("Tests"),
    "lint": _("Lint"),
    "types": _("Types"),
    "reproduction": _("Reproduction"),
    "base": _("before the run"),
    "whole": _("the whole change"),
    "money": _("A question of cost"),
    "destructive": _("Something would be destroyed"),
    "design": _("A choice of design"),
    "hard_blocker": _("The run cannot go on without you"),
    "converged": _("Finished"),
    "exhausted": _("Stopped at a limit"),
    "deadlocked": _("Stuck"),
    "idle": _("Nothing to fix"),
}
_GOOD = {"done", "fixed", "confirmed", "passed", "verified", "converged", "pass", "agree"}
_BAD = {"failed", "broken", "timeout", "unresolved", "deadlocked", "exhausted", "fail", "flawed", "revise"}

AUTHORS = {"person": _("You"), **dict.fromkeys(["waggle", "driver", "workshop"], "Waggle")}
WANTS = {
    "survey": _("Lists the repository"),
    "read": _("Reads files"),
    "search": _("Searches"),
    "check": _("Runs the checks"),
    "reproduce": _("Runs a reproduction"),
    "apply": _("Commits a fix"),
    "combine": _("Combines the fixes"),
    "inspect": _("Looks for conflicts and secrets"),
    "ship": _("Makes the branches"),
    "question": _("Question"),
}


class Word(NamedTuple):
    label: str
    tone: str
    """A class of badge."""


def word(code: str) -> Word:
    known = code.lower()
    tone = "done" if known in _GOOD else "failed" if known in _BAD else ""
    return Word(str(_WORDS.get(known, code.replace("_", " ").capitalize())), tone)
