"""How the crowd chooses what to do. It remembers what has been tried, across walks, and leans towards what has not."""

from collections import Counter
from collections.abc import Iterator
from random import Random

from apps.formats.app import App, Step
from apps.formats.examples import VARIABLE
from apps.gate.crowd.entries import as_typed, awkward_entries, takes_any_text, usual_entries, utmost_entries
from apps.gate.crowd.survey import Control
from apps.gate.crowd.walk import Walk, step_on
from apps.gate.dom import Element

_WAITS = (1000, 60_000, 3_600_000, 86_400_000, 40 * 86_400_000)
_ASIDES = {"wait": 0.06, "reloads": 0.03, "leaves": 0.02, "lags": 0.03}
_AWKWARD_SHARE = 0.7
_MOST_FIELDS = 20
_MOST_RETRIES = 2


def _form_sent_by(control: Control) -> Element | None:
    element = control.element
    submits = control.key == "Enter" or (control.verb == "press" and element.type == "submit")
    form = element.closest("form")
    return form if submits and form and "onSubmit" in form.on and "onClick" not in element.on else None


class People:
    def __init__(self, app: App, random: Random) -> None:
        self._random, self._schemas = random, app.schemas
        self._tried: Counter[tuple[str, ...]] = Counter()
        self._decks: dict[str, list[str]] = {}
        """For each field, the awkward entries that it has yet to be given."""
        self._written: dict[str, list[str]] = {}
        """What the examples type, by the label of the field."""
        for step in (step for example in app.all("example").values() for step in example["steps"] if "fill" in step):
            self._written.setdefault(step["fill"], []).append(step["with"])

    def turn(self, walk: Walk) -> Iterator[Step]:
        """The steps of one person doing one thing. Each must be taken before the next is asked for."""
        random, pages = self._random, walk.world.pages
        absent = [name for name in walk.setting.roles if name not in pages]
        offers = [(who, control, weight) for who in pages for control, weight in self._offers(walk, who)]
        if absent and (not offers or random.random() < 0.2):
            yield {"who": random.choice(absent), "opens": True}
        elif not offers or random.random() < sum(_ASIDES.values()):
            yield self._aside(walk)
        else:
            who, control, _weight = random.choices(offers, [offer[2] for offer in offers])[0]
            self._tried.update(self._aspects(control, walk.setting.roles[who]))
            yield from self._use(walk, who, control)
            yield from self._try_again(walk, who, control)

    def _try_again(self, walk: Walk, who: str, control: Control) -> Iterator[Step]:
        """A form that few people see might not be met again, so whoever has it gives it more of what it has not had."""
        for _try in range(_MOST_RETRIES):
            again = next((each for each in walk.survey(who).controls if each.purpose == control.purpose), None)
            form = again and _form_sent_by(again)
            if not again or not form or not any(map(self._undealt, self._fields(walk, who, form))):
                return
            yield from self._use(walk, who, again)

    def _aside(self, walk: Walk) -> Step:
        verb = self._random.choices(list(_ASIDES), list(_ASIDES.values()))[0]
        if verb != "wait":
            return {"who": self._random.choice(list(walk.world.pages)), verb: True}
        timer = walk.next_timer()
        return {"wait": timer if timer and self._random.random() < 0.5 else self._random.choice(_WAITS)}

    @staticmethod
    def _aspects(control: Control, role: str) -> list[tuple[str, ...]]:
        return [(control.purpose,), (control.purpose, "as", role), (control.purpose, "named", control.label)]

    def _offers(self, walk: Walk, who: str) -> Iterator[tuple[Control, float]]:
        controls = walk.survey(who).controls
        rows = Counter(control.purpose for control in controls)
        sent = {form for control in controls if control.verb == "press" and (form := _form_sent_by(control))}
        for control in controls:
            element, form = control.element, _form_sent_by(control)
            weight = sum(1 / (1 + self._tried[each]) for each in self._aspects(control, walk.setting.roles[who]))
            if form and control.key and form in sent and not element.handler("onKey:Enter"):
                weight /= 20
            elif not form and element.is_field and not element.on and element.closest("form") in sent:
                # Whoever sends the form fills it in.
                continue
            elif form or control.verb == "fill":
                fields = self._fields(walk, who, form) if form else [control]
                weight += min(2, sum(map(self._undealt, fields)))
            yield control, weight / rows[control.purpose]

    def _undealt(self, control: Control) -> float:
        """How much is left of a field's awkward entries, from 0 to 1."""
        if control.verb != "fill":
            return 0
        deck = self._decks.get(control.purpose)
        return 1 if deck is None else 0.3 * bool(deck) + 0.05 * len(deck)

    @staticmethod
    def _fields(walk: Walk, who: str, form: Element) -> list[Control]:
        fields = [each for each in walk.survey(who).controls if each.element.is_field and not each.key]
        return [each for each in fields if each.verb != "blur" and form in each.element.upwards()][:_MOST_FIELDS]

    def _use(self, walk: Walk, who: str, control: Control) -> Iterator[Step]:
        random = self._random
        if form := _form_sent_by(control):
            fields = self._fields(walk, who, form)
        elif control.verb in ("blur", "key"):
            fields = [each for each in walk.survey(who).controls if each.element is control.element][:1]
            fields = [each for each in fields if each.verb == "fill"]
        else:
            yield from self._enter(walk, who, control, awkward=random.random() < _AWKWARD_SHARE)
            return
        # One odd entry at a time, or the first refusal would hide what the others do.
        typed = [each for each in fields if each.verb == "fill"]
        weights = [self._undealt(each) + 0.01 for each in typed]
        odd = random.choices(typed, weights)[0] if typed and random.random() < _AWKWARD_SHARE else None
        for field in fields:
            if field.verb == "fill" or random.random() < (0.3 if field.element.is_tick_box else 0.5):
                yield from self._enter(walk, who, field, awkward=field is odd)
        yield step_on(control, who)

    def _enter(self, walk: Walk, who: str, control: Control, *, awkward: bool) -> Iterator[Step]:
        random, field = self._random, control.element
        if control.verb == "choose":
            yield step_on(control, who, random.choice([each.text for each in field.options if not each.disabled]))
        elif control.verb != "fill":
            yield step_on(control, who)
        elif awkward:
            entries = utmost_entries(field, self._schemas) + awkward_entries(field, walk.world.now)
            deck = self._decks.setdefault(control.purpose, list(entries))
            text = deck.pop(random.randrange(min(2, len(deck)))) if deck else random.choice(entries)
            yield step_on(control, who, as_typed(field, text))
        else:
            yield from self._type_as_usual(walk, who, control)

    def _type_as_usual(self, walk: Walk, who: str, control: Control) -> Iterator[Step]:
        random, field = self._random, control.element
        written, chance = self._written.get(control.label), random.random()
        text = random.choice(written if written and chance < 0.8 else usual_entries(field, walk.world.now))
        notes = [(name, label) for name in walk.world.pages for label in walk.survey(name).notes]
        if ".id}" in text:
            text = f"${{{random.choice(list(walk.setting.roles))}.id}}"
        elif notes and takes_any_text(field) and (VARIABLE.search(text) or chance > 0.95):
            # Passing it on by name keeps the step true in a shorter walk, where the code itself will differ.
            reader, label = random.choice(notes)
            yield {"who": reader, "remembers": label, "as": "noted"}
            text = "${noted}"
        elif takes_any_text(field) and (VARIABLE.search(text) or chance > 0.9):
            text = self._seen_text(walk) or text
        yield step_on(control, who, text if VARIABLE.search(text) else as_typed(field, text))

    def _seen_text(self, walk: Walk) -> str:
        """A word from someone's page. One that mixes in digits is likely to be a code."""
        words = [word for name in walk.world.pages for word in walk.survey(name).root.text.split()]
        codes = [word for word in words if len(word) > 3 and word.isalnum() and not word.isalpha()]
        return self._random.choice(codes or words or [""])
