"""`waggle council compare`."""

import json
from typing import Any

import click

from apps.cli.councils.calling import calling, check_offline
from apps.cli.councils.finding import find_package, refusing
from apps.cli.talking import say
from apps.deliberation.comparing import Contender, Tally, compare, single_seat, wilson
from apps.deliberation.council import Council
from apps.deliberation.policies import POLICIES
from apps.wording import _


def compare_packages(
    packages: tuple[str, ...], seeds: int | None, policy: str, seed: int, as_json: bool, live: bool, **how: Any
) -> None:
    contenders = []
    for name in dict.fromkeys(packages):
        with refusing(name, as_json):
            contenders.append(Contender(find_package(name)))
    numbers = range(seed, seed + (seeds or (3 if live else 50)))
    if live:
        with calling([each.package for each in (single_seat(), *contenders)], **how) as driver:

            def episode(fresh: Council, seed: int) -> Council | None:
                name = f"{fresh.package.manifest.id}-{fresh.package.content_id[-8:]}-{seed}"
                council = driver.run(name, fresh)
                return None if council.ending and council.ending.reason else council

            tallies = compare(contenders, numbers, POLICIES[policy], episode)
        if not tallies[0].episodes:
            raise click.ClickException(_("The caps were reached before one seed was finished. Raise them."))
    else:
        check_offline(how)
        tallies = compare(contenders, numbers, POLICIES[policy])
    if as_json:
        click.echo(json.dumps([tally.as_json() for tally in tallies]))
        return
    heads = [_("package"), _("accuracy"), _("wrong"), _("unverified"), _("converged"), _("rounds"), _("turns"), "ms"]
    rows = [heads, *map(_cells, tallies)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for name, *cells in rows:
        say("  ".join([name.ljust(widths[0]), *map(str.rjust, cells, widths[1:])]))
    say("")
    last = seed + tallies[0].episodes - 1
    say(
        _(
            "Seeds %(first)d to %(last)d, policy “%(policy)s”, with 95%% intervals.",
            first=seed,
            last=last,
            policy=policy,
        )
    )
    if not live:
        say(_("This is a simulation: no model was called."))


def _cells(tally: Tally) -> list[str]:
    def share(count: int) -> str:
        low, high = wilson(count, tally.episodes)
        return f"{count / tally.episodes:.3f} ({low:.3f}-{high:.3f})" if tally.is_marked else "-"

    return [
        tally.package,
        share(tally.right),
        share(tally.wrong),
        *(f"{count / tally.episodes:.3f}" for count in (tally.unverified, tally.converged)),
        *(f"{count / tally.episodes:.2f}" for count in (tally.rounds, tally.turns, tally.seconds * 1000)),
    ]
