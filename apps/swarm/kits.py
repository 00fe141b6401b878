"""What the holder of a card needs to run the gate on their own computer.

A role is given files only of the kinds that are listed for it here. Like a card, a kit keeps a Tester from Bees, and
everyone else from hidden tests and references.
"""

import json
from dataclasses import dataclass

from django.utils.translation import gettext as _

from apps.accounts.models import User
from apps.catalogue.offers import as_offers, offers_for, taken_in
from apps.cells.deals import current_deals, note_shown
from apps.cells.models import Card, Cell, Part
from apps.cells.parts import files_for
from apps.formats import pins
from apps.formats.app import App
from apps.formats.files import Files, classify, of_kinds
from apps.gate.bees.subject import types_of_bee
from apps.gate.memory import gate_hash
from apps.graph.filtering import Filter
from apps.intake.jobs import Slot
from apps.projects.access import part_in
from apps.projects.changes import Refused, changing
from apps.projects.models import Membership
from apps.repositories.steps import shown_in
from apps.review.suites import suites_for
from apps.swarm.answers import answerable
from apps.swarm.attempts import resume
from apps.swarm.intake import slot_of

Kind = Cell.Kind

_MOST_TYPES = 1000
_DESIGN = ("plan", "example", "app", "honey", "dance", "contract", "call")
_LOOK = ("style", "seed", "language")
# The kinds of file that a cell is given whoever's they are, and those that it is given only for its own Bee.
_SHOWN: dict[str, tuple[tuple[str, ...], tuple[str, ...]]] = {
    Kind.PLAN: (("plan", "example"), ()),
    Kind.SPLIT: ((), ()),
    Kind.SKILL: ((), ()),
    Kind.DESIGN: (_DESIGN, ()),
    Kind.TESTS: (("language",), ("contract", "tests", "properties", "reference")),
    Kind.BEE: (("language",), ("contract", "tests", "properties", "bee")),
    Kind.SCREEN: ((*_DESIGN, *_LOOK), ("bee",)),
    Kind.REPAIR: ((*_DESIGN, *_LOOK, "bee", "tests", "properties", "scenarios"), ()),
    Kind.RULING: ((), ()),
    Kind.REVIEW: ((*_DESIGN, "language", "bee"), ()),
}


@dataclass(frozen=True)
class Kit:
    gate: str
    slots: list[Slot]
    types: Files | None


def kit_for(*, card: Card, by: User) -> Kit:
    """Raises Refused as an answer to the card would."""
    with changing(card.project):
        cells, deals = answerable(card, by, part := part_in(by, card.project), card.project)
        if not deals:
            _show(cells, by, part)
        for cell, deal in deals.items():
            resume(cell, deal.attempt)
        files = files_for(cells)
        slots = [slot_of(cell, files) for cell in cells]
        for slot in slots:
            slot.files = _shown(slot)
            if slot.kind == Kind.DESIGN:
                offers = offers_for(card.project, files, Filter(card.project, slot.kind, files).admits)
                slot.offers = as_offers([*offers, *taken_in(slot.draft).values()])
        return Kit(gate_hash(), slots, _types() if any(slot.designs_a_feature for slot in slots) else {})


def _show(cells: list[Cell], by: User, part: str) -> None:
    """A member is not shown another's card, and what they are shown bars them from the Bee's other roles."""
    seen = current_deals(cells, by.pk)
    is_anothers = any(cell.holder_id not in (None, by.pk) and cell.id not in seen for cell in cells)
    if is_anothers and part != Membership.Role.OWNER:
        raise Refused(_("Someone else has that card now. Ask for another."))
    note_shown(cells, by)


def _shown(slot: Slot) -> dict[str, str]:
    if slot.kind in pins.KINDS:
        return shown_in(slot)
    anyones, own = _SHOWN[slot.kind]
    mine = {(kind, slot.subject) for kind in own}
    files = of_kinds(slot.files, *anyones) | {path: text for path, text in slot.files.items() if classify(path) in mine}
    if slot.kind in (Kind.TESTS, Kind.BEE):
        files |= _around(slot.subject, slot.files)
    return files if slot.kind == Kind.TESTS else files | _visible(of_kinds(files, "tests"))


def _around(bee: str, files: Files) -> dict[str, str]:
    """A Bee's types, and a library's examples of it."""
    app = App.parse(files)
    types = types_of_bee(app, bee)
    paths = [f"honey/{name}.json" for name in types]
    paths += [f"calls/{name}.json" for name, call in app.all("call").items() if call["bee"] == bee]
    # The QueenBee's type has no file. It is made from the plan and the Dances.
    is_made = "ManageDanceHoney" in types
    return {path: files[path] for path in paths if path in files} | (
        of_kinds(files, "plan", "dance", "honey") if is_made else {}
    )


def _visible(suites: Files) -> dict[str, str]:
    """Each without its hidden tests, and with the cases that Reviewers have added."""
    app, shown = App.parse(suites), dict.fromkeys(suites, "")
    for bee, known in suites_for(app).items() if suites else ():
        tests = [test for index, test in enumerate(app.all("tests")[bee]["examples"]) if index not in known["hidden"]]
        shown[f"bees/{bee}/tests.json"] = json.dumps({"examples": tests + known["extra"]})
    return shown


def _types() -> Files | None:
    found = Part.objects.filter(path__startswith="honey/").values_list("path", "artifact__text")
    return types if len(types := dict(found[: _MOST_TYPES + 1])) <= _MOST_TYPES else None
