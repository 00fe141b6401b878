"""`waggle council list` and `show`."""

import json
import textwrap
from collections.abc import Iterator
from dataclasses import asdict

import click

from apps.cli.talking import say
from apps.deliberation.diagrams import mermaid
from apps.deliberation.folders import shipped, shipped_names
from apps.deliberation.package import Package
from apps.wording import _


def list_shipped() -> None:
    for name in shipped_names():
        say(name)
        for line in textwrap.wrap(shipped(name).summary, 96):
            say(f"    {line}")


def show_package(package: Package, *, as_diagram: bool, as_json: bool) -> None:
    if as_json:
        content = package.manifest.model_dump(by_alias=True, exclude_none=True) | {
            "summary": package.summary,
            "content_id": package.content_id,
            "desks": [asdict(desk) for desk in package.desks.values()],
            "constitution": package.constitution.model_dump(by_alias=True),
            "memory": package.memory.model_dump(by_alias=True),
        }
        click.echo(json.dumps(content | ({"mermaid": mermaid(package)} if as_diagram else {})))
        return
    for line in mermaid(package).split("\n") if as_diagram else _outline(package):
        say(line)


def _outline(package: Package) -> Iterator[str]:
    manifest, bindings = package.manifest, package.content["memory"].get("bindings", [])
    memories = {binding.get("seat"): binding.get("identity") for binding in bindings}
    yield f"{manifest.name} ({manifest.id})"
    yield from textwrap.wrap(package.summary, 100)
    for desk in package.desks.values():
        yield ""
        yield _("%(name)s (%(id)s): quorum %(quorum)d, turns %(budget)d", **asdict(desk))
        for seat in desk.members:
            memory = _("memory: %(name)s", name=memories[seat]) if seat in memories else ""
            yield f"  {seat:<20} {package.seats[seat].role:<18} {memory}".rstrip()
        if desk.links:
            yield "  → " + ", ".join(desk.links)
    if manifest.goals:
        yield from ("", _("Goals"))
    for goal in manifest.goals:
        roles = ", ".join(mission.role for mission in manifest.missions if goal.id in mission.goals)
        yield f"  {goal.id:<20} {goal.description}" + (f" ({roles})" if roles else "")
    if manifest.context:
        yield from ("", _("Context"))
    for path in manifest.context:
        yield f"  {path:<20} {', '.join(package.documents[path].items)}".rstrip()
