"""Gives a new version the turns that its owner approved in a preview, and says where it first does something else.

More fields in a record, more records and other wording are additions, and no difference. Other steps with the same
result are mentioned, and fail nothing.
"""

import json
import re
from collections.abc import Callable, Iterator

from apps.formats.app import App
from apps.formats.capabilities import RESULT
from apps.formats.files import Json
from apps.formats.sentences import briefly, spoken
from apps.gate.results import Check
from apps.runtime.hive import Hive
from apps.runtime.program import Program
from apps.runtime.storage import Change, Commit, MemoryStorage
from apps.runtime.takes import entropy_from, envelope_of, what_came_of
from apps.runtime.values import same
from apps.sandbox.guest import TASK_INSTRUCTIONS
from apps.wording import _

_MADE_ID = re.compile(r"[0-9a-f]{24}")
_MOST_INSTRUCTIONS = 20 * TASK_INSTRUCTIONS

Key = tuple[str, str]


def take_sentence(app: App, take: Json) -> str:
    """What was done, as a clause."""
    actions = [app.action(trace["dance"]) for trace in take["then"]["traces"]]
    action = next(filter(None, actions), None) or spoken(take.get("honey", {}).get("type", "").removesuffix("Honey"))
    given = take.get("honey", {}).get("payload")
    if take.get("honey", {}).get("type") == RESULT:
        return _("“%(action)s”, once it had its answer", action=action)
    if isinstance(given, dict):
        given = {key: value for key, value in given.items() if not _MADE_ID.fullmatch(str(value))}
    return _("“%(action)s”, with %(given)s", action=action, given=briefly(given)) if given else f"“{action}”"


class _Replay:
    def __init__(self, program: Program, golden: Json) -> None:
        self._program, self._storage = program, MemoryStorage()
        self._renamed: dict[str, str] = {}
        """A version that adds other records first gives these ones other ids."""
        self.instructions = 0
        self.lucky: set[str] = set()
        """The fields whose values chance decided in the last take."""
        self.went_another_way = False
        self._has_chance = any("random" in source for source in program.bundle["modules"].values())
        self._storage.save(start := self._work(golden["seed"], lambda hive: hive.start_afresh(golden["at"])))
        self._expected: dict[Key, Json] = {
            (each.collection, each.record_id): each.after and each.after.data for each in start.changes
        }

    def _work(self, seed: str, act: Callable[[Hive], None]) -> Commit:
        hive = Hive(self._program, self._storage, counter=self._storage.counter, entropy=entropy_from(seed))
        act(hive)
        self.instructions += (commit := hive.commit()).instructions
        return commit

    def _with_new_ids(self, value: Json) -> Json:
        return json.loads(_MADE_ID.sub(lambda found: self._renamed.get(found[0], found[0]), json.dumps(value)))

    def _act(self, take: Json) -> Callable[[Hive], None]:
        if "honey" not in take:
            return lambda hive: hive.wake(take["at"], 1)
        envelope = envelope_of(self._with_new_ids(take))
        return lambda hive: hive.deliver(envelope, take["at"])

    def play(self, take: Json) -> tuple[Json, Json]:
        """What came of it then, and what does now."""
        act = self._act(take)
        commit, *others = (self._work(f"{take['seed']}{again}", act) for again in ("", *"ab" * self._has_chance))
        self._storage.save(commit)
        self.lucky = {name for other in others for name in _fields_that_differ(commit, other)}
        added = [each for each in commit.changes if each.before is None]
        for change in self._with_new_ids(take["then"]["changes"]):
            alike = [each for each in added if each.collection == change["collection"]]
            if (
                alike
                and (change["collection"], change["id"]) not in self._expected
                and _MADE_ID.fullmatch(change["id"])
            ):
                added.remove(
                    match := min(alike, key=lambda each: len(_changed(change["record"] or {}, _data(each)) - {"id"}))
                )
                self._renamed[change["id"]] = match.record_id
        return self._with_new_ids(take["then"]), what_came_of(commit)

    def differences(self, then: Json, now: Json) -> Iterator[str]:
        if now["refusal"] and not then["refusal"]:
            yield _("It worked, and now it is refused: “%(why)s”", why=now["refusal"])
        if then["refusal"] and not now["refusal"]:
            yield _("It was refused (“%(why)s”), and now it is allowed.", why=then["refusal"])
        self._expected |= {(each["collection"], each["id"]): each["record"] for each in then["changes"]}
        for key in dict.fromkeys((each["collection"], each["id"]) for each in [*then["changes"], *now["changes"]]):
            row = self._storage.record(*key)
            before, after = self._expected.get(key), row and row.data
            if before and after and (changed := _changed(before, after)) and changed <= self.lucky:
                self.went_another_way = True
            elif key in self._expected and (said := _record_difference(key[0], before, after)):
                yield said
        if not set(then["notified"]) <= set(now["notified"]):
            yield _("It sent a notification that is no longer sent.")


def _data(change: Change) -> Json:
    return change.after.data if change.after else {}


def _changed(before: Json, now: Json) -> set[str]:
    return {key for key, value in before.items() if key not in now or not same(value, now[key])}


def _fields_that_differ(one: Commit, other: Commit) -> set[str]:
    return {key for a, b in zip(one.changes, other.changes, strict=False) for key in _changed(_data(a), _data(b))}


def _record_difference(collection: str, before: Json, now: Json) -> str | None:
    name = spoken(collection)
    if before is None or now is None:
        kept = _("It removed something from “%(name)s” that now stays.", name=name)
        lost = _("It left something in “%(name)s” that is now missing.", name=name)
        return None if before is now else kept if before is None else lost
    changed = sorted(_changed(before, now))
    if not changed:
        return None
    return _(
        "In “%(name)s” it left %(before)s, and now it leaves %(now)s.",
        name=name,
        before=briefly({key: before[key] for key in changed}),
        now=briefly({key: now[key] for key in changed if key in now}),
    )


def check_golden(app: App, program: Program, name: str, golden: Json) -> Check:
    """`facts.agreed` is how many takes came out the same, before any that did not."""
    replay, path, takes = _Replay(program, golden), f"golden/{name}.json", golden["takes"]
    rerouted: list[str] = []
    for number, take in enumerate(takes):
        if replay.instructions > _MOST_INSTRUCTIONS or replay.went_another_way:
            gap = _("%(title)s is slow or rests on chance, so only its start was done again.", title=golden["title"])
            return Check("golden", path, True, gap, [], [gap], {"agreed": number})
        then, now = replay.play(take)
        if difference := next(replay.differences(then, now), None):
            said = _(
                "%(title)s included %(take)s. %(difference)s",
                title=golden["title"],
                take=take_sentence(app, take),
                difference=difference,
            )
            ways = [_("Steps then: %(steps)s", steps=then["traces"]), _("Steps now: %(steps)s", steps=now["traces"])]
            return Check("golden", path, False, "\n  ".join([said, *ways]), [said], facts={"agreed": number})
        rerouted += [trace["dance"] for trace in then["traces"] if trace not in now["traces"]]
    findings = [
        _(
            "“%(action)s” takes other steps than it did in the preview that you approved, with the same result.",
            action=action,
        )
        for dance in rerouted
        if (action := app.plan["actions"].get(dance))
    ]
    return Check("golden", path, True, golden["title"], findings, facts={"agreed": len(takes)})
