"""A site with one finished project, every kind of person, and something on every page."""

import json
from http.cookies import SimpleCookie
from types import SimpleNamespace

from allauth.account.internal.flows.login import record_authentication
from allauth.mfa.recovery_codes.internal.auth import RecoveryCodes
from allauth.mfa.totp.internal.auth import TOTP, generate_totp_secret
from django.conf import settings
from django.contrib.auth import SESSION_KEY
from django.test import Client

from apps.accounts.models import ApiToken, User
from apps.accounts.owner import site_owner
from apps.accounts.tokens import create_token
from apps.autopilot.models import Autopilot
from apps.catalogue.listing import stock_all
from apps.cells.models import Answer
from apps.cli.startup import migrate
from apps.councils.runs import start_run
from apps.councils.turns import open_turns
from apps.deliberation.folders import shipped
from apps.hives.access import VISITOR_COOKIE, visitor_signer
from apps.hives.drain import drain
from apps.hives.history import recent_runs
from apps.hives.inbox import post
from apps.hives.models import Hive, Record
from apps.identity.devices import register_key
from apps.memory.preferences import add_preference
from apps.moderation.listings import take_down
from apps.moderation.models import Report
from apps.projects.scope import in_projects
from apps.receipts.access import works_of
from apps.records.changes import correct_record
from apps.records.collection import access_collection
from apps.releases.amendments import undoable
from apps.runtime.hive import Envelope
from apps.sandbox.engine import engine_hash
from apps.signing.keys import PrivateKey
from apps.swarm import verdicts
from apps.teams.invitations import invite
from tests.councils.teaming import team_that_says
from tests.hives.previewed import inside
from tests.runtime.server import ANN
from tests.site.routes import routes
from tests.site.table import TABLE
from tests.swarm.building import ANSWERS, FILES, Build, client_of, edited, gate_in_process


def plan_that_says(say):
    actions = dict.fromkeys(json.loads(FILES["plan.json"])["actions"], say("action"))
    words = {"name": say("name"), "summary": say("summary"), "assumptions": [say("assumption")], "actions": actions}
    return ANSWERS["scout"] | edited("plan.json", **words) | edited("examples/blank.json", title=say("example"))


def _just_signed_in(session):
    record_authentication(
        SimpleNamespace(session=session), User.objects.get(pk=session[SESSION_KEY]), "password", reauthenticated=True
    )
    session.save()
    return session.session_key


class World:
    """`say` gives the text that people or models wrote for each purpose."""

    def __init__(self, say, *, is_public):
        self.build = build = Build("ann", goal=say("goal"))
        operator = site_owner()
        operator.set_password("a long enough phrase")
        operator.save()
        assert build.paste(plan_that_says(say), model=say("model")).status == "accepted"
        build.press({"reason": say("reason")}, act="approve")
        build.until("publish", reviewer={"review.json": {"summary": say("review"), "remarks": [say("review")]}})
        build.press({"audience": "visitor" if is_public else "member"}, act="publish")
        if is_public:
            build.make_public()
        stock_all()
        self.other, self._client = Build("other_owner", goal="Another"), Client()
        clients = {role: build.add(f"{role}1", role) for role in ("observer", "member", "volunteer")}
        clients |= {"removed": build.add("removed"), "stranger": client_of("stranger"), "owner": build.client}
        clients |= {"other_owner": self.other.client, "operator": client_of(operator.username)}
        self.sessions = {name: _just_signed_in(each.session) for name, each in clients.items()}
        build.act("remove_member", person=User.objects.get(username="removed").id, reason=say("reason"))
        self.code = invite(project=build.project, by=build.owner, role="member", label=say("label"))
        create_token(build.owner, name=say("token"))
        device = register_key(build.owner, PrivateKey.generate().public, name=say("device"))
        TOTP.activate(build.owner, generate_totp_secret())
        RecoveryCodes.activate(build.owner)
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
            tasks = access_collection(build.project, "tasks", build.owner)
            correct_record(tasks, row := tasks.at(place), row.data | {"title": row.data["title"] + "!"}, by=build.owner)
            change = undoable("tasks").get().id
        council = start_run(
            project=build.project, by=build.owner, package=shipped("review-board"), question=say("question")
        )
        self.names = {
            "council": council.id,
            "turn": open_turns(council).first().id,
            **dict.fromkeys(["project_id", "object_id"], str(build.project.id)),
            **dict.fromkeys(["run", "run_id"], run),
            **dict.fromkeys(["place", "added"], place),
            **dict.fromkeys(["name", "collection"], "tasks"),
            **dict.fromkeys(["token", "key", "file_id", "uidb36", "pk"], "0"),
            "slug": build.project.slug,
            "team": team_that_says(say, build.project, build.owner).id,
            "change": change,
            "kind": "live",
            "item_kind": "bee",
            "item": "CleanTitleBee",
            "release": hive.release_id,
            "number": 1,
            "work": works_of(build.project)[0].number,
            "app": "another",
            "connection": "0",
            "example": "blank",
            "feature": "1",
            "skill": "builder",
            "answer": build.rows(Answer)[2].id,
            "card": build.rows(Answer)[2].card_id,
            "report": report.id,
            "preference": add_preference(build.owner, text=say("preference")[:200]).id,
            "key_id": device.id,
            "token_id": ApiToken.objects.get().id,
            "role": "visitor",
            "app_label": "projects",
            "digest": engine_hash()[:16],
            "part": "image",
        }

    def client(self, person):
        """Always the same one, with other cookies: a new one would load the middleware again."""
        cookies = {settings.SESSION_COOKIE_NAME: self.sessions[person]} if person != "anonymous" else {}
        self._client.cookies = SimpleCookie(cookies | {VISITOR_COOKIE: visitor_signer.sign("0" * 32)})
        return self._client


def projects_under_way(say):
    """The addresses of pages that show what a finished project cannot: each decision that waits, and each failure."""
    planned, stuck, disputed, rejected, ready = builds = [Build("ann", goal=say("goal")) for _each in range(5)]
    for build in builds:
        build.paste(plan_that_says(say))
    stuck.until("architect").paste({"dispute.json": {"reason": say("objection")}})
    dispute = {"test": say("test"), "reason": say("objection")}
    disputed.until("builder").paste({"bees/CleanTitleBee/dispute.json": dispute})
    rejected.until("architect").paste(f"{say('answer')}\n// file: app.json\n{json.dumps({say('key'): 1})}")
    ready.until("publish").act("make_public")
    assert [each.next for each in builds] == ["approve", "stuck", "dispute", "card", "publish"]
    closed = Build("ann", goal=say("goal"))
    take_down(project=closed.project, by=site_owner(), reason=say("notice"))
    urls = [each.admin_url for each in (planned, stuck, disputed, ready, closed)]
    return [*urls, rejected.bee_url, f"/p/{stuck.project.slug}/", f"{planned.admin_url[:-7]}examples/"]


def pages_of(world):
    """(person, address) of whatever may be a page: as the owner or operator, and as nobody where that is allowed."""
    for route in routes():
        allowed = TABLE.get(("GET", route.name), [(), ()])[True]
        if not route.name.startswith("api_") or route.name == "api_docs":
            people = [each for each in ("owner", "operator") if each in allowed][:1]
            people += ["anonymous"] if "anonymous" in allowed else []
            yield from ((person, route.url(world.names)) for person in people)
    yield "anonymous", "/no-such-page/"


def _populate(form, is_public, is_busy):
    migrate()
    verdicts.run_gate = gate_in_process
    settings.ALLOWED_HOSTS.append("testserver")

    def say(purpose):
        return form.replace("%s", purpose)

    world = World(say, is_public=is_public)
    pages = [*pages_of(world), *(("owner", url) for url in (projects_under_way(say) if is_busy else ()))]
    found = {"names": world.names, "sessions": world.sessions, "code": world.code, "pages": pages}
    return found | {"visitor": visitor_signer.sign("0" * 32)}


def served_world(server, form, is_public, is_busy=False):
    """Makes a world in which each text is `form` with its purpose for "%s", and then starts the server on it."""
    world = inside(server, _populate, form, is_public, is_busy)
    server.start()
    return world
