"""What is kept of a segment, and how one that was kept in detail is run again.

A trace is `{run, release, dance, at, op, status, steps}`, with `code` and `detail` if it failed. Each of `steps` has a
`dance` and a `depth`. It is a child that `opens` or `ends`, or a `step`, which may have `resumed`, `waits`,
`code` and `detail`. Payloads are kept only under `"log": "detail"`: each step's `input` and `result`, and the trace's
`output` and `replay`. On the server, `bees` has the instructions of each Bee's costliest step, and `cost` those
spent outside Bees.
"""

from apps.formats.files import Json
from apps.runtime.program import Program
from apps.runtime.values import token

_COMPARED = ("status", "error", "output", "effects", "run", "trace")


def trace_of(dance: str, op: str, now: int, run: str | None, outcome: Json) -> Json:
    error = outcome.get("error", {})
    trace = {"run": outcome.get("id", run), "dance": dance, "at": now, "op": op, "status": outcome["status"]}
    trace |= {key: outcome[key] for key in ("output",) if key in outcome}
    if "bees" in outcome and "cost" in outcome:
        trace |= {"bees": outcome["bees"], "cost": outcome["cost"] - outcome["inBees"]}
    return trace | {"steps": outcome["trace"]} | {key: error[key] for key in ("code", "detail") if key in error}


def recording(request: Json, answers: list[Json], outcome: Json) -> Json:
    return {"request": request, "answers": answers, "outcome": {key: outcome.get(key) for key in _COMPARED}}


class _Recorded:
    """Stands in for the store, so that a replay reads what the run read, and writes nothing."""

    def __init__(self, answers: list[Json]) -> None:
        self._answers = answers
        self._asked = 0

    def restart(self) -> None:
        self._asked = 0

    def answer(self, question: Json) -> Json:
        self._asked += 1
        return self._answers[self._asked - 1]


def replays_the_same(program: Program, trace: Json) -> bool:
    """Runs a segment again, on the release that ran it, and compares everything that came of it."""
    replay = trace["replay"]
    try:
        outcome = program.guest.call(
            trace["op"], now=trace["at"], host=_Recorded(replay["answers"]), **replay["request"]
        )
    except IndexError:
        return False
    return token({key: outcome.get(key) for key in _COMPARED}) == token(replay["outcome"])
