"""Services that answer as an example says, and senders whose signatures need no checking."""

import json
from typing import TYPE_CHECKING
from urllib.parse import unquote

from apps.formats.app import Step
from apps.formats.files import Json
from apps.formats.trimming import Unfit
from apps.gate.dom import StepFailed, holds_words
from apps.gate.fakes.base import Fake
from apps.runtime.calls.outside import canned_outcome, delivery, form_text, is_about
from apps.runtime.storage import Errand
from apps.wording import _

if TYPE_CHECKING:
    from apps.gate.examples import Player
    from apps.gate.world import World


def _in_words(request: Json) -> str:
    body = json.dumps(request["json"], ensure_ascii=False) if "json" in request else ""
    return f"{request['method']} {unquote(request['target'])} {body}{unquote(form_text(request.get('form', {})))}"


class Services(Fake):
    def __init__(self, world: "World") -> None:
        super().__init__(world)
        self._canned: list[Step] = []
        self._requests: list[Json] = []

    def serve(self, errand: Errand) -> Json:
        self._requests.append(errand.input)
        schemas = self.world.program.bundle["permissions"]["http"]["schemas"]
        return canned_outcome(reversed(self._canned), errand.input, schemas)

    def play(self, player: "Player", verb: str, step: Step) -> None:
        if verb != "wasSent":
            self._canned.append(step)
            return
        sent = [_in_words(each) for each in self._requests if is_about(step, each)]
        if not any(holds_words(each, step[verb]) for each in sent):
            raise StepFailed(_("It was sent: %(all)s.", all="; ".join(sent)[-600:] or _("nothing")))


class Senders(Fake):
    def play(self, player: "Player", verb: str, step: Step) -> None:
        try:
            envelope = delivery(self.world.program.bundle["permissions"]["webhooks"], step["webhook"], step[verb])
        except Unfit:
            raise StepFailed(_("That is too large: the limit is 64 KB.")) from None
        self.world.deliver(envelope)
