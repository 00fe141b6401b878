"""Plays an example, step by step, and says where it stops being true."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import count
from urllib.parse import parse_qsl

from apps.formats.app import App, Step
from apps.formats.capabilities import PERMISSION_FOR
from apps.formats.compiler import browser_bundle, server_bundle
from apps.formats.examples import filled, people_in, role_in, start_time, verb_of
from apps.formats.files import Json
from apps.formats.sentences import step_sentence
from apps.gate.controls import Controls
from apps.gate.dom import StepFailed, holds_words, parts_near, tidy
from apps.gate.page import Page
from apps.gate.results import Check
from apps.gate.uses import USES
from apps.gate.world import World
from apps.runtime.program import Program
from apps.sandbox.guest import Guest, KernelFault
from apps.wording import _

_FIELD_CHECKS: dict[str, Callable[[Controls, str, str | None], bool]] = {
    "isTicked": Controls.is_ticked,
    "isNotTicked": lambda controls, label, near: not controls.is_ticked(label, near),
    "isEmpty": lambda controls, label, near: not controls.read(label, near),
    "hasFocus": Controls.has_focus,
}


class Player:
    def __init__(self, program: Program, browser: Guest, example: Json) -> None:
        roles = {name: role_in(example, name) for name in people_in(example)}
        self.example = example
        self.world = World(program, browser, now=start_time(example), roles=roles)
        self._known = {f"{name}.id": person.user["id"] for name, person in self.world.people.items()}
        self._copies: dict[tuple[str, str], Page] = {}
        # Negative, so that the sender's own tab never mistakes a reply to a copy for one of its own.
        self._borrowed_ids = count(-1, -1)

    def play(self, written: Step) -> None:
        step = filled(written, self._known) | {key: written[key] for key in ("who", "on", "as") if key in written}
        verb = verb_of(step)
        # A copy outlasts steps that only look, so that a form on it can be filled and then sent.
        if verb in ("wait", "reloads", "leaves", "visits", "goesBack") or (verb in USES and "on" not in step):
            self._copies.clear()
        if verb == "wait":
            self.world.wait(int(step["wait"]))
        elif verb in ("isNotified", "isNotNotified"):
            self._notified(step, verb)
        elif verb == "neverReceives":
            self._never_received(step["who"], step[verb])
        elif verb == "reloads":
            self.world.reload(step["who"])
        elif verb == "leaves":
            self.world.leave(step["who"])
        elif verb == "lags":
            self.world.open(step["who"]).lagging = True
        elif verb == "visits":
            self.world.reload(step["who"], [list(pair) for pair in parse_qsl(step[verb][1:], keep_blank_values=True)])
        elif verb == "goesBack":
            self.world.open(step["who"]).go_back()
            self.world.settle()
        elif verb in USES:
            self._use(step, verb)
        elif verb in PERMISSION_FOR:
            self.world.fakes[PERMISSION_FOR[verb]].play(self, verb, step)
            self.world.settle()
        else:
            self._look(step, verb)

    def _page(self, step: Step) -> Page:
        own = self.world.open(step["who"])
        if "on" not in step:
            return own
        key = step["who"], step["on"]
        if key not in self._copies:
            self._copies[key] = self.world.open(step["on"]).copy()
        return self._copies[key]

    def _use(self, step: Step, verb: str) -> None:
        page, own = self._page(step), self.world.open(step["who"])
        page.events += USES[verb](page.controls, step)
        is_press = verb == "press" or any("form" in event for event in page.events)
        if is_press:
            own.notices.clear()
        frames = page.run(self.world.now) if page.events else []
        for frame in frames:
            if page is own:
                self.world.send(own, frame)
            elif frame["type"] == "honey":
                self._send_borrowed(own, frame)
        if is_press:
            own.lagging = False
            if frames:
                self._copies.clear()
        self.world.settle()

    def _send_borrowed(self, own: Page, frame: Json) -> None:
        number = next(self._borrowed_ids)
        self.world.send(own, frame | {"id": number})
        replies = [body for update in own.backlog for body in update["messages"] if body.get("id") == number]
        own.notices += [body["error"] for body in replies if body["error"]]

    def _look(self, step: Step, verb: str) -> None:
        page, text = self._page(step), step[verb]
        if verb == "remembers":
            self._known[step["as"]] = page.controls.read(text, step.get("near"))
        elif verb in _FIELD_CHECKS:
            if not _FIELD_CHECKS[verb](page.controls, text, step.get("near")):
                cure = _("Draw the field with “autofocus”, and only while it is wanted.") if verb == "hasFocus" else ""
                raise StepFailed(tidy(f"{_('That is not so.')} {cure}"))
        else:
            places = (
                [part.text for part in parts_near(page.controls.root, step["near"])] if "near" in step else [page.text]
            )
            if any(holds_words(place, text) for place in places) != (verb == "sees"):
                raise StepFailed(_("That text is not there.") if verb == "sees" else _("That text is there."))

    def _never_received(self, who: str, text: str) -> None:
        person, page = self.world.meet(who), self.world.pages.get(who)
        if person.has_received(text) or (page and holds_words(page.text, text)):
            raise StepFailed(_("It has reached that browser. Tighten the feed, or what the Dances send."))

    def _notified(self, step: Step, verb: str) -> None:
        notifications = self.world.meet(step["who"]).notifications
        if any(holds_words(tidy(each), step[verb]) for each in notifications) != (verb == "isNotified"):
            raise StepFailed(_("Their notifications are: %(all)s.", all="; ".join(notifications) or _("none")))

    def evidence(self, step: Step) -> str:
        lines = []
        if page := self.world.pages.get(step.get("on") or step.get("who") or ""):
            lines.append(_("The page read: “%(text)s”", text=page.text[:1200]))
            lines += [_("In the browser: %(fault)s", fault=fault) for fault in page.faults[-3:]]
        lines += [_("On the server: %(trace)s", trace=_trace_in_words(trace)) for trace in self.world.traces[-5:]]
        return "".join(f"\n  {line}" for line in lines)


def _trace_in_words(trace: Json) -> str:
    steps = " → ".join(
        each["step"] + (f" ({each['code']})" if "code" in each else "")
        for each in trace["steps"][-15:]
        if "step" in each
    )
    details = dict.fromkeys(each["detail"] for each in [*trace["steps"], trace] if "detail" in each)
    return " ".join([f"{trace['dance']}: {steps} [{trace['status']}]", *details])


@dataclass(frozen=True)
class Played:
    example: Json
    check: Check
    world: World
    """As the example left it."""


def play_example(program: Program, browser: Guest, name: str, example: Json) -> Played:
    player, path = Player(program, browser, example), f"examples/{name}.json"
    for number, step in enumerate(example["steps"], 1):
        try:
            player.play(step)
        except (StepFailed, KernelFault) as failure:
            message = _(
                "“%(title)s” fails at step %(number)s: %(sentence)s %(cause)s",
                title=example["title"],
                number=number,
                sentence=step_sentence(step),
                cause=failure,
            )
            return Played(example, Check("example", path, False, message + player.evidence(step)), player.world)
    return Played(example, Check("example", path, True, example["title"]), player.world)


class Production:
    """An app, loaded on both sides, with each of its examples played once. Deeper checks start from here."""

    def __init__(self, app: App) -> None:
        self.app = app
        self.browser_bundle = browser_bundle(app)
        self.program, self.browser = Program(server_bundle(app)), Guest(self.browser_bundle)
        self.examples = {
            name: play_example(self.program, self.browser, name, each) for name, each in app.all("example").items()
        }
