"""A run of a council: a fold over its journal, and the step that says what is wanted next.

- State changes only in `_apply`, and only from an entry. So a stored journal, cut after any call, resumes exactly.
- A driver calls `step`, answers what it wants, and stores the entries that `journal` has gained.
- A desk takes no new round while one of its turns or requests is open. Desks that have opened sit at once.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict, replace
from typing import Any

from apps.deliberation import asides, deeds, referrals
from apps.deliberation import journal as kinds
from apps.deliberation.floor import Floor, Round
from apps.deliberation.journal import Ending, Entry, Step, Turn
from apps.deliberation.package import Package
from apps.deliberation.policies import DEFAULT, POLICIES, Policy
from apps.deliberation.standings import Counter, Row, Standing

MOST_TEXT = 8000


class NotWanted(Exception):
    """That turn or request has been answered already, or the desk or the council has ended."""


class Council:
    def __init__(self, package: Package, journal: Iterable[Entry], policy: Policy | None = None) -> None:
        """Resumes a journal, under the policy that its first entry names."""
        entries = list(journal)
        self.package, self.policy = package, policy or POLICIES[entries[0].data["policy"]]
        self.journal: list[Entry] = []
        self.checks: dict[str, bool] = {}
        self.ending: Ending | None = None
        self.rounds = self.turns = 0
        self.now = 0
        """The driver's clock, in milliseconds. Only grants depend on it."""
        episode, desks = package.manifest.policies.episode, list(package.desks.values())
        reliability = {seat.id: seat.reliability for seat in package.manifest.seats}
        self.counter = Counter(self.policy, episode.quorum.require_grounded, reliability, self.checks)
        lead, early_seats = self.policy.settling_lead, sum(len(desk.members) for desk in desks[:-1])
        # Blind votes are pooled over desks only if they are independent, so such a council's reports wait.
        self._pools = lead is not None and episode.blind_round and early_seats >= lead
        self.floors = {desk.id: Floor(desk, episode, self.counter, blind_to_reports=self._pools) for desk in desks}
        self._requests: dict[int, Entry] = {}
        self._referrals: dict[int, Entry] = {}
        self._answering: dict[str, Entry] = {}
        self._asked = dict.fromkeys(self.floors, 0)
        self._depth = dict.fromkeys(self.floors, 0)
        for entry in entries:
            self._apply(entry)

    @classmethod
    def open(
        cls,
        package: Package,
        question: str,
        policy: Policy = DEFAULT,
        *,
        author: str = "",
        attended: bool = False,
        trial: bool = False,
    ) -> "Council":
        """`attended`: a person will answer its approvals. `trial`: the question is a held-out case."""
        data: dict[str, Any] = {"package": package.manifest.id, "content_id": package.content_id, "policy": policy.name}
        data |= {name: True for name, is_so in (("attended", attended), ("trial", trial)) if is_so}
        return cls(package, [Entry(1, kinds.QUESTION, row=1, author=author, text=question, data=data)], policy)

    def replay(self, entry: Entry) -> None:
        """Takes the next entry of a stored journal."""
        self._apply(entry)

    # Reading

    @property
    def question(self) -> str:
        return self.journal[0].text

    @property
    def is_attended(self) -> bool:
        return "attended" in self.journal[0].data

    @property
    def is_trial(self) -> bool:
        return "trial" in self.journal[0].data

    @property
    def wanted(self) -> Step:
        """What is open now. Unlike `step`, it writes nothing, so it suits a replay."""
        turns = tuple(turn for floor in self.floors.values() for turn in floor.waiting.values())
        return Step(turns, tuple(self._requests.values()), self.ending)

    def view(self, turn: Turn) -> list[Row]:
        return self.floors[turn.desk].view(turn)

    def standings(self, desk: str) -> list[Standing]:
        return self.floors[desk].standings()

    def referral(self, turn: Turn) -> Entry | None:
        """The question that a referral turn answers."""
        return self._answering.get(turn.desk) if turn.phase == "referral" else None

    def unchecked(self) -> list[str]:
        """The topics on the table, for a driver that can execute a check. It does so before each `step`."""
        topics = (each.topic for floor in self.floors.values() for each in floor.standings())
        return [topic for topic in dict.fromkeys(topics) if topic not in self.checks]

    # What a driver appends

    def say(self, turn: Turn, text: str) -> Entry:
        """A seat's turn. Pass a model's reply through `replies.tidied` first."""
        floor = self.floors[turn.desk]
        if floor.waiting.get(turn.seat) != turn:
            raise NotWanted
        text, doings = deeds.parted(text)
        text, audience, asked = text[:MOST_TEXT], tuple[str, ...](), self.referral(turn)
        data: dict[str, Any] = {"round": turn.round, "blind": turn.blind}
        if asides.is_aside(text):
            audience, refusal = asides.audience_of(text, turn.seat, floor, self.package.manifest.policies.aside)
            data |= {"aside_refused": refusal} if refusal else {}
        said = self._write_row(kinds.TURN, turn.desk, turn.seat, text, data, audience)
        if not audience:
            if asked:
                self._return(said, asked)
            self._refer(said, asked.data["hop"] if asked else 0)
        for deed, words in doings:
            deeds.do(self, turn, deed, words)
        return said

    def tell(self, author: str, text: str, desk: str | None = None) -> list[Entry]:
        """A person's words, to one desk or to all that have not ended."""
        return [self._write_row(kinds.PERSON, each, author, text[:MOST_TEXT]) for each in self._unended(desk)]

    def check(self, topic: str, *, passed: bool, text: str, author: str = "gate") -> list[Entry]:
        """The result of something that was executed, never of an opinion. One failure stands for the whole run."""
        data = {"topic": topic, "passed": passed}
        return [self._write_row(kinds.CHECK, desk, author, text[:MOST_TEXT], data) for desk in self._unended(None)]

    def request(self, want: str, desk: str, author: str, text: str = "", **data: Any) -> Entry:
        """Holds the desk's next round until `resolve`: for an approval, a tool call, or a pause."""
        self._unended(desk)
        return self._write(kinds.REQUEST, desk, author, text[:MOST_TEXT], {**data, "want": want})

    def resolve(self, request: int, author: str, text: str = "", **data: Any) -> Entry:
        """Its text, if it has any, is a row that seats can cite."""
        if request not in self._requests:
            raise NotWanted
        write = self._write_row if text else self._write
        return write(kinds.RESULT, self._requests[request].desk, author, text[:MOST_TEXT], {**data, "request": request})

    def note(self, kind: str, desk: str = "", author: str = "", text: str = "", **data: Any) -> Entry:
        """An entry of the driver's own kind, which no seat sees and no rule reads."""
        return self._write(kind, desk, author, text, data)

    def stop(self, reason: str, *, exhausted: bool = False) -> Ending:
        """`exhausted` is for a cap on calls or tokens, which ends a run as its own budget would."""
        return self.ending or self._end_all(Ending("exhausted" if exhausted else "stopped", reason=reason))

    # The step

    def step(self) -> Step:
        """Appends the rules' own entries, until something is wanted or the council has ended."""
        while self.ending is None:
            written = len(self.journal)
            if settled := self._settled():
                self._end_all(settled)
                break
            for floor in self.floors.values():
                self._move(floor)
            if all(floor.ending for floor in self.floors.values()):
                self._end_all(list(self.floors.values())[-1].ending or Ending("idle"))
            elif not any(entry.kind == kinds.DESK_END for entry in self.journal[written:]):
                break
        return self.wanted

    def run(self, speak: Callable[["Council", Turn], str]) -> Step:
        """Drives it with seats that answer at once, until it ends or only requests are open."""
        while (step := self.step()).turns:
            for turn in step.turns:
                self.say(turn, speak(self, turn))
        return step

    def _move(self, floor: Floor) -> None:
        desk = floor.desk.id
        if floor.ending or floor.waiting or any(each.desk == desk for each in self._requests.values()):
            return
        # A blind round is finished first: the answer to a referral would show its seat the others' rows.
        if not (floor.watermark is not None and floor.is_blind):
            if asked := next((each for each in self._referrals.values() if each.desk == desk), None):
                self._begin(desk, Round([asked.data["seat"]], blind=False, phase="referral"), referral=asked.seq)
                return
            if any(each.data["from"] == desk for each in self._referrals.values()):
                return
        if not all(self.floors[earlier].ending for earlier in floor.desk.waits_for):
            return
        move = floor.next_move()
        if isinstance(move, Round):
            self._begin(desk, move)
            return
        self._write(kinds.DESK_END, desk, data=asdict(self._marked(move, [floor])))
        if move.topic:
            self._report(floor, move.topic)

    def _begin(self, desk: str, move: Round, **more: int) -> None:
        self._write(kinds.ROUND, desk, data={"round": self.rounds + 1, **move._asdict(), **more})

    def _blind_standings(self, floors: Iterable[Floor]) -> list[Standing]:
        return self.counter.count([row for floor in floors for row in floor.blind_rows()])

    def _settled(self) -> Ending | None:
        floors = self.floors.values()
        if not self._pools or self._requests or self._referrals or any(floor.waiting for floor in floors):
            return None
        opened = [floor for floor in floors if floor.watermark is not None]
        standings = self._blind_standings(opened)
        first, second, *_rest = (*(len(standing.supporters) for standing in standings), 0, 0)
        if first - second < max([self.policy.settling_lead or 1, *(floor.desk.quorum for floor in opened)]):
            return None
        return Ending("converged", standings[0].topic, "lead")

    def _marked(self, ending: Ending, floors: Iterable[Floor]) -> Ending:
        """With the blind plurality where there is no decision, and with what the checks have shown."""
        if ending.topic and self.counter.is_vetoed(ending.topic):
            ending = Ending("idle")
        if self.policy.always_answers and ending.basis in ("", "plurality") and ending.outcome != "stopped":
            topic = next((each.topic for each in self._blind_standings(floors) if each.supporters), None)
            ending = replace(ending, topic=topic, basis="plurality" if topic else "")
        checked = self.checks.get(ending.topic or "", False)
        return replace(ending, checked=checked, unverified=ending.basis == "plurality" and not checked)

    def _end_all(self, ending: Ending) -> Ending:
        for desk, floor in self.floors.items():
            if floor.ending is None:
                own = Ending("unopened") if floor.watermark is None else self._marked(ending, [floor])
                self._write(kinds.DESK_END, desk, data=asdict(own))
        # Unless they are pooled, desks may be at different jobs, and the last that voted speaks for the council.
        voted = [floor for floor in self.floors.values() if self._blind_standings([floor])]
        ending = self._marked(ending, voted if self._pools else voted[-1:])
        self._write(kinds.END, data=asdict(ending))
        return ending

    # Between desks

    def _refer(self, said: Entry, hop: int) -> None:
        found = referrals.route(said, hop, self._asked[said.desk], self.package, self.floors)
        if found and found.refusal:
            self._refuse(kinds.REFERRAL, said.desk, said.author, found.desk, found.refusal)
        elif found:
            data = {"from": said.desk, "seat": found.seat, "hop": hop + 1}
            write = self._write if found.desk == said.desk else self._write_row
            write(kinds.REFERRAL, found.desk, said.author, said.text, data)

    def _return(self, said: Entry, asked: Entry) -> None:
        if self.package.manifest.policies.referral.returns and asked.data["from"] != said.desk:
            self._send(kinds.RETURN, said.desk, said.author, asked.data["from"], asked.data["hop"], said.text)

    def _report(self, floor: Floor, topic: str) -> None:
        desk, text = floor.desk.id, f"!propose #{topic} ^1 The {floor.desk.id} desk decided this."
        for to in floor.desk.links:
            self._send(kinds.REPORT, desk, floor.committer(topic), to, self._depth[desk], text, topic=topic)

    def _send(self, kind: str, desk: str, author: str, to: str, hop: int, text: str, **data: str) -> None:
        refusal = referrals.crossing_refusal(self.package, hop) or ("desk_closed" if self.floors[to].ending else None)
        if refusal:
            self._refuse(kind, desk, author, to, refusal)
        else:
            self._write_row(kind, to, author, text, {"from": desk, "hop": hop + 1, **data})

    def _refuse(self, what: str, desk: str, author: str, to: str, reason: str) -> None:
        self._write(kinds.REFUSAL, desk, author, data={"what": what, "to": to, "reason": reason})

    # The journal

    def _unended(self, desk: str | None) -> list[str]:
        desks = [name for name, floor in self.floors.items() if desk in (None, name) and floor.ending is None]
        if not desks:
            raise NotWanted
        return desks

    def _write(
        self, kind: str, desk: str = "", author: str = "", text: str = "", data: Mapping[str, Any] | None = None
    ) -> Entry:
        return self._apply(Entry(len(self.journal) + 1, kind, desk, 0, author, text, (), data or {}))

    def _write_row(
        self,
        kind: str,
        desk: str,
        author: str,
        text: str,
        data: Mapping[str, Any] | None = None,
        audience: Sequence[str] = (),
    ) -> Entry:
        seq, row = len(self.journal) + 1, len(self.floors[desk].rows) + 1
        return self._apply(Entry(seq, kind, desk, row, author, text, tuple(audience), data or {}))

    def _apply(self, entry: Entry) -> Entry:
        self.journal.append(entry)
        desk, data = entry.desk, entry.data
        if entry.row:
            for floor in [self.floors[desk]] if desk else self.floors.values():
                floor.add(entry)
        match entry.kind:
            case kinds.ROUND:
                self.rounds, floor = data["round"], self.floors[desk]
                shared = (data["blind"], data["phase"], data["topic"], len(floor.rows))
                floor.begin([Turn(self.rounds, desk, seat, *shared) for seat in data["seats"]])
                if "referral" in data:
                    self._answering[desk] = self._referrals[data["referral"]]
            case kinds.TURN:
                self.turns += 1
                if asked := self._answering.pop(desk, None):
                    del self._referrals[asked.seq]
            case kinds.CHECK:
                self.checks[data["topic"]] = data["passed"] and self.checks.get(data["topic"], True)
            case kinds.REQUEST:
                self._requests[entry.seq] = entry
            case kinds.RESULT:
                del self._requests[data["request"]]
            case kinds.REFERRAL:
                self._referrals[entry.seq] = entry
                self._asked[data["from"]] += 1
                self.floors[data["from"]].spent += 1
            case kinds.REPORT:
                self._depth[desk] = max(self._depth[desk], data["hop"])
            case kinds.DESK_END:
                self.floors[desk].ending, self.floors[desk].waiting = Ending(**data), {}
                self._referrals = {seq: each for seq, each in self._referrals.items() if each.desk != desk}
            case kinds.END:
                self.ending, self._requests = Ending(**data), {}
        return entry
