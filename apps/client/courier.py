"""Carries an answer from the outbox, through the local check, to the site's gate.

It leaves the outbox only when the site has it, its author has been told what is wrong, or it has been set aside.
"""

import time
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from apps.client.checking import Checked, Checker
from apps.client.hand import Hand
from apps.client.outbox import ANSWER, Outbox, Parcel, arrived, last_answers
from apps.client.replies import expect, one_line
from apps.formats.files import Json
from apps.signing.client import Client, Failure
from apps.wording import _

# A proxy's own 429 or 502 is `not_waggle`.
_PASSING = ("unreachable", "not_waggle", "too_often")
_FINAL = ("refused", "not_found", "too_large")


class Outcome(NamedTuple):
    status: str
    """`accepted`, `rejected`, `unsent`, `kept`, `lost` or `checking`."""
    sentence: str
    correction: str = ""


def kept(cause: str) -> Outcome:
    return Outcome("kept", _("%(cause)s Your answer is kept, and is sent before the next task.", cause=cause))


class Courier:
    def __init__(self, client: Client, slug: str, hand: Hand, outbox: Outbox, note: Callable[..., None]) -> None:
        self._client, self._slug, self._hand, self.outbox, self._note = client, slug, hand, outbox, note
        self._at = f"projects/{slug}"
        self._checker, self._kits = Checker(), dict[int, Json]()

    def close(self) -> None:
        self._checker.close()

    def _kit(self, card: Json) -> Json:
        """Afresh if it can be had, since the project may have moved on."""
        try:
            self._kits = {card["id"]: self._client.call("GET", f"{self._at}/cards/{card['id']}/kit/")}
        except Failure as failure:
            if failure.code not in _PASSING or card["id"] not in self._kits:
                raise
        return self._kits[card["id"]]

    def _check(self, card: Json, kit: Json, text: str) -> Checked:
        trial = self._checker.try_answer(kit, text, self._hand.files_for(card))
        self._hand.hold(card, trial.files)
        if kit and trial.is_partial:
            self._note("partly_checked", _("The gate could not run on this computer. Only the site will run it."))
        return trial.checked

    def deliver(self, name: str, seconds: float) -> Outcome:
        """One of the outbox's. With no `seconds` to wait for the gate, nobody is there to hear a correction."""
        parcel = self.outbox.get(name)
        try:
            outcome = self._checked_and_sent(name, parcel, seconds)
        except Failure as failure:
            outcome = self._not_taken(name, failure)
        if outcome.status in ("accepted", "lost"):
            self._hand.empty()
        # One that goes on waiting is not noted at every try.
        if seconds or outcome.status != "kept":
            facts = {"status": outcome.status, "role": parcel.card["role"], "card": parcel.card["id"]}
            self._note("answer", outcome.sentence, **facts, model=parcel.model)
        return outcome

    def _checked_and_sent(self, name: str, parcel: Parcel, seconds: float) -> Outcome:
        answer = None
        if parcel.was_sent:
            answer = arrived(self._client, self._slug, parcel)
        else:
            text, correction = self._check(parcel.card, self._kit(parcel.card), parcel.text)
            if correction:
                return self._unsent(name, correction, is_awaited=bool(seconds))
            self.outbox.put(parcel := parcel._replace(text=text, was_sent=True), name)
        answer = answer or expect(self._client, ANSWER, self._client.hand_in(self._slug, *parcel[:3]))
        self.outbox.drop(name)
        # The site has the files now, and its next kit holds them.
        self._hand.hold(parcel.card, {})
        self._kits.clear()
        return self._verdict(answer, seconds)

    def _unsent(self, name: str, correction: str, *, is_awaited: bool) -> Outcome:
        if is_awaited:
            self.outbox.drop(name)
            sentence = _("The answer failed the check on this computer, and was not sent. Correct it.")
        else:
            path = self.outbox.set_aside(name)
            sentence = _("A kept answer failed the check, so its card comes back. It is saved in %(path)s.", path=path)
        return Outcome("unsent", sentence, correction)

    def _not_taken(self, name: str, failure: Failure) -> Outcome:
        said = one_line(str(failure))
        if failure.code == "invalid":
            self.outbox.set_aside(name)
            return Outcome("rejected", _("The site could not read the answer. Correct it, and send it again."), said)
        if failure.code in _PASSING or (failure.code == "refused" and self._is_at_the_gate()):
            return kept(said)
        if failure.code in _FINAL:
            path = self.outbox.set_aside(name)
            return Outcome("lost", _("%(cause)s Your answer is saved in %(path)s.", cause=said, path=path))
        raise Failure(failure.code, kept(said).sentence)

    def _is_at_the_gate(self) -> bool:
        """The site takes one answer at a time. If it cannot say, the answer is better kept."""
        with suppress(Failure):
            return any(each["status"] == "checking" for each in last_answers(self._client, self._slug))
        return True

    def _verdict(self, answer: Json, seconds: float) -> Outcome:
        deadline, pause = time.monotonic() + seconds, 0.1
        with suppress(Failure):
            while answer["status"] == "checking" and time.monotonic() < deadline:
                time.sleep(pause := min(2, pause * 1.5))
                answer = expect(self._client, ANSWER, self._client.call("GET", f"{self._at}/answers/{answer['id']}/"))
        match answer["status"]:
            case "accepted":
                return Outcome("accepted", _("The gate accepted the answer."))
            case "checking":
                return Outcome("checking", _("The site has the answer. If it needs correcting, the card comes back."))
            case "rejected":
                return Outcome("rejected", _("The gate found mistakes. Correct them."), answer["correction"])
        correction = "Waggle could not finish checking your answer. Send it again, or a simpler one."
        return Outcome("rejected", _("The site could not check the answer. Send it again."), correction)
