"""One visit by a few people to a fresh copy of the app. It takes steps, and notes each fault as it first shows.

A step is an example's, or one of those that examples lack: `opens`, and `key` with `in`. One that has `nth` means that
one of the controls with its label, counted from 0.
"""

from typing import NamedTuple

from apps.formats.app import Step
from apps.formats.examples import VARIABLE, start_time, verb_of
from apps.formats.files import Json
from apps.gate.crowd import faults
from apps.gate.crowd.blame import Blame
from apps.gate.crowd.faults import Fault
from apps.gate.crowd.survey import Control, Survey
from apps.gate.dom import Element, StepFailed
from apps.gate.examples import Production
from apps.gate.gestures import page_key
from apps.gate.page import Page, Undrawable
from apps.gate.uses import USES
from apps.gate.world import World
from apps.sandbox.guest import KernelFault

_OWN_USES = ("fill", "choose", "press", "doubleClick", "blur", "key")
_MOST_TIMERS = 6
# What a step or a server's turn costs outside the app's own code, in guest instructions that would take as long.
_STEP_COST = 100_000


class Setting(NamedTuple):
    now: str
    """As an example writes it."""
    roles: dict[str, str]


class Taken(NamedTuple):
    step: Step
    control: Control | None
    """The one that it used, if the crowd chose the step."""


def step_on(control: Control, who: str, value: str = "") -> Step:
    match control.verb:
        case "fill":
            said = {"fill": control.label, "with": value}
        case "choose" | "key":
            said = {control.verb: control.key or value, "in": control.label}
        case _:
            said = {control.verb: control.label}
    return {"who": who, **said, "nth": control.nth}


class _Impossible(Exception):
    """The page does not offer what the step asks for."""


class Walk:
    def __init__(self, production: Production, setting: Setting) -> None:
        self.setting = setting
        now = start_time({"now": setting.now})
        self.world = World(production.program, production.browser, now=now, roles=setting.roles)
        self.taken: list[Taken] = []
        self.found: dict[Fault, int] = {}
        """How many steps had been taken when each fault first showed."""
        self.over = False
        self.too_large = False
        self.sent: set[str] = set()
        """The types of Honey that controls have sent."""
        self.known = {f"{name}.id": person.user["id"] for name, person in self.world.people.items()}
        self._screen: str = production.app.config["screen"]
        self._blame = Blame(production.app)
        self._entered: set[str] = set()
        self._surveys: dict[Page, Survey] = {}
        self._mishaps_seen: dict[Page, int] = {}
        self._traces_seen = 0

    @property
    def cost(self) -> int:
        """In guest instructions, so that it is the same on every machine."""
        server = sum(turn.commit.instructions + _STEP_COST for turn in self.world.turns)
        return server + sum(page.instructions for page in self._surveys) + _STEP_COST * len(self.taken)

    def survey(self, who: str) -> Survey:
        return self._surveys[self.world.pages[who]]

    def take(self, step: Step) -> None:
        """A step that is impossible as things stand is passed over."""
        if self.over:
            return
        if "wait" not in step and step["who"] not in self.world.pages and not step.keys() & {"opens", "reloads"}:
            self.take({"who": step["who"], "opens": True})
            self.take(step)
            return
        roots = {page: page.controls.root for page in self.world.pages.values()}
        self.taken.append(Taken(step, None))
        try:
            self._do(step)
        except _Impossible:
            self.taken.pop()
        except Undrawable as failure:
            self._end(faults.undrawable(self._screen, failure.fault))
        except StepFailed as failure:
            self._end(faults.restless(str(failure)))
        except KernelFault:
            self.over = self.too_large = True
        self._inspect(roots)

    def _end(self, fault: Fault) -> None:
        self.over = True
        self.found.setdefault(fault, len(self.taken))

    def _do(self, step: Step) -> None:
        if "wait" in step:
            self._wait(int(step["wait"]))
        elif "opens" in step and step["who"] in self.world.pages:
            raise _Impossible
        elif "opens" in step:
            self.world.open(step["who"])
        elif "reloads" in step:
            self.world.reload(step["who"])
        elif "leaves" in step:
            self.world.leave(step["who"])
        elif "lags" in step:
            self.world.open(step["who"]).lagging = True
        else:
            self._use(step, self.world.open(step["who"]))

    def next_timer(self) -> int | None:
        """In how many ms the next timer goes off."""
        times = [run.due for run in self.world.storage.runs.values()]
        times += [page.due for page in self.world.pages.values() if not page.lagging]
        return min((max(1, time - self.world.now) for time in times if time is not None), default=None)

    def _wait(self, ms: int) -> None:
        """It is cut short after a few timers, since an app may have one for every second."""
        waited = 0
        for _timer in range(_MOST_TIMERS):
            hop = min(ms - waited, self.next_timer() or ms)
            waited += hop
            self.taken[-1] = Taken({"wait": waited}, None)
            self.world.wait(hop)
            if waited == ms:
                return

    def _use(self, step: Step, page: Page) -> None:
        try:
            events = self._own_events(step, page) if "nth" in step else self._example_events(step, page)
        except StepFailed:
            raise _Impossible from None
        self._entered.update(field["name"] for event in events for field in event.get("fields", []))
        self.sent.update(event["action"]["send"] for event in events if "send" in event.get("action", {}))
        page.events += events
        for frame in page.run(self.world.now) if page.events else []:
            self.world.send(page, frame)
        page.lagging = page.lagging and "press" not in step
        self.world.settle()

    def _filled(self, text: str) -> str:
        if any(name not in self.known for name in VARIABLE.findall(text)):
            raise _Impossible
        return VARIABLE.sub(lambda found: self.known[found[1]], text)

    def _example_events(self, written: Step, page: Page) -> list[Json]:
        step = {key: self._filled(value) for key, value in written.items() if key not in ("who", "as")}
        controls, near = page.controls, step.get("near")
        if (verb := verb_of(step)) in USES:
            return USES[verb](controls, step)
        self.known[written["as"]] = controls.read(step["remembers"], near)
        return []

    def _own_events(self, step: Step, page: Page) -> list[Json]:
        verb = next(verb for verb in _OWN_USES if verb in step)
        wanted = verb, step.get("key", ""), step.get("in", step[verb])
        alike = [each for each in self._surveys[page].controls if each[:3] == wanted]
        if not alike:
            raise _Impossible
        # When a walk is shortened, a list may have fewer rows than it had.
        control = alike[min(step["nth"], len(alike) - 1)]
        self.taken[-1] = Taken(step, control)
        controls, element = page.controls, control.element
        if verb == "fill":
            return controls.type_into(element, self._filled(step["with"]))
        if verb == "key":
            return controls.strike(element, control.key) or page_key(controls, "onPageKey", control.key)
        if verb == "choose":
            options = [each for each in element.options if each.text == step["choose"] and not each.disabled]
            if not options:
                raise _Impossible
            return controls.pick(element, options[0])
        uses = {"press": controls.click, "doubleClick": controls.double_click, "blur": controls.pass_through}
        return uses[verb](element)

    def _inspect(self, roots: dict[Page, Element]) -> None:
        """`roots` is each page as it was before the step."""
        seen: list[Fault] = []
        for trace in self.world.traces[self._traces_seen :]:
            seen += self._blame.on_server(trace, self._entered)
        self._traces_seen = len(self.world.traces)
        for page in self.world.pages.values():
            root = page.controls.root
            for mishap in page.mishaps[self._mishaps_seen.get(page, 0) :]:
                seen += self._blame.in_browser(mishap, roots.get(page, root), self._entered)
            self._mishaps_seen[page] = len(page.mishaps)
            if page not in self._surveys or self._surveys[page].root is not root:
                self._surveys[page] = Survey(root)
                seen += [faults.unlabelled(self._screen, each) for each in self._surveys[page].unlabelled()]
        for fault in seen:
            self.found.setdefault(fault, len(self.taken))
