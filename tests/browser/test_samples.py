"""The sample apps' own examples, acted out in real windows."""

import json
import re

import pytest
from playwright.sync_api import expect

from apps.formats.examples import verb_of
from tests.apps import SAMPLES, sample

# The others need the gate's clock, a named role, or a copy of someone's page.
PLAYABLE = {"fill", "press", "choose", "sees", "doesNotSee", "neverReceives", "reloads", "leaves"}


def playable(example):
    steps = example["steps"]
    simple = all(verb_of(step) in PLAYABLE and "on" not in step and step["who"] != "Owner" for step in steps)
    return simple and not example.keys() & {"now", "people"} and "${" not in json.dumps(steps)


EXAMPLES = [
    pytest.param(name, example, id=f"{name}-{path[9:-5]}", marks=[pytest.mark.slow] * (name != "tasks"))
    for name in ("tasks", "wall", "chatroom", "poll", "bookings", "game")
    for path, text in sample(name).items()
    if path.startswith("examples/") and playable(example := json.loads(text))
]


class Person:
    def __init__(self, page, url):
        self.page, self.frames = page, []
        page.on("websocket", lambda socket: socket.on("framereceived", lambda frame: self.frames.append(frame)))
        page.goto(url)
        self.app = page.frame_locator("#app")

    def settle(self):
        expect(self.page.locator("#app")).to_have_attribute("aria-busy", "false")

    def control(self, label, near):
        scope = self.app.locator("li, tr, article, section").filter(has_text=near).last if near else self.app
        roles = ("textbox", "searchbox", "spinbutton", "combobox", "checkbox", "radio", "button", "link")
        found = scope.get_by_label(label, exact=True)
        for role in roles:
            found = found.or_(scope.get_by_role(role, name=label, exact=True))
        return found

    def play(self, step):
        verb, near, body = verb_of(step), step.get("near"), self.app.locator("body")
        self.settle()
        if verb == "fill":
            field = self.control(step["fill"], near)
            field.fill(step["with"][:10] if field.get_attribute("type") == "date" else step["with"])
        elif verb == "press":
            self.control(step["press"], near).click()
        elif verb == "choose":
            self.control(step["in"], near).select_option(label=step["choose"])
        elif verb == "reloads":
            self.page.reload()
        elif verb == "leaves":
            return self.page.close()
        else:
            words = re.compile(r"\s*".join(map(re.escape, step[verb].split())))
            place = self.app.locator("li, tr, article, section").filter(has_text=near).last if near else body
            (expect(place).to_contain_text if verb == "sees" else expect(place).not_to_contain_text)(
                words, use_inner_text=True
            )
            assert verb != "neverReceives" or step[verb] not in "".join(self.frames)
        # The frame reports a press before the shell can know of it, so let its message arrive.
        body.evaluate("() => new Promise(requestAnimationFrame)")
        return self.settle()


@pytest.mark.parametrize(("name", "example"), EXAMPLES)
def test_an_example_that_the_gate_passes_is_true_in_chromium(server, window, name, example):
    url = f"{server.url}/a/{server.publish(SAMPLES / name)}/"
    people = {}
    for step in example["steps"]:
        if step["who"] not in people:
            people[step["who"]] = Person(window(), url)
        people[step["who"]].play(step)
