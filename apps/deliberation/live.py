"""Drives a council with a model service, from a person's own machine.

- A round starts only if the caps can pay for all of it at its worst. Otherwise the run ends exhausted. That ending
  is not stored, so that a higher cap takes the run up again.
- A fault that is the service's or the key's ends nothing: the journal waits in its folder, to be resumed.
"""

import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

from apps.deliberation.cards import card
from apps.deliberation.council import Council
from apps.deliberation.journal import Turn
from apps.deliberation.keeping import CannotRun, Kept
from apps.deliberation.package import Package
from apps.deliberation.replies import tidied
from apps.deliberation.web import may_sit
from apps.llm.addresses import Allowance, entry_of
from apps.llm.providers.asking import ask
from apps.llm.providers.exchange import Question, Reply, Trouble
from apps.wording import _

CAPPED = "cap"
_AT_ONCE, _TRIES, _LONGEST_WAIT = 5, 3, 30
_PASSING = (Trouble.RATE_LIMITED, Trouble.OVERLOADED, Trouble.BROKEN)
_THE_SEATS_OWN = (None, Trouble.CUT_OFF, Trouble.DECLINED, Trouble.TOO_LONG)


class ServiceFailed(Exception):
    def __init__(self, trouble: Trouble, detail: str) -> None:
        self.trouble, self.detail = trouble, detail


@dataclass(frozen=True)
class Service:
    protocol: str
    address: str
    key: str = field(repr=False)
    model: str | None
    """For every seat. With none, each seat's own."""
    prices: tuple[float, float] | None = None
    """Of a million tokens, in and out."""

    def check(self, package: Package) -> None:
        for seat in package.manifest.seats:
            if not (model := self.model or seat.model):
                raise CannotRun(_("The seat “%(seat)s” names no model. Choose one with --model.", seat=seat.id))
            if not may_sit(model, seat):
                raise CannotRun(
                    _(
                        "“%(model)s” seems to search the web, which the seat “%(seat)s” may not do. Choose another "
                        "model, or add web_search to that seat's tools.allow.",
                        model=model,
                        seat=seat.id,
                    )
                )


@dataclass(frozen=True)
class Caps:
    calls: int
    tokens_a_call: int
    tokens: int


class Live:
    def __init__(self, service: Service, caps: Caps, kept: Kept) -> None:
        self.service, self.caps, self.kept = service, caps, kept
        self.is_capped = False
        self._given_up = threading.Event()

    def run(self, name: str, fresh: Council, watch: Callable[[Council], None] = lambda _council: None) -> Council:
        """Takes up the journal of that name if it is stored."""
        self.service.check(fresh.package)
        council, failures = self.kept.resumed(name, fresh), 0
        while True:
            turns = council.step().turns
            self.kept.save(name, council)
            watch(council)
            if not turns:
                return council
            questions = [self._question(council, turn) for turn in turns]
            if not self._affords(questions):
                self.is_capped = True
                council.stop(CAPPED, exhausted=True)
                watch(council)
                return council
            failed = self._round(name, council, turns, questions)
            failures = failures + 1 if len(failed) == len(turns) else 0
            for reply in failed:
                if reply.trouble and (reply.trouble not in _PASSING or failures == _TRIES):
                    raise ServiceFailed(reply.trouble, reply.detail)
            if failed:
                time.sleep(min(max(reply.retry_after for reply in failed) or 2**failures, _LONGEST_WAIT))

    def _question(self, council: Council, turn: Turn) -> Question:
        service, model = self.service, self.service.model or council.package.seats[turn.seat].model or ""
        text = card(council, turn)
        return Question(service.protocol, service.address, service.key, model, text, self.caps.tokens_a_call)

    def _affords(self, questions: Sequence[Question]) -> bool:
        usage = self.kept.usage
        worst = usage.tokens_in + usage.tokens_out + sum(sum(question.worst_case) for question in questions)
        worst += sum(self.kept.unanswered.values())
        return usage.calls + len(questions) <= self.caps.calls and worst <= self.caps.tokens

    def _round(self, name: str, council: Council, turns: Sequence[Turn], questions: Sequence[Question]) -> list[Reply]:
        """Returns the replies that left their turns open."""
        failed, pool = [], ThreadPoolExecutor(_AT_ONCE)
        calls = [pool.submit(self._call, name, *each) for each in zip(turns, questions, strict=True)]
        try:
            for call in calls:
                call.result()
        except BaseException:
            self._given_up.set()
            raise
        finally:
            # What has been paid for is kept, even after Ctrl-C.
            pool.shutdown(cancel_futures=True)
            for turn, call in zip(turns, calls, strict=True):
                if call.cancelled() or call.exception():
                    continue
                if (reply := call.result()).trouble in _THE_SEATS_OWN:
                    council.say(turn, _words(reply))
                else:
                    failed.append(reply)
            self.kept.save(name, council)
        return failed

    def _call(self, name: str, turn: Turn, question: Question) -> Reply:
        call = self.kept.request(
            journal=name,
            round=turn.round,
            seat=turn.seat,
            model=question.model,
            max_tokens=question.most_tokens,
            worst_case=sum(question.worst_case),
            text=question.text,
        )
        reply = ask(question, Allowance.parse(entry_of(question.address)), lambda _reply: not self._given_up.is_set())
        (tokens_in, tokens_out, is_estimate), prices = reply.spent(question), self.service.prices
        self.kept.answer(
            call,
            text=reply.text,
            trouble=reply.trouble,
            detail=reply.detail,
            tokens_in=tokens_in,
            tokens_out=tokens_out,
            is_estimate=is_estimate,
            cost=prices and (tokens_in * prices[0] + tokens_out * prices[1]) / 1_000_000,
        )
        return reply


def _words(reply: Reply) -> str:
    if reply.trouble is None:
        return tidied(reply.text)
    # The last word may be half of a number.
    said = tidied(reply.text.rpartition(" ")[0]) if reply.trouble == Trouble.CUT_OFF else ""
    return said if said.startswith("!") else f"(note) No usable answer: {reply.trouble}."
