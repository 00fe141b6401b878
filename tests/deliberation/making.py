import json

from apps.deliberation.council import Council
from apps.deliberation.folders import shipped
from apps.deliberation.package import read_package
from apps.deliberation.policies import DEFAULT
from apps.deliberation.scripts import scripted


def edited(name, change):
    """A shipped package's files, after `change` has had its manifest."""
    files = dict(shipped(name).files)
    manifest = json.loads(files["hive.json"])
    change(manifest)
    return files | {"hive.json": json.dumps(manifest)}


def with_policy(name, block, **settings):
    return read_package(edited(name, lambda manifest: manifest["policies"].setdefault(block, {}).update(settings)))


def opened(package, policy=DEFAULT):
    return Council.open(shipped(package) if isinstance(package, str) else package, "Which?", policy)


def played(package, lines, policy=DEFAULT):
    council = opened(package, policy)
    council.run(scripted(lines))
    return council


def answer(council, *texts):
    """Answers the turns that are wanted next, in order."""
    return [council.say(turn, text) for turn, text in zip(council.step().turns, texts, strict=True)]


def backing(council, desk="board"):
    return {standing.topic: standing.supporters for standing in council.standings(desk)}


def of_kind(council, kind):
    return [entry for entry in council.journal if entry.kind == kind]
