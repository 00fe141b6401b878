"""A small team, and answers for it."""

import json

from apps.councils.teams.acts import start_team
from apps.councils.turns import answer_turn, open_turns

DOCUMENT = (
    "# The fair\n\nThe stall opens at nine, and costs 40 pounds.\n\n| What | Cost |\n|---|--:|\n| Tea | 4 |\n\n"
    + ("Bring a table and two chairs. " * 6)
)


def expert(seat, **more):
    fields = {"objective": f"Settle the {seat}", "deliverables": [f"The {seat}"], "method": ["Think"]}
    return {"id": seat, "name": seat.title(), **fields, "criteria": [f"It has a {seat}"], **more}


def cast(*experts):
    experts = experts or [expert("poster", focus=["colour"]), expert("budget", skills=["data-analysis"])]
    return json.dumps({"title": "The fair", "criteria": ["It gives the time"], "experts": list(experts)})


def report(*lines, work="A finished part.", end="!done"):
    return "\n".join([*lines, *(["!work", work] if work else []), end])


def verdicts(count=3, unmet=()):
    lines = (f"!unmet {n} Add it." if n in unmet else f'!met {n} "opens at nine" So.' for n in range(1, count + 1))
    return "\n".join(lines)


def answer(run, by, **replies):
    for seat, text in replies.items():
        answer_turn(run=run, turn=open_turns(run).get(seat=seat), by=by, text=text)


def team_that_says(say, project, owner):
    """It has a document that has failed its check once, and still sits."""
    run, words = start_team(project=project, by=owner, brief=say("brief")), say("expert")[:110]
    answer(run, owner, caster=cast(expert("poster", name=words, criteria=[words]), expert("budget", objective=words)))
    answer(run, owner, poster=report(work=words), budget=report())
    answer(run, owner, editor=f"{DOCUMENT}\n\n{say('document')}", checker=verdicts(unmet=[2]))
    return run
