"""The relay's twelve types of message, and the triggers that send one which an expert did not write."""

import re
from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

from apps.deliberation.teams.casting import Expert

IMPORTANCE = {
    "discovery": 0.8,
    "insight": 0.6,
    "suggestion": 0.6,
    "question": 0.8,
    "alignment_request": 0.8,
    "alignment_response": 0.7,
    "confirmation": 0.5,
    "correction": 0.9,
    "alignment": 0.8,
    "checkpoint": 0.3,
    "completion": 0.4,
    "human_intervention": 1.0,
}
PRESSING = 0.8
"""An expert who has finished takes another turn to read a message of this importance."""
LONGEST = 1000

_MILESTONES = (25, 50, 75)
_DRIFT = 30
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])|\n")
_FINDING = re.compile(r"\W{0,8}(?:key finding|important finding|关键发现|重要发现)[\s*_]*[:：\]】][\s*_]*(.{5,})", re.I)
_DOUBT = re.compile(
    r"\b(?:not sure|unsure|unclear|uncertain|unconfirmed|unknown|I assume|to be confirmed|TBC|TBD)\b"
    "|不确定|不清楚|待确认",
    re.I,
)


class Message(NamedTuple):
    type: str
    text: str
    to: tuple[str, ...] = ()
    """Empty for everyone else."""
    cites: tuple[int, ...] = ()
    trigger: str = "written"


def triggered(
    work: str, before: str, written: Collection[Message], own: Expert, others: Collection[Expert]
) -> Iterator[Message]:
    """What the new sentences of some work hold that others need, and its author did not pass on."""
    sentences = [each for part in _SENTENCE_END.split(work) if (each := part.strip()) and each not in before]
    types = {message.type for message in written}
    if "discovery" not in types and (found := next(filter(None, map(_FINDING.match, sentences)), None)):
        yield Message("discovery", found[1][:LONGEST], trigger="key_finding")
    doubts = [sentence for sentence in sentences if _DOUBT.search(sentence)]
    if len(doubts) >= 2 and not types & {"question", "alignment_request"}:
        yield Message("alignment_request", " ".join(doubts[:3])[:LONGEST], trigger="uncertainty")
    addressed, shared = {seat for message in written for seat in message.to}, {term.casefold() for term in own.focus}
    for other in (each for each in others if each.id not in addressed):
        terms = [_whole(term) for term in other.focus if term.casefold() not in shared]
        if touching := [each for each in sentences if each[0] != "#" and any(term.search(each) for term in terms)]:
            yield Message("alignment", " ".join(touching[:3])[:LONGEST], (other.id,), trigger="overlap")


def _whole(term: str) -> re.Pattern[str]:
    """Scripts that have no spaces have no word edges either."""
    return re.compile(rf"(?<![A-Za-z0-9]){re.escape(term)}s?(?![A-Za-z0-9])", re.I)


def milestone(before: int, now: int) -> bool:
    return now < 100 and any(before < each <= now for each in _MILESTONES)


def lagging(progress: Mapping[str, int]) -> tuple[str, ...]:
    return tuple(seat for seat, own in progress.items() if max(progress.values()) - own > _DRIFT)
