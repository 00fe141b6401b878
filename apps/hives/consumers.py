"""A tab's socket. docs/hives.md describes the frames."""

import json
import time
from urllib.parse import parse_qsl

from django.http import Http404
from django.utils.translation.trans_real import parse_accept_lang_header

from apps.formats.files import Json, depth_of, parse_json
from apps.formats.honey import MAX_HONEY_BYTES, MAX_HONEY_DEPTH
from apps.formats.uploads import files_in
from apps.hives import inbox, presence
from apps.hives.access import Admission, Persona, access_app, still_welcome, visitor_from
from apps.hives.database import in_database
from apps.hives.faults import BROWSER_PLACES, note_browser_fault
from apps.hives.files import access as files
from apps.hives.intake import Intake, intake_for
from apps.hives.languages import ENGLISH, in_language, language_of_pages
from apps.hives.programs import compiled
from apps.hives.quotas import Meter
from apps.hives.relays import relays_for
from apps.hives.rooms import RELOAD, Room, Seat, room_for
from apps.hives.sockets import BAD_FRAME, GroupedConsumer
from apps.projects.scope import in_projects
from apps.runtime.audience import Viewer
from apps.runtime.files import PERMISSION as FILES
from apps.runtime.files import unavailable
from apps.runtime.hive import Envelope
from apps.runtime.storage import to_tab
from apps.wording import english

_TOO_MANY = 4429
_LARGEST_NUMBER = 2**53


class TabConsumer(GroupedConsumer):
    admission: Admission
    intake: Intake | None = None
    room: Room | None = None
    closing = False
    language = ENGLISH

    async def connect(self) -> None:
        headers, route = dict(self.scope["headers"]), self.scope["url_route"]["kwargs"]
        query = dict(parse_qsl(self.scope["query_string"].decode("latin-1")))
        persona = Persona(query["name"], query.get("role", "")) if "name" in query else None
        try:
            self.admission = await in_database(
                access_app, self.scope["user"], visitor_from(self.scope["cookies"]), persona=persona, **route
            )
        except Http404:
            await self.close()
            return
        accepted = headers.get(b"accept-language", b"").decode("latin-1")
        self.languages = [tag for tag, _weight in parse_accept_lang_header(accepted)[:5]]
        self.language = language_of_pages(self.scope["cookies"], accepted)
        # Page changes and refused Honey. Typing makes a few of the first each second.
        self.idle_frames = Meter(500, 10)
        self.faulty: set[str] = set()
        await self.accept()
        intake = intake_for(self.admission.hive)
        with in_projects(self.admission.project.id):
            if await intake.enter():
                self.intake = intake
                return
        await self.send(json.dumps({"full": english("This app is full just now. Waiting for a place…")}))
        await self.hang_up(_TOO_MANY)

    async def send(self, text_data: str) -> None:
        await super().send(in_language(self.language, text_data))

    async def tell(self, message: Json) -> None:
        await self.send(json.dumps({"feeds": {}, "messages": [message]}))

    async def hang_up(self, code: int | None = None) -> None:
        """Frames that are already on their way are ignored, because the tab will send them again."""
        self.closing = True
        await self.close(code)

    async def _count_idle_frame(self) -> None:
        if not self.idle_frames.take(time.monotonic()):
            await self.hang_up(_TOO_MANY)

    async def receive(self, text_data: str | None = None, bytes_data: bytes | None = None) -> None:
        if self.closing:
            return
        try:
            frame = parse_json(text_data or "")
        except ValueError:
            frame = None
        with in_projects(self.admission.project.id):
            match frame:
                case {"type": "open", "tab": str(tab), "since": int(since)} if not self.room and _is_tab_id(tab):
                    await self._open(tab, max(0, min(since, _LARGEST_NUMBER)), frame)
                case {"type": "page", "page": dict(page), "asked": int(asked)} if self.room and not _too_large(page):
                    self.room.watch(self.viewer, page, asked)
                    await self._count_idle_frame()
                case {"type": "honey", "id": int(number), "honey": {"type": str(name), "payload": payload}} if (
                    self.room and 0 <= number < _LARGEST_NUMBER
                ):
                    await self._post(number, {"type": name[:100], "payload": payload})
                case {"type": "relays"} if self.room:
                    await self._name_relays()
                case {"type": "fault", "place": place, "error": str(error)} if self.room and place in BROWSER_PLACES:
                    await self._note_fault(place, error)
                case _:
                    await self.hang_up(BAD_FRAME)

    async def _open(self, tab: str, since: int, frame: Json) -> None:
        hive, user = self.admission.hive, self.admission.user
        if (frame.get("release"), frame.get("user")) != (hive.release_id, user["id"]):
            await self.send(json.dumps(RELOAD))
            self.closing = True
            return
        program = await in_database(lambda: compiled(hive.project_id, hive.release_id).program)
        tracked = any(map(program.takes, presence.HONEY))
        self.takes_files = FILES in program.bundle["permissions"]
        # A coming or going cannot be refused, so a full inbox keeps people out instead.
        if tracked and await in_database(inbox.is_full, hive):
            await self.send(
                json.dumps({"full": english("This app has too much still to do. Waiting for it to catch up…")})
            )
            await self.hang_up(_TOO_MANY)
            return
        session = self.scope["session"].session_key if self.scope["user"].is_authenticated else None
        # A socket that was accepted and kept silent is in no room, so nobody has shown it out.
        if not (await in_database(still_welcome, hive, [(self.admission.real_user, session)]))[0]:
            await self.send(json.dumps(RELOAD))
            await self.hang_up()
            return
        presence_id = await in_database(presence.arrive, hive, user, tab) if tracked else None
        self.seat = Seat(self, presence_id, since, session, self.admission.real_user)
        self.viewer, self.room = Viewer(user, tab), room_for(hive, program)
        self.room.enter(self.viewer, self.seat)

    async def _post(self, number: int, honey: Json) -> None:
        assert self.intake is not None
        user = self.admission.user
        envelope = Envelope(honey, user, to_tab(user["id"], self.viewer.tab), number, self.languages)
        if reason := _too_large(honey["payload"]) or await self._unvouched(envelope):
            await self.tell({"kind": "reply", "id": number, "error": reason})
        if reason or not self.intake.offer(envelope, self):
            await self._count_idle_frame()

    async def _name_relays(self) -> None:
        hive, person = self.admission.hive, self.admission.user["id"]
        relays = await in_database(relays_for, hive, person, to_tab(person, self.viewer.tab))
        await self.tell({"kind": "relays", "settings": relays})
        await self._count_idle_frame()

    async def _unvouched(self, envelope: Envelope) -> str | None:
        hive, payload = self.admission.hive, envelope.honey["payload"]
        if not (self.takes_files and any(files_in(payload))):
            return None
        if await in_database(files.may_send, hive, envelope.user, payload, self.viewer.page):
            return None
        # One that is being sent again has had its answer, and may itself have removed the file's record.
        return None if await in_database(inbox.already_posted, hive, [envelope]) else unavailable()

    async def _note_fault(self, place: str, error: str) -> None:
        if place not in self.faulty:
            self.faulty.add(place)
            await in_database(note_browser_fault, self.admission.hive, place, error)
        await self._count_idle_frame()

    async def leave(self) -> None:
        if self.intake:
            self.intake.leave()
        if self.room:
            self.room.leave(self.viewer)
            if self.seat.presence_id:
                with in_projects(self.admission.project.id):
                    await in_database(presence.keep_until, [self.seat.presence_id], presence.GRACE)


def _is_tab_id(text: str) -> bool:
    return text.isascii() and text.isalnum() and len(text) <= 32


def _too_large(payload: Json) -> str | None:
    if len(json.dumps(payload, ensure_ascii=False, separators=(",", ":")).encode(errors="replace")) > MAX_HONEY_BYTES:
        return english("That is too large: the limit is 64 KB.")
    return (
        english("That is nested too deeply: the limit is 32 levels.") if depth_of(payload) > MAX_HONEY_DEPTH else None
    )
