"""A run of a team: a fold over a council's journal, which is driven as `Council` is.

    cast → the experts, in rounds → merge → check → delivered
                                      ↑       ↓ unmet: once by itself, and then only if a person sends it back

- State changes only in `_apply`, and only from an entry. `say` and `intervene` write nothing when they raise.
- A round begins when no turn or request is open, so a card never depends on which expert answered first.
- An expert is called again while it is unfinished or has something pressing to read, within its allowance of turns.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

from apps.deliberation import journal as kinds
from apps.deliberation.council import MOST_TEXT, NotWanted
from apps.deliberation.journal import Ending, Entry, Step, Turn
from apps.deliberation.teams import relay
from apps.deliberation.teams.answers import Refused
from apps.deliberation.teams.casting import CASTER, CHECKER, EDITOR, RELAY, Cast, Expert, adjusted, read_cast
from apps.deliberation.teams.relay import Message
from apps.deliberation.teams.reports import read_report
from apps.deliberation.teams.shelf import WEB_SEARCH, Shelved, Tool
from apps.deliberation.teams.verdicts import Verdict, read_document, read_verdicts
from apps.wording import english

TOOL, APPROVAL = "tool", "approval"
"""What a request wants."""
POLICY = DESK = "team"
"""The journal's first entry has this policy, and every later one this desk."""

# A turn's phase. Its entry has `phase`, and in `work`: progress; in `cast`: cast; in `check`: verdicts.
CAST, WORK, MERGE, CHECK = "cast", "work", "merge", "check"

# Further kinds of entry.
MESSAGE = "relay"  # Its row is its number on cards. data: type, to, cites, trigger, importance
INTERVENTION = "intervention"  # data: action, seats, changes
MISREAD = "misread"  # An answer that was refused, with the cause and cure as its text. data: round, answer

ACTIONS = ("pause", "resume", "inform", "adjust", "restart", "cancel")
PLANNED_TURNS, MOST_TURNS = 2, 3
"""For each expert. A person's intervention adds one."""
LONGEST_WORDS = 2000
_OWN_REVISIONS = 1
_MOST_MISREAD = 16_000


@dataclass
class Member:
    expert: Expert
    work: str = ""
    progress: int = 0
    turns: int = 0
    allowance: int = MOST_TURNS
    read: int = 0
    """The horizon of the last card that it answered."""
    is_paused: bool = False
    is_cancelled: bool = False
    results: list[tuple[Entry, Entry]] = field(default_factory=list)
    """Each call of a tool, with its result."""


class Team:
    def __init__(self, journal: Iterable[Entry]) -> None:
        self.journal: list[Entry] = []
        self.ending: Ending | None = None
        self.rounds = self.turns = 0
        self.cast: Cast | None = None
        self.members: dict[str, Member] = {}
        self.messages: list[Entry] = []
        self.document = ""
        self.verdicts: list[Verdict] = []
        """On the document as it stands."""
        self.is_paused = False
        self._waiting: dict[str, Turn] = {}
        self._requests: dict[int, Entry] = {}
        self._is_merged = self._is_accepted = False
        self._failures = 0
        for entry in journal:
            self._apply(entry)
        self.shelf = {each["name"]: Shelved(**each) for each in self.journal[0].data["skills"]}

    @classmethod
    def open(cls, brief: str, skills: Iterable[Shelved], *, web: bool = False, author: str = "") -> "Team":
        """Without `web`, no Skill that searches is offered, so no seat can be granted it."""
        offered = [each for each in skills if web or all(tool.name != WEB_SEARCH for tool in each.tools)]
        data = {"policy": POLICY, "skills": [each.model_dump() for each in offered]}
        return cls([Entry(1, kinds.QUESTION, author=author, text=brief, data=data)])

    def replay(self, entry: Entry) -> None:
        """Takes the next entry of a stored journal."""
        self._apply(entry)

    # Reading

    @property
    def question(self) -> str:
        return self.journal[0].text

    @property
    def wanted(self) -> Step:
        return Step(tuple(self._waiting.values()), tuple(self._requests.values()), self.ending)

    @property
    def active(self) -> dict[str, Member]:
        return {seat: member for seat, member in self.members.items() if not member.is_cancelled}

    @property
    def criteria(self) -> list[str]:
        """The cast's, those of each expert who is still on the team, and what people have told it."""
        told = [each for each in self.messages if each.data["trigger"] == "inform"]
        return list(
            dict.fromkeys(
                [
                    *(self.cast.criteria if self.cast else ()),
                    *(each for member in self.active.values() for each in member.expert.criteria),
                    *(english("It takes account of this: “%(text)s”", text=each.text) for each in told),
                ]
            )
        )

    def tools(self, seat: str) -> dict[str, Tool]:
        skills = self.members[seat].expert.skills if seat in self.members else ()
        return {tool.name: tool for name in skills for tool in self.shelf[name].tools}

    def inbox(self, seat: str) -> list[Entry]:
        # A person may have the same name as a seat.
        others = (each for each in self.messages if each.author != seat or each.data["type"] == "human_intervention")
        return [each for each in others if seat in (each.data["to"] or [seat])]

    def to_confirm(self, turn: Turn) -> list[Entry]:
        """What people have said to the expert since its last card."""
        unread = (each for each in self.inbox(turn.seat) if self.members[turn.seat].read < each.seq <= turn.horizon)
        return [each for each in unread if each.data["trigger"] in ("inform", "adjust")]

    def misread(self, turn: Turn) -> Entry | None:
        later = reversed(self.journal[turn.horizon :])
        return next((each for each in later if (each.kind, each.author) == (MISREAD, turn.seat)), None)

    def status(self, seat: str) -> str:
        """An expert is `cancelled`, `paused`, `working`, `completed`, `waiting` or `stopped`."""
        member = self.members[seat]
        if member.is_cancelled or member.is_paused:
            return "cancelled" if member.is_cancelled else "paused"
        if seat in self._waiting:
            return "working"
        if self.ending:
            return "completed" if member.progress == 100 else "stopped"
        return "waiting" if self._is_due(seat) else "completed"

    # What a driver appends

    def say(self, turn: Turn, text: str) -> Entry:
        """Takes the model's whole reply. Raises `Refused`, and the turn then stays open."""
        if self._waiting.get(turn.seat) != turn:
            raise NotWanted
        if turn.phase == WORK:
            return self._report(turn, text)
        if turn.phase == CAST:
            cast = read_cast(text, self.shelf)
            return self._turn(turn, "\n".join(f"{e.name}: {e.objective}" for e in cast.experts), cast=cast.model_dump())
        if turn.phase == MERGE:
            return self._turn(turn, read_document(text))
        verdicts = read_verdicts(text, self.criteria, self.document)
        met = sum(each["met"] for each in verdicts)
        summary = english("Success criteria met: %(n)s of %(total)s.", n=met, total=len(verdicts))
        said = self._turn(turn, summary, verdicts=verdicts)
        for each in (each for each in verdicts if not each["met"]):
            self._send(CHECKER, Message("correction", f"{each['criterion']} → {each['reason']}", (EDITOR,), (), CHECK))
        return said

    def hear(self, turn: Turn, text: str) -> Entry:
        """As `say`, but a refusal is kept, and the turn's card then carries it. So any door can try again."""
        try:
            return self.say(turn, text)
        except Refused as problem:
            return self._write(MISREAD, turn.seat, str(problem), round=turn.round, answer=text[:_MOST_MISREAD])

    def tell(self, author: str, text: str, desk: str | None = None) -> list[Entry]:
        return [self.intervene(author, "inform", text=text)]

    def intervene(
        self,
        author: str,
        action: str,
        seats: Collection[str] = (),
        text: str = "",
        changes: Mapping[str, Any] | None = None,
    ) -> Entry:
        """On some experts, or with no `seats` on the whole team. Raises `Refused`."""
        if self.ending:
            raise NotWanted
        text, changes = text.strip(), dict(changes or {})
        self._check_intervention(action, seats, text, changes)
        chosen = [seat for seat in self.members if seat in seats]
        entry = self._write(INTERVENTION, author, text, action=action, seats=chosen, changes=changes)
        if text or changes:
            said = [f"New {name}: {'; '.join(new) if isinstance(new, list) else new}" for name, new in changes.items()]
            words = "\n".join(filter(None, [*said, text]))
            self._send(author, Message("human_intervention", words, tuple(chosen), (), action))
        if action == "cancel" and not self.active:
            self.stop(text or english("A person cancelled it."))
        return entry

    def resolve(self, request: int, author: str, text: str = "", **data: Any) -> Entry:
        """A tool's result, or with `approved`, whether a person takes the document though it fails its check."""
        if not (asked := self._requests.get(request)):
            raise NotWanted
        result = self._write(kinds.RESULT, author, text[:MOST_TEXT], **data, request=request)
        if asked.data["want"] == APPROVAL and text and not data.get("approved"):
            self._send(author, Message("human_intervention", result.text, (EDITOR,), (), "return"))
        return result

    def note(self, kind: str, desk: str = "", author: str = "", text: str = "", **data: Any) -> Entry:
        return self._apply(Entry(len(self.journal) + 1, kind, desk, 0, author, text, (), data))

    def stop(self, reason: str, *, exhausted: bool = False) -> Ending:
        return self.ending or self._end(Ending("exhausted" if exhausted else "stopped", reason=reason))

    # The step

    def step(self) -> Step:
        if self._is_accepted and not self.ending:
            self._end(Ending("converged", basis="accepted", unverified=True))
        if not (self.ending or self.is_paused or self._waiting or self._requests):
            self._move()
        return self.wanted

    def _move(self) -> None:
        due = [seat for seat in self.active if self._is_due(seat)]
        if self.cast is None:
            self._begin(CAST, [CASTER])
        elif ready := [seat for seat in due if not self.members[seat].is_paused]:
            progress = {seat: member.progress for seat, member in self.active.items() if member.turns}
            if behind := tuple(seat for seat in relay.lagging(progress) if seat in ready):
                text = english("Others are well ahead of you. Fit your work to theirs, and say what holds you up.")
                self._send(RELAY, Message("alignment", text, behind, (), "drift"))
            self._begin(WORK, ready)
        elif any(member.is_paused for member in self.active.values()):
            return
        elif not any(member.work for member in self.active.values()):
            self.stop(english("The experts used all their turns, and wrote nothing."), exhausted=True)
        elif not self._is_merged:
            self._begin(MERGE, [EDITOR])
        elif not self.verdicts:
            self._begin(CHECK, [CHECKER])
        elif unmet := [each["criterion"] for each in self.verdicts if not each["met"]]:
            text = english("It still fails these criteria. Allow it as it is, or refuse it to have it revised.")
            self._write(kinds.REQUEST, CHECKER, "\n".join([text, *unmet])[:MOST_TEXT], want=APPROVAL)
        else:
            self._end(Ending("converged", basis="criteria"))

    def _is_due(self, seat: str) -> bool:
        member = self.members[seat]
        if member.turns >= member.allowance:
            return False
        # Were every finding to call everyone back, a talkative team would always use all its turns.
        least = relay.PRESSING if member.turns < PLANNED_TURNS else relay.IMPORTANCE["correction"]
        return (
            member.progress < 100
            or any(result.seq > member.read for _call, result in member.results)
            or any(each.seq > member.read and each.data["importance"] >= least for each in self.inbox(seat))
        )

    def _begin(self, phase: str, seats: Sequence[str]) -> None:
        self._write(kinds.ROUND, round=self.rounds + 1, seats=list(seats), blind=False, phase=phase, topic="")

    def _end(self, ending: Ending) -> Ending:
        self.note(kinds.END, **asdict(ending))
        return ending

    # An expert's turn

    def _report(self, turn: Turn, text: str) -> Entry:
        seat, member = turn.seat, self.members[turn.seat]
        others = [each.expert for each in self.active.values() if each is not member]
        report, earlier, before = read_report(text, others, member.work), member.work, member.progress
        confirms = any(each.type == "confirmation" for each in report.messages)
        cited = {row for each in report.messages for row in each.cites}
        if not confirms and (passed_over := [each.row for each in self.to_confirm(turn) if each.row not in cited]):
            problem = english(
                "The answer passes over a person's message. Act on it, add a line “!confirmation ^%(n)s” that says "
                "what you changed, and send the whole answer again.",
                n=passed_over[0],
            )
            raise Refused(problem)
        progress = max(before, 50) if report.progress is None else report.progress
        progress = min(progress, 99) if report.calls else progress
        said = self._turn(turn, report.work, progress=progress)
        seen = {each.row for each in self.messages if each.seq <= turn.horizon}
        for message in report.messages:
            self._send(seat, message._replace(cites=tuple(row for row in message.cites if row in seen)))
        for message in relay.triggered(report.work, earlier, report.messages, member.expert, others):
            self._send(seat, message)
        if relay.milestone(before, progress):
            self._send(seat, Message("checkpoint", english("Progress: %(n)s of 100.", n=progress), trigger="progress"))
        if before < progress == 100:
            self._send(seat, Message("completion", "; ".join(member.expert.deliverables), trigger="done"))
        for name, given in report.calls:
            call = self._write(kinds.REQUEST, seat, want=TOOL, tool=name, input=given)
            if name not in self.tools(seat):
                self.resolve(call.seq, RELAY, english("This seat is not granted that tool. Work without it."), ok=False)
        return said

    # A person's

    def _check_intervention(self, action: str, seats: Collection[str], text: str, changes: dict[str, Any]) -> None:
        if action not in ACTIONS:
            raise Refused(english("Choose one of these: %(names)s.", names=", ".join(ACTIONS)))
        if len(text) > LONGEST_WORDS:
            raise Refused(english("The message is over %(n)s characters. Shorten it.", n=LONGEST_WORDS))
        if action == "inform" and not text:
            raise Refused(english("Write what the experts should know."))
        if changes and action != "adjust":
            raise Refused(english("Only adjusting changes what an expert is to do. Adjust, or empty those fields."))
        if not set(seats) <= self.members.keys():
            raise Refused(english("The team has no such expert. Choose from those who are listed."))
        if action in ("adjust", "restart") and not self.members:
            raise Refused(english("The experts have not been cast yet. Answer the first card, and try again."))
        if action != "restart" and not set(seats) <= self.active.keys():
            raise Refused(english("That expert was cancelled. Restart it to bring it back."))
        members = [self.members[seat] for seat in seats or self.active]
        if action == "resume" and not (any(each.is_paused for each in members) or (self.is_paused and not seats)):
            raise Refused(english("Nothing there is paused, so there is nothing to resume."))
        for member in members if action == "adjust" else ():
            adjusted(member.expert, changes)

    def _apply_intervention(self, action: str, seats: list[str], changes: dict[str, Any]) -> None:
        if action == "resume" or (action == "pause" and not seats):
            self.is_paused = action == "pause"
        for seat in seats or list(self.active):
            member = self.members[seat]
            match action:
                case "pause" | "resume":
                    member.is_paused = action == "pause"
                case "cancel":
                    member.is_cancelled = True
                case "restart":
                    self.members[seat] = Member(member.expert, is_paused=self.is_paused)
                case "inform" | "adjust":
                    member.expert = adjusted(member.expert, changes) if changes else member.expert
                    member.allowance = max(member.allowance, member.turns + 1 + (seat in self._waiting))
            # A card that is out stays good for news, which its expert reads on the next. Anything else outdates it.
            if action not in ("inform", "resume"):
                self._waiting.pop(seat, None)
        if self.is_paused:
            self._waiting = {}
        if action not in ("pause", "resume"):
            self._waiting = {seat: turn for seat, turn in self._waiting.items() if turn.phase == WORK}
            gone = set(seats or self.members) if action in ("restart", "cancel") else set()
            self._requests = {seq: each for seq, each in self._requests.items() if each.author not in {CHECKER, *gone}}
            self._is_merged, self._failures = False, 0

    # The journal

    def _turn(self, turn: Turn, text: str, **data: Any) -> Entry:
        return self._write(kinds.TURN, turn.seat, text, round=turn.round, blind=False, phase=turn.phase, **data)

    def _send(self, author: str, message: Message) -> None:
        data = {
            "type": message.type,
            "to": list(message.to),
            "cites": list(message.cites),
            "trigger": message.trigger,
            "importance": relay.IMPORTANCE[message.type],
        }
        self._apply(Entry(len(self.journal) + 1, MESSAGE, DESK, len(self.messages) + 1, author, message.text, (), data))

    def _write(self, kind: str, author: str = "", text: str = "", **data: Any) -> Entry:
        return self.note(kind, DESK, author, text, **data)

    def _apply(self, entry: Entry) -> Entry:
        self.journal.append(entry)
        data = entry.data
        if entry.kind == kinds.ROUND:
            self.rounds = data["round"]
            shared = (False, data["phase"], "", entry.seq)
            self._waiting = {seat: Turn(self.rounds, DESK, seat, *shared) for seat in data["seats"]}
        elif entry.kind == kinds.TURN:
            self._apply_turn(self._waiting.pop(entry.author), entry)
        elif entry.kind == MESSAGE:
            self.messages.append(entry)
        elif entry.kind == INTERVENTION:
            self._apply_intervention(data["action"], data["seats"], data["changes"])
        elif entry.kind == kinds.REQUEST:
            self._requests[entry.seq] = entry
        elif entry.kind == kinds.RESULT:
            asked = self._requests.pop(data["request"])
            if asked.data["want"] == TOOL:
                self.members[asked.author].results.append((asked, entry))
            else:
                self._is_accepted = self._is_merged = bool(data.get("approved"))
        elif entry.kind == kinds.END:
            self.ending, self._waiting, self._requests = Ending(**data), {}, {}
        return entry

    def _apply_turn(self, turn: Turn, entry: Entry) -> None:
        self.turns += 1
        if turn.phase == CAST:
            self.cast = Cast(**entry.data["cast"])
            self.members = {expert.id: Member(expert) for expert in self.cast.experts}
        elif turn.phase == WORK:
            member = self.members[turn.seat]
            member.work, member.progress = entry.text or member.work, entry.data["progress"]
            member.turns, member.read = member.turns + 1, turn.horizon
            self._is_merged = False
        elif turn.phase == MERGE:
            self.document, self.verdicts, self._is_merged = entry.text, [], True
        else:
            self.verdicts = entry.data["verdicts"]
            if not all(each["met"] for each in self.verdicts):
                self._failures += 1
                self._is_merged = self._failures > _OWN_REVISIONS
