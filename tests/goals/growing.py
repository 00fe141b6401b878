"""Small libraries, whose Bees each add a number, built through the real pages."""

import json

from apps.accounts.models import User
from apps.cells.models import Cell
from apps.goals.models import Feature
from apps.goals.splits import split_hash
from apps.projects.models import Project
from apps.swarm import verdicts
from apps.swarm.cards import card_holding
from apps.swarm.founding import launch_library
from tests.swarm.building import Build, client_of


def honey(most):
    number = {"type": "integer", "minimum": 0, "maximum": most}
    return {"description": "A number", "schema": {"type": "object", "required": ["n"], "properties": {"n": number}}}


TYPES = {"honey/NumberHoney.json": honey(1000), "honey/SumHoney.json": honey(9000)}
REVIEW = {"review.json": {"summary": "It adds."}}


def call(k):
    said = {"description": f"Ten and {k}", "bee": f"Add{k}Bee", "input": {"n": 10}, "output": {"n": 10 + k}}
    return {f"calls/add-{k}.json": said}


def contract(k):
    return {f"bees/Add{k}Bee/contract.json": {"description": f"Adds {k}", "input": "NumberHoney", "output": "SumHoney"}}


def suite(k):
    cases = [{"description": f"From {n}", "input": {"n": n}, "output": {"n": n + k}} for n in (0, 1, 777, 1000)]
    return {f"bees/Add{k}Bee/tests.json": {"examples": cases}}


def code(k, result=None):
    honeys = f'resultHoney: {{type: "SumHoney", payload: {{n: {result or f"payload.n + {k}"}}}}}, '
    honeys += 'reportHoney: {type: "ReportHoney", payload: {summary: "Added"}}'
    return {f"bees/Add{k}Bee/bee.js": f"export default class {{ execute({{payload}}) {{ return {{{honeys}}}; }} }}"}


def each(make, numbers):
    return {path: content for k in numbers for path, content in make(k).items()}


def part(title, *examples, **more):
    return {"title": title, "goal": f"All about {title}", "examples": list(examples)} | more


def split(*parts):
    return {"split.json": {"name": "Sums", "summary": "It adds.", "features": list(parts)}}


def texts(files):
    return {path: json.dumps(content) for path, content in files.items()}


def design(*numbers):
    return TYPES | each(contract, numbers)


FIRST_SPLIT = split(part("Ones", "add-1", small=True), part("More", "add-2", "add-3")) | each(call, [1, 2, 3])


class Tree(Build):
    @classmethod
    def started(cls):
        reply = client_of("ann").post("/create/", {"goal": "Ways to add", "is_library": "on"})
        return cls(project=Project.objects.get(slug=reply.url.split("/")[2]))

    @classmethod
    def launched(cls, *groups, tests=True, **options):
        """Each group is the numbers of one feature's Bees."""
        numbers = [k for group in groups for k in group]
        files = TYPES | each(contract, numbers) | each(call, numbers) | each(suite, numbers if tests else [])
        features = [
            {"title": f"Sums {at}", "goal": "Adds", "bees": [f"Add{k}Bee" for k in group]}
            for at, group in enumerate(groups)
        ]
        owner = User.objects.get_or_create(username="ann")[0]
        given = {"files": texts(files), "features": features if len(groups) > 1 else ()} | options
        return cls(project=launch_library(name="Sums", goal="Ways to add", by=owner, **given))

    @classmethod
    def split_in_two(cls):
        """Feature 1 is small, and feature 2 is with a Scout."""
        tree = cls.started()
        tree.accept("split", FIRST_SPLIT)
        tree.press(act="approve_split")
        return tree

    def url(self, tail=""):
        return f"/p/{self.project.slug}/{tail}"

    def feature_url(self, path):
        return f"{self.admin_url.removesuffix('change/')}feature/?at={path}"

    def press_at(self, path, typed=None, **button):
        """Presses a button that the feature's own page in Beekeeping really shows."""
        url = self.feature_url(path)
        response = self.client.post(url, self.page(url).press_for(**button) | (typed or {}))
        verdicts.inspect_all()
        return response

    def feature(self, path):
        (found,) = self.rows(Feature, path=path)
        return found

    @property
    def states(self):
        return {feature.path: feature.state for feature in self.rows(Feature)}

    def labels(self, status="open"):
        return {cell.label for cell in self.rows(Cell, status=status)}

    def card_of(self, *labels):
        return card_holding(self.project, labels)

    def answer(self, label, files):
        return self.paste(files, card=self.card_of(label).id)

    def accept(self, label, files):
        answer = self.answer(label, files)
        assert answer.status == "accepted", answer.problems
        return answer

    def decide(self, act, path="", reason="For a reason", **fields):
        reply = self.act(act, **{"feature": path, "hash": split_hash(self.feature(path)), "reason": reason} | fields)
        verdicts.inspect_all()
        return reply

    def finish(self):
        """Gives a good answer to every Tester's, Builder's and Reviewer's card."""
        while cells := self.rows(Cell, status="open", kind__in=["tests", "bee", "review"]):
            make = {"tests": suite, "bee": code}.get(cells[0].kind)
            self.accept(cells[0].label, make(int(cells[0].subject[3:-3])) if make else REVIEW)
        return self
