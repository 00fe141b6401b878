"""A state machine in which strangers build and guard four public libraries, and their owner steers the first.

It keeps its own account of who was shown and who wrote what, and holds the services to that.
"""

import json
import random
from collections import Counter, defaultdict
from contextlib import ExitStack, suppress
from datetime import timedelta
from unittest.mock import patch

from django.core.cache import cache
from django.db import transaction
from django.db.models import Sum
from django.http import Http404
from django.utils import timezone
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule

from apps.accounts.models import User
from apps.cells.allowance import leeway_of
from apps.cells.models import Answer, Card, Cell
from apps.dispatch.claims import ALL, claim
from apps.dispatch.lapses import expire_leases
from apps.draws import steering
from apps.goals.models import Feature
from apps.goals.publishing import publish_library
from apps.governance.decisions import turn_of
from apps.guards import counterexamples, gate, rulings, seats
from apps.guards import sweeping as guards
from apps.guards.models import Result, Seat
from apps.nectar.access import site_books
from apps.nectar.models import Posting, Transaction
from apps.projects.changes import Refused
from apps.projects.models import Project
from apps.projects.scope import across_projects
from apps.registry.models import Entry
from apps.registry.sealing import seal_site
from apps.swarm import verdicts
from apps.swarm.answers import submit_answer
from apps.swarm.cards import give_back, take_card
from apps.swarm.founding import launch_library
from apps.swarm.progress import Progress
from apps.teams.members import remove_member
from tests.audit.exporting import audit_stored
from tests.goals.growing import REVIEW, TYPES, Tree, call, code, contract, each, part, split, suite, texts
from tests.guards.panel import FINE, Bench, honest
from tests.nectar.books import person, sweep
from tests.swarm.building import gate_in_process, reply

VOLUNTEERS = 7
WHO, WHICH = st.integers(0, VOLUNTEERS - 1), st.integers(0, 59)
FLAW = json.dumps({"input": {"n": 513}})
REACHED = Counter()
"""The kinds of entry, the marks and the standings that any run has come to."""


def rows(model, **filters):
    with across_projects():
        return list(model.objects.filter(**filters).order_by("id"))


def one_of(things, which):
    return [things[which % len(things)]] if things else []


def numbers_in(cell):
    """Of the Bees that a split, a design or a review is about."""
    features = rows(Feature, project=cell.project_id, path=cell.feature)
    return sorted(int(json.loads(text)["bee"][3:-3]) for feature in features for text in feature.examples.values())


def answer_to(cell, how):
    if cell.kind in ("tests", "bee"):
        k = int(cell.subject[3:-3])
        # The sly one is wrong only on 513, which none of its constants gives away.
        results = {"wrong": "payload.n", "sly": f'Number(String(payload.n).replace(/[5][1][3]/, "-99")) + {k}'}
        return (
            code(k, results.get(how))
            if cell.kind == "bee"
            else dict.fromkeys(suite(k), "[]")
            if how == "wrong"
            else suite(k)
        )
    numbers = numbers_in(cell)
    if cell.kind == "split":
        halves = [numbers[:1], numbers[1:]] if how != "wrong" else [numbers[:1]] * 2
        parts = [part(f"From {half[0]}", *(f"add-{k}" for k in half), small=len(half) == 1) for half in halves if half]
        return split(*parts) if len(numbers) > 1 else split()
    return TYPES | each(contract, numbers) if cell.kind == "design" else REVIEW


class Swarm(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        cache.clear()
        self.now, chance, self.undo = timezone.now(), random.Random(1), ExitStack()
        # Every id, secret and draw follows from these, so that a failure can be repeated.
        fakes = {"os.urandom": chance.randbytes, "random._urandom": chance.randbytes}
        for name, fake in (fakes | {"django.utils.timezone.now": lambda: self.now}).items():
            self.undo.enter_context(patch(name, fake))
        self.undo.enter_context(patch.object(gate, "run_gate", gate_in_process))
        self.undo.enter_context(transaction.atomic())
        # Their numbers give their networks and their lots, and PostgreSQL never winds its own back.
        names = [*(f"volunteer{number}" for number in range(VOLUNTEERS)), "ann"]
        *self.people, _owner = (User.objects.create(id=number, username=name) for number, name in enumerate(names, 1))
        self.cards, self.sealed = {}, defaultdict(list)
        self.roles, self.writers, self.manners = defaultdict(set), {}, {}

    def teardown(self):
        transaction.set_rollback(True)
        self.undo.close()

    @initialize(rounds=st.integers(0, 3))
    def begin(self, rounds):
        features = [
            {"title": "One", "goal": "Adds", "bees": ["Add1Bee"]},
            {"title": "More", "goal": "Adds", "examples": ["add-2", "add-3", "add-4"]},
        ]
        files = texts(TYPES | contract(1) | each(call, [1, 2, 3, 4]))
        given = {"name": "Sums", "goal": "Adds", "by": person("ann"), "is_public": True}
        self.tree = Tree(project=launch_library(files=files, features=features, **given))
        self.project, self.owner = self.tree.project, self.tree.owner
        # With these, there is more on offer than anyone may hold.
        for _other in range(3):
            launch_library(files=texts(TYPES | contract(1) | call(1) | suite(1)), **given)
        Project.objects.update(listing="public")
        self.project.refresh_from_db()
        rulings.set_terms(project=self.project, by=self.owner, one_in=100, floor=2, reason="We are few.")
        self.bench = Bench(self, project=self.project)
        for _round in range(rounds):
            self.everyone_works("sly")

    # Work

    def _in_hand(self, who):
        cells = rows(Cell, worker=who, status="open", held_until__gt=self.now)
        return {cell.project_id for cell in cells} | {
            seat.id for seat in rows(Seat, person=who.pk, state="held", until__gt=self.now)
        }

    def _holders(self):
        return {cell.id: cell.worker_id for cell in rows(Cell, held_until__gt=self.now)}

    def _claim(self, who, project, roles):
        network = f"10.0.0.{who.pk}"
        before, holders, leeway = self._in_hand(who), self._holders(), leeway_of(who.pk, network)
        work = claim(by=who, network=network, project=project, roles=roles)
        if self._in_hand(who) - before:
            assert len(before) < leeway.cap and leeway.resumes <= self.now, "Someone was dealt more than their cap."
            assert not Project.objects.get(id=work.project_id).is_paused, "A paused project dealt work."
        assert holders.items() <= self._holders().items(), "A cell was dealt while someone else held it."
        if isinstance(work, Card):
            self.cards[who, work.project_id] = work
            self._note_shown(who, work)
        elif isinstance(work, Seat):
            (result,) = rows(Result, id=work.result_id)
            assert not result.stands or self.writers.get(result.cell_id) != who.pk, "Someone guards their own Bee."
        else:
            REACHED[work.code] += 1
        return work

    def _note_shown(self, who, card):
        for cell in rows(Cell, id__in=card.bases, kind__in=["tests", "bee", "review"]):
            for bee in [f"Add{k}Bee" for k in numbers_in(cell)] if cell.kind == "review" else [cell.subject]:
                self.roles[who, card.project_id, bee].add(card.role)

    def _cards_of(self, who):
        """The last that they were dealt in each project, even if it is no longer theirs."""
        return [card for (holder, _project), card in self.cards.items() if holder == who]

    def _hand_in(self, who, card, how):
        files = {path: text for cell in rows(Cell, id__in=card.bases) for path, text in answer_to(cell, how).items()}
        holders = self._holders()
        with suppress(Refused, Http404):
            submit_answer(card=card, by=who, text=reply(files))
        assert holders.items() <= self._holders().items(), "An answer took a cell from its holder."

    @rule(
        who=WHO, where=st.sampled_from([[0], [None], [0, 1, 2, 3]]), roles=st.sampled_from([ALL, ALL[:-1], ["guard"]])
    )
    def ask_for_work(self, who, where, roles):
        projects = list(Project.objects.order_by("created", "id").exclude(id=self.project.id))
        for at in where:
            self._claim(self.people[who], None if at is None else [self.project, *projects][at], roles)

    @rule(which=WHICH, how=st.sampled_from(["well", "sly", "wrong"]), is_checked=st.booleans())
    def answer(self, which, how, is_checked):
        for (who, _project), card in one_of(list(self.cards.items())[::-1], which):
            for _try in range(2 if how == "wrong" else 1):
                self._hand_in(who, card, how)
                if is_checked:
                    self.run_the_gate()

    @rule(which=WHICH, is_kept=st.booleans())
    def renew_or_give_back(self, which, is_kept):
        for cell in one_of(rows(Cell, status="open", held_until__gt=self.now), which):
            with suppress(Refused, Http404):
                if is_kept:
                    take_card(card=self.cards[cell.worker, cell.project_id], by=cell.worker)
                else:
                    give_back(project=cell.project, by=cell.worker)

    @rule(how=st.sampled_from(["well", "sly"]))
    def everyone_works(self, how):
        """Single steps would seldom get far."""
        for who in self.people:
            if isinstance(card := self._claim(who, self.project, ALL[:-1]), Card):
                self._hand_in(who, card, how)
                self.run_the_gate()
        for feature in rows(Feature, project=self.project, state="proposed"):
            self.tree.decide("approve_split", feature.path)

    @rule()
    def run_the_gate(self):
        waiting = [answer.id for answer in rows(Answer, status="checking")]
        verdicts.inspect_all()
        for answer in rows(Answer, id__in=waiting, status="accepted"):
            self.writers |= dict.fromkeys(map(int, answer.card.bases), answer.by_id)
        guards.sweep()

    # Guarding

    def _seal(self, seat, manner):
        case = {"lazy": "", "lying": FINE}.get(manner)
        case = honest(seat) if case is None else case
        with suppress(Refused):
            Bench(self, project=seat.project).commit(seat, case)
            self.sealed[seat.person].append((seat, case))
            self.manners[seat.token] = manner

    @rule(who=WHO, manner=st.sampled_from(["honest", "lazy", "lying", "giving up"]), is_silent=st.booleans())
    def guard(self, who, manner, is_silent):
        if isinstance(seat := self._claim(self.people[who], None, ["guard"]), Seat):
            seats.give_up(seat) if manner == "giving up" else self._seal(seat, manner)
            if is_silent:
                self.sealed.pop(seat.person, None)

    @rule()
    def reveal(self):
        for sealed in self.sealed.values():
            sealed[:] = [each for each in sealed if self.bench.reveal(*each) == "sealed"]

    @rule(manners=st.dictionaries(WHO, st.sampled_from(["lazy", "lying"]), max_size=2))
    def everyone_guards(self, manners):
        for number, who in enumerate(self.people):
            if isinstance(seat := self._claim(who, self.project, ["guard"]), Seat):
                self._seal(seat, manners.get(number, "honest"))
        self.wait(1)
        self.reveal()
        guards.sweep()

    @rule(who=WHO, which=WHICH, case=st.sampled_from([FLAW, FINE]), is_checked=st.booleans())
    def report(self, who, which, case, is_checked):
        for result in one_of(rows(Result, is_latest=True), which):
            with suppress(Refused, Http404):
                counterexamples.report(project=result.project, by=self.people[who], result=result.number, case=case)
        if is_checked:
            guards.sweep()

    # The owner

    @rule(which=WHICH, accept=st.booleans(), is_patient=st.booleans())
    def arbitrate(self, which, accept, is_patient):
        self.wait(121 * is_patient)
        for result in one_of(rows(Result, standing="waiting"), which):
            with suppress(Refused):
                rulings.arbitrate(
                    project=result.project, by=self.owner, result=result.number, accept=accept, reason="So."
                )

    @rule(which=WHICH, act=st.sampled_from(["approve_split", "refuse_split", "undo_split"]))
    def decide_on_a_split(self, which, act):
        for feature in one_of(rows(Feature, project=self.project), which):
            self.tree.decide(act, feature.path)

    def _steering(self):
        return {"project": self.project, "by": self.owner, "turn": turn_of(self.project), "reason": "So."}

    @rule(who=WHO)
    def pause_for_a_while(self, who):
        steering.set_paused(paused=True, **self._steering())
        self._claim(self.people[who], self.project, ALL)
        self.answer(0, "well", is_checked=True)
        self.reveal()
        steering.set_paused(paused=False, **self._steering())

    @rule(branch=st.sampled_from("12"), factor=st.integers(1, 3))
    def boost(self, branch, factor):
        with suppress(Refused):
            steering.boost(branch=branch, title="Sums", factor=factor, **self._steering())

    @rule(who=st.integers(0, 1))
    def remove(self, who):
        with suppress(Refused, Http404):
            remove_member(project=self.project, by=self.owner, person=self.people[who].pk)

    @rule()
    def publish(self):
        if release := Progress(self.project).unpublished:
            publish_library(release=release, by=self.owner, approved_hash=release.content_hash)

    # Time

    @rule(minutes=st.sampled_from([1, 6, 31, 61]))
    def wait(self, minutes):
        """Just past each deadline: of a reveal, a seat, a lease and the last call."""
        self.now += timedelta(minutes=minutes)
        expire_leases()
        guards.sweep()
        sweep()
        seal_site()

    # What must hold

    @invariant()
    def the_audit_holds(self):
        assert audit_stored().findings == []
        REACHED.update(Entry.objects.values_list("kind", flat=True).distinct())
        REACHED.update([seat.mark for seat in rows(Seat)] + [result.standing for result in rows(Result)])

    @invariant()
    def the_books_balance(self):
        assert not Posting.objects.values("transaction").annotate(sum=Sum("amount")).exclude(sum=0).exists()
        assert abs(10 * (books := site_books()).commons - 3 * books.shares) < 10
        paid = Transaction.objects.filter(cause="bee").aggregate(all=Sum("amount", default=0))["all"]
        assert paid <= 6000 * len(rows(Cell, kind="bee", id__in=self.writers)), "A Bee paid twice."

    @invariant()
    def pay_shows_no_seat_before_the_registry_does(self):
        for award in Transaction.objects.filter(cause__in=["guard", "trap"]):
            assert Entry.objects.get(chain=award.chain, number=award.number).kind == "seats.opened"
            REACHED[award.cause] += 1

    @invariant()
    def no_honest_guard_or_sound_bee_is_blamed(self):
        assert "honest" not in {self.manners[seat.token] for seat in rows(Seat, mark__in=["missed", "overturned"])}
        assert all("replace(" in result.material["parts"] for result in rows(Result, standing="refuted"))

    @invariant()
    def a_verified_bee_is_unchanged_and_has_the_approvals_that_it_shows(self):
        for result in rows(Result, standing="verified"):
            revealed = [seat for seat in rows(Seat, result=result, trap=None) if seat.salt and not seat.case_hash]
            assert 2 <= result.approvals <= len({seat.person for seat in revealed})
            assert result.one_in >= (100 if result.project_id == self.project.id else 10_000)
            (cell,) = rows(Cell, id=result.cell_id)
            assert cell.finished == result.finished or cell.is_unwatched, "No sweep will void it."

    @invariant()
    def nobody_has_two_roles_on_a_bee(self):
        assert [key for key, roles in self.roles.items() if len(roles) > 1] == []
