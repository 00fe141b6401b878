"""One desk's episode: its rows, what each seat may see of them, and its next round or its ending."""

from bisect import bisect_right
from collections.abc import Sequence
from typing import NamedTuple

from apps.deliberation import bids
from apps.deliberation.desks import Seating
from apps.deliberation.journal import CHECK, PERSON, REPORT, RESULT, RETURN, TURN, Ending, Entry, Turn
from apps.deliberation.manifest import Episode
from apps.deliberation.standings import Counter, Row, Standing, backers
from apps.deliberation.traces import Trace, read_traces

_NEWS = (PERSON, CHECK, RESULT, RETURN)


class Round(NamedTuple):
    seats: Sequence[str]
    blind: bool
    phase: str = "deliberate"
    topic: str = ""


class Floor:
    def __init__(self, desk: Seating, episode: Episode, counter: Counter, *, blind_to_reports: bool) -> None:
        self.desk, self.episode, self.counter, self.policy = desk, episode, counter, counter.policy
        self._blind_to_reports = blind_to_reports
        self.rows: list[Row] = []
        self.live: list[Row] = []
        """Those that count: open words of its own seats and of people, since it opened."""
        self.watermark: int | None = None
        """Its last row when it opened."""
        self.spent = 0
        self.waiting: dict[str, Turn] = {}
        self.ending: Ending | None = None
        self._thresholds = dict.fromkeys(desk.members, 0)
        self._unheard = list(desk.members)
        self._commit_boundary: int | None = None
        self._commit_asked = ""
        self._votes: dict[str, str | None] = {}
        self._heard_since_news: set[str] = set()

    @property
    def is_blind(self) -> bool:
        return self.episode.blind_round and bool(self._unheard)

    def begin(self, turns: Sequence[Turn]) -> None:
        self.waiting = {turn.seat: turn for turn in turns}
        if turns[0].phase == "referral":
            return
        if self.watermark is None:
            self.watermark = len(self.rows)
        if turns[0].phase == "commit" and self._commit_boundary is None:
            self._commit_boundary = self.live[-1].number
        self._commit_asked = turns[0].topic
        self.spent += len(turns)
        for seat in self._thresholds:
            self._thresholds[seat] += bids.SPOKE if seat in self.waiting else bids.WAITED

    def add(self, entry: Entry) -> None:
        turn = self.waiting.pop(entry.author) if entry.kind == TURN else None
        traces = read_traces(entry.text) if (turn and not entry.audience) or entry.kind == REPORT else ()
        if turn and self.policy.resolves_citations:
            traces = self._resolving(traces, turn)
        self.rows.append(row := Row(entry.row, entry.author, traces, entry))
        if self.watermark is None:
            return
        if not entry.audience and entry.kind in (TURN, PERSON, CHECK, RESULT):
            self.live.append(row)
            if turn and turn.seat in self._unheard:
                self._unheard.remove(turn.seat)
        self._note_news(row, turn)

    def _resolving(self, traces: Sequence[Trace], turn: Turn) -> tuple[Trace, ...]:
        # Otherwise a seat could back a topic without grounds, by proposing it again.
        bare = [each for each in traces if each.kind == "propose" and not self.counter.holds(each)]
        tabled = {each.topic for each in self.standings(turn.horizon)} if bare and not turn.blind else set()
        seconding = [each for each in bare if each.topic in tabled]
        return tuple(each for each in traces if each not in seconding and self._resolves(each, turn))

    def _resolves(self, trace: Trace, turn: Turn) -> bool:
        return all(1 <= cited <= turn.horizon and self.may_read(turn, self.rows[cited - 1]) for cited in trace.cites)

    def _note_news(self, row: Row, turn: Turn | None) -> None:
        before = self._votes.get(row.author)
        if turn:
            self._votes[row.author] = next((t.topic for t in reversed(row.traces) if self.counter.is_vote(t)), before)
        has_evidence = any(trace.kind in ("evidence", "refute") for trace in row.traces)
        if row.entry.kind in _NEWS or has_evidence or self._votes.get(row.author) != before or (turn and turn.blind):
            self._heard_since_news.clear()
        if turn and not turn.blind:
            self._heard_since_news.add(turn.seat)

    def _is_in_sight(self, turn: Turn, row: Row) -> bool:
        if not turn.blind or row.author == turn.seat:
            return True
        if row.entry.kind == REPORT:
            return not self._blind_to_reports and row.number <= (self.watermark or 0)
        return row.entry.kind != TURN or row.number <= (self.watermark or 0)

    def may_read(self, turn: Turn, row: Row) -> bool:
        return self._is_in_sight(turn, row) and (not row.entry.audience or turn.seat in row.entry.audience)

    def view(self, turn: Turn) -> list[Row]:
        """The rows that a turn is shown. Of other seats' asides it is shown that they happened."""
        return [
            row if self.may_read(turn, row) else row._replace(entry=_stub(row.entry))
            for row in self.rows[: turn.horizon]
            if self._is_in_sight(turn, row)
        ]

    def _distances(self, live: Sequence[Row]) -> list[tuple[int, Row]]:
        if self.episode.distance == "live":
            return [(len(live) - at, row) for at, row in enumerate(live, 1)]
        return [(live[-1].number - row.number, row) for row in live]

    def standings(self, horizon: int | None = None) -> list[Standing]:
        window = self.episode.quorum.window
        end = len(self.live) if horizon is None else bisect_right(self.live, horizon, key=lambda row: row.number)
        latest = self.live[max(0, end - window - 1) : end]
        return self.counter.count([row for distance, row in self._distances(latest) if distance <= window])

    def blind_rows(self) -> list[Row]:
        """In desk order, however they arrived. With no blind round, each seat's first words."""
        first = {row.author: row for row in reversed(self.live) if row.entry.kind == TURN}
        return [first[seat] for seat in self.desk.members if seat in first]

    def committer(self, topic: str) -> str:
        """Who recorded the topic, or else the desk's first seat."""
        return next(iter(self._commits(topic)), self.desk.members[0])

    def _commits(self, topic: str) -> list[str]:
        after = [row for row in self.live if self._commit_boundary is not None and row.number > self._commit_boundary]
        return [row.author for row in after if any(t.kind == "commit" and t.topic == topic for t in row.traces)]

    def next_move(self) -> Round | Ending:
        standings, left = self.standings(), self.desk.budget - self.spent
        carried = [standing for standing in standings if len(standing.supporters) >= self.desk.quorum]
        # Under one vote a seat, an early quorum could still be matched by the seats that have not been heard.
        if self.policy.one_vote and self.is_blind and left > 0:
            carried = []
        topic = carried[0].topic if len(carried) == 1 else ""
        if topic and self.policy.always_answers and (left <= 0 or topic == self._commit_asked):
            return Ending("converged", topic, "quorum")
        if left <= 0:
            return Ending("exhausted")
        if topic and not self.policy.always_answers and self._commits(topic):
            return Ending("converged", topic, "quorum")
        if len(carried) > 1 and not self.policy.one_vote and len(backers(carried)) == len(self.desk.members):
            return Ending("deadlocked")
        is_commit = bool(topic) or (self._commit_boundary is not None and not self.policy.one_vote)
        seats = self._speakers(standings, is_commit=is_commit)[:left]
        if not seats:
            return Ending("deadlocked" if len(carried) > 1 and self.policy.one_vote else "idle")
        seats.sort(key=self.desk.members.index)
        return Round(seats, self.is_blind, "commit" if is_commit else "deliberate", topic)

    def _speakers(self, standings: list[Standing], *, is_commit: bool) -> list[str]:
        members, episode = self.desk.members, self.episode
        urges = bids.urges(members, self._distances(self.live), standings, episode)
        ranked = sorted(members, key=lambda seat: self._thresholds[seat] - urges[seat])
        if self.policy.one_at_a_time:
            if self.is_blind:
                return self._unheard[: episode.round_width]
            leading = backers(standings[:1])
            if is_commit:
                return [seat for seat in ranked if seat in leading][:1]
            return sorted((seat for seat in ranked if seat not in self._heard_since_news), key=leading.__contains__)[:1]
        bidders = [seat for seat in ranked if urges[seat] >= self._thresholds[seat]]
        if is_commit:
            return bidders[:1]
        if not self.is_blind:
            return bidders[: episode.revealed_width]
        return [seat for seat in bidders if episode.round_width == 1 or seat in self._unheard][: episode.round_width]


def _stub(entry: Entry) -> Entry:
    return Entry(entry.seq, entry.kind, entry.desk, entry.row, entry.author, audience=entry.audience)
