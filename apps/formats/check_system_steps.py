"""Checks the steps that call a System Bee: where each runs, and what its `with` holds."""

from collections.abc import Iterator

from apps.formats.app import QUEEN, Step, is_system_honey, side_of
from apps.formats.capabilities import CALLS, PERMISSION_FOR, gathered
from apps.formats.check_queries import query_faults
from apps.formats.dance_types import DanceTypes, Scope, list_of
from apps.formats.files import Json
from apps.formats.system_bees import FIELD_TYPES, SYSTEM_BEES, is_store_step
from apps.formats.templates import parse
from apps.wording import _

_ARRIVES_ON = {"__Opened__": "browser", "__Joined__": "server", "__Left__": "server"} | gathered("arrives_on")


class SystemStepCheck(DanceTypes):
    def system_faults(self, step: Step, scope: Scope) -> Iterator[str]:
        alias, given = step["alias"], step.get("with")
        bee = SYSTEM_BEES[alias]
        if self.side not in bee.sides:
            yield _("%(alias)s works only where “runsOn” is “%(side)s”.", alias=alias, side=bee.sides[0])
            return
        needed = QUEEN if alias == QUEEN and not self.app.is_library else PERMISSION_FOR.get(alias)
        if needed and needed not in self.app.plan.get("permissions", []):
            yield _(
                "It needs the permission “%(name)s”. Add that to the plan's “permissions”, or do without it.",
                name=needed,
            )
            return
        if alias in CALLS and given is None and not bee.required:
            return
        if alias == "page.set":
            yield from self.page_faults(None if given is None else self.types.of(parse(given), scope))
            return
        if alias == QUEEN and given is None and self.may_hold("ManageDanceHoney", self.earlier[step["id"]]):
            return
        if not isinstance(given, dict) and not is_store_step(alias) and alias not in CALLS:
            for offered in self.inputs(step, scope):
                if not bee.can_take({key for key in bee.fields if self.types.has(offered, key)}):
                    yield _("%(alias)s needs “with” written out as {%(fields)s}.", alias=alias, fields=bee.usage)
            return
        keys = set(given) if isinstance(given, dict) else set()
        if not bee.can_take(keys) or keys - set(bee.fields) or len(keys & set(bee.one_of)) > 1:
            yield _("%(alias)s needs “with” written out as {%(fields)s}.", alias=alias, fields=bee.usage)
            return
        assert isinstance(given, dict)
        parts = {key: self.types.of(parse(value), scope) for key, value in given.items() if key != "where"}
        wanted = CALLS[alias].takes["properties"] if alias in CALLS else FIELD_TYPES
        clashes = [reason for key in parts if (reason := self.types.clash(parts[key], wanted.get(key), key))]
        yield from clashes
        if is_store_step(alias):
            yield from self.store_faults(step, parts, scope)
        elif alias == QUEEN and not clashes:
            yield from self.queen_faults(given, scope)
        elif alias == "hive.send":
            yield from self.send_faults(given, scope)

    def store_faults(self, step: Step, parts: dict[str, Json], scope: Scope) -> Iterator[str]:
        name = self.record_type(step)
        if name is None:
            known = ", ".join(self.app.collections)
            yield _("“collection” must be written out as one of those in app.json: %(known)s.", known=known)
            return
        yield from query_faults(self.types, name, step["with"], scope)
        if (held := self.types.named(name)) is None:
            return
        wanted = {"record": held, "records": list_of(held), "set": held}
        for key in sorted(wanted.keys() & parts.keys()):
            spare = self.all_of(held) if key == "set" else {"id"}
            if reason := self.types.clash(parts[key], wanted[key], key, spare=spare):
                yield f"{reason} ({name})"

    def send_faults(self, given: Json, scope: Scope) -> Iterator[str]:
        to, honey = parse(given["to"]), given["honey"]
        if to[0] == "value" and (to[1] not in ("here", "server") if self.side == "browser" else to[1] == "server"):
            yield _("“to” is “here” or “server” in a browser, and “here”, “everyone” or user ids on the server.")
        if not isinstance(honey, dict):
            return
        if not isinstance(honey.get("type"), str) or honey.keys() - {"type", "payload"}:
            yield _("“honey” must be written as {type, payload}.")
        elif parse(honey["type"])[0] == "value":
            if is_system_honey(honey["type"]):
                yield _("Only the Hive sends %(type)s. Send a Honey of your own.", type=honey["type"])
            yield from self.honey_faults([honey["type"]])
            payload = self.types.of(parse(honey.get("payload", {})), scope)
            if reason := self.types.clash(payload, self.types.named(honey["type"]), "payload"):
                yield f"{reason} ({honey['type']})"

    def queen_faults(self, given: Json, scope: Scope) -> Iterator[str]:
        needed = {"create": "danceName", "terminate": "instanceId"}.get(str(given["action"]))
        name = given.get("danceName")
        if needed and needed not in given:
            yield _("The action “%(action)s” needs “%(field)s”. Add it.", action=given["action"], field=needed)
        elif name is not None and parse(name)[0] == "value":
            dance, honey = self.app.dances.get(str(name)), given.get("inputHoney", {"payload": {}})
            if dance is None or side_of(dance) != self.side:
                yield _("There is no Dance called “%(name)s” on this side. Correct the name.", name=name)
            elif isinstance(honey, dict):
                payload = self.types.of(parse(honey.get("payload")), scope)
                if reason := self.types.clash(payload, self.types.named(dance.get("input")), "inputHoney.payload"):
                    yield reason

    def honey_faults(self, names: list[str]) -> Iterator[str]:
        for name in names:
            if name not in self.types.schemas:
                yield _("There is no Honey called “%(name)s”. Add honey/%(name)s.json.", name=name)
            elif _ARRIVES_ON.get(name, self.side) != self.side:
                yield _("%(name)s arrives only where “runsOn” is “%(side)s”.", name=name, side=_ARRIVES_ON[name])

    def page_faults(self, given: Json) -> Iterator[str]:
        if self.page is None:
            yield _("It sets the page state, but app.json has no “page”. Add one.")
        elif reason := self.types.clash(_without_nulls(given), self.page, "page", spare=self.all_of(self.page)):
            yield reason


def _without_nulls(given: Json) -> Json:
    """In the page state, null forgets a field."""
    if not given or not given.get("written"):
        return given
    return given | {"properties": {k: v for k, v in given["properties"].items() if v != {"const": None}}}
