"""The design of one of a library's features: its contracts, and the Honey types that it owns or shares."""

from collections.abc import Iterator

from apps.cells.models import Cell
from apps.cells.parts import files_at, files_for
from apps.formats.app import App
from apps.formats.files import Files, classify, of_kinds
from apps.goals.holdings import held_by_others, hold
from apps.goals.models import Feature
from apps.intake.jobs import with_types
from apps.intake.paths import with_draft
from apps.wording import english

MOST_BEES = 12


def with_their_types(files: Files) -> dict[str, str]:
    return with_types(files, files_at)


def drafted_design(cell: Cell) -> dict[str, str]:
    """The feature's files, were the cell's draft accepted."""
    return with_their_types(with_draft(files_for([cell]), cell.draft))


def shared_in(cell: Cell) -> dict[str, str]:
    """The library's own text for each of the draft's files that another feature relies on."""
    held = held_by_others(Feature.objects.get(path=cell.feature), cell.draft.keys())
    return dict.fromkeys(held, "") | files_at(held)


def trespasses(cell: Cell) -> Iterator[str]:
    """Takes out of the draft, and tells of, each file that would change what another feature relies on."""
    for path, text in sorted(shared_in(cell).items()):
        kind, name = classify(path) or ("", "")
        theirs, ours = (App.parse({path: each}).schemas.get(name) for each in (text, cell.draft[path]))
        if kind == "honey" and theirs == ours:
            continue
        del cell.draft[path]
        if kind == "honey":
            yield english(
                "%(path)s: Another feature uses this type, so it cannot change. Use it as it is, or give yours "
                "another name. It is: %(text)s",
                path=path,
                text=" ".join(text.split())[:1500],
            )
        else:
            yield english("%(path)s: Another feature has a Bee of this name. Give yours another.", path=path)
    if len(of_kinds(with_draft(files_for([cell]), cell.draft), "contract")) > MOST_BEES:
        yield english(
            "A feature has at most %(most)s Bees. Remove some, or say in dispute.json that it is too big.",
            most=MOST_BEES,
        )


def settle_design(cell: Cell) -> None:
    """For a draft that has passed. It keeps only what is this feature's to write: a shared type stays as it is."""
    hold(Feature.objects.get(path=cell.feature), of_kinds(drafted_design(cell), "contract", "honey"))
    shared = shared_in(cell)
    cell.draft = {path: text for path, text in cell.draft.items() if path not in shared}
