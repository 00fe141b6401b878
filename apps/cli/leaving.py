"""The conversation of `waggle leave`. A project is dropped only once its sealed verdicts are revealed."""

import sys
from contextlib import suppress

import click

from apps.cli import consent
from apps.cli.starting import forbid_starting
from apps.cli.talking import printable, say
from apps.client import projects
from apps.client.agents import entries
from apps.client.desk import Desk
from apps.client.home import Home
from apps.client.mcp import owning
from apps.client.projects import Chosen
from apps.signing.client import Failure
from apps.wording import _


def depart(typed: str, *, force: bool, yes: bool) -> None:
    home = Home()
    helped = projects.chosen(home)
    left = [_named(helped, typed.strip())] if typed else helped
    edits = consent.Edits(home, entries.places(home) if left == helped else [], None)
    steps = [f"- {_('Stop helping “%(project)s” at %(site)s.', project=each.name, site=each.site)}" for each in left]
    sites = owning.allowed_sites(home) if left == helped else []
    steps += [f"- {_('Stop your coding agent from starting projects at %(site)s.', site=each)}" for each in sites]
    if steps or edits.due:
        say(_("Waggle will:"), *steps, *edits.lines, "")
    if edits.troubles:
        say(*edits.troubles, "")
    if not steps and not edits.due:
        say(_("You help no project. Nothing was changed."))
    else:
        consent.ask(yes=yes)
        for each in left:
            _leave(home, each, force)
            say(_("You have left “%(project)s”.", project=each.name))
        for site in sites:
            forbid_starting(site)
        edits.apply()
        if left != helped:
            say(_("Your agents keep Waggle, for the other projects that you help."))
        say(_("Your key and your nectar are kept. “waggle join” takes them up again."))
    if edits.troubles:
        sys.exit(1)


def _named(helped: list[Chosen], typed: str) -> Chosen:
    found = [each for each in helped if typed.casefold() in (each.slug.casefold(), each.name.casefold())]
    if not found and "/" in typed:
        found = [each for each in helped if (each.site, each.slug) == projects.project_at(typed)]
    if len(found) == 1:
        return found[0]
    if not helped:
        raise click.ClickException(_("You help no project. Nothing was changed."))
    links = ", ".join(f"{each.site}/p/{each.slug}/" for each in found or helped)
    raise click.ClickException(printable(_("Say which of your projects to leave: %(links)s", links=links)))


def _leave(home: Home, one: Chosen, force: bool) -> None:
    """It is dropped first, so that no agent seals another verdict meanwhile, and put back if one is still sealed."""
    projects.unchoose(home, one)
    try:
        if home.keyring.find(one.site):
            _settle(home, one, force)
    except BaseException:
        projects.choose(home, one)
        raise


def _settle(home: Home, one: Chosen, force: bool) -> None:
    with Desk(home, one) as desk:
        try:
            # A guard that is at work holds this until its verdict is sealed.
            with home.locked("turn"):
                pass
            if sealed := desk.finish(0):
                say(_("Revealing your sealed verdicts, which can take a minute…"))
                sealed = desk.finish()
            cause = _("The site is not ready for them.") if sealed else ""
        except Failure as failure:
            cause = str(failure) if desk.has_sealed else ""
        if cause and not force:
            message = _(
                "You have not left, since your sealed verdicts would count against you. %(cause)s "
                "Try again soon, or add --force.",
                cause=cause,
            )
            raise click.ClickException(message)
        if desk.has_kept:
            say(_("An answer of yours could not be sent. It is kept, and is sent if you join again."))
        # A lease that cannot be given back runs out by itself.
        with suppress(Failure):
            desk.client.call("DELETE", f"projects/{one.slug}/lease/")
