"""A small team, and answers for it."""

import json

DOCUMENT = "# The fair\n\nThe stall opens at nine, and costs 40 pounds.\n\n| What | Cost |\n|---|--:|\n| Tea | 4 |\n\n" + (
    "Bring a table and two chairs. " * 6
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
