"""The System Bees: where each may run, and what its `with` holds."""

from dataclasses import dataclass

from apps.formats.capabilities import CALLS
from apps.formats.files import Json
from apps.formats.honey import STRING


@dataclass(frozen=True)
class SystemBee:
    sides: tuple[str, ...]
    required: tuple[str, ...] = ()
    optional: tuple[str, ...] = ()
    one_of: tuple[str, ...] = ()

    @property
    def fields(self) -> tuple[str, ...]:
        return self.required + self.one_of + self.optional

    @property
    def usage(self) -> str:
        choice = filter(None, [" | ".join(self.one_of)])
        return ", ".join([*self.required, *choice, *(f"{key}?" for key in self.optional)])

    def can_take(self, keys: set[str]) -> bool:
        return keys.issuperset(self.required) and not (self.one_of and keys.isdisjoint(self.one_of))


_SERVER, _BROWSER, _BOTH = ("server",), ("browser",), ("server", "browser")

SYSTEM_BEES = {
    "store.add": SystemBee(_SERVER, ("collection", "record")),
    "store.get": SystemBee(_SERVER, ("collection",), one_of=("id", "where")),
    "store.find": SystemBee(_SERVER, ("collection",), ("where", "orderBy", "limit")),
    "store.put": SystemBee(_SERVER, ("collection",), one_of=("record", "records")),
    "store.update": SystemBee(_SERVER, ("collection", "set"), one_of=("id", "where")),
    "store.remove": SystemBee(_SERVER, ("collection",), one_of=("id", "where")),
    "hive.send": SystemBee(_BOTH, ("to", "honey")),
    "clock.wait": SystemBee(_BOTH, one_of=("ms", "until")),
    "notify": SystemBee(_SERVER, ("to", "message")),
    "dance.fail": SystemBee(_BOTH, ("code", "message")),
    "queen-bee": SystemBee(_BOTH, ("action",), ("danceName", "instanceId", "inputHoney")),
    "page.set": SystemBee(_BROWSER),
    "page.notice": SystemBee(_BROWSER, ("message",)),
}
for _alias, _call in ((alias, call) for alias, call in CALLS.items() if not call.is_waggles):
    _required = tuple(_call.takes["required"])
    _optional = tuple(name for name in _call.takes["properties"] if name not in _required)
    SYSTEM_BEES[_alias] = SystemBee((_call.side,), _required, _optional)

_NUMBER: Json = {"type": "number"}
FIELD_TYPES: dict[str, Json] = {
    **dict.fromkeys(("id", "orderBy", "code", "danceName", "instanceId"), STRING),
    "action": {"enum": ["create", "terminate", "list"]},
    **dict.fromkeys(("limit", "ms", "until"), _NUMBER),
    "to": {"type": ["string", "array"], "items": STRING},
}
STORE_READS = ("store.get", "store.find")


def is_store_step(alias: str | None) -> bool:
    return alias in SYSTEM_BEES and alias.startswith("store.")
