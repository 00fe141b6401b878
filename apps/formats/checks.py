"""The static checks, in the order in which an app is written. Each stage assumes that those before it are clean."""

from collections.abc import Iterator

from apps.formats.app import QUEEN, App, is_honey
from apps.formats.capabilities import CAPABILITIES
from apps.formats.check_dances import dance_problems
from apps.formats.check_queries import query_faults, unknown_fields
from apps.formats.examples import example_faults
from apps.formats.files import Json, Problem
from apps.formats.fit import INTEGER, USER, Types
from apps.formats.honey import BUILT_IN, STRING, forms, is_circular, schema_faults
from apps.formats.stored import migration_faults
from apps.formats.templates import BadTemplate, parse_operand
from apps.wording import _


def rules_of(access: Json) -> list[Json]:
    return [rule for key in ("read", "change", "add") for rule in access.get(key, [])]


def linked_fields(rule: Json) -> tuple[str, str]:
    """A `via` rule's field in this collection, and its field in the other."""
    same = rule["same"]
    return (same, same) if isinstance(same, str) else (same[0], same[1])


def _missing(path: str) -> Problem:
    return Problem(path, _("This file is missing. Write it."))


def plan_problems(app: App) -> Iterator[Problem]:
    """The Scout's files."""
    if not app.plan:
        yield _missing("plan.json")
        return
    for name, access in app.plan["data"].items():
        for rule in rules_of(access):
            if isinstance(rule, dict) and rule.get("via", name) not in app.plan["data"]:
                cause = _("A rule of “%(name)s” goes via “%(via)s”. Add that to “data”.", name=name, via=rule["via"])
                yield Problem("plan.json", cause)
    permissions = set(app.plan.get("permissions", []))
    for capability in app.capabilities:
        yield from capability.plan_problems(app)
    for permission in sorted(CAPABILITIES.keys() - permissions):
        for field in sorted(CAPABILITIES[permission].plan_fields.keys() & app.plan.keys()):
            cause = _("“%(field)s” needs the permission “%(name)s”. Add that to “permissions”.")
            yield Problem("plan.json", cause % {"field": field, "name": permission})
    for permission in sorted(permissions - {QUEEN, *CAPABILITIES}):
        cause = _("Waggle does not offer the permission “%(name)s”. Plan the app without it.", name=permission[:80])
        yield Problem("plan.json", cause)
    if not app.all("example"):
        yield Problem("examples/", _("There is no example, so nothing would test the app. Write at least one."))
    for name, example in app.all("example").items():
        yield from (Problem(f"examples/{name}.json", cause) for cause in example_faults(example, permissions))


def honey_problems(app: App) -> Iterator[Problem]:
    schemas = app.schemas
    for name, honey in app.all("honey").items():
        path = f"honey/{name}.json"
        if name == "ViewHoney" or honey["schema"] != schemas[name]:
            yield Problem(path, _("%(name)s is built in. Remove this file.", name=name))
        elif name not in BUILT_IN and is_circular(name, schemas):
            yield Problem(path, _("The type is defined as itself. Refer to it only inside a field or a list."))
        else:
            yield from (Problem(path, cause) for cause in schema_faults(honey["schema"], schemas))


def contract_problems(app: App) -> Iterator[Problem]:
    for name, contract in app.contracts.items():
        path = f"bees/{name}/contract.json"
        for honey in dict.fromkeys([contract["input"], contract["output"], *contract.get("receives", [])]):
            if honey not in app.schemas:
                yield Problem(path, _("There is no Honey called “%(name)s”. Add honey/%(name)s.json.", name=honey))
        if name in app.dances:
            yield Problem(path, _("A Dance has the same name. Rename one of them."))


def design_problems(app: App) -> Iterator[Problem]:
    """The Architect's files, against the plan. The Honey types must be legal."""
    if not app.config:
        yield _missing("app.json")
        return
    for name in sorted(app.plan["actions"].keys() - app.dances.keys()):
        cause = _("The plan has the action %(name)s, but no Dance does it. Write this file.", name=name)
        yield Problem(f"dances/{name}.dance.json", cause)
    for name in sorted(app.dances.keys() - app.plan["actions"].keys()):
        cause = _("%(name)s is not among the plan's actions. Remove it, and do its work inside one of them.", name=name)
        yield Problem(f"dances/{name}.dance.json", cause)
    found = [*(Problem("app.json", cause) for cause in _config_faults(app)), *dance_problems(app)]
    yield from found or (problem for each in app.capabilities for problem in each.design_problems(app))


def _config_faults(app: App) -> Iterator[str]:
    types, data, page = Types(app.schemas), app.plan["data"], app.config.get("page", {})
    if app.collections.keys() != data.keys():
        yield _("“collections” must be exactly those in the plan's data: %(names)s.", names=", ".join(data))
        return
    if unknown := {*app.collections.values(), *filter(None, [page.get("type")])} - types.schemas.keys():
        yield from (_("There is no Honey called “%(name)s”. Add honey/%(name)s.json.", name=n) for n in sorted(unknown))
        return
    for name, honey in app.collections.items():
        for cause in _collection_faults(app, types, honey, data[name]):
            yield _("Collection “%(name)s”: %(cause)s", name=name, cause=cause)
    yield from migration_faults(app)
    for each in CAPABILITIES.values():
        for name in sorted(each.config_fields.keys() & app.config.keys()) if each not in app.capabilities else ():
            yield _("“%(field)s” needs the permission “%(name)s”. Remove it.", field=name, name=each.permission)
    if page:
        yield from unknown_fields(types, page["type"], page.get("url", []))
    scope = {"user": USER, "now": INTEGER} | ({"page": types.named(page["type"])} if page else {})
    for name, feed in app.config.get("feeds", {}).items():
        try:
            causes = list(_feed_faults(app, types, feed, scope))
        except BadTemplate as error:
            causes = [str(error)]
        yield from (_("Feed “%(name)s”: %(cause)s", name=name, cause=cause) for cause in causes)


def _collection_faults(app: App, types: Types, honey: str, access: Json) -> Iterator[str]:
    for form in forms(types.named(honey), types.schemas):
        held = form.get("properties", {}).get("id")
        if held is None or types.clash(held, STRING, "id"):
            yield _("%(type)s is stored, so it needs an “id” of type string. Add one.", type=honey)
    for rule in rules_of(access):
        if isinstance(rule, dict) and "via" in rule:
            here, there = linked_fields(rule)
            yield from unknown_fields(types, honey, [here])
            yield from unknown_fields(types, app.collections[rule["via"]], [there, rule["own"]])
        elif isinstance(rule, dict):
            yield from unknown_fields(types, honey, [rule["own"]])


def _feed_faults(app: App, types: Types, feed: Json, scope: dict[str, Json]) -> Iterator[str]:
    honey = app.collections.get(feed["collection"])
    if honey is None:
        yield _("“collection” must be one of: %(known)s.", known=", ".join(app.collections))
        return
    search = feed.get("search", {})
    types.of(parse_operand(search.get("text")), scope)
    yield from query_faults(types, honey, feed, scope)
    yield from unknown_fields(
        types, honey, [*feed.get("fields", []), *search.get("in", []), *feed.get("totals", {}).values()]
    )


def case_faults(contract: Json, test: Json) -> Iterator[str]:
    if len(test.keys() & {"output", "like", "error"}) != 1:
        yield _("needs exactly one of “output”, “like” and “error”.")
    elif not all(is_honey(each) for each in test.get("then", [])):
        yield _("must write each Honey in “then” as {type, payload}.")
    elif unknown := {honey["type"] for honey in test.get("then", [])} - set(contract.get("receives", [])):
        yield _("sends %(type)s, which is not in the contract's “receives”.", type=min(unknown))
    elif "error" in test and test["error"] not in contract.get("errors", {}):
        yield _("expects the error “%(code)s”, which the contract does not list.", code=test["error"])


def scenario_problems(app: App) -> Iterator[Problem]:
    for name in app.all("scenarios"):
        if (dance := app.subject_of(name)) not in app.dances:
            cause = _("There is no Dance called “%(name)s”. Correct “forDance”.", name=dance)
            yield Problem(f"dances/{name}.test.dance.json", cause)


def source_problems(app: App) -> Iterator[Problem]:
    """A finished app has code and tests for every contract, and nothing that belongs to none."""
    screen = app.config.get("screen")
    for name in [*app.contracts, *filter(None, [screen])]:
        if name not in app.all("bee"):
            yield _missing(f"bees/{name}/bee.js")
        if name != screen and name not in app.all("tests"):
            yield _missing(f"bees/{name}/tests.json")
    written = {name for kind in ("bee", "tests", "properties", "reference") for name in app.all(kind)}
    for name in sorted(written - {*app.contracts, screen}):
        yield _missing(f"bees/{name}/contract.json")
