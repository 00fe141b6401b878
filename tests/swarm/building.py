"""Builds the sample to-do app through the real pages, as its owner would."""

import json
import re
from dataclasses import asdict
from functools import cache
from html.parser import HTMLParser

import pytest
from django.core.cache import cache as default_cache
from django.test import Client

from apps.accounts.models import User
from apps.accounts.owner import site_owner
from apps.cells.models import Answer, Cell
from apps.cells.parts import working_files
from apps.formats.files import of_kinds
from apps.gate.child import run_job
from apps.gate.memory import Memory
from apps.governance.decisions import turn_of
from apps.moderation.listings import answer_request
from apps.projects.models import Membership, Project
from apps.projects.scope import in_projects
from apps.swarm import verdicts
from apps.swarm.cards import next_card
from apps.swarm.progress import Progress
from tests.apps import sample

FILES = sample("tasks")
BEE, TESTS, CONTRACT = (f"bees/CleanTitleBee/{leaf}" for leaf in ("bee.js", "tests.json", "contract.json"))
SCREEN = "bees/TasksScreenBee/bee.js"
ANSWERS = {
    "scout": of_kinds(FILES, "plan", "example"),
    "architect": of_kinds(FILES, "app", "honey", "dance", "contract"),
    "tester": of_kinds(FILES, "tests", "properties"),
    "builder": of_kinds(FILES, "bee"),
    "reviewer": {"review.json": {"summary": "It does what the plan says."}},
}
HIDDEN = ["Spaces behind go", "A zero is not empty", "One space"]

UNTRIMMED_BEE = {BEE: FILES[BEE].replace("payload.title.trim()", "payload.title")}
# It passes every test and property, and fails only the Reviewer's case, which no constant in it gives away.
SLY_BEE = {
    BEE: FILES[BEE].replace("payload.title.trim()", 'payload.title.trim().replace(/[Z][a][n][z][i][b][a][r]/, "Z")')
}
MISLABELLED_SCREEN = {SCREEN: FILES[SCREEN].replace(">Remove<", ">Drop<")}
CASE = {
    "bee": "CleanTitleBee",
    "description": "A place",
    "input": {"title": "Zanzibar"},
    "output": {"title": "Zanzibar"},
}
REVIEW_WITH_CASE = {"review.json": {"summary": "One doubt.", "remarks": ["The page has no title."], "cases": [CASE]}}
DISPUTE = {"bees/CleanTitleBee/dispute.json": {"test": "Spaces in front go", "reason": "Indents are meant."}}
RETURN = {"bees/CleanTitleBee/return.json": {"reason": "Tabs are not covered."}}
OBJECTION = {"dispute.json": {"reason": "The examples contradict each other."}}


def ruling(test_is_wrong):
    return {"ruling.json": {"testIsWrong": test_is_wrong, "reason": "So the contract says."}}


def edited(path, **fields):
    return {path: json.loads(FILES[path]) | fields}


def replanned(assumption):
    """A Scout's answer that gives the Architect something new to read."""
    return edited("plan.json", assumptions=[assumption])


def reply(files):
    """What a chat would answer. A file is text, or a value to write as JSON."""
    texts = {path: each if isinstance(each, str) else json.dumps(each) for path, each in files.items()}
    body = "".join(f"// file: {path}\n{text.strip()}\n" for path, text in texts.items())
    return f"Here you are.\n\n```\n{body}// end of answer\n```\n"


MEMORY = Memory()


@cache
def _checks(job):
    return json.dumps([asdict(check) for check in run_job(json.loads(job), MEMORY)])


def gate_in_process(jobs, known):
    """The gate is deterministic, so each distinct job runs once for all tests."""
    bare = [{key: value for key, value in job.items() if key not in ("cell", "basis", "draft")} for job in jobs]
    return [json.loads(_checks(json.dumps(job))) for job in bare], {}


class Page(HTMLParser):
    """A response's elements and forms, read as a browser reads them."""

    def __init__(self, response):
        super().__init__()
        self.status, self.tags, self.links, self.forms, self.boxes, self.text = response.status_code, [], [], [], {}, ""
        self._box = None
        self.feed(response.text)

    def handle_starttag(self, tag, attrs):
        attrs = dict(attrs)
        self.tags.append(tag)
        if tag == "a" and "href" in attrs:
            self.links.append(attrs["href"])
        elif tag == "form":
            self.forms.append({"fields": {}, "buttons": []})
        elif tag == "textarea":
            self._box = attrs.get("id") or attrs["name"]
            self.boxes[self._box] = ""
        elif tag == "input" and self.forms and (attrs.get("type") == "hidden" or "checked" in attrs):
            self.forms[-1]["fields"][attrs["name"]] = attrs.get("value", "")
        elif tag == "button" and self.forms:
            self.forms[-1]["buttons"].append({attrs["name"]: attrs["value"]} if "name" in attrs else {})

    def handle_endtag(self, tag):
        if tag == "textarea":
            self.boxes[self._box], self._box = self.boxes[self._box].removeprefix("\n"), None

    def handle_data(self, data):
        self.text += data
        if self._box:
            self.boxes[self._box] += data

    @property
    def presses(self):
        """What each button would send."""
        return [form["fields"] | button for form in self.forms for button in form["buttons"]]

    def press_for(self, **wanted):
        return next(press for press in self.presses if wanted.items() <= press.items())


def client_of(name):
    client = Client()
    client.force_login(User.objects.get_or_create(username=name)[0])
    return client


class Build:
    def __init__(self, owner="ann", goal="A private to-do list", project=None):
        self.client, self.owner = client_of(owner), User.objects.get(username=owner)
        self.project = project or Project.objects.get(
            slug=self.client.post("/create/", {"goal": goal}).url.split("/")[2]
        )
        self.bee_url = f"/bee/{self.project.slug}/"
        self.admin_url = f"/beekeeping/projects/project/{self.project.id}/change/"

    def add(self, name, role="member"):
        """Returns a client for someone who now has that role in the project."""
        client = client_of(name)
        with in_projects(self.project.id):
            Membership.objects.create(project=self.project, user=User.objects.get(username=name), role=role)
        return client

    def act(self, act, **fields):
        """Posts a decision as the owner, whether or not a button offers it."""
        return self.client.post(self.admin_url, {"act": act} | fields)

    def make_public(self):
        self.act("make_public")
        answer_request(project=self.project, by=site_owner(), agreed=True, reason="Fine", turn=turn_of(self.project))
        return self

    def page(self, url):
        return Page(self.client.get(url))

    @property
    def next(self):
        return Progress(self.project).next.code

    @property
    def card(self):
        return next_card(self.project)

    @property
    def files(self):
        with in_projects(self.project.id):
            return working_files()

    def rows(self, model, **filters):
        with in_projects(self.project.id):
            return list(model.objects.filter(**filters).order_by("id"))

    def cell(self, kind):
        (found,) = self.rows(Cell, kind=kind)
        return found

    def hand_in(self, answer, **fields):
        text = answer if isinstance(answer, str) else reply(answer)
        return self.client.post(self.bee_url, {"answer": text} | ({"card": self.card.id} if self.card else {}) | fields)

    def paste(self, answer, **fields):
        response = self.hand_in(answer, **fields)
        assert response.status_code == 302, re.findall(r'class="errorlist.*', response.text)
        verdicts.inspect_all()
        return self.rows(Answer)[-1]

    def press(self, typed=None, **button):
        """Presses a button that the Beekeeping page really shows."""
        response = self.client.post(self.admin_url, self.page(self.admin_url).press_for(**button) | (typed or {}))
        verdicts.inspect_all()
        return response

    def until(self, goal, **instead):
        """Goes on with good answers until a role's card, or a state, is reached. Each of `instead` is used once."""
        for _step in range(15):
            state = self.card.role if (code := self.next) == "card" else code
            if state == goal:
                return self
            if code == "card":
                answer = self.paste(ANSWERS[state] | instead.pop(state, {}))
                assert answer.status == "accepted", answer.problems
            else:
                assert code in ("approve", "publish"), code
                assert self.press(act=code).status_code == 302
        raise AssertionError(f"{goal} was never reached")

    def until_repair(self):
        self.until("builder").paste(ANSWERS["builder"] | MISLABELLED_SCREEN)
        assert self.cell("repair").status == "open"
        return self


@pytest.fixture
def quick_gate(db, monkeypatch):
    default_cache.clear()
    monkeypatch.setattr(verdicts, "run_gate", gate_in_process)


@pytest.fixture
def build(quick_gate):
    return Build()
