"""A site with one finished project, every kind of person, and something on every page."""

import json

from django.conf import settings
from django.core.management import call_command
from django.test import Client
from apps.swarm import verdicts
from apps.hives.access import visitor_signer
from tests.hives.previewed import inside

from apps.accounts.models import ApiToken, User
from apps.accounts.owner import site_owner
from apps.accounts.tokens import create_token
from apps.autopilot.models import Autopilot
from apps.cells.models import Answer
from apps.hives.drain import drain
from apps.hives.history import recent_runs
from apps.hives.inbox import post
from apps.hives.models import Hive, Record
from apps.moderation.models import Report
from apps.projects.scope import in_projects
from apps.runtime.hive import Envelope
from apps.sandbox.engine import engine_hash
from apps.teams.invitations import invite
from tests.runtime.server import ANN
from tests.swarm.building import ANSWERS, FILES, Build, client_of, edited, gate_in_process

PEOPLE = "anonymous stranger observer member removed volunteer owner other_owner operator".split()


def plan_that_says(say):
    actions = dict.fromkeys(json.loads(FILES["plan.json"])["actions"], say("action"))
    words = {"name": say("name"), "summary": say("summary"), "assumptions": [say("assumption")], "actions": actions}
    return ANSWERS["scout"] | edited("plan.json", **words) | edited("examples/blank.json", title=say("example"))


class World:
    """`say` gives the text that people or models wrote for each purpose."""

    def __init__(self, say, *, is_public):
        self.build = build = Build("ann", goal=say("goal"))
        operator = site_owner()
        assert build.paste(plan_that_says(say), model=say("model")).status == "accepted"
        build.press({"reason": say("reason")}, act="approve")
        build.until("publish", reviewer={"review.json": {"summary": say("review"), "remarks": [say("review")]}})
        build.press({"audience": "visitor" if is_public else "member"}, act="publish")
        if is_public:
            build.make_public()
        self.other = Build("other_owner", goal="Another")
        clients = {role: build.add(role, role) for role in ("observer", "member", "volunteer")}
        clients |= {"removed": build.add("removed"), "stranger": client_of("stranger"), "owner": build.client}
        clients |= {"other_owner": self.other.client, "operator": client_of(operator.username)}
        self.sessions = {name: each.cookies[settings.SESSION_COOKIE_NAME].value for name, each in clients.items()}
        build.act("remove_member", person=User.objects.get(username="removed").id, reason=say("reason"))
        self.code = invite(project=build.project, by=build.owner, role="member", label=say("label"))
        create_token(build.owner, name=say("token"))
        report = Report.objects.create(project=build.project, kind="other", text=say("report"))
        with in_projects(build.project.id):
            models = {"default": say("pilot")[:80]}
            Autopilot.objects.create(
                project=build.project, by=build.owner, service="ollama", role_models=models, is_on=False
            )
            hive = Hive.objects.get(kind=Hive.Kind.LIVE)
            post(hive, Envelope({"type": "TitleHoney", "payload": {"title": say("record")}}, ANN, "tab:ann:1", 1))
            drain(hive.project_id, hive.id)
            run, place = recent_runs(hive)[0].segments[0]["run"], Record.objects.get(hive=hive).added
        self.names = {
            **dict.fromkeys(["project_id", "object_id"], str(build.project.id)),
            **dict.fromkeys(["run", "run_id"], run),
            **dict.fromkeys(["place", "added"], place),
            **dict.fromkeys(["name", "collection"], "tasks"),
            **dict.fromkeys(["token", "key", "uidb36", "pk"], "0"),
            "slug": build.project.slug,
            "kind": "live",
            "release": hive.release_id,
            "number": 1,
            "example": "blank",
            "answer": build.rows(Answer)[2].id,
            "report": report.id,
            "token_id": ApiToken.objects.get().id,
            "role": "visitor",
            "app_label": "projects",
            "digest": engine_hash()[:16],
            "part": "image",
        }

    def client(self, person):
        client = Client()
        if person != "anonymous":
            client.cookies[settings.SESSION_COOKIE_NAME] = self.sessions[person]
        return client


def _populate(form, is_public):
    call_command("migrate", verbosity=0)
    verdicts.run_gate = gate_in_process
    settings.ALLOWED_HOSTS.append("testserver")
    world = World(lambda purpose: form.replace("%s", purpose), is_public=is_public)
    return {"names": world.names, "sessions": world.sessions, "visitor": visitor_signer.sign("0" * 32)}


def served_world(server, form, is_public):
    """Makes a world in which each text is `form` with its purpose for "%s", and then starts the server on it."""
    world = inside(server, _populate, form, is_public)
    server.start()
    return world
