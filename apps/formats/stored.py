"""When a collection's records need a migration Bee, and whether an app has the right one. Only types decide."""

from collections.abc import Iterator, Mapping

from apps.formats.app import App
from apps.formats.evolution import Type
from apps.formats.files import Problem
from apps.wording import _


def migration_faults(app: App) -> Iterator[str]:
    for collection, bee in app.migrations.items():
        contract, names = app.contracts.get(bee), {"name": collection, "bee": bee[:100]}
        if collection not in app.collections:
            yield _("“migrations” names “%(name)s”, which is not a collection. Remove it.", **names)
        elif contract is None:
            yield _("The migration of “%(name)s” has no contract. Write bees/%(bee)s/contract.json.", **names)
        elif contract["output"] != (honey := app.collections[collection]):
            yield _("%(bee)s migrates “%(name)s”, so its output must be %(type)s. Correct it.", **names, type=honey)
        elif contract.get("receives"):
            yield _("%(bee)s migrates “%(name)s”, so it cannot wait for Honey. Remove “receives”.", **names)


def record_type(app: App, collection: str) -> Type:
    return Type(app.collections[collection], app.schemas)


def _migration_input(app: App, collection: str) -> Type | None:
    bee = app.migrations.get(collection)
    return Type(app.contracts[bee]["input"], app.schemas) if bee else None


def migration_between(old: App, new: App, collection: str) -> str | None:
    """The Bee that converts records which `old` stored, if one applies."""
    stored, wanted, taken = (
        record_type(old, collection),
        record_type(new, collection),
        _migration_input(new, collection),
    )
    if taken is None or stored.is_same(wanted) or stored.loss_in(taken):
        return None
    if stored.is_same(taken):
        return new.migrations[collection]
    # A looser input may also take what the Bee has already converted, or records that need no converting.
    earlier = _migration_input(old, collection)
    is_spent = earlier is not None and earlier.is_same(taken)
    return None if is_spent or not stored.loss_in(wanted) else new.migrations[collection]


def unbridged_change(old: App, new: App, collection: str) -> str:
    """How the type has changed, if the records cannot follow."""
    if migration_between(old, new, collection):
        return ""
    return record_type(old, collection).loss_in(record_type(new, collection))


def migration_problems(stored_by: Mapping[str, App], new: App) -> Iterator[Problem]:
    """`stored_by` gives the app whose type each collection's records have."""
    for collection, old in stored_by.items():
        if collection in new.collections and (change := unbridged_change(old, new, collection)):
            cause = _(
                "The live app's records in “%(name)s” may not fit %(type)s: %(change)s. Keep the live type and add "
                "only optional fields, or name a migration Bee in “migrations” whose contract takes an exact copy of "
                "the live type, under a new name, and gives %(type)s.",
                name=collection,
                type=new.collections[collection],
                change=change,
            )
            yield Problem("app.json", cause)
