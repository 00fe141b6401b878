"""What a card says about each kind of cell. Here a Tester is kept from Bees, and a Builder from hidden tests."""

import json
from dataclasses import dataclass, field

from apps.cells.models import Cell
from apps.formats.app import App
from apps.formats.evolution import types_within
from apps.formats.files import Files, Json, of_kinds
from apps.gate.results import shown
from apps.goals.models import Feature
from apps.goals.sequence import may_split_instead
from apps.intake.paths import REMOVAL, SAME, with_draft
from apps.releases.history import live_hive, stored_by
from apps.review.disputes import pending_disputes
from apps.review.suites import visible_tests
from apps.skills.cards import listing, quoted
from apps.swarm import bearings
from apps.swarm.libraries import feature_results
from apps.swarm.needs import honey_of, types_named_by
from apps.swarm.reusing import uses_in_force
from apps.swarm.whole import whole_results
from apps.training import gaps

Kind = Cell.Kind

_PAGE = "`set` can use only the fields of the page's type."
_NO_PAGE = "This app has no page state, so `set` cannot be used."
_DOUBTFUL = ("suite", "intruder")
_RETURN = 'write only `bees/{bee}/return.json`: `{{"reason": "…"}}`, and the Architect will correct it.'
_OBJECT = 'write only `dispute.json`: `{"reason": "…"}`, in plain words, and the owner will decide.'
_OR_SPLIT = (
    "But if all that the owner has asked for would take more than about ten actions, write `split.json` and its "
    "examples in place of `plan.json`."
)
_EXISTING = (
    "Some of your files exist already. Send only those that are new or must change, each whole, and change nothing "
    "else: all that works now must go on working. To remove a JSON file, send it holding just `{removal}`. If nothing "
    "must change, write only `{same}`: `{{}}`."
)
_LIVE = (
    "The app is live, and its collections hold records. Keep the collections' names. A stored type "
    "may gain optional fields, or looser limits. For any other change, copy the live type exactly under a new name, "
    "write the contract of a Bee that takes the copy and gives the collection's new type, and name it in `app.json`: "
    '`"migrations": {"<collection>": "<Name>Bee"}`. That Bee keeps the `id`, has no errors, and needs no Dance. Remove '
    "a migration, with its contract and its copied type, once the live type is no longer its input."
)
_KEEP_REUSED = "If you change the contract or a type of one, it has to be tested and built again."
_MEND_REUSED = (
    "You may change the code of one like any other. If its contract itself is wrong for this app, write only "
    '`return.json`: `{"bee": "<Name>Bee", "reason": "…"}`, and the Architect will correct it.'
)


@dataclass
class Brief:
    task: str
    given: dict[str, str] = field(default_factory=dict)
    """Files to read."""
    sections: tuple[str, ...] = ()
    """Parts of the format, beyond those of the Skill."""


def _contract(app: App, files: Files, bee: str) -> dict[str, str]:
    paths = [f"bees/{bee}/contract.json", *(f"honey/{name}.json" for name in honey_of(app, bee))]
    return {path: files[path] for path in paths}


def _built_in(app: App, bee: str) -> str:
    """The types of a contract that a permission brings, and no file shows."""
    used = types_within(app.schemas, types_named_by(app, bee))
    brought = {name: schema for each in app.capabilities for name, schema in each.honey.items() if name in used}
    return "".join(f" {name} is built in: `{json.dumps(schema)}`." for name, schema in brought.items())


def _calls(app: App, files: Files, bee: str) -> dict[str, str]:
    return {(path := f"calls/{name}.json"): files[path] for name, call in app.all("call").items() if call["bee"] == bee}


def _suite(app: App, files: Files, cell: Cell) -> dict[str, str]:
    shown = {f"bees/{cell.subject}/tests.json": json.dumps({"examples": visible_tests(app, cell)})}
    return shown | {path: files[path] for path in [f"bees/{cell.subject}/properties.js"] if path in files}


def seen_by_builder(app: App, files: Files, cell: Cell) -> dict[str, str]:
    return _contract(app, files, cell.subject) | _suite(app, files, cell)


def _reference(files: Files, bee: str, dispute: str) -> dict[str, str]:
    path = f"bees/{bee}/reference.js"
    return {path: files[path]} if path in files and "reference" in dispute.casefold() else {}


def _suites(app: App, files: Files) -> dict[str, str]:
    bees = Cell.objects.filter(kind=Kind.BEE, subject__in=app.contracts)
    return {path: text for cell in bees for path, text in _suite(app, files, cell).items()}


def _leads(checks: list[Json]) -> str:
    """Where the gate could not decide, and a reader can."""
    leads = [f"{each['target']}: {said}" for each in checks if each["kind"] in _DOUBTFUL for said in each["findings"]]
    leads += [
        f"{each['target']}: no test settles {shown(question)}. Give a case for it."
        for each in checks
        for question in each["facts"].get("questions", [])[:3]
    ]
    return "\n\n" + quoted("Waggle's checks suggest where to look:", "\n".join(leads)) if leads else ""


def _stored_type(app: App, collection: str) -> Json:
    name = app.collections.get(collection, "")
    return {"type": name, "schemas": {each: app.schemas[each] for each in types_within(app.schemas, [name])}}


def _live_types(app: App) -> str:
    """Types only: neither a record nor a count of them enters a card."""
    stored = {name: _stored_type(live, name) for name, live in stored_by(live_hive()).items()}
    others = {name: each for name, each in stored.items() if each != _stored_type(app, name)}
    said = "Their live types are those of your present files" + (", except these:" if others else ".")
    listed = listing(
        said, {"live types (not a file to write)": json.dumps(others, separators=(",", ":"))} if others else {}
    )
    return f"\n\n{_LIVE} {listed or said}" if stored else ""


def _reused(advice: str) -> str:
    return f"\n\nThese Bees came from BeeHub: {', '.join(uses)}. {advice}" if (uses := uses_in_force()) else ""


def brief_for(cell: Cell, app: App, files: Files) -> Brief:
    bee = cell.subject
    approved = of_kinds(files, "plan") | of_kinds(files, "example")
    design = of_kinds(files, "app", "honey", "dance", "contract")
    match cell.kind:
        case Kind.PLAN:
            task = "Write `plan.json`, and each example as `examples/<short-name>.json`."
            if may_split_instead():
                return Brief(f"{task} {_OR_SPLIT}{gaps.for_scout()}", sections=("Splits",))
            return Brief(task + bearings.for_plan() + gaps.for_scout())
        case Kind.SKILL:
            return Brief(gaps.for_writer(cell, app.plan), approved)
        case Kind.SPLIT:
            feature = Feature.objects.get(path=cell.subject)
            return Brief(bearings.for_split(feature, cell.project), feature.examples)
        case Kind.DESIGN if cell.reads is not None:
            feature = Feature.objects.get(path=cell.subject)
            return Brief(bearings.for_design(feature), of_kinds(files, "call") | bearings.lent_to(feature, cell.wanted))
        case Kind.DESIGN:
            return Brief(
                "Write `app.json`, each `honey/<Name>Honey.json`, each `dances/<Name>Dance.dance.json` and each "
                "`bees/<Name>Bee/contract.json`. The screen needs only its name in `app.json`. In the examples, `on` "
                "makes a person send what another person's page would send, and `neverReceives` fails if any feed "
                f"carries the text to them. If the plan cannot be built as it stands, {_OBJECT}"
                + _reused(_KEEP_REUSED)
                + _live_types(App.parse(with_draft(files, cell.draft))),
                approved,
            )
        case Kind.TESTS:
            return Brief(
                f"Write `bees/{bee}/tests.json` and `bees/{bee}/properties.js`, and if it calculates, "
                f"`bees/{bee}/reference.js`. If the contract contradicts itself, {_RETURN.format(bee=bee)}"
                f"{_built_in(app, bee)}",
                _contract(app, files, bee) | _calls(app, files, bee),
            )
        case Kind.BEE:
            return Brief(
                f"Write `bees/{bee}/bee.js`. If a test, a property or the reference contradicts the contract, write "
                f'only `bees/{bee}/dispute.json`: `{{"test": "its description", "reason": "…"}}`. If the contract '
                f"cannot be met, {_RETURN.format(bee=bee)}{_built_in(app, bee)}",
                seen_by_builder(app, files, cell),
            )
        case Kind.SCREEN:
            return Brief(
                f"Write the screen, `bees/{bee}/bee.js`. Add `style.css` if you need it, and "
                "`seed/<collection>.json`, a list of records, only if the plan says that the app starts with some. "
                f"{_PAGE if 'page' in app.config else _NO_PAGE} If the design lacks something that an example "
                f"needs, {_RETURN.format(bee=bee)}",
                approved | design,
                ("Examples", "The screen", "The look"),
            )
        case Kind.REPAIR:
            return Brief(
                "The app is built, but it goes wrong as described here. Find the cause and mend it. You may change "
                "`app.json`, Honey types, Dances, `bee.js` files, seeds and `style.css`, but not the plan, "
                f"examples, contracts or tests. If an example is impossible, {_OBJECT}" + _reused(_MEND_REUSED),
                approved | of_kinds(files, "contract"),
                ("Examples", "app.json", "Honey", "Dances", "The screen"),
            )
        case Kind.RULING:
            dispute = next(each for each in pending_disputes() if each.cell.subject == bee)
            return Brief(
                quoted("The Builder disputes a test or property:", f"{dispute.test}\n{dispute.reason}")
                + "\n\nJudge it by the contract alone. Write `ruling.json`: "
                + '`{"testIsWrong": true or false, "reason": "…"}`.',
                seen_by_builder(app, files, dispute.cell) | _reference(files, bee, dispute.test + dispute.reason),
                ("Tests",),
            )
    is_of_library = cell.reads is not None
    checks = feature_results(cell.feature) if is_of_library else whole_results(files)
    return Brief(
        (bearings.for_review(Feature.objects.get(path=cell.feature)) if is_of_library else "The app")
        + " has passed its tests and examples. Write `review.json`: "
        '`{"summary": "one plain sentence for the owner", "remarks": ["…"], "cases": [{"bee": "<Name>Bee", '
        '"description": "…", "input": {…}, "output": {…}}]}`. A case has `"error": "code"` in place of `output` when '
        f"the Bee should refuse. Either list may be empty.{_leads(checks)}",
        of_kinds(files, "plan") | design | of_kinds(files, "bee") | _suites(app, files),
    )


def history_of(cell: Cell, own: Files) -> list[str]:
    """Where the cell stands: what was said to it, and what is wrong."""
    parts = [_EXISTING.format(removal=json.dumps(REMOVAL), same=SAME)] if own else []
    if own and cell.kind in (Kind.TESTS, Kind.BEE) and not cell.feedback and not cell.notes:
        parts.append(f"The contract of {cell.subject}, or one of its types, has changed since its files were written.")
    if cell.kind != Kind.PLAN:
        parts += [quoted("You were sent this:", note) for note in cell.notes[-3:]]
    if cell.feedback:
        parts.append(quoted("Waggle's checks found this, which you must put right:", "\n".join(cell.feedback)))
    return parts
