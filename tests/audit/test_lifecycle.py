"""Whatever people do to a project through its real pages and services, its audit holds after every step."""

from contextlib import suppress

import pytest
from django.core.cache import cache
from django.db import transaction
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from apps.accounts.models import User
from apps.nectar import sweeping
from apps.projects.changes import Refused
from apps.registry.sealing import seal_site
from apps.review.approvals import correct_plan
from apps.swarm import verdicts
from apps.swarm.cards import take_card
from apps.teams.members import remove_member
from tests.audit import swarming
from tests.audit.exporting import audit, audit_stored, export
from tests.swarm import building
from tests.swarm.building import ANSWERS, Build

OTHER_ANSWERS = {
    "scout": [{"plan.json": "{"}, ANSWERS["scout"] | building.replanned("Another")],
    "architect": [{"app.json": "{}"}, building.OBJECTION],
    "tester": [{building.TESTS: "[]"}, building.RETURN],
    "builder": [
        ANSWERS["builder"] | building.UNTRIMMED_BEE,
        building.DISPUTE,
        building.RETURN,
        ANSWERS["builder"] | building.MISLABELLED_SCREEN,
        ANSWERS["builder"] | {building.BEE: building.FILES[building.BEE] + "// Again.\n"},
    ],
    "reviewer": [building.ruling(True), building.ruling(False), building.REVIEW_WITH_CASE],
}
REACHED = set()


class Lifecycle(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        cache.clear()
        self.undone = transaction.atomic()
        self.undone.__enter__()
        self.build, self.earlier = Build(), None

    def teardown(self):
        transaction.set_rollback(True)
        self.undone.__exit__(None, None, None)

    @initialize(stage=st.sampled_from(["builder", "live", "reviewer", "scout"]))
    def begin(self, stage):
        self.build.until(stage)

    @precondition(lambda self: self.build.card)
    @rule(is_checked=st.booleans())
    def answer_well(self, is_checked):
        self.build.hand_in(ANSWERS[self.build.card.role])
        if is_checked:
            verdicts.inspect_all()

    @precondition(lambda self: self.build.card)
    @rule(which=st.integers(0, 29), times=st.sampled_from([1, 3]))
    def answer_otherwise(self, which, times):
        answers = OTHER_ANSWERS[self.build.card.role]
        for _time in range(times):
            self.build.hand_in(answers[which % len(answers)])
            verdicts.inspect_all()

    @precondition(lambda self: self.build.card and self.build.card.role == "builder")
    @rule()
    def fail_and_dispute(self):
        for answer in (ANSWERS["builder"] | building.UNTRIMMED_BEE, building.DISPUTE):
            self.build.hand_in(answer)
            verdicts.inspect_all()

    @rule()
    def run_the_gate(self):
        verdicts.inspect_all()

    @rule(which=st.integers(0, 59))
    def decide(self, which):
        """Any button that Beekeeping shows: approve, ask for a change, withdraw, rule, send back, publish, undo."""
        presses = [each for each in self.build.page(self.build.admin_url).presses if "act" in each]
        if presses:
            words = dict.fromkeys(["words", "advice", "reason"], "Make it blue.")
            self.build.client.post(self.build.admin_url, presses[which % len(presses)] | words)

    @rule(is_removed=st.booleans())
    def lease(self, is_removed):
        project, owner = self.build.project, self.build.owner
        self.build.add(name := f"helper{User.objects.count()}")
        helper = User.objects.get(username=name)
        if card := self.build.card:
            with suppress(Refused):
                take_card(card=card, by=helper)
        if is_removed:
            remove_member(project=project, by=owner, person=helper.pk)

    @precondition(lambda self: self.build.next in ("publish", "live"))
    @rule()
    def ask_for_a_change(self):
        correct_plan(project=self.build.project, by=self.build.owner, words="Make it blue.")

    @rule()
    def sweep(self):
        sweeping.sweep()
        seal_site()

    @invariant()
    def the_audit_holds(self):
        assert audit_stored(since=self.earlier).findings == []
        content = export(self.build.project)
        assert audit(content, since=self.earlier).findings == []
        self.earlier = content
        REACHED.update(cell.status for cell in self.build.rows(building.Cell))


def run(machine, examples, steps, **more):
    chosen = {"deadline": None, "derandomize": True, "database": None, "suppress_health_check": list(HealthCheck)}
    run_state_machine_as_test(
        machine, settings=settings(max_examples=examples, stateful_step_count=steps, **chosen, **more)
    )


@pytest.mark.slow
def test_the_audit_holds_after_every_step(quick_gate):
    run(Lifecycle, 8, 12)
    assert {"open", "checking", "disputed", "done"} <= REACHED


@pytest.mark.slow
def test_the_rules_hold_whatever_a_swarm_of_strangers_does(quick_gate):
    swarming.REACHED.clear()
    run(swarming.Swarm, 8, 40, phases=[Phase.generate])
    assert {"work.drawn", "answer.submitted", "verdict.sealed", "seats.opened", "verified"} <= swarming.REACHED.keys()


TO_EVERY_END = [
    ("begin", 3),
    ("ask_for_work", 0, [1], ["builder"]),
    ("arbitrate", 0, False, True),
    *[("everyone_works", "sly")] * 3,
    ("arbitrate", 0, True, True),
    ("report", 2, 0, swarming.FLAW, True),
    *[("everyone_works", "well")] * 2,
    ("everyone_guards", {4: "lying", 5: "lying", 6: "lying"}),
    ("everyone_guards", {4: "lazy", 5: "lazy", 6: "lazy"}),
    ("wait", 6),
    *[("guard", who, "honest", True) for who in (4, 5, 6)],
    ("wait", 61),
    *[("everyone_guards", {})] * 3,
    *[("arbitrate", 0, True, True)] * 3,
]


@pytest.mark.slow
def test_the_swarms_steps_can_reach_every_end(quick_gate):
    """Which of them a random run comes to changes with any change to the draws."""
    swarming.REACHED.clear()
    machine = swarming.Swarm()
    try:
        for step, *given in TO_EVERY_END:
            getattr(machine, step)(*given)
            for each in machine.invariants:
                each.function(machine)
    finally:
        machine.teardown()
    marks = {"caught", "upheld", "missed", "overturned", "silent"}
    standings = {"verified", "refuted", "arbitrated", "returned"}
    assert (marks | standings | {"lease.expired", "guard", "trap"}) - swarming.REACHED.keys() == set()
