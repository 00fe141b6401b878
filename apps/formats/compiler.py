"""Compiles a checked app into one bundle for each side. A browser's bundle holds nothing that runs on the server."""

from apps.formats.app import QUEEN, App, Step, awaited, forks, side_of
from apps.formats.capabilities import CALLS, RESULT
from apps.formats.files import Json
from apps.formats.flow import children, clean_up_step, later_steps, reach
from apps.formats.system_bees import is_store_step
from apps.formats.templates import Node, item_template, parse, parse_operand, parse_source, parse_where, placeholders
from apps.formats.validators import compile_validator

Bundle = dict[str, Json]


def types_bundle(app: App) -> Bundle:
    schemas = app.schemas
    for alias, call in (each for capability in app.capabilities for each in capability.calls.items()):
        schemas |= {f"{alias} takes": call.takes, f"{alias} gives": call.gives, RESULT: {"type": "object"}}
    return {"types": {name: compile_validator(schema) for name, schema in schemas.items()}}


def bee_signature(app: App, name: str) -> Json:
    return {"name": name} | {
        key: value for key in ("input", "output", "receives") if (value := app.contracts[name].get(key))
    }


def _store_input(given: Json) -> Node:
    """Each condition becomes {field, operator, value}, so a value stays a value whatever it holds."""
    fields: list[Json] = [[key, parse(value)] for key, value in given.items() if key not in ("where", "collection")]
    if "where" in given:
        conditions = []
        for name, operator, operand in parse_where(given["where"]):
            if operand[0] == "optional":
                operand = ["path", operand[1][1], True] if operand[1][0] == "path" else operand[1]
            conditions.append(["object", [["field", parse(name)], ["operator", parse(operator)], ["value", operand]]])
        fields.append(["where", ["list", conditions]])
    return ["object", fields]


def _multiplicity(spec: Json) -> Json:
    return {
        "source": parse_source(spec["source"]),
        "inputTemplate": parse(item_template(spec)),
        **({"instanceId": parse(spec["instanceIdTemplate"])} if "instanceIdTemplate" in spec else {}),
        "parallel": spec.get("parallel", True),
        "wait": spec.get("wait", True),
    }


def _step(app: App, dance: Json, step: Step) -> Json:
    kept = ("alias", "onFail", "from", "timeout", "as", "retry", "rollback", "input", "output")
    compiled: dict[str, Json] = {key: step[key] for key in kept if key in step}
    if "fork" in step:
        compiled["fork"] = forks(step)
    if step.get("join"):
        compiled |= {"join": True, "leadsTo": sorted(later_steps(dance, step) - {step["id"]})}
    if "multiplicity" in step:
        compiled["multiplicity"] = _multiplicity(step["multiplicity"])
    if "cascadeTermination" in step:
        compiled["cascade"] = step["cascadeTermination"]
    compiled |= {key: parse(step[key]) for key in ("with", "match", "refuse") if key in step}
    if "triggeredBy" in step:
        compiled["triggeredBy"] = awaited(step)
    if target := step.get("onSuccess"):
        compiled["next"] = target | {"on": parse(target["on"])} if isinstance(target, dict) else target
    alias = step.get("alias", "")
    if alias in app.contracts:
        compiled |= {"kind": "bee", "bee": bee_signature(app, alias), "input": app.contracts[alias]["input"]}
    elif alias in app.dances:
        takes = app.dances[alias].get("input")
        # A multiplicity reads its list from the step's own input, which is not that of each child.
        listed = None if step.get("input") == takes else step.get("input")
        compiled |= {"kind": "dance", "input": listed if "multiplicity" in step else takes}
    elif alias == QUEEN:
        compiled |= {"kind": "queen", "input": "ManageDanceHoney"}
    elif alias in CALLS:
        call = CALLS[alias]
        compiled |= {"kind": "call", "waits": call.waits, "with": parse(call.prepared(step.get("with", {})))}
        compiled |= {"gives": named} if (named := call.result_type(step)) else {}
    elif is_store_step(alias) and app.collections:
        collection = step["with"]["collection"]
        compiled |= {"kind": "store", "collection": collection, "recordType": app.collections[collection]}
        compiled["with"] = _store_input(step["with"])
    elif alias == "hive.send" and side_of(dance) == "server":
        compiled["toPeople"] = not isinstance(step.get("with"), dict) or step["with"]["to"] != "here"
    return compiled


def _dance(app: App, dance: Json) -> Json:
    entry = dance["steps"][0]["id"]
    return {
        **{key: dance[key] for key in ("input", "output", "startedBy", "schedule", "timeout", "log") if key in dance},
        **({"retry": {"step": entry} | dance["retry"]} if "retry" in dance else {}),
        "cascade": dance.get("cascadeTermination", True),
        **{key: parse(dance[key]) for key in ("instanceId", "setsPage") if key in dance},
        "entry": entry,
        "cleanUp": clean_up_step(dance),
        "steps": {step["id"]: _step(app, dance, step) for step in dance["steps"]},
    }


def _dances_on(app: App, side: str) -> dict[str, Json]:
    return {name: dance for name, dance in app.dances.items() if side_of(dance) == side}


def _side(app: App, side: str) -> Bundle:
    dances = _dances_on(app, side)
    called = {step.get("alias") for dance in dances.values() for step in dance["steps"]}
    return types_bundle(app) | {
        "dances": {name: _dance(app, dance) for name, dance in dances.items()},
        "modules": {name: source for name, source in app.all("bee").items() if name in called},
        "languages": app.all("language"),
        "permissions": {each.permission: each.compiled(app, side) for each in app.capabilities},
        "testing": False,
    }


def _takes(app: App, dance: Json) -> set[str]:
    return {*filter(None, [dance.get("input")]), *(name for step in dance["steps"] for name in app.received_by(step))}


def _feed(feed: Json) -> Json:
    compiled = feed | {key: parse_operand(feed[key]) for key in ("orderBy", "limit") if key in feed}
    compiled["where"] = parse_where(feed.get("where", {}))
    nodes = [operand for _field, _operator, operand in compiled["where"]]
    nodes += [compiled[key] for key in ("orderBy", "limit") if key in feed]
    if "search" in feed:
        compiled["search"] = feed["search"] | {"text": parse_operand(feed["search"]["text"])}
        nodes.append(compiled["search"]["text"])
    compiled["reads"] = [keys for node in nodes for keys in placeholders(node)]
    return compiled


def _feeds(app: App) -> dict[str, Json]:
    return {name: _feed(feed) for name, feed in app.config.get("feeds", {}).items()}


def _reads_user(dance: Json) -> bool:
    templates = [dance.get(key) for key in ("instanceId", "setsPage")]
    templates += [
        step.get(key) for step in dance["steps"] for key in ("with", "match", "refuse", "onSuccess", "multiplicity")
    ]
    # The QueenBee may start any Dance.
    if any(step.get("alias") == QUEEN for step in dance["steps"]):
        return True
    return any(keys[0] == "user" for keys in placeholders(parse(templates)))


def _may_send_here(dance: Json, taken: set[str]) -> bool:
    for given in (step.get("with") for step in dance["steps"] if step.get("alias") == "hive.send"):
        if not isinstance(given, dict):
            return True
        name = given["honey"]["type"] if isinstance(given["honey"], dict) else None
        if given["to"] != "server" and (name is None or name in taken or parse(name)[0] != "value"):
            return True
    return False


def server_bundle(app: App) -> Bundle:
    in_browser = _dances_on(app, "browser")
    passes_to = {
        name: called
        + [other for other, taker in in_browser.items() if _may_send_here(in_browser[name], _takes(app, taker))]
        for name, called in children(in_browser).items()
    }
    # A sender is named to other people's browsers only where a Dance there reads who it was.
    signed = {
        honey
        for name, dance in in_browser.items()
        if any(_reads_user(in_browser[each]) for each in reach(passes_to, [name]))
        for honey in _takes(app, dance)
    }
    bundle = _side(app, "server")
    bundle["types"] |= {name: compile_validator(schema) for name, schema in app.supplied("honey").items()}
    bundle["dances"] |= {name: _dance(app, dance) for name, dance in app.supplied("dances").items()}
    return bundle | {
        "access": app.plan.get("data", {}) | app.supplied("access"),
        "suppliedFeeds": {name: _feed(feed) for name, feed in app.supplied("feeds").items()},
        "collections": app.collections,
        "feeds": _feeds(app),
        "seeds": app.all("seed"),
        "signed": sorted(signed),
    }


def _stays_in_browser(app: App) -> set[str]:
    """The types that a screen's `send` hands only to browser Dances: the server takes none, or they pass it on."""
    in_browser, on_server = _dances_on(app, "browser").values(), _dances_on(app, "server").values()
    accepted = {dance.get("input") for dance in on_server if "startedBy" in dance}
    accepted |= {
        name for dance in on_server for step in dance["steps"] if "from" in step for name in app.received_by(step)
    }
    local: set[str] = set()
    for dance in in_browser:
        sends = [step["with"] for step in dance["steps"] if step.get("alias") == "hive.send" and "with" in step]
        honeys = [send["honey"] for send in sends if isinstance(send, dict) and send["to"] == "server"]
        forwarded = {honey["type"] for honey in honeys if isinstance(honey, dict)}
        local |= {name for name in _takes(app, dance) if name not in accepted or name in forwarded}
    return local


def browser_bundle(app: App) -> Bundle:
    bundle = _side(app, "browser")
    screen, page, feeds = app.config.get("screen"), app.config.get("page"), _feeds(app)
    bundle["modules"] |= {name: source for name, source in app.all("bee").items() if name == screen}
    read = {keys[1] for feed in feeds.values() for keys in feed["reads"] if keys[0] == "page" and keys[1:]}
    return bundle | {
        "screen": screen,
        "schemas": app.schemas,
        "feedFields": sorted(read),
        "local": sorted(_stays_in_browser(app)),
        **({"page": page} if page else {}),
    }
