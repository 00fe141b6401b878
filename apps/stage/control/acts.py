"""What the page's buttons do. An act that raises `Refused` has changed nothing."""

import hashlib
import re

from apps.client.engine.web.locking import Fields
from apps.client.home import Home
from apps.repair import approvals
from apps.repair.approvals import Approval
from apps.repair.rules.repair import Refused
from apps.repair.status import read_status
from apps.repair.tray import Tray
from apps.wording import _


def number(fields: Fields, name: str) -> int:
    """0 if it is missing or is no number."""
    return int(given) if re.fullmatch("[0-9]{1,9}", given := fields.get(name, "")) else 0


def fingerprint(proposal: Approval) -> str:
    """Ties an approval to the commands that the person saw."""
    return hashlib.sha256(proposal.model_dump_json().encode()).hexdigest()


def _text(fields: Fields) -> str:
    return fields.get("text", "").replace("\r\n", "\n")


def _approve(tray: Tray, home: Home, fields: Fields) -> None:
    proposal = read_status(tray.folder).proposal
    if proposal is None or fields.get("seen") != fingerprint(proposal):
        raise Refused(_("Nothing was approved, because the commands have changed. Read them again."))
    if not fields.get("agreed"):
        raise Refused(_("Nothing was approved. Tick the box first."))
    approvals.approve(home, tray.folder.root, proposal.model_copy(update={"push": bool(fields.get("push"))}))


def _answer(tray: Tray, _home: Home, fields: Fields) -> None:
    tray.answer(fields.get("card", ""), _text(fields), model=fields.get("model", "").strip()[:80], door="paste")


def _decide(tray: Tray, _home: Home, fields: Fields) -> None:
    tray.decide(number(fields, "request"), fields.get("option", ""), _text(fields))


def _stop(tray: Tray, _home: Home, fields: Fields) -> None:
    if not fields.get("agreed"):
        raise Refused(_("The run was not stopped. Tick the box first."))
    tray.stop()


ACTS = {
    "approve": _approve,
    "answer": _answer,
    "decide": _decide,
    "stop": _stop,
    "tell": lambda tray, _home, fields: tray.tell(_text(fields)),
    "pause": lambda tray, _home, _fields: tray.pause(),
    "resume": lambda tray, _home, _fields: tray.resume(),
}
