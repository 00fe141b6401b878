import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from apps.gate.whole import check_app
from tests.apps import sample
from tests.gate.written import check_as_written

NAMES = ["bookings", "chatroom", "game", "orders", "poll", "snake", "tasks", "todomvc", "wall"]
FILES = {name: sample(name) for name in NAMES}
OPPOSITES = {"sees": "doesNotSee", "isNotified": "isNotNotified", "neverReceives": "sees"}
OPPOSITES |= {"doesNotSee": "sees", "isNotNotified": "isNotified"}


def failures(files, gate=check_as_written):
    return [check for check in gate(files) if not check.passed]


@pytest.mark.parametrize("name", NAMES)
def test_a_sample_passes(name):
    assert failures(FILES[name], check_app) == []


@pytest.mark.parametrize("name", NAMES)
def test_every_claim_in_a_sample_fails_when_reversed(name):
    files, numbers = {path: text for path, text in FILES[name].items() if not path.startswith("examples/")}, {}
    for path in FILES[name].keys() - files.keys():
        example = json.loads(FILES[name][path])
        for index, step in enumerate(example["steps"]):
            if step.keys() & OPPOSITES.keys():
                steps = [*example["steps"][:index], {OPPOSITES.get(key, key): value for key, value in step.items()}]
                reversed_path = f"{path.removesuffix('.json')}-{index}.json"
                files[reversed_path], numbers[reversed_path] = json.dumps(example | {"steps": steps}), index + 1
    found = {check.target: check.message for check in failures(files)}
    assert found.keys() == numbers.keys()
    assert all(f"fails at step {number}:" in found[path] for path, number in numbers.items())


ODD = [None, True, 0, -1, 1.5, 10**30, "", " ", "${", "${input}", "${user.id?}", "${page}", "\ud800", "__proto__"]
ODD += [[], {}, [[]], [None], {"optional": {}}, {"in": 1}, {"$ref": "EmptyHoney"}, {"anyOf": [{"enum": []}]}]


def places(value):
    """Every (container, key) inside a value."""
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from places(value[key])


def mutate(files, random):
    """Replace, remove or add one part of one file. Parts borrowed from its own kind get past the first checks."""
    path = random.choice(sorted(files))
    if not path.endswith(".json") or random.random() < 0.03:
        other = files[random.choice(sorted(files))]
        text = random.choice([None, "", other, files[path][: len(files[path]) // 2]])
        return {key: value for key, value in (files | {path: text}).items() if value is not None}
    whole = [json.loads(files[path])]
    holder, key = random.choice(list(places(whole)))
    kin = [json.loads(text) for name, text in files.items() if name[:4] == path[:4] and name.endswith(".json")]
    parts = [(name, each[name]) for each, name in places(kin)]
    alike = [part for _name, part in parts if type(part) is type(holder[key])]
    match random.randrange(4):
        case 0 if holder is not whole:
            del holder[key]
        case 1 if isinstance(holder, dict):
            name, part = random.choice(parts)
            holder[str(name)] = part
        case 2:
            holder[key] = random.choice(ODD)
        case _:
            holder[key] = random.choice(alike)
    return files | {path: json.dumps(whole[0])}


def assert_gives_messages(files):
    checks = check_app(files)
    assert checks
    assert all(check.message.encode() and check.target.encode() for check in checks)


@pytest.mark.slow
@settings(max_examples=60, deadline=None)
@given(st.sampled_from(NAMES), st.randoms(use_true_random=True))
def test_a_mutated_app_gives_messages_and_never_raises(name, random):
    assert_gives_messages(mutate(FILES[name], random))


@pytest.mark.slow
@settings(max_examples=20, deadline=None)
@given(st.randoms(use_true_random=True))
def test_a_mutated_workflow_gives_messages_and_never_raises(random):
    chosen = ("dances/", "languages/", "bees/TillBee/")
    workflow = {path: text for path, text in FILES["orders"].items() if path.startswith(chosen)}
    rest = {path: text for path, text in FILES["orders"].items() if path not in workflow}
    assert_gives_messages(rest | mutate(workflow, random))
