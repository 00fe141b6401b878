"""The Skills that a team is offered, and their tools. A tool runs outside any transaction, at least once."""

import json
from contextlib import suppress

from apps.councils.models import Run
from apps.councils.runs import journal_of, sitting
from apps.councils.teams.search import SEARCH, ToolFailed, search
from apps.deliberation.journal import Entry
from apps.deliberation.teams.shelf import WEB_SEARCH, Shelved, Tool
from apps.deliberation.teams.team import TOOL, Team
from apps.formats.app import App
from apps.formats.compiler import bee_signature, types_bundle
from apps.formats.files import Json
from apps.formats.text import legible
from apps.hives.programs import compiled
from apps.projects.changes import Refused
from apps.projects.models import Project
from apps.projects.scope import in_projects
from apps.releases.history import live_hive
from apps.sandbox.guest import Guest, KernelFault
from apps.skills.access import skills_here
from apps.skills.library import for_experts, tool_bees
from apps.wording import english, in_english


def _homes(project: Project) -> dict[str, App]:
    """The app of each Bee that can be a tool: the shipped ones, and those of the project's live release."""
    with in_projects(project.id):
        live = live_hive()
        apps = [compiled(project.id, live.release_id).app] if live else []
    return {name: app for app in [*apps, tool_bees()] for name, bee in app.contracts.items() if not bee.get("receives")}


def shelf_of(project: Project) -> list[Shelved]:
    """A tool that a Skill names, and that does not exist, is left out."""
    tools = {WEB_SEARCH: SEARCH}
    for name, app in _homes(project).items():
        contract = app.contracts[name]
        takes = _written_out(app.schemas.get(contract["input"], {}), app)
        tools[name] = Tool(name=name, description=contract.get("description", ""), takes=takes)
    with in_projects(project.id):
        skills = {**for_experts(), **{name: each for name, each in skills_here().items() if not each.is_craft}}
    return [
        Shelved(
            name=skill.name,
            version=skill.version,
            description=skill.description,
            instructions=skill.instructions,
            tools=[tools[name] for name in skill.tools if name in tools],
        )
        for skill in skills.values()
    ]


def _written_out(schema: Json, app: App) -> Json:
    """With the Honey types that it refers to, each once."""
    named: dict[str, Json] = {}
    while more := {
        name: each
        for name, each in app.schemas.items()
        if name not in named and f'"$ref": "{name}"' in json.dumps([schema, named])
    }:
        named |= more
    return schema | ({"$defs": named} if named else {})


def call_tools(run: Run) -> None:
    journal = journal_of(run)
    for request in Team(journal).wanted.requests if journal else ():
        if request.data["want"] == TOOL:
            text, ok = _outcome(run.project, request)
            # It is refused if another worker was first, or the expert has been cancelled.
            with suppress(Refused), sitting(run) as team:
                team.resolve(request.seq, request.data["tool"], legible(text), ok=ok)


@in_english()
def _outcome(project: Project, request: Entry) -> tuple[str, bool]:
    name, given = request.data["tool"], request.data["input"]
    try:
        result = search(given) if name == WEB_SEARCH else _run_bee(_homes(project).get(name), name, given)
    except ToolFailed as failure:
        return str(failure), False
    return json.dumps(result, ensure_ascii=False), True


def _run_bee(app: App | None, name: str, given: Json) -> Json:
    source = app and app.all("bee").get(name)
    if not (app and source):
        raise ToolFailed(english("That tool is no longer in the project. Work without it."))
    try:
        guest = Guest(types_bundle(app) | {"modules": {name: source}})
        reply = guest.call("bee", bee=bee_signature(app, name), payload=given)
    except KernelFault:
        raise ToolFailed(english("The tool could not be run. Work without it.")) from None
    if "error" in reply:
        raise ToolFailed(reply["error"]["message"])
    return reply["value"]
