"""Features and libraries in plain sentences, for their pages and the API. The project must be in scope."""

from collections import Counter
from collections.abc import Iterable
from itertools import islice, takewhile

from django.db.models import Q

from apps.cells.models import Cell
from apps.cells.parts import files_at
from apps.formats import sentences
from apps.formats.app import App
from apps.formats.evolution import types_within
from apps.formats.files import Files, Json
from apps.formats.text import legible
from apps.goals.holdings import held_by
from apps.goals.models import Feature
from apps.goals.splits import split_hash
from apps.goals.tree import below, lineage
from apps.governance.access import published_decisions
from apps.governance.models import Decision
from apps.projects.access import Person
from apps.skills.outlines import outline

State = Feature.State

_DECISIONS = (Decision.Kind.SPLIT_APPROVED, Decision.Kind.SPLIT_REFUSED, Decision.Kind.SPLIT_UNDONE)
_LEVELS_SHOWN, _MOST_DECISIONS = 2, 10


def _call(name: str, call: Json, contract: Json) -> Json:
    steps = [sentences.case_sentence(contract, call)]
    return {"name": name, "title": call["description"], "bee": call["bee"], "steps": steps}


def described_examples(files: Files) -> list[Json]:
    app = App.parse(files)
    found = [_call(name, call, app.contracts.get(call["bee"], {})) for name, call in app.all("call").items()]
    for name, example in app.all("example").items():
        steps = [*sentences.setting(example), *map(sentences.step_sentence, example["steps"])]
        found.append({"name": name, "title": example["title"], "bee": "", "steps": steps})
    return list(legible(found))


def described_proposal(feature: Feature) -> Json:
    proposal = feature.proposal
    parts = [
        part | {"small": part.get("small", False), "examples": described_examples(part["examples"])}
        for part in proposal["features"]
    ]
    return {
        "feature": feature,
        "hash": split_hash(feature),
        **{key: "" if feature.path else proposal.get(key, "") for key in ("name", "summary")},
        "parts": parts,
        "examples": described_examples(proposal["examples"]),
    }


def with_progress(features: Iterable[Feature], under: str = "") -> list[Json]:
    """Each with the number of unsplit features in it, and how many of those are finished. All are in `under`."""
    leaves, done = Counter[str](), Counter[str]()
    unsplit = Feature.objects.filter(Q(path=under) | below(under)).exclude(state=State.SPLIT)
    for path, state in unsplit.values_list("path", "state"):
        leaves.update(lineage(path))
        done.update(lineage(path) if state in (State.OFFERED, State.DONE) else ())
    return [{"feature": each, "leaves": leaves[each.path], "done": done[each.path]} for each in features]


def in_order(under: str = "") -> list[str]:
    """The paths of a feature and of all that are in it, each before its parts."""
    found = Feature.objects.filter(Q(path=under) | below(under)).only("path")
    return [each.path for each in sorted(found, key=lambda each: each.numbers)]


def features_at(paths: list[str]) -> list[Feature]:
    found = Feature.objects.filter(path__in=paths).defer("examples", "proposal")
    return sorted(found, key=lambda each: each.numbers)


def _branch(feature: Feature) -> Json:
    """Only a few levels, so that a page is of a bounded size."""
    paths = [path for path in in_order(feature.path) if len(lineage(path)) - 1 <= feature.depth + _LEVELS_SHOWN]
    nodes = {each["feature"].path: each | {"parts": []} for each in with_progress(features_at(paths), feature.path)}
    for path in paths[1:]:
        nodes[lineage(path)[-2]]["parts"].append(nodes[path])
    return nodes[feature.path]


def _decisions(feature: Feature, reader: Person) -> list[Decision]:
    """The newest first. One from before the last split above it was about another feature of the same path."""
    decisions = published_decisions(reader, feature.project).filter(kind__in=_DECISIONS).iterator(100)
    its_line = (each for each in decisions if each.facts["feature"] in lineage(feature.path))
    return list(islice(takewhile(lambda each: each.facts["feature"] == feature.path, its_line), _MOST_DECISIONS))


def _bees(feature: Feature, contracts: Files) -> list[Json]:
    cells = Cell.objects.filter(feature=feature.path, kind=Cell.Kind.BEE).exclude(status=Cell.Status.DROPPED)
    statuses = dict(cells.values_list("subject", "status"))
    return [
        {
            "name": name,
            "description": legible(contract["description"]),
            "status": Cell.Status(statuses.get(name, Cell.Status.WAITING)),
        }
        for name, contract in App.parse(contracts).contracts.items()
    ]


def described_feature(feature: Feature, reader: Person) -> Json:
    """What any reader may know of it, which a split that the owner has yet to approve is not."""
    is_split = feature.state == State.SPLIT
    contracts = files_at([path for path in held_by(feature) if path.startswith("bees/")]) if feature.is_leaf else {}
    return _branch(feature) | {
        "hash": split_hash(feature),
        "examples": [] if is_split else described_examples(contracts | feature.examples),
        "bees": _bees(feature, contracts),
        "decisions": _decisions(feature, reader),
    }


def described_bee(app: App, name: str) -> Json:
    """One of a library's release."""
    contract = app.contracts[name]
    types = [
        each for each in types_within(app.schemas, [contract["input"], contract["output"]]) if each in app.all("honey")
    ]
    return legible(
        {
            "name": name,
            **{key: contract[key] for key in ("description", "input", "output")},
            "rules": contract.get("rules", []),
            "errors": [{"code": code, "when": when} for code, when in contract.get("errors", {}).items()],
            "types": [
                {"name": each, "outline": outline(app, f"honey/{each}.json"), "schema": app.schemas[each]}
                for each in types
            ],
            "calls": [_call(each, call, contract) for each, call in app.all("call").items() if call["bee"] == name],
        }
    )
