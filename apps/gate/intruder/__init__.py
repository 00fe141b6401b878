"""The intruder: forged Honey and page states, tried in memory against the app's own server side.

A screen hides what a person must not do, so examples rarely notice a missing rule on the server. What a stranger
achieves beyond the plan's rules is reported to the owner. What an approved example forbids fails the check.
"""

from collections import defaultdict

from apps.gate.examples import Production
from apps.gate.intruder.breaches import DanceBreach, FeedBreach, Prosecutor
from apps.gate.intruder.claims import claims_of
from apps.gate.intruder.forgery import Forger
from apps.gate.intruder.habits import MOST_SCENES, Habits
from apps.gate.intruder.sentences import breach_finding, breach_message, findings
from apps.gate.intruder.server import Exhausted, Server
from apps.gate.intruder.spy import Tools
from apps.gate.intruder.strangers import FEEDS, Survey
from apps.gate.results import Check
from apps.wording import _

__all__ = ["check_intruder"]

KIND = "intruder"


def check_intruder(production: Production) -> list[Check]:
    """One check for the whole app, and one for each Dance, or the feeds, that let something through."""
    app, habits = production.app, Habits(production)
    tools = Tools(Server(production.program), habits, Forger(production, habits))
    prosecutor, survey = Prosecutor(tools, app), Survey(tools)
    breaches: list[FeedBreach | DanceBreach] = []
    claims, finished = 0, all(len(scenes) < MOST_SCENES for scenes in habits.scenes.values())
    try:
        # What can fail the app comes first, in case the budget runs out.
        for name, played in production.examples.items():
            for claim in claims_of(production, played, habits.scenes[name]):
                claims += 1
                breaches += prosecutor.breaches(claim)
        survey.run()
    except Exhausted:
        finished = False

    sentences: dict[str, list[str]] = defaultdict(list)
    faults: dict[str, str] = {}
    for breach in breaches:
        target = FEEDS if isinstance(breach, FeedBreach) else breach.by.dance
        sentences[target].append(breach_finding(app, breach))
        if not (isinstance(breach, FeedBreach) and breach.by_the_plan):
            faults.setdefault(target, breach_message(app, breach))
    for target, sentence in findings(app, survey.found):
        sentences[target].append(sentence)

    attempts = tools.server.attempts
    summary = _("Forged Honey and page states tried: %(n)s.", n=attempts)
    facts = {"attempts": attempts, "claims": claims}
    allowed = _("A stranger can do more here than the plan's rules say. No example forbids it, so the owner decides.")
    return [
        Check(KIND, "app", True, summary, gaps=_gaps(tools, claims, finished=finished), facts=facts),
        *(Check(KIND, name, name not in faults, faults.get(name, allowed), each) for name, each in sentences.items()),
    ]


def _gaps(tools: Tools, claims: int, *, finished: bool) -> list[str]:
    gaps = []
    if not finished:
        gaps.append(_("The app is too large to try everything that a stranger might. Only part of it was tried."))
    if not claims and any("visitor" not in access["read"] for access in tools.server.access.values()):
        gaps.append(_("No example says what a person must not see or do. Add one, and the app is held to it."))
    return gaps
