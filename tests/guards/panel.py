"""Finishes Bees without the pipeline, and has people guard them through the services."""

import json
from functools import cache
from itertools import count

from apps.accounts.models import User
from apps.audit.entries import SITE
from apps.beehub.artifacts import Provenance
from apps.cells.lifecycle import finish, move, reopen
from apps.cells.models import Cell
from apps.cells.parts import adopt
from apps.gate.jobs import run_job
from apps.guards import seats, sweeping, tallies, verdicts
from apps.guards.models import Marking, Result, Seat, Tally
from apps.identity.devices import register_key
from apps.identity.models import Key
from apps.projects.changes import changing, record
from apps.projects.models import Membership
from apps.projects.scope import in_projects
from apps.registry.models import Entry
from apps.signing.keys import SEED_BYTES, PrivateKey
from apps.trust.lots import Lot
from apps.trust.records import NEWCOMER, Record
from apps.trust.sealing import signature_of
from apps.trust.verdicts import Verdict, commitment_of
from tests.nectar.books import person, project_of

SALT, HOST = "5a" * 16, "testserver"
PROVEN = Record(caught=100, upheld=200)
FINE, FLAW = '{"input": {"n": 3}}', '{"input": {"n": 77777}}'
SOUND = "payload.n + 1"
# Every job shows the first, whose tests are chosen to miss it. Next to none shows the second.
WRONG, SLY = "payload.n > 2 ? 0 : payload.n + 1", "payload.n === 77777 ? 0 : payload.n + 1"

_names = count(1)


def files_of(name, code):
    number = {"type": "object", "properties": {"n": {"type": "integer", "minimum": 0, "maximum": 100_000}}}
    answer = {"type": "object", "properties": {"n": {"type": "integer"}}}
    tests = [{"description": f"After {n}", "input": {"n": n}, "output": {"n": n + 1}} for n in (1, 2)]
    values = {
        "honey/NumberHoney.json": {"description": "A number", "schema": number | {"required": ["n"]}},
        "honey/NextHoney.json": {"description": "The next", "schema": answer | {"required": ["n"]}},
        f"bees/{name}/contract.json": {"description": "Adds one", "input": "NumberHoney", "output": "NextHoney"},
        f"bees/{name}/tests.json": {"examples": tests},
    }
    return {path: json.dumps(value) for path, value in values.items()} | {
        f"bees/{name}/properties.js": (
            'export default [{ description: "One more", holds: (input, { output }) => output.n === input.n + 1 }];'
        ),
        f"bees/{name}/bee.js": f"""export default class {name} {{
  async execute({{ payload }}) {{
    return {{ resultHoney: {{ type: "NextHoney", payload: {{ n: {code} }} }},
             reportHoney: {{ type: "ReportHoney", payload: {{ summary: "Added one" }} }} }};
  }}
}}""",
    }


@cache
def _failure(job):
    return run_job(json.loads(job))


def honest(seat):
    """The case that running the job gives."""
    return Verdict.on(_failure(json.dumps(seats.job_of(seat))), SALT).case


def give_record(who, counts, chain=SITE):
    """Through marks, so that the audit still holds. It can give one fault of each kind."""
    marks = ["missed"] * bool(counts.missed) + ["overturned"] * bool(counts.overturned)
    marks += ["caught"] * counts.caught + ["upheld"] * counts.upheld
    Marking.objects.bulk_create(Marking(chain=chain, person=who.pk, mark=mark) for mark in marks)
    tallies.enter_all()


def record_of(who, chain=SITE):
    found = Tally.objects.filter(chain=chain, person=getattr(who, "pk", who)).first()
    return Record(*found.record) if found else NEWCOMER


def guard_of(seat):
    return User.objects.get(id=seat.person)


def key_of(who):
    """It is registered when it is first wanted."""
    key = PrivateKey(who.pk.to_bytes(SEED_BYTES))
    if not Key.objects.filter(id=key.id).exists():
        register_key(who, key.public, name="A device")
    return key


class Bench:
    def __init__(self, clock, *, is_listed=True, project=None):
        self.clock, self.project = clock, project or project_of("ann", is_listed=is_listed)
        self.owner = person("ann")

    def add(self, who, role="member"):
        with in_projects(self.project.id):
            Membership.objects.create(project=self.project, user=who, role=role)
        return who

    def finish(self, code=SOUND, *, name="NextBee", author="bob"):
        with changing(self.project):
            cell = Cell.objects.filter(kind="bee", subject=name).first()
            reopen(cell := cell or Cell(project=self.project, kind="bee", subject=name))
            move(cell, "open")
            adopt(self.project, files_of(name, code), Provenance(person(author), "builder", "a model"))
            finish(cell)
            setting = "public" if self.project.is_listed else "private"
            record(self.project, "cell.checked", cell=cell.label, setting=setting, authors=[person(author).pk])
        sweeping.sweep()
        return self

    def rows(self, model, **filters):
        with in_projects(self.project.id):
            return list(model.objects.filter(**filters).order_by("pk"))

    def entries(self, kind):
        found = Entry.objects.filter(chain=self.project.id, kind=kind).order_by("number")
        return [json.loads(text) for text in found.values_list("body__text", flat=True)]

    @property
    def result(self):
        return self.rows(Result)[-1]

    def someone(self, *, trap=False, replayed=False, record=NEWCOMER):
        """A new person whose lot on the last result is this."""
        result = self.result
        while True:
            who = User.objects.create(username=f"guard{next(_names)}")
            lot = Lot(result.secret, who.pk, 0)
            if (lot.trap(record, result.trap_count) is not None, lot.is_replayed) == (trap, replayed):
                if record != NEWCOMER:
                    give_record(who, record)
                return who

    def is_open_to(self, who, network="127.0.0.1"):
        return seats.open_results(who, network).filter(id=self.result.id).exists()

    def take(self, who=None, network="127.0.0.1", **lot):
        who = who or self.someone(**lot)
        with changing(self.project):
            return seats.take_seat(self.result, who, network)

    def commit(self, seat, case=""):
        guard, sealed = (
            guard_of(seat),
            {"token": seat.token, "commitment": commitment_of(seat.token, Verdict(SALT, case))},
        )
        signature = signature_of(key_of(guard), HOST, project=str(seat.project_id), **sealed)
        return verdicts.commit(by=guard, **sealed, signature=signature, site=HOST)

    def reveal(self, seat, case=""):
        return verdicts.reveal(by=guard_of(seat), token=seat.token, verdict=Verdict(SALT, case)).code

    def say(self, seat, case=""):
        self.commit(seat, case)
        self.clock.skip(seconds=61)
        return self.reveal(seat, case)

    def approve(self, guards, **lot):
        taken = [self.take(**lot) for _each in range(guards)]
        for seat in taken:
            self.commit(seat)
        self.clock.skip(seconds=61)
        for seat in taken:
            self.reveal(seat)
        return taken

    def verify(self):
        """By two proven guards, after a newcomer has caught a trap."""
        self.say(trap := self.take(trap=True), honest(trap))
        self.approve(2, record=PROVEN)
        sweeping.sweep()
        return self

    def mark_of(self, seat):
        return self.rows(Seat, id=seat.id)[0].mark
