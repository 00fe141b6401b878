"""Makes the way to a fault short, and puts it into an example's sentences."""

from apps.formats.app import Step
from apps.formats.examples import DEFAULT_NOW
from apps.formats.sentences import setting, step_sentence
from apps.gate.crowd.entries import as_typed, awkward_entries, usual_entries, utmost_entries
from apps.gate.crowd.faults import Fault
from apps.gate.crowd.survey import Control
from apps.gate.crowd.walk import Taken, Walk
from apps.gate.examples import Production
from apps.wording import _

_LONGEST_QUOTE = 60


class Retelling:
    """A fault, and a short walk that shows it. No walk is tried once `budget` instructions are spent."""

    def __init__(self, production: Production, walk: Walk, fault: Fault, budget: int) -> None:
        self._production, self._setting, self._budget = production, walk.setting, budget
        self._taken = walk.taken[: walk.found[fault]]
        self.fault = fault
        self._drop_steps()
        self._merge_steps()
        self._calm_entries(walk.world.now)

    def _try(self, steps: list[Taken], most: int) -> bool:
        """Keep these steps, if they show the fault within `most`. Opening a page is a step that a walk may add."""
        if self._budget <= 0:
            return False
        walk = Walk(self._production, self._setting)
        for step, _control in steps:
            if self.fault not in walk.found:
                walk.take(step)
        self._budget -= walk.cost
        if walk.found.get(self.fault, most + 1) > most:
            return False
        # The equal fault of this walk has the detail that goes with these steps.
        self.fault = next(each for each in walk.found if each == self.fault)
        self._taken = walk.taken[: walk.found[self.fault]]
        return True

    def _try_fewer(self, steps: list[Taken]) -> bool:
        return len(steps) < len(self._taken) and self._try(steps, len(self._taken) - 1)

    def _drop_steps(self) -> None:
        # Most faults need only the last few steps, and those are also the cheapest walks to try.
        for size in (1, 2, 4, 8):
            self._try_fewer(self._taken[-size:])
        for name in self._setting.roles:
            self._try_fewer([each for each in self._taken if each.step.get("who") != name])
        size = len(self._taken) // 2
        while size > 1:
            self._drop_runs(size)
            size //= 2
        while self._drop_runs(1):
            pass

    def _merge_steps(self) -> None:
        """Have one person do it all, and let all the time pass at once."""
        names = list(dict.fromkeys(each.step["who"] for each in self._taken if "who" in each.step))
        if len(names) > 1:
            alone = [Taken(step | {"who": names[-1]}, control) for step, control in self._taken]
            self._try(alone, len(alone) - 1)
        waits = [index for index, each in enumerate(self._taken) if "wait" in each.step]
        if len(waits) > 1:
            whole = Taken({"wait": sum(self._taken[index].step["wait"] for index in waits)}, None)
            before = [each for each in self._taken[: waits[-1]] if "wait" not in each.step]
            self._try_fewer([*before, whole, *self._taken[waits[-1] + 1 :]])

    def _drop_runs(self, size: int) -> bool:
        ends = range(len(self._taken) - 1, 0, -size)
        return sum(self._try_fewer(self._taken[: max(0, end - size)] + self._taken[end:]) for end in ends) > 0

    def _calm_entries(self, now: int) -> None:
        """Afterwards, any odd entry that is left is one that matters."""
        for index, (step, control) in reversed(list(enumerate(self._taken))):
            if not control or "fill" not in step:
                continue
            field = control.element
            odd = utmost_entries(field, self._production.app.schemas) + awkward_entries(field, now)
            if step["with"] in (as_typed(field, each) for each in odd):
                calmer = Taken(step | {"with": as_typed(field, usual_entries(field, now)[0])}, control)
                self._try([*self._taken[:index], calmer, *self._taken[index + 1 :]], len(self._taken))

    @property
    def steps(self) -> list[str]:
        """Opening a page goes without saying, unless it is all that the person does."""
        people = [each.step.get("who") for each in self._taken]
        return [
            _sentence(each) for each in self._taken if "opens" not in each.step or people.count(each.step["who"]) == 1
        ]

    @property
    def setting(self) -> list[str]:
        now, roles = self._setting
        people = {each.step["who"]: roles[each.step["who"]] for each in self._taken if "who" in each.step}
        return setting({"steps": [], "people": people} | ({} if now == DEFAULT_NOW else {"now": now}))


def _quoted(text: str) -> str:
    if len(text) <= _LONGEST_QUOTE:
        return text.replace("\n", "↵")
    return _("%(start)s… (%(count)s characters)", start=" ".join(text[:20].split()), count=len(text))


def _neighbour(control: Control) -> str | None:
    """Some text of the row that a control is in."""
    row = next((each for each in control.element.upwards() if each.keyed or each.tag in ("li", "tr")), None)
    texts = [text for each in (row.walk() if row else ()) for text in each.children if isinstance(text, str)]
    return next((text.strip() for text in texts if text.strip() not in ("", control.label)), None)


def _sentence(taken: Taken) -> str:
    step: Step = dict(taken.step)
    if taken.control and taken.control.nth and (near := _neighbour(taken.control)):
        step["near"] = near
    step = {key: _quoted(value) if isinstance(value, str) else value for key, value in step.items()}
    if "opens" in step:
        return _("%(who)s opens the page.") % step
    if step.keys() >= {"key", "in"}:
        return _("%(who)s presses the “%(key)s” key in “%(in)s”.") % step
    return step_sentence(step)
