"""Who most wants the floor. All of it is in whole numbers, so every machine picks the same seats."""

from collections import Counter
from collections.abc import Mapping, Sequence

from apps.deliberation.manifest import Episode
from apps.deliberation.standings import Row, Standing, backers
from apps.deliberation.traces import IMPORTANCE

ADDRESSED, DISSENT, QUIET, DOMINANT = 2000, 1500, 1000, -3000
SPOKE, WAITED = 500, -250
_AFFINITY = 50


def urges(
    members: Sequence[str], live: Sequence[tuple[int, Row]], standings: Sequence[Standing], episode: Episode
) -> dict[str, int]:
    """`live` holds each row with its distance from the last."""
    salience, addressed = _salience(live, standings, episode), _addressed([row for _distance, row in live])
    most = len(standings[0].supporters) if standings else 0
    leaders = [standing for standing in standings if most and len(standing.supporters) == most]
    dissenters = set(members).difference(backers(leaders)) if len(leaders) > 1 else set()
    shares = _shares(members, live, standings, episode)
    total = sum(shares.values())
    dominant = {seat for seat in members if shares[seat] * 100 > total * episode.dominance_cap}
    quiet = min(members, key=shares.__getitem__) if dominant else None

    def bonus(seat: str) -> int:
        return ADDRESSED if seat in addressed else DISSENT if seat in dissenters else QUIET if seat == quiet else 0

    return {seat: salience + bonus(seat) + DOMINANT * (seat in dominant) for seat in members}


def _decay(distance: int, half_life: int) -> int:
    high = 1000 >> (distance // half_life)
    return high - (high - high // 2) * (distance % half_life) // half_life


def _salience(live: Sequence[tuple[int, Row]], standings: Sequence[Standing], episode: Episode) -> int:
    weights = episode.weights
    repeated = {standing.topic for standing in standings if len(standing.supporters) >= episode.repetition_cap}
    return sum(
        (
            weights.recency * _decay(distance, weights.half_life)
            + weights.importance * IMPORTANCE[trace.kind]
            + weights.relevance * 10 * _AFFINITY
        )
        // 10
        for distance, row in live
        for trace in row.traces
        if not (trace.kind == "support" and trace.topic in repeated)
    )


def _addressed(rows: Sequence[Row]) -> set[str]:
    authors: dict[int | None, str] = {row.number: row.author for row in rows if row.traces}
    return {
        authors[number]
        for row in rows
        for trace in row.traces
        for number in (trace.target, *trace.cites)
        if authors.get(number, row.author) != row.author
    }


def _shares(
    members: Sequence[str], live: Sequence[tuple[int, Row]], standings: Sequence[Standing], episode: Episode
) -> Mapping[str, int]:
    recent = (row for distance, row in live if distance <= episode.quorum.window)
    cited, supporters = Counter(row.author for row in recent for trace in row.traces if trace.cites), backers(standings)
    return {seat: cited[seat] if seat in supporters else 0 for seat in members}
