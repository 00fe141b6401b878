"""Councils started and answered through the real pages."""

from apps.councils.models import Exchange, Run
from apps.councils.runs import journal_of
from apps.councils.turns import open_turns
from tests.swarm.building import Page

USUAL = {"question": "Merge or revise?", "package": "review-board", "filler": "cards", "readers": "team"}
USUAL |= {"policy": "default", "most_calls": 300, "most_tokens": 500_000, "seed": 0}


def post_start(build, **typed):
    return build.client.post(f"/p/{build.project.slug}/councils/", USUAL | typed)


class Sitting:
    """The latest council of a build."""

    def __init__(self, build):
        self.build, self.id = build, build.rows(Run)[-1].id
        self.url, self.api = self.run.get_absolute_url(), f"/api/v1/projects/{build.project.slug}/councils/{self.id}/"

    @classmethod
    def start(cls, build, **typed):
        assert (response := post_start(build, **typed)).status_code == 302, Page(response).text
        return cls(build)

    @property
    def run(self):
        return self.build.rows(Run, id=self.id)[0]

    @property
    def turns(self):
        return [f"{self.url}turns/{turn.id}/" for turn in open_turns(self.run)]

    @property
    def cards(self):
        return [self.build.page(url).boxes["card"] for url in self.turns]

    @property
    def calls(self):
        return self.build.rows(Exchange, run=self.id)

    def said(self, kind="turn"):
        return [entry.text for entry in journal_of(self.run) if entry.kind == kind]

    def paste(self, *texts, **typed):
        for text in texts:
            response = self.build.client.post(self.turns[0], {"text": text} | typed)
        return response

    def agree(self, topic, reason="It is best."):
        self.paste(*[f"!propose #{topic} ^1 {reason}"] * 3, f"!commit #{topic} ^1 {reason}")
        assert self.run.ending["topic"] == topic
        return self

    def press(self, page=None, **button):
        return self.build.client.post(self.build.admin_url, self.build.page(page or self.url).press_for(**button))
