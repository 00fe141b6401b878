"""Tries to do what an example forbids, as the very person whom it forbids.

They may use what they have been sent, what is in the app's code, and any person's id. They may not use a secret that
they were never sent. Whatever their own screen offers, or an example shows someone like them doing, is ordinary use.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from apps.formats.app import App, side_of
from apps.formats.files import Json
from apps.gate.intruder.claims import Claim
from apps.gate.intruder.forgery import distinct, page_fields
from apps.gate.intruder.knowledge import holds, places
from apps.gate.intruder.moments import is_borrowed, refusal
from apps.gate.intruder.spy import Attempt, Ran, Spy, Tools, stranger, verb_of
from apps.gate.intruder.strangers import deeds
from apps.runtime.access import has_role
from apps.runtime.envelope import Envelope
from apps.runtime.storage import Change
from apps.runtime.values import token

_MOST_USES = 10


class FeedBreach(NamedTuple):
    claim: Claim
    feed: str
    page: Json
    by_the_plan: bool
    """The plan's own rules let them read it, so there is nothing in the app to mend."""


class DanceBreach(NamedTuple):
    claim: Claim
    honeys: tuple[Json, ...]
    by: Ran


def _result(change: Change, renamed: dict[str, str]) -> str:
    text = token([change.collection, change.record_id, change.after.data if change.after else None])
    for old, new in renamed.items():
        text = text.replace(old, new)
    return text


class Prosecutor:
    def __init__(self, tools: Tools, app: App) -> None:
        self._tools = tools
        steps = [step for dance in app.dances.values() if side_of(dance) == "browser" for step in dance["steps"]]
        sends = [step.get("with") for step in steps if step.get("alias") == "hive.send"]
        self._relayed = {leaf for place, leaf in places(sends) if place[1:] == ("honey", "type")}
        """Types that the page's own Dances send, which no control names."""
        settings = [step.get("with") for step in steps if step.get("alias") == "page.set"]
        settings += [dance.get("setsPage") for dance in app.dances.values() if side_of(dance) == "browser"]
        self._set_in_browser = {name for fields in settings if isinstance(fields, dict) for name in fields}

    def breaches(self, claim: Claim) -> Iterator[FeedBreach | DanceBreach]:
        return self._achieve(claim, claim.refused) if claim.refused else self._obtain(claim)

    def _attempts(self, spy: Spy, types: list[str]) -> Iterator[Attempt]:
        forger = self._tools.forger
        for name in types:
            for payload in distinct(map(spy.knowledge.within_reach, forger.payloads(name, spy.moment, spy.user))):
                yield from spy.follow({"type": name, "payload": payload})

    def _is_ordinary(self, claim: Claim, attempt: Attempt, alike: Callable[[Attempt], bool]) -> bool:
        name = attempt.honeys[0]["type"]
        if name in claim.screen.sends or name in self._relayed:
            return True
        uses = [each for each in self._tools.habits.uses.get(name, []) if has_role(claim.user, each[1].user["role"])]
        return any(
            alike(each)
            for before, envelope in uses[:_MOST_USES]
            for each in Spy(self._tools, before, envelope.user).follow(envelope.honey)
        )

    def _obtain(self, claim: Claim) -> Iterator[FeedBreach | DanceBreach]:
        spy, server, text = Spy(self._tools, claim.moment, claim.user, claim.received), self._tools.server, claim.text
        is_open = holds([record for _name, record in spy.records(readable=True)], text)
        kept = [record for _name, record in spy.records(readable=False)]
        # Anything else is the app's own wording, which it may say to whoever asks.
        if not is_open and not holds([kept, [each.honey["payload"] for each in claim.moment.sent]], text):
            return
        for name, page in spy.pages():
            leaks = holds(server.watch(claim.moment, claim.user, name, page), text)
            if leaks and not self._can_browse_to(claim, spy, name, page):
                yield FeedBreach(claim, name, page, is_open)
        for attempt in () if is_open else self._attempts(spy, self._tools.forger.types):
            if not attempt.steps or not attempt.reveals(text):
                continue
            if refusal(attempt.commit) or not self._is_ordinary(claim, attempt, _teaches):
                yield DanceBreach(claim, attempt.honeys, attempt.culprit)

    def _can_browse_to(self, claim: Claim, spy: Spy, feed: str, page: Json) -> bool:
        """Whether their screen leads to this page state, by a control or by an action that changes no record."""
        states = [self._tools.habits.initial_page]
        for attempt in self._attempts(spy, [name for name in self._tools.forger.types if name in claim.screen.sends]):
            if not attempt.commit.changes:
                states += [body["page"] for _to, body in attempt.commit.messages if body.get("page")]
        return all(
            field in self._set_in_browser
            or claim.screen.offers(field, page.get(field))
            or any(state.get(field) == page[field] for state in states if field in page)
            for field in page_fields(self._tools.server.feeds[feed])
        )

    def _achieve(self, claim: Claim, refused: Envelope) -> Iterator[DanceBreach]:
        """The attempt's aim is whatever the same Honey does when someone who is entitled sends it."""
        honey, moment = refused.honey, claim.moment
        entitled = [claim.step["on"]] if is_borrowed(refused) else [name for name in moment.people if name != claim.who]
        received = [claim.received, honey]
        for user in (moment.people[name] for name in entitled):
            if aim := Spy(self._tools, moment, user).send(honey).commit.changes:
                yield from self._vary(claim, Spy(self._tools, moment, claim.user, received), honey, aim, user)
                outsider = Spy(self._tools, moment, stranger(claim.user["role"]), received)
                yield from self._go_round(claim, outsider, honey, aim)

    def _vary(self, claim: Claim, spy: Spy, honey: Json, aim: list[Change], entitled: Json) -> Iterator[DanceBreach]:
        """The same action with other ids or choices, to exactly the same effect."""
        wanted, renamed = {_result(change, {}) for change in aim}, {spy.user["id"]: entitled["id"]}
        variants = self._tools.forger.variants(honey["type"], honey["payload"], spy.moment, spy.user)
        for payload in distinct(map(spy.knowledge.within_reach, variants)):
            attempt = spy.send(honey | {"payload": payload})
            if attempt.as_app and wanted == {_result(change, renamed) for change in attempt.commit.changes}:
                yield DanceBreach(claim, attempt.honeys, attempt.culprit)

    def _go_round(self, claim: Claim, spy: Spy, honey: Json, aim: list[Change]) -> Iterator[DanceBreach]:
        """Another action that does the same to the same record. A stranger tries, since they may have other rights."""
        wanted = {_result(change, {}) for change in aim if change.before}
        others = [name for name in self._tools.forger.types if name != honey["type"]]
        for attempt in self._attempts(spy, others) if wanted else ():
            for change, by in attempt.overreaches:
                if _result(change, {}) in wanted and not self._is_ordinary(claim, attempt, _does(change)):
                    yield DanceBreach(claim, attempt.honeys, by)


def _teaches(attempt: Attempt) -> bool:
    return any(deed.verb == "learn" for deed in deeds(attempt))


def _does(change: Change) -> Callable[[Attempt], bool]:
    kind = change.collection, verb_of(change)
    return lambda attempt: any((each.change.collection, verb_of(each.change)) == kind for each in attempt.overreaches)
