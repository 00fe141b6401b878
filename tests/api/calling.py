"""Calls the API with a token, and holds every answer to the schema."""

import json
import re
from functools import cache

from asgiref.sync import async_to_sync
from django.test import Client
from jsonschema import Draft202012Validator

from apps.accounts.models import User
from apps.accounts.tokens import create_token
from apps.api.schema import document
from apps.projects.models import Membership, Project
from apps.projects.scope import in_projects
from apps.swarm import verdicts
from tests.swarm.building import ANSWERS, reply

ROOT = "/api/v1/"


@cache
def schema():
    return json.loads(document())


def operations():
    return [(method.upper(), path) for path, methods in schema()["paths"].items() for method in methods]


def _require_described(method, url, response):
    path = url.partition("?")[0]
    (methods,) = [
        each for name, each in schema()["paths"].items() if re.fullmatch(re.sub("{.*?}", "[^/]+", name), path)
    ]
    described = methods[method.lower()]["responses"][str(response.status_code)]
    if response.status_code != 204:
        shape = described["content"][response["Content-Type"].partition(";")[0]]["schema"]
        if not response.streaming:
            Draft202012Validator(shape | {"components": schema()["components"]}).validate(response.json())


def downloaded(response):
    async def read():
        return b"".join([chunk async for chunk in response])

    return async_to_sync(read)()


class Caller:
    """With no name, a visitor. `{}` in an address stands for the project's."""

    def __init__(self, name=None, slug=None, **fields):
        self.person = name and User.objects.get_or_create(username=name, defaults=fields)[0]
        self.token = name and create_token(self.person, name="tests")
        headers = {"Authorization": f"Bearer {self.token}"} if name else {}
        self.client, self.slug = Client(enforce_csrf_checks=True, headers=headers), slug

    def send(self, method, address, body=None, **options):
        url = address if address.startswith("/") else ROOT + address.replace("{}", f"projects/{self.slug}/")
        options = {"content_type": "application/json"} | options if method != "GET" else options
        response = getattr(self.client, method.lower())(url, body, **options)
        _require_described(method, url, response)
        return response

    def call(self, method, address, body=None, status=None, **options):
        response = self.send(method, address, body, **options)
        assert response.status_code == status if status else response.status_code < 300, response.content
        return response.json() if response.content else None

    def get(self, address, status=None):
        return self.call("GET", address, status=status)

    def post(self, address, status=None, **body):
        return self.call("POST", address, body, status)

    def rows(self, address):
        return self.get(address)["results"]

    def act(self, act, status=None, /, **body):
        said = self.call("POST", f"{{}}acts/{act}/", body, status)
        verdicts.inspect_all()
        return said

    @property
    def project(self):
        return Project.objects.get(slug=self.slug)

    @property
    def next(self):
        return self.get("{}")["next"]["code"]

    def start(self, goal="A private to-do list", **more):
        self.slug = self.post("projects/", 201, goal=goal, **more)["slug"]
        return self

    def joined_by(self, name, role):
        other = Caller(name, self.slug)
        with in_projects(self.project.id):
            Membership.objects.create(project=self.project, user=other.person, role=role)
        return other

    def make_public(self):
        Project.objects.filter(slug=self.slug).update(listing="public")
        return self

    def answer(self, files):
        handed = self.post("{}answers/", 202, card=self.get("{}card/")["id"], text=reply(files), model="Small 1")
        verdicts.inspect_all()
        return self.get(f"{{}}answers/{handed['id']}/")

    def publish(self, **more):
        release = self.get("{}offer/")["release"]
        return self.act("publish", release=release["number"], hash=release["hash"], audience="visitor", **more)

    def until(self, goal, **instead):
        """Goes on with good answers until a role's card, or a state, is reached."""
        for _step in range(15):
            state = self.get("{}card/")["role"] if (code := self.next) == "card" else code
            if state == goal:
                return self
            if code == "card":
                assert self.answer(ANSWERS[state] | instead.pop(state, {}))["problems"] == []
            elif code == "approve":
                self.act("approve", hash=self.get("{}plan/")["hash"])
            else:
                self.publish()
        raise AssertionError(f"{goal} was never reached")
