"""Plays an app's examples, and keeps each person's screen as it stood.

An example becomes a strip: a list of scenes, each `{steps, people}` with `failed` if a step did not come true. A scene
is one press, with the typing before it and the looking after it. A node of a view may have a `mark`: `used`, `seen`, or
`new` for text that was not there before.

As a process, this reads an app's files on standard input and writes `[name, strip]` on a line for each example, so that
what is finished outlasts a time limit.
"""

import json
import os
import sys
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

from apps.formats.app import App, Step
from apps.formats.compiler import browser_bundle, server_bundle
from apps.formats.examples import verb_of
from apps.formats.files import Json
from apps.gate.controls import Controls
from apps.gate.dom import Element, StepFailed, holds_words, parts_near
from apps.gate.examples import Player
from apps.gate.fakes.files import Files
from apps.gate.page import Page
from apps.gate.uses import USES
from apps.runtime.program import Program
from apps.sandbox.guest import Guest, KernelFault

MOST_SCENES = 40
MOST_STRIP_BYTES, MOST_FILM_BYTES = 2_000_000, 10_000_000
_PREPARING = ("replies", "failsWith", "fill", "choose", "upload", "lags", "rolls")
_DECISIVE = (*USES, "delivers", "wait", "reloads", "leaves", "visits", "goesBack")


def scenes_of(steps: list[Step]) -> list[list[Step]]:
    scenes: list[list[Step]] = []
    for step in steps:
        acts = verb_of(step) in _PREPARING + _DECISIVE
        if not scenes or (acts and verb_of(scenes[-1][-1]) not in _PREPARING):
            scenes.append([])
        scenes[-1].append(step)
    return scenes


class _Watched(Controls):
    """Takes over a page's controls, and notes which are used."""

    def __init__(self, controls: Controls) -> None:
        vars(self).update(vars(controls))
        self.used: frozenset[str] = frozenset()
        self.pressed: list[Json] = []
        """The view at the moment of the last press. The control, and what was typed, are often gone after it."""

    def type_into(self, field: Element, text: str) -> list[Json]:
        self.used |= {field.id}
        return super().type_into(field, text)

    def pick(self, field: Element, option: Element) -> list[Json]:
        self.used |= {field.id}
        return super().pick(field, option)

    def attach(self, field: Element, choice: Json) -> list[Json]:
        self.used |= {field.id}
        return super().attach(field, choice)

    def click(self, target: Element) -> list[Json]:
        self.pressed = self.view({target: "used"})
        self.used |= {target.id} - {""}
        return super().click(target)

    def view(self, marks: dict[Element, str] | None = None) -> list[Json]:
        """For the renderer, with what has been entered and without events. With no `marks`, nothing is marked."""

        def node(each: Element | str) -> Json:
            if isinstance(each, str):
                return each
            drawn = {"tag": each.tag, "attrs": each.attrs, "children": [node(child) for child in each.children]}
            if each.is_field or each.tag == "details":
                drawn["holds"] = self._value(each)
            if marks is not None and (mark := "used" if each.id in self.used else marks.get(each)):
                drawn["mark"] = mark
            return drawn

        return [node(each) for each in self.root.children]


def _watch(page: Page) -> _Watched:
    if not isinstance(page.controls, _Watched):
        page.controls = _Watched(page.controls)
    return page.controls


class _Browser(Guest):
    """A page keeps only the words of a notice, and a refusal looks different."""

    def __init__(self, bundle: Json) -> None:
        self.friendly: set[str] = set()
        super().__init__(bundle)

    def call(self, *arguments: Json, **request: Json) -> Json:
        reply = super().call(*arguments, **request)
        self.friendly |= {each["message"] for each in reply.get("notices", []) if not each["refusal"]}
        return reply


def _holders(root: Element, step: Step) -> list[Element]:
    """The innermost elements that show what the step sees."""
    parts = parts_near(root, step["near"]) if "near" in step else [root]
    holders = [each for part in parts for each in part.walk() if holds_words(each.text, step["sees"])]
    outer = {each.parent for each in holders}
    return [each for each in holders if each not in outer]


def _own_texts(root: Element) -> dict[Element, str]:
    """Each with the text before it, so that what follows a removal counts as new."""
    texts = {each: "".join(child for child in each.children if isinstance(child, str)) for each in root.walk()}
    holders = [root, *(each for each in texts if texts[each])]
    return {each: f"{texts[before]}\n{texts[each]}" for before, each in pairwise(holders)}


class _Camera(Player):
    def __init__(self, program: Program, browser: _Browser, example: Json) -> None:
        super().__init__(program, browser, example)
        self._friendly = browser.friendly
        self._shown: dict[str, Json] = {}
        """Each person's latest screen, without marks. None once they have closed it."""
        self._read: dict[str, set[str]] = {}
        """The texts that each person had in front of them before the scene."""
        self._told = dict.fromkeys(self.world.people, 0)
        self._cells: dict[str, Json] = {}
        self._seen: dict[Element, str] = {}

    def scene(self, steps: list[Step]) -> Json:
        self._cells, self._seen = defaultdict(dict), {}
        scene: Json = {"steps": []}
        before = dict(self._shown)
        try:
            for step in steps:
                scene["steps"].append(step)
                self.play(step)
                if "seesPicture" in step and isinstance(files := self.world.fakes["files"], Files):
                    self._seen |= dict.fromkeys(files.found, "seen")
                    self._shoot(step["who"], self._page(step), on=None, lookedAt=True)
        except (StepFailed, KernelFault):
            scene["failed"] = True
        return scene | {"people": [self._cell(name, before.get(name)) for name in self.world.people]}

    def _use(self, step: Step, verb: str) -> None:
        controls = _watch(self._page(step))
        self._read.setdefault(step["who"], set(_own_texts(self.world.open(step["who"]).controls.root).values()))
        super()._use(step, verb)
        if verb == "press":
            self._cells[step["who"]]["press"] = {"view": controls.pressed, "notices": [], "on": step.get("on")}
            controls.used = frozenset()

    def _look(self, step: Step, verb: str) -> None:
        """The screen is kept now, because a later step of the scene may open a page that changes it."""
        super()._look(step, verb)
        page = self._page(step)
        if verb == "sees":
            self._seen |= dict.fromkeys(_holders(page.controls.root, step), "seen")
        self._shoot(step["who"], page, on=step.get("on"), lookedAt=True)

    def _shoot(self, name: str, page: Page, **facts: Json) -> None:
        notices = [{"message": each, "refusal": each not in self._friendly} for each in dict.fromkeys(page.notices)]
        texts = _own_texts(page.controls.root)
        read = self._read.get(name, set(texts.values()))
        marks = {each: "new" for each, text in texts.items() if text not in read} | self._seen
        cell = self._cells[name]
        facts["freshNotices"] = "press" in cell or not read.issuperset(page.notices)
        cell["screen"] = {"view": _watch(page).view(marks), "notices": notices, **facts}
        self._shown[name] = [_watch(page).view(), notices]

    def _cell(self, name: str, before: Json) -> Json:
        """A screen that nobody looked at is left out, unless it changed."""
        page, cell = self.world.pages.get(name), self._cells[name]
        if page is None:
            state = "closed" if name in self._shown else "absent"
            self._shown |= {name: None} if before else {}
        else:
            if not (looked := "screen" in cell):
                self._shoot(name, page, on=None, lookedAt=False)
            state = "same" if self._shown[name] == before else "changed"
            if state == "same" and not looked:
                del cell["screen"]
            _watch(page).used = frozenset()
            self._read[name] = {*_own_texts(page.controls.root).values(), *page.notices}
        notifications = self.world.people[name].notifications
        news, self._told[name] = notifications[self._told[name] :], len(notifications)
        return cell | {"name": name, "state": state, "lagging": bool(page and page.lagging), "notified": news}


def _strip(camera: _Camera, example: Json, room: int) -> list[Json]:
    strip = []
    for steps in scenes_of(example["steps"])[:MOST_SCENES]:
        scene = camera.scene(steps)
        if (room := room - len(json.dumps(scene))) < 0:
            break
        strip.append(scene)
        if "failed" in scene:
            break
    return strip


def film(app: App) -> Iterator[tuple[str, list[Json]]]:
    """Each example's name and strip. A strip that would be too long or too large stops early."""
    program, browser, room = Program(server_bundle(app)), _Browser(browser_bundle(app)), MOST_FILM_BYTES
    for name, example in app.all("example").items():
        strip = _strip(_Camera(program, browser, example), example, min(room, MOST_STRIP_BYTES))
        room -= len(json.dumps(strip))
        yield name, strip


def main() -> None:
    if sys.platform != "win32":
        # Behind live apps, and ahead of the gate, because an owner is waiting.
        os.nice(10)
    for each in film(App.parse(json.load(sys.stdin))):
        sys.stdout.write(f"{json.dumps(each)}\n")
        sys.stdout.flush()


if __name__ == "__main__":
    main()
