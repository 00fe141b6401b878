"""Keeps the runs that were last shown, so that showing one again folds only the entries that it has gained."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime

from apps.councils.drivers import driver_of
from apps.councils.models import Line, Run
from apps.deliberation.council import Council
from apps.deliberation.journal import Entry

_MOST_KEPT = 8
_kept: dict[tuple[int, datetime], Council] = {}


@contextmanager
def folded(run: Run, at: int) -> Iterator[Council]:
    """The run after `at` entries, to be read only within the block. A request that comes meanwhile folds its own."""
    state = _kept.pop(key := (run.id, run.created), None)
    known = len(state.journal) if state and len(state.journal) <= at else 0
    lines = Line.objects.filter(run=run, seq__gt=known, seq__lte=at)
    entries = map(Entry.from_json, lines.values_list("body", flat=True))
    if state and known:
        for entry in entries:
            state.replay(entry)
    else:
        state = driver_of(run).resume(entries)
    yield state
    _kept[key] = state
    for oldest in list(_kept)[:-_MOST_KEPT]:
        _kept.pop(oldest, None)
