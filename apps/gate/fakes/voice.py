"""Pages that do what static/hive/devices/voice.js does, with no sound. The seats and their rules are the real ones."""

from dataclasses import dataclass, field
from itertools import count
from typing import TYPE_CHECKING

from apps.formats.app import Step
from apps.formats.capabilities.voice import ARRIVE, DROPPED, LEAVE, MUTE
from apps.formats.files import Json
from apps.gate.dom import StepFailed
from apps.gate.fakes.base import Fake
from apps.gate.page import Page
from apps.runtime.calls.voice import seat_of
from apps.runtime.envelope import Envelope
from apps.runtime.storage import to_tab
from apps.wording import _, english

if TYPE_CHECKING:
    from apps.gate.examples import Player
    from apps.gate.world import World


@dataclass
class _Device:
    page: Page
    microphone: str = "off"
    offline: bool = False
    was_in: bool = False
    handles: set[str] = field(default_factory=set)

    @property
    def address(self) -> str:
        return to_tab(self.page.person.user["id"], self.page.viewer.tab)


class VoiceFake(Fake):
    def __init__(self, world: "World") -> None:
        super().__init__(world)
        self._devices: dict[str, _Device] = {}
        self._refusing: set[str] = set()
        self._numbers = count(1)

    def _seat(self, name: str) -> Json:
        return seat_of(self.world.storage, self.world.people[name].user["id"])

    def _send(self, device: _Device, honey: str, **payload: Json) -> None:
        """As the Hive's own, so that the deeper checks do not take it for something that a person did."""
        self.world.deliver(Envelope({"type": honey, "payload": payload}, device.page.person.user, device.address))

    def _announce(self, device: _Device, honey: str) -> None:
        self.world.deliver(Envelope({"type": honey, "payload": {}}, device.page.person.user))

    def _device(self, name: str) -> _Device:
        page = self.world.pages[name]
        if not (before := self._devices.get(name)) or before.page is not page:
            self._devices[name] = _Device(page, offline=bool(before and before.offline))
        return self._devices[name]

    def settle(self) -> bool:
        turns = len(self.world.turns)
        for name in [name for name in self._devices if name not in self.world.pages]:
            closed = self._devices.pop(name)
            if self._seat(name):
                self._send(closed, LEAVE)
        for name, page in self.world.pages.items():
            device = self._device(name)
            if device.offline and not page.lagging:
                device.offline = False
                self._announce(device, "__Joined__")
            if not device.offline:
                self._follow_seat(name, device)
            self._show(device)
        return len(self.world.turns) > turns

    def _follow_seat(self, name: str, device: _Device) -> None:
        if not (seat := self._seat(name)):
            if device.was_in:
                device.microphone, device.handles, device.was_in = "off", set(), False
            return
        if (seat["tab"], seat["state"]) != (device.address, "present"):
            self._send(device, ARRIVE)
        if device.microphone != "on" and not (seat["muted"] and device.was_in):
            device.microphone = "refused" if name in self._refusing else "on"
            if device.microphone == "refused":
                self._send(device, MUTE, muted=True)
        device.was_in = True

    def _show(self, device: _Device) -> None:
        page, shown = device.page, {"microphone": device.microphone, "offline": device.offline}
        if page.devices.get("voice", {"microphone": "off", "offline": False}) != shown:
            page.devices = page.devices | {"voice": shown}
            page.events.append({"kind": "devices"})

    def call(self, page: Page, alias: str, given: Json) -> Json:
        name = next(name for name, each in self.world.pages.items() if each is page)
        device = self._device(name)
        outcome: Json = {"result": {}}
        if alias == "media.release":
            device.handles.discard(given["microphone"])
            device.microphone = device.microphone if device.handles or device.was_in else "off"
        elif name in self._refusing and device.microphone != "on":
            device.microphone = "refused"
            message = english("The microphone is not allowed. Allow it in your browser, and try again.")
            outcome = {"error": {"code": "refused", "message": message}}
        else:
            device.microphone, outcome = "on", {"result": {"microphone": f"microphone-{next(self._numbers)}"}}
            device.handles.add(outcome["result"]["microphone"])
        self._show(device)
        return outcome

    def play(self, player: "Player", verb: str, step: Step) -> None:
        who = step["who"]
        if verb in ("hears", "doesNotHear"):
            self.world.meet(who)
            silence = self._silence(who, step[verb])
            if bool(silence) == (verb == "hears"):
                raise StepFailed(silence or _("They are in the same room, and the speaker is not muted."))
            return
        page = self.world.open(who)
        if verb == "refusesMicrophone":
            self._refusing.add(who)
        elif verb == "allowsMicrophone":
            self._refusing.discard(who)
        elif verb == "reconnects":
            page.lagging = False
        elif not (device := self._device(who)).offline:
            device.offline = page.lagging = True
            self._show(device)
            for frame in page.run(self.world.now):
                self.world.send(page, frame)
            self._send(device, DROPPED)
            self._announce(device, "__Left__")

    def _silence(self, hearer: str, speaker: str) -> str:
        """Why the one does not hear the other, or nothing if they do."""
        seats = {name: self._seat(name) for name in (hearer, speaker)}
        for name, seat in seats.items():
            if not seat:
                return _("%(name)s is in no voice room. A Dance must run rtc.join when they act.", name=name)
            if seat["state"] != "present":
                return _("%(name)s is disconnected.", name=name)
        here, there = (seat["room"] for seat in seats.values())
        if here != there:
            return _("They are in different rooms: “%(here)s” and “%(there)s”.", here=here, there=there)
        if self._devices[speaker].microphone == "refused":
            return _("%(name)s has refused the microphone.", name=speaker)
        return _("%(name)s is muted.", name=speaker) if seats[speaker]["muted"] else ""
