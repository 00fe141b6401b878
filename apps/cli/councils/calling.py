"""What `--live` needs: a service, its key, and a folder to keep the run in."""

import os
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

import click

from apps.cli.talking import say
from apps.client.engine.refusals import reason
from apps.client.engine.services import SERVICES
from apps.deliberation.keeping import CannotRun, Kept
from apps.deliberation.package import Package
from apps.llm.addresses import Allowance, entry_of
from apps.llm.providers.exchange import Trouble
from apps.wording import _

if TYPE_CHECKING:
    from apps.deliberation.live import Live

_KEY = "WAGGLE_COUNCIL_KEY"


def check_offline(how: Mapping[str, object]) -> None:
    for name in ("service", "address", "model", "prices", "keep"):
        if how[name]:
            raise click.UsageError(_("--%(name)s is for a run with a model. Add --live.", name=name))


@contextmanager
def calling(
    packages: Sequence[Package], service: str | None, address: str | None, keep: Path | None, **how: Any
) -> Iterator["Live"]:
    from filelock import FileLock, Timeout

    from apps.deliberation.live import Caps, Live, Service, ServiceFailed

    known = SERVICES[service or "custom"]
    prices = how["prices"] or ((0, 0) if known.kind == "local" else None)
    chosen = Service(known.protocol, _address(address or known.address), _key(service, address), how["model"], prices)
    caps = Caps(how["max_calls"], how["max_tokens"], how["max_total_tokens"])
    try:
        for package in packages:
            chosen.check(package)
        folder = keep or _new_folder(packages[-1].manifest.id)
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(folder / ".lock", timeout=0):
            driver = Live(chosen, caps, Kept(folder))
            try:
                yield driver
            finally:
                _account(driver)
    except CannotRun as error:
        raise click.UsageError(str(error)) from None
    except Timeout:
        raise click.UsageError(_("Another run is using that folder. Wait for it, or choose another.")) from None
    except BrokenPipeError:
        raise
    except OSError as error:
        raise click.UsageError(
            _("The run cannot be kept: %(error)s. Choose a folder with --keep.", error=error)
        ) from None
    except ServiceFailed as failure:
        say(f"{_reason(failure.trouble)} {failure.detail}".strip(), err=True)
        raise click.ClickException(_("To go on, run this again with --keep %(folder)s", folder=folder)) from None


def _address(address: str) -> str:
    if not address:
        raise click.UsageError(_("Say which model service to ask, with --service or --address."))
    try:
        if urlsplit(address).scheme in ("http", "https") and Allowance.parse(entry_of(address)):
            return address
    except ValueError:
        pass
    raise click.UsageError(_("Give an address such as http://localhost:8080/v1."))


def _key(service: str | None, address: str | None) -> str:
    """A service's usual variable is read only for its own address."""
    is_usual = service is not None and not address and SERVICES[service].kind != "local"
    usual = f"{service}_API_KEY".upper()
    key = (os.environ.get(_KEY) or (os.environ.get(usual, "") if is_usual else "")).strip()
    if (is_usual and not key) or not (key.isascii() and key.isprintable()):
        raise click.UsageError(_("Put the service's key in the variable %(name)s.", name=usual if is_usual else _KEY))
    return key


def _new_folder(name: str) -> Path:
    from apps.signing.keyring import usual_home

    (runs := usual_home() / "councils").mkdir(mode=0o700, parents=True, exist_ok=True)
    return Path(tempfile.mkdtemp(prefix=f"{name}-{time.strftime('%Y%m%d-%H%M')}-", dir=runs))


def _reason(trouble: Trouble) -> str:
    if trouble == Trouble.BAD_KEY:
        return _("The service refused the key. Check it, or renew it.")
    if trouble in (Trouble.REDIRECTED, Trouble.PRIVATE):
        return _("The address has moved. Give the new one with --address.")
    return reason(trouble)


def _account(driver: "Live") -> None:
    usage = driver.kept.usage
    sentences = [
        _("Calls: %(calls)d. Tokens: %(tokens_in)d in, %(tokens_out)d out.", **asdict(usage)),
        _("Some tokens are estimated.") if usage.is_estimate else "",
        _("Give --prices to see the cost.") if usage.cost is None else _("Cost: %(cost)s.", cost=f"{usage.cost:.4f}"),
        _("A cap on calls or tokens was reached.") if driver.is_capped else "",
    ]
    say(" ".join(filter(None, sentences)), err=True)
    say(_("Every request and answer is kept in %(folder)s", folder=driver.kept.folder), err=True)
