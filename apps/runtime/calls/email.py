"""`email.*`. It only leaves an errand, so a Dance learns nothing of who has agreed, or of any address."""

import re

from apps.formats.capabilities.email import OWNER, listed
from apps.formats.files import Json
from apps.formats.text import legible, shortened
from apps.runtime.calls.base import Calling, Handler
from apps.runtime.refusal import Refusal
from apps.runtime.storage import EVERYONE, Errand
from apps.wording import english

EMAIL = "email.send"
"""The alias of every errand that it leaves."""

_LONGEST_LINE = 200
_USER_ID = re.compile("[0-9a-f]{24}")
# With the marks that turn text around.
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def one_line(text: str) -> str:
    """Fit for a header. A mail reader would decode what follows “=?”, so an invisible character parts the two."""
    line = " ".join(_CONTROLS.sub(" ", legible(text)).split())
    return shortened(line, _LONGEST_LINE).replace("=?", "=\u200b?")


def send(calling: Calling, given: Json) -> Json:
    named = listed(given["to"])
    if any("@" in each for each in named):
        detail = english("email.send takes user ids, never addresses. Keep ${user.id} in a record, and send to that.")
        raise Refusal("invalid", english("This app cannot send email to an address."), detail)
    if to := sorted({each for each in named if each == OWNER or _USER_ID.fullmatch(each)}):
        _leave(calling, to, given)
    return {}


def send_to_everyone(calling: Calling, given: Json) -> Json:
    _leave(calling, EVERYONE, given)
    return {}


def _leave(calling: Calling, to: Json, given: Json) -> None:
    if sum(isinstance(deed, Errand) for deed in calling.deeds) >= calling.allowance.emails:
        detail = english("It has reached its quota of waiting emails.")
        raise Refusal("busy", english("This app has too much email still to send. Try again later."), detail)
    letter = {"to": to, "subject": one_line(given["subject"]), "text": legible(given["text"])}
    calling.deeds.append(Errand(EMAIL, letter))


HANDLERS: dict[str, Handler] = {"email.send": send, "email.everyone": send_to_everyone}
