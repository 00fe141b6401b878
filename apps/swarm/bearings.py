"""What a card says of where its feature stands in the whole goal."""

from collections.abc import Iterable

from django.db.models import Count

from apps.cells.parts import files_at
from apps.formats.app import App
from apps.formats.files import Json
from apps.goals.designs import MOST_BEES, with_their_types
from apps.goals.holdings import spares_for
from apps.goals.models import Feature, Holding
from apps.goals.sequence import in_hand, still_to_come
from apps.goals.tree import MOST_DEPTH, ancestors, children, lineage
from apps.projects.models import Project
from apps.skills.cards import quoted

_MOST_LENT, _MOST_SPARES = 20, 40


def _lines(title: str, lines: Iterable[str]) -> list[str]:
    return [quoted(title, text)] if (text := "\n".join(lines)) else []


def _briefly(features: Iterable[Feature]) -> list[str]:
    return [f"{feature}: {feature.goal[:200]}" for feature in features]


def _place(feature: Feature) -> list[str]:
    if not feature.path:
        return []
    siblings = [each for each in children(lineage(feature.path)[-2]) if each != feature]
    return [
        *_lines("It is part of:", _briefly(ancestors(feature).exclude(path=""))),
        *_lines("These are other people's work, so leave them out:", _briefly(siblings)),
        quoted(f"Yours is feature {feature.path}:", f"{feature.title}: {feature.goal}"),
    ]


def _last_split(proposal: Json) -> list[str]:
    return _lines("The last split was:", (f"{each['title']}: {each['goal'][:300]}" for each in proposal["features"]))


def _built(feature: Feature, project: Project) -> list[str]:
    if not project.is_library:
        actions = App.parse(files_at(["plan.json"])).plan.get("actions", {})
        return _lines("The app's plan has these actions already:", actions.values())
    contracts = App.parse(files_at(spares_for(feature, _MOST_SPARES))).contracts
    said = (f"{name}: {contract['description'][:100]}" for name, contract in contracts.items())
    return _lines("These Bees are left from the last split. Name in a feature's goal each that it should keep:", said)


def for_split(feature: Feature, project: Project) -> str:
    folder = "calls" if project.is_library else "examples"
    task = f"Write `split.json`, and each new example as `{folder}/<short-name>.json`."
    if not feature.path:
        task += " This is the whole goal, so give its `name` and `summary`."
    if feature.examples:
        names = ", ".join(path.partition("/")[2].removesuffix(".json") for path in feature.examples)
        task += f" If you split it, list each inherited example under one feature, without its file: {names}."
    if feature.depth == MOST_DEPTH - 1:
        task += " Your features cannot be split again, so each must be small."
    last = _last_split(feature.proposal) if feature.proposal else []
    return "\n\n".join([*_place(feature), *_built(feature, project), *last, task])


def for_plan() -> str:
    if not (feature := in_hand()) or not feature.path:
        return ""
    task = (
        " The owner's goal is being built one feature at a time. Plan the app only as far as the feature in hand, and "
        "leave out all that comes later. These examples come with it. They cannot be changed and need not be sent, "
        f"and your plan must make them true: {', '.join(feature.examples)}."
    )
    now = quoted("The feature in hand is:", f"{feature.title}: {feature.goal}")
    name = quoted("The owner has approved this name for the app:", feature.project.name)
    return "\n\n".join([task, name, now, *_lines("These come later:", _briefly(still_to_come()[:12]))])


def for_design(feature: Feature) -> str:
    task = (
        f"Write each `bees/<Name>Bee/contract.json`, {MOST_BEES} at most, and each `honey/<Name>Honey.json` that they "
        "need. Every Bee that a call names needs a contract that makes the call true. Any Honey types under “Files to "
        "work from” are the library's already: use one by naming it, without sending it. Any contracts there are left "
        "from an earlier design: send one again, unchanged, and its finished Bee is kept. If the feature is too big, "
        'or a call cannot be right, write only `dispute.json`: `{"reason": "…"}`, in plain words, and the owner will '
        "decide."
    )
    return "\n\n".join([*_place(feature), task])


def lent_to(feature: Feature, wanted: list[str]) -> dict[str, str]:
    """The library's most used types, and the contracts that an undone split has left."""
    types = Holding.objects.filter(path__startswith="honey/").values_list("path").annotate(users=Count("id"))
    common = [path for path, _users in types.order_by("-users", "path")[:_MOST_LENT]]
    asked = [path for path in wanted if path.startswith("honey/") or path.endswith("/contract.json")]
    return with_their_types(files_at([*common, *spares_for(feature, 2 * MOST_BEES), *asked]))


def for_review(feature: Feature) -> str:
    return (
        quoted("This is one feature of a library, which has no screen. Its goal:", f"{feature.title}: {feature.goal}")
        + "\n\nIt"
    )
