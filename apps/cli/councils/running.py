"""`waggle council run`."""

import json
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

import click

from apps.cli.councils.calling import calling, check_offline
from apps.cli.councils.finding import find_package, refusing
from apps.cli.talking import say
from apps.deliberation import journal as kinds
from apps.deliberation.comparing import Contender
from apps.deliberation.council import MOST_TEXT, Council
from apps.deliberation.journal import Ending, Entry
from apps.deliberation.policies import POLICIES
from apps.deliberation.simulation import Problem
from apps.wording import _


def run_once(
    package: str,
    question: str | None,
    problem: str | None,
    policy: str,
    seed: int,
    as_json: bool,
    live: bool,
    **how: Any,
) -> None:
    with refusing(package, as_json):
        contender = Contender(find_package(package))
    posed = _problem(contender, problem, question, seed, live)
    asked = posed.question if posed else question or _("What should be decided?")
    council, shown, more = Council.open(contender.package, asked, POLICIES[policy]), 0, dict[str, Any]()

    def show(council: Council) -> None:
        nonlocal shown
        for entry in [] if as_json else council.journal[shown:]:
            for line in _lines(entry):
                say(line)
        shown = len(council.journal)

    if live:
        with calling([contender.package], **how) as driver:
            council = driver.run("journal", council, show)
        more = {"usage": asdict(driver.kept.usage), "kept": str(driver.kept.folder)}
    else:
        check_offline(how)
        council.run(contender.speaker(seed, posed))
        show(council)
    assert council.ending
    if posed:
        more |= {"problem": posed.id, "answer": str(posed.answer), "correct": council.ending.topic == str(posed.answer)}
    if as_json:
        run = {"package": contender.package.manifest.id, "policy": policy, "seed": seed, "live": live}
        counts = {"rounds": council.rounds, "turns": council.turns}
        journal = [entry.as_json() for entry in council.journal]
        click.echo(json.dumps(run | asdict(council.ending) | counts | more | {"journal": journal}))
        return
    say(_("Rounds: %(rounds)d. Turns: %(turns)d.", rounds=council.rounds, turns=council.turns))
    if posed:
        say(_("The true answer is %(answer)s.", answer=posed.answer))
    if not live:
        say(_("No model was called: these seats are scripted or simulated. Add --live to ask one."))


def _problem(contender: Contender, name: str | None, question: str | None, seed: int, live: bool) -> Problem | None:
    simulation = contender.simulation
    if question is not None:
        if not question.strip() or len(question) > MOST_TEXT:
            raise click.UsageError(_("Write a question of up to %(n)d characters.", n=MOST_TEXT))
        if name or (simulation and not live):
            raise click.UsageError(_("Simulated seats answer only their own problems. Use --problem, or else --live."))
        return None
    if simulation is None:
        if name or live:
            raise click.UsageError(_("This package has no problems of its own. Ask it something with --question."))
        return None
    problems = {problem.id: problem for problem in simulation.problems}
    if name and name not in problems:
        raise click.UsageError(_("There is no such problem. Choose one of: %(names)s.", names=", ".join(problems)))
    return problems[name] if name else simulation.problem(seed)


def _lines(entry: Entry) -> Iterator[str]:
    data = entry.data
    match entry.kind:
        case kinds.QUESTION:
            yield f"{entry.row:>4}  {entry.text}"
        case kinds.ROUND:
            how = _("blind") if data["blind"] else _("commit") if data["phase"] == "commit" else _("open")
            yield ""
            yield _("Round %(n)d at %(desk)s (%(how)s)", n=data["round"], desk=entry.desk, how=how)
        case kinds.TURN:
            first, *rest = entry.text.split("\n")
            private = f" [{data.get('aside_refused') or ', '.join(entry.audience)}]" if entry.audience else ""
            yield f"{entry.row:>4}  {entry.author}{private}: {first}"
            yield from (f"        {line}" for line in rest)
        case kinds.REFERRAL | kinds.RETURN | kinds.REPORT:
            yield f"      {data['from']} → {entry.desk}: {entry.kind}"
        case kinds.REFUSAL:
            yield f"      {entry.desk} ↛ {data['to']}: {data['what']} ({data['reason']})"
        case kinds.REQUEST:
            yield f"      {entry.author}: !act {entry.text}"
        case kinds.RESULT:
            yield f"{entry.row:>4}  {entry.author}: {entry.text}"
        case kinds.MEMORY | kinds.PATCH if data["refused"]:
            yield f"      {entry.author} ↛ {entry.kind} ({data['refused']}): {entry.text}"
        case kinds.MEMORY:
            yield f"      {entry.author} → {data['namespace']}: {entry.text}"
        case kinds.PATCH:
            yield f"      {entry.author}: !patch {data['patch']}"
        case kinds.DESK_END:
            yield f"      {entry.desk}: {data['outcome']}" + (f" #{data['topic']}" if data["topic"] else "")
        case kinds.END:
            yield from ("", _verdict(Ending(**data)))


def _verdict(ending: Ending) -> str:
    if ending.basis == "plurality":
        return _(
            "The council did not agree (%(outcome)s). Most blind votes went to #%(topic)s, which is unverified.",
            **asdict(ending),
        )
    if ending.basis == "lead":
        return _("The council converged on #%(topic)s, by a wide lead in blind votes.", topic=ending.topic)
    if ending.topic:
        return _("The council converged on #%(topic)s.", topic=ending.topic)
    return _("The council ended with no answer (%(outcome)s).", outcome=ending.outcome)
