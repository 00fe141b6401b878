"""`waggle engine` and `waggle bee`. They never start Django, and load the rest only when run."""

import math
import os
import platform
import shutil
import signal
import sys
import time
from collections import deque
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, Any

import click

from apps.cli.talking import explaining, say
from apps.client.engine.services import SERVICES
from apps.wording import _

if TYPE_CHECKING:
    from apps.client.engine.bee import Bee
    from apps.client.engine.pool import Pool
    from apps.client.home import Home
    from apps.client.projects import Chosen

# The engine's page shows them.
_latest_events: deque[str] = deque(maxlen=3)


def _finite(_context: click.Context, _option: click.Parameter, value: float | None) -> float | None:
    if value is not None and not math.isfinite(value):
        raise click.BadParameter(_("Give an amount, such as 2.50."))
    return value


MONEY: dict[str, Any] = {"type": click.FloatRange(0), "callback": _finite, "metavar": "AMOUNT"}
_per_day = click.option("--per-day", type=click.IntRange(0), help=_("Its quota of calls a day. The swarm uses 70%."))
_budget = click.option("--budget", **MONEY, help=_("The most that a paid key spends in a month. The swarm uses 70%."))


@click.group(invoke_without_command=True, help=_("Lend free keys, local models, paid keys and subscriptions."))
@click.pass_context
def engine(context: click.Context) -> None:
    if context.invoked_subcommand is None:
        context.invoke(status)


@engine.command(help=_("Show what you lend, and what is left of each quota."))
@explaining()
def status() -> None:
    if not _show():
        say(_("You lend no AI. Add one with “waggle engine add”, or look for some with “waggle engine find”."))


engine.add_command(status, "list")


def _show(name: str = "") -> bool:
    from apps.client.engine.pool import Pool
    from apps.client.engine.report import lines
    from apps.client.home import Home

    lent = [each for each in Pool(Home()).lent() if name in ("", each.source)]
    for line in lines(lent):
        say(line)
    return bool(lent)


@engine.command(help=_("Look for local models at their usual ports, and for the tools of subscriptions."))
def find() -> None:
    from apps.client.engine.adding import running_here
    from apps.client.engine.tools import TOOLS

    found = [*running_here(), *(name for name, tool in TOOLS.items() if shutil.which(tool.program))]
    for name in found:
        say(_("Found %(name)s. To lend it: waggle engine add %(name)s", name=name))
    if not found:
        say(_("Nothing was found. Start Ollama, LM Studio or llama.cpp, or add a key with “waggle engine add”."))


@engine.command(help=_("Lend a service. Its key is asked for, or read from standard input. Adding again replaces it."))
@click.argument("service", type=click.Choice(list(SERVICES), case_sensitive=False))
@click.option("--key-env", metavar="VARIABLE", help=_("Read the key from this environment variable."))
@click.option("--key", help=_("The key, or - to be asked. Typed here, it stays in your shell's history."))
@click.option("--model", "models", multiple=True, help=_("Lend only this model. It can be repeated."))
@click.option("--address", help=_("Where it is, if not at its usual address. The key is sent there."))
@click.option("--kind", type=click.Choice(["local", "free", "paid"]), help=_("For “custom”, or a key that is billed."))
@click.option("--name", help=_("What to call it. By default, the service's name."))
@click.option("--context", type=click.IntRange(500), help=_("The tokens that its models take, answer included."))
@click.option("--most-tokens", type=click.IntRange(100), help=_("The longest answer. By default, 16,000 tokens."))
@click.option("--tier", type=click.Choice(["economy", "standard", "frontier"]), help=_("How strong its models are."))
@_per_day
@_budget
@click.option("--price-in", **MONEY, help=_("A paid model's price for a million tokens that it reads."))
@click.option("--price-out", **MONEY, help=_("Its price for a million tokens that it writes."))
@click.option("--accept-risk", "is_risk_accepted", is_flag=True, help=_("Lend a tool that cannot be fully shut in."))
@explaining()
def add(key: str | None, key_env: str | None, **options: Any) -> None:
    from apps.client.engine import adding, sources
    from apps.client.engine.bee import USUAL_CARD
    from apps.client.engine.calls import Request
    from apps.client.engine.pool import Pool
    from apps.client.home import Home

    outline, pool = adding.outline(adding.Wish(**options)), Pool(Home())
    if risk := outline.unaccepted_risk:
        raise click.ClickException(_("%(risk)s To lend it all the same, add --accept-risk.", risk=risk))
    needs_key = outline.kind in ("free", "paid") or (outline.kind == "local" and (key or key_env))
    source = adding.source_for(adding.Wish(**options, key=_key(key, key_env) if needs_key else ""))
    sources.keep(pool.home, source)
    pool.restore(source.name)
    _show(source.name)
    if source.kind == "free" and source.service != "openrouter":
        say(_("Waggle takes this key to be free. If its account is billed, add it again with --kind paid."))
    if not any(each.source.name == source.name for each in pool.suited(Request(USUAL_CARD))):
        say(_("Its context is too small for most cards. Raise it in the service, then add it again with --context."))
    say(_("To put it to work, run “waggle bee”."))


def _key(typed: str | None, variable: str | None) -> str:
    if variable:
        key = os.environ.get(variable, "")
    elif typed and typed != "-":
        key = typed
    elif sys.stdin.isatty():
        key = click.prompt(_("Key (it is not shown)"), hide_input=True)
    else:
        key = sys.stdin.buffer.read(8000).decode(errors="replace")
    if not (key := key.removeprefix("\ufeff").strip()):
        raise click.ClickException(
            _("No key was given. Type it when asked, pipe it in, or name a variable that is set.")
        )
    return key


@engine.command("set", help=_("Change a quota or a budget, and bring back whatever of NAME was set aside."))
@click.argument("name")
@_per_day
@_budget
@explaining()
def set_(name: str, **limits: float | None) -> None:
    from apps.client.engine import sources
    from apps.client.engine.pool import Pool
    from apps.client.home import Home

    if not sources.change(Home(), name, **{each: value for each, value in limits.items() if value is not None}):
        raise _unknown(name)
    Pool(Home()).restore(name)
    _show(name)


@engine.command(help=_("Stop lending NAME, and delete its key from this computer."))
@click.argument("name")
@explaining()
def remove(name: str) -> None:
    from apps.client.engine import sources
    from apps.client.home import Home

    if not sources.remove(Home(), name):
        raise _unknown(name)
    say(_("%(name)s is no longer lent, and any key of its is deleted here.", name=name))


def _unknown(name: str) -> click.ClickException:
    return click.ClickException(_("You lend nothing called “%(name)s”. “waggle engine” lists the names.", name=name))


@click.command(help=_("Put what you lend to work on your chosen projects, or only on the one at LINK, until Ctrl-C."))
@click.argument("link", required=False)
@click.option("--yes", is_flag=True, help=_("Join the project at LINK without being asked."))
@click.option("--port", type=click.IntRange(0, 65535), default=7790, help=_("For its page and your own endpoint."))
@explaining()
def bee(link: str | None, yes: bool, port: int) -> None:
    from apps.client import projects, settings
    from apps.client.engine.bee import Bee
    from apps.client.engine.pool import Pool
    from apps.client.home import Home

    pool = Pool(home := Home())
    # A damaged file ends the command now. Later on, the bee waits for it to be mended.
    settings.load(home), projects.chosen(home), pool.lent()
    worker = Bee(pool, _event, _joined(home, link, yes) if link else None)
    _stop_on_signals(worker)
    try:
        _event(_("Your bee is running. Ctrl-C stops it."))
        with _serving(pool, port):
            worker.run()
    except KeyboardInterrupt:
        _event(_("Stopped. Finished answers and sealed verdicts are kept. Run “waggle bee” again soon to send them."))
    else:
        _event(_("Stopped."))


def _event(line: str) -> None:
    _latest_events.append(timed := f"{time.strftime('%H:%M:%S')}  {line}")
    say(timed)


@contextmanager
def _serving(pool: "Pool", port: int) -> Iterator[None]:
    from apps.client.engine.web.serving import serving
    from apps.signing.keyring import Unusable

    with ExitStack() as stack:
        try:
            passes = stack.enter_context(serving(pool, port, lambda: list(_latest_events)))
        except Unusable as error:
            _event(_("%(cause)s The lending goes on without them.", cause=error))
        else:
            say(_("Its page, for you alone: %(link)s", link=passes.link))
            say(_("Your own endpoint, whose key is on that page: %(address)s", address=f"{passes.address}/v1"))
        yield


def _joined(home: "Home", link: str, has_agreed: bool) -> "Chosen":
    from apps.client import projects

    site, slug = projects.project_at(link)
    if known := next((one for one in projects.chosen(home) if (one.site, one.slug) == (site, slug)), None):
        return known
    say(_("Cards are written by strangers. Your models answer them, and others' code is tested here in a sandbox."))
    if not has_agreed:
        click.confirm(_("Help “%(slug)s” at %(site)s?", slug=slug, site=site), abort=True)
    return projects.enrol(home, site, slug, platform.node())


def _stop_on_signals(worker: "Bee") -> None:
    def stop(_number: int, _frame: object) -> None:
        if worker.is_stopping:
            raise KeyboardInterrupt
        worker.is_stopping = True
        # Not through `sys.stdout`, which the signal may have interrupted.
        line = _("Finishing what is in hand. Ctrl-C again stops at once.")
        os.write(2, f"\n{line}\n".encode())

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, stop)
