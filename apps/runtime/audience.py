"""The open tabs of one Hive, and what each must be sent.

Everything here reflects one version of the Hive: `apply` each commit in order, `refresh` from the records as they
stand at that same version whenever `needs_records`, then `take_updates`.
"""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field

from apps.formats.compiler import Bundle
from apps.formats.files import Json
from apps.runtime.access import EVERYTHING, Grant, names, resolve
from apps.runtime.feeds import MOST_BYTES, MOST_BYTES_IN_ALL, LiveFeed, query_for
from apps.runtime.storage import EVERYONE, Change, Message, Records, to_person, to_tab
from apps.wording import english


@dataclass(eq=False)
class Viewer:
    user: Json
    tab: str
    page: Json = field(default_factory=dict)
    asked: int | None = None
    """The number of a page state that has not been answered yet."""
    stale: bool = True
    feeds: dict[str, LiveFeed] = field(default_factory=dict)
    unseen: set[str] = field(default_factory=set)
    """Feeds that it needs whole."""
    messages: list[Json] = field(default_factory=list)
    knows_of_cut: bool = False

    @property
    def addresses(self) -> tuple[str, str, str]:
        return EVERYONE, to_person(self.user["id"]), to_tab(self.user["id"], self.tab)


class Audience:
    def __init__(self, bundle: Bundle) -> None:
        self._specs: dict[str, Json] = bundle["feeds"] | bundle.get("suppliedFeeds", {})
        self._access: dict[str, Json] = bundle["access"]
        self._links = {
            (rule["via"], rule["own"])
            for access in self._access.values()
            for rule in access["read"]
            if isinstance(rule, dict) and "via" in rule
        }
        self._uses_clock = any(keys[0] == "now" for spec in self._specs.values() for keys in spec["reads"])
        self._most_bytes = min(MOST_BYTES, MOST_BYTES_IN_ALL // max(1, len(self._specs)))
        self._feeds: dict[Hashable, LiveFeed] = {}
        self.viewers: set[Viewer] = set()

    def watch(self, viewer: Viewer, page: Json, asked: int) -> None:
        viewer.page, viewer.asked, viewer.stale = page, asked, True
        self.viewers.add(viewer)

    def leave(self, viewer: Viewer) -> None:
        self.viewers.discard(viewer)
        self._drop_unwatched()

    def tick(self) -> None:
        for viewer in self.viewers if self._uses_clock else ():
            viewer.stale = True

    def apply(self, changes: Iterable[Change] | None, messages: Iterable[Message]) -> None:
        """With None for `changes`, anything may have changed."""
        if changes is None:
            self._feeds.clear()
            for viewer in self.viewers:
                viewer.stale = True
        behind = set()
        for change in changes or ():
            for feed in self._feeds.values():
                feed.apply(change)
                if feed.misses_by_the_clock(change):
                    behind.add(feed)
            for collection, own in self._links:
                rows = [row for row in (change.before, change.after) if row and change.collection == collection]
                for viewer in self.viewers if rows else ():
                    viewer.stale = viewer.stale or any(names(row.data, own, viewer.user["id"]) for row in rows)
        listeners: dict[str, list[Viewer]] = {}
        for viewer in self.viewers:
            # A record stamped with the present must not wait for the next tick to appear.
            viewer.stale = viewer.stale or not behind.isdisjoint(viewer.feeds.values())
            for address in viewer.addresses:
                listeners.setdefault(address, []).append(viewer)
        for to, body in messages:
            for viewer in listeners.get(to, ()):
                viewer.messages.append(body)

    @property
    def needs_records(self) -> bool:
        return any(viewer.stale for viewer in self.viewers) or any(feed.stale for feed in self._feeds.values())

    def refresh(self, records: Records, now: int) -> None:
        for viewer in self.viewers:
            if viewer.stale:
                self._attach(viewer, records, now)
        self._drop_unwatched()
        for feed in self._feeds.values():
            if feed.stale:
                feed.load(records)

    def _attach(self, viewer: Viewer, records: Records, now: int) -> None:
        grants: dict[str, Grant] = {}
        for name, spec in self._specs.items():
            collection = spec["collection"]
            if "as" not in spec and collection not in grants:
                grants[collection] = resolve(self._access[collection]["read"], viewer.user, records)
            grant = EVERYTHING if "as" in spec else grants[collection]
            query = query_for(spec, {"user": viewer.user, "page": viewer.page, "now": now})
            feed = self._feeds.setdefault((name, repr(query), grant), LiveFeed(spec, query, grant, self._most_bytes))
            if viewer.feeds.get(name) is not feed:
                viewer.feeds[name] = feed
                viewer.unseen.add(name)
        viewer.stale = False

    def _drop_unwatched(self) -> None:
        watched = {feed for viewer in self.viewers for feed in viewer.feeds.values()}
        self._feeds = {key: feed for key, feed in self._feeds.items() if feed in watched}

    def take_updates(self) -> list[tuple[Viewer, Json]]:
        patches = {feed: patch for feed in self._feeds.values() if (patch := feed.take_patch())}
        updates = []
        for viewer in self.viewers:
            feeds = {name: patches[feed] for name, feed in viewer.feeds.items() if feed in patches}
            feeds |= {name: {"all": viewer.feeds[name].shown} for name in viewer.unseen}
            if feeds and not viewer.knows_of_cut and any(feed.is_cut for feed in viewer.feeds.values()):
                viewer.knows_of_cut = True
                message = english(
                    "A list here is too large to send whole, so its end is left out. Tell the app's owner."
                )
                viewer.messages.append({"kind": "notice", "message": message})
            if viewer.asked is not None:
                viewer.messages.append({"kind": "answered", "asked": viewer.asked})
            if feeds or viewer.messages:
                updates.append((viewer, {"feeds": feeds, "messages": viewer.messages}))
                viewer.unseen, viewer.messages, viewer.asked = set(), [], None
        return updates
