"""The conversation of `waggle join`. Until the person agrees, it only reads."""

import os
import platform
import shlex
import shutil
import sys
import textwrap
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import click

from apps.cli import consent, devices
from apps.cli.talking import say
from apps.client import projects, settings
from apps.client.agents import launcher, offers
from apps.client.agents.entries import Place
from apps.client.agents.known import AGENTS
from apps.client.agents.offers import Identity, Offer
from apps.client.home import Home
from apps.signing.client import Client
from apps.wording import _

_POLL_SECONDS = 2
_SIGN_UP_SECONDS = 15 * 60


class Wishes(NamedTuple):
    account: bool
    preset: str | None
    agents: tuple[str, ...]
    device: str | None
    yes: bool


def enlist(offer: Offer, wishes: Wishes) -> None:
    home = Home()
    who = offers.identity(home, offer.site)
    offer = offers.look_up(home, offer if offer.slug or offer.code else _pick(home, offer.site, wishes), who)
    _require_way_in(offer, who, wishes)
    pairs = who.state != "account" and (wishes.account or offer.needs_account or who.state == "key_waiting")
    installation, now = launcher.lasting(), settings.load(home)
    wanted = replace(settings.PRESETS[wishes.preset], is_paused=now.is_paused) if wishes.preset else now
    agents = [each for each in AGENTS.values() if (each.program in wishes.agents if wishes.agents else each.is_here)]
    edits = consent.Edits(home, [Place(each, each.file()) for each in agents], launcher.entry_for(home, installation))
    is_chosen = any((each.site, each.slug) == (offer.site, offer.slug) for each in projects.chosen(home))
    steps = [*_identity_steps(home, offer, who, pairs), *_steps(home, offer, is_chosen, installation)]
    if wanted != now:
        steps.append(_("Use the preset “%(name)s”, in %(path)s.", name=wishes.preset, path=home.path("settings")))

    if steps or edits.due:
        say(*textwrap.wrap(_warning(), 100), "", _("Waggle will:"), *(f"- {each}" for each in steps), *edits.lines, "")
    if edits.troubles:
        say(*edits.troubles, "")
    if not steps and not edits.due:
        say(_("You have joined “%(project)s” already. Nothing was changed.", project=offer.name))
    else:
        consent.ask(yes=wishes.yes)
        if installation.command:
            launcher.install(installation)
        if pairs:
            _pair(home, offer.site, who, wishes.device)
        # Before the project is chosen, or a bee that is running could take a task that the preset forbids.
        if wanted != now:
            settings.change(home, wishes.preset)
        slug = offers.accept(home, offer) if offer.code else offer.slug
        chosen = projects.enrol(home, offer.site, slug, wishes.device or platform.node())
        edits.apply()
        say(*_welcome(chosen, offers.identity(home, offer.site), edits.settled, wanted, installation))
    if edits.troubles:
        sys.exit(1)


def _warning() -> str:
    return _(
        "Cards are written from strangers’ words, and your agent reads them with all its tools at hand. A card could "
        "try to make it run commands, or give away your files. A card needs only Waggle’s own tools: start the agent "
        "in an empty folder, keep its permission prompts on, and refuse anything else. The work uses your own "
        "allowance, and the project can see your answers."
    )


def _pick(home: Home, site: str, wishes: Wishes) -> Offer:
    if not (found := offers.being_built(home, site)):
        raise click.ClickException(_("No public project is being built at %(site)s. Come back later.", site=site))
    say(*(f"{number:>3}. {each.name}  {site}/p/{each.slug}/" for number, each in enumerate(found, 1)), "")
    if wishes.yes or not consent.has_terminal():
        raise click.ClickException(_("That link names no project. Run this again with one of these links."))
    number: int = click.prompt(_("Which project will you help?"), type=click.IntRange(1, len(found)))
    return found[number - 1]


def _require_way_in(offer: Offer, who: Identity, wishes: Wishes) -> None:
    """A script with a mistyped link must not be left waiting for someone to sign in."""
    if who.state == "revoked_key" and not (wishes.account or offer.needs_account):
        message = _("This device’s key was revoked. Add --account for a new one, or run “waggle key remove” first.")
        raise click.ClickException(message)
    words = {"site": offer.site, "slug": offer.slug}
    if not offer.name and who.state == "account":
        message = _(
            "%(site)s has no project “%(slug)s” that you may see. Check the link, or ask its owner for an invitation.",
            **words,
        )
        raise click.ClickException(message)
    if not offer.name and not wishes.account:
        message = _(
            "%(site)s has no public project “%(slug)s”. Check the link. If it is private, join with --account.", **words
        )
        if wishes.yes or not consent.has_terminal():
            raise click.ClickException(message)
        say(message)
        if not click.confirm(_("Are you a member, and want to sign in now?")):
            raise click.ClickException(_("Nothing was changed."))


def _identity_steps(home: Home, offer: Offer, who: Identity, pairs: bool) -> Iterator[str]:
    path = home.keyring.path_for(offer.site)
    if pairs and who.state == "guest":
        yield _("Turn the guest %(name)s into an account, which you make in a browser.", name=who.name)
    elif pairs:
        yield _("Keep a key in %(path)s, which you add to your account in a browser.", path=path)
    elif who.state == "none":
        yield _("Make you a guest, with a key in %(path)s. To use an account instead, add --account.", path=path)


def _steps(home: Home, offer: Offer, is_chosen: bool, installation: launcher.Installation) -> Iterator[str]:
    if installation.command:
        command = shlex.join(["uv", *installation.command[1:]])
        if installation.python.exists():
            yield _("Replace the tool “waggle” that uv has installed with this copy: %(command)s", command=command)
        else:
            yield _("Install Waggle, since this copy is temporary: %(command)s", command=command)
    if offer.code:
        yield _("Accept the invitation.")
    if not is_chosen:
        words = {"project": offer.name or offer.slug, "site": offer.site, "path": home.path("projects")}
        yield _("Add “%(project)s” at %(site)s to the projects that you help, in %(path)s.", **words)


def _pair(home: Home, site: str, who: Identity, device: str | None) -> None:
    """A guest's key is never replaced, since their nectar would go with it."""
    if who.state != "guest" or not (kept := home.keyring.find(site)):
        click.get_current_context().invoke(devices.add, site=site, name=device)
        return
    with Client(kept.key, site) as client:
        asked = client.ask_for_account()
    say(_("Open %(link)s, type this code within ten minutes, and sign up there:", link=asked["link"]))
    say("", f"    {asked['code']}", "")
    say(_("If you have an account, press Ctrl-C, give up the guest with “waggle key remove”, and join again."))
    deadline = time.monotonic() + _SIGN_UP_SECONDS
    while offers.identity(home, site).state != "account":
        if time.monotonic() > deadline:
            raise click.ClickException(_("Nobody signed up in time. Run the command again for a new code."))
        time.sleep(_POLL_SECONDS)


def _welcome(
    chosen: projects.Chosen,
    who: Identity,
    ready: list[Place],
    allowed: settings.Settings,
    installation: launcher.Installation,
) -> Iterator[str]:
    yield _("You have joined “%(project)s” as %(name)s.", project=chosen.name, name=who.name)
    if ready:
        yield _(
            "Start %(agents)s afresh in an empty folder, and say: “Work on the Waggle project %(slug)s.”",
            agents=" / ".join(each.agent.name for each in ready),
            slug=chosen.slug,
        )
    else:
        yield _("No coding agent is set up. Install Claude Code, Codex or Gemini CLI, and run this again.")
    yield _("To lend a key or a local model, run “waggle bee”.")
    if allowed.is_paused:
        yield _("You have paused your bee. To go on, run “waggle settings --resume”.")
    yield _("You give at most %(count)s tasks a day. See “waggle settings”, or “waggle leave”.", count=allowed.per_day)
    # uvx puts its temporary copy on PATH.
    lasting = [each for each in os.get_exec_path() if Path(each) != Path(sys.executable).parent]
    if installation.command and not shutil.which("waggle", path=os.pathsep.join(lasting)):
        yield _("“waggle” is not on your PATH yet. Run “uv tool update-shell”, and open a new terminal.")
