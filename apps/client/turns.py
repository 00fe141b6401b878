"""A council's turn, which a desk treats as a card. No gate checks it, so it needs no kit and no outbox."""

from apps.client.courier import Outcome
from apps.client.replies import one_line
from apps.formats.files import Json
from apps.signing.client import Client, Failure
from apps.wording import _


def address_of(slug: str, card: Json) -> str:
    return f"projects/{slug}/councils/{card['council']}/turns/{card['id']}"


def answer_turn(client: Client, slug: str, card: Json, text: str, model: str) -> Outcome:
    try:
        client.call("POST", f"{address_of(slug, card)}/answer/", {"text": text, "model": model})
    except Failure as failure:
        if failure.code == "invalid":
            sentence = _("The site could not read the answer. Correct it, and send it again.")
            return Outcome("rejected", sentence, one_line(str(failure)))
        if failure.code not in ("refused", "not_found"):
            raise
        return Outcome("lost", one_line(str(failure)))
    return Outcome("accepted", _("The council has the answer."))
