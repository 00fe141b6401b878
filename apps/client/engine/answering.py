"""Sees one card through: asks the best model, hands in its answer, and sends what was wrong back to a model."""

import time
from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

from apps.client.desk import Desk, Task
from apps.client.engine import calling
from apps.client.engine.calls import Choice, Request
from apps.client.engine.pool import Pool
from apps.client.engine.sources import TIERS, Tier
from apps.llm.providers.exchange import Reply, Trouble
from apps.signing.client import Failure
from apps.wording import _

ROUNDS = 3
RENEW_SECONDS = 300.0
PATIENCE_SECONDS = 600.0
"""How long a card is kept while every model that could take it is set aside."""

_FIRST_TIERS: dict[str, Tier] = {"scout": "frontier", "architect": "frontier", "reviewer": "standard"}


def size_of(text: str) -> int:
    return len(text.encode(errors="replace"))


class Around(NamedTuple):
    """What the bee does meanwhile. `tend` is called about every second."""

    say: Callable[[str], None]
    is_stopping: Callable[[], bool]
    tend: Callable[[], None]


class Answering:
    def __init__(self, desk: Desk, task: Task, pool: Pool, allowed: Any, around: Around) -> None:
        self._desk, self._task, self._pool = desk, task, pool
        self._say, self._is_stopping, self._tend = around
        self._request = Request(0, allowed=allowed, tier=_FIRST_TIERS.get(task.card["role"], "economy"))
        self._renew_at, self._is_held = 0.0, True

    def run(self) -> bool:
        """False if the card had to be given back."""
        card = self._task.card["text"]
        prompts = [card]
        for _round in range(ROUNDS):
            if not (found := self._ask(prompts)):
                return self._let_go(_("No model that you lend can take this card now, so it was given back."))
            choice, text = found
            outcome = self._desk.submit(self._task, text, choice.public_name)
            failures = {
                "unsent": _("The answer failed the check on this computer, and was not sent."),
                "rejected": _("The gate did not accept the answer."),
            }
            self._say(failures.get(outcome.status, outcome.sentence))
            if outcome.status in ("accepted", *failures):
                self._pool.judged(choice, has_passed=outcome.status == "accepted")
            if outcome.status not in failures:
                return True
            if outcome.status == "rejected":
                stronger = TIERS[min(TIERS.index(self._request.tier) + 1, len(TIERS) - 1)]
                self._request = replace(self._request, tier=stronger)
                # The site frees a card at its holder's second failure.
                self._renew()
            wrong = f"# What was wrong with your last answer\n\n{outcome.correction}"
            prompts = [f"{card}\n\n# Your last answer\n\n{text}\n\n{wrong}", f"{card}\n\n{wrong}", card]
        return self._let_go(_("The card was given back after %(count)s failed answers.", count=ROUNDS))

    def _let_go(self, sentence: str) -> bool:
        if not self._is_held:
            self._say(_("The card has gone back to the project."))
        elif self._is_stopping():
            self._say(_("The card stays yours until its lease ends. Run “waggle bee” again to go on with it."))
        else:
            self._desk.give_back(self._task)
            self._say(sentence)
            return False
        return True

    def _ask(self, prompts: list[str]) -> tuple[Choice, str] | None:
        """With the fullest of the prompts that some model can take."""
        requests = {prompt: replace(self._request, size=size_of(prompt)) for prompt in prompts}
        deadline, was_waiting = time.monotonic() + PATIENCE_SECONDS, False
        while self._keep_lease() and not self._is_stopping():
            able = ((prompt, each) for prompt in prompts for each in self._pool.candidates(requests[prompt]))
            prompt, choice = next(able, ("", None))
            if not choice:
                seconds = self._pool.seconds_to_wait(requests[prompts[-1]])
                if seconds is None or time.monotonic() + seconds > deadline:
                    return None
            elif call := self._pool.reserve(choice, requests[prompt]):
                self._say(_("Asking %(model)s.", model=choice.id))
                reply, line = calling.ask(self._pool, call, prompt, self._watch)
                if reply.trouble in (None, Trouble.CUT_OFF):
                    return choice, reply.text
                self._say(line or _("The call was ended, because your own request comes first."))
                was_waiting = False
                continue
            if not was_waiting:
                self._say(_("Keeping the card until a model is free."))
            was_waiting = True
            time.sleep(0.25)
        return None

    def _watch(self, _reply: Reply) -> bool:
        """An answer is worth finishing even if the lease has ended, since a late one may be heard."""
        self._keep_lease()
        return True

    def _keep_lease(self) -> bool:
        """The first time too: a card that comes back after a restart may have little of its lease left."""
        self._tend()
        if self._is_held and time.monotonic() >= self._renew_at:
            self._renew()
        return self._is_held

    def _renew(self) -> None:
        self._renew_at = time.monotonic() + RENEW_SECONDS
        try:
            self._task = self._desk.renew(self._task)
        except Failure as failure:
            self._is_held = failure.code not in ("refused", "not_found")
            self._renew_at = time.monotonic() + RENEW_SECONDS / 10
