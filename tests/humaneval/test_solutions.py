"""HumanEvalPack's solutions, as Bees: the tests pass every correct one and fail every buggy one."""

import pytest

from apps.formats.app import App
from apps.gate.stages import check_format
from tests.gate.written import check_tests_of
from tests.humaneval.domains import DOMAINS
from tests.humaneval.tasks import examples, library, load_tasks

# Correct solutions that no Bee could be, and why. Strict mode forbids none.
FORBIDDEN = {162: "require is not defined"}
WITHOUT_VISIBLE_TESTS = [38, 50, 84, 160]
BUGS_THAT_VISIBLE_TESTS_MISS = [64, 92, 108, 136, 138]
RUNNABLE = [number for number in DOMAINS if number not in FORBIDDEN]


def passes(task, solution, tests):
    return check_tests_of(App.parse(library(task, solution, tests)), task.bee).passed


def test_every_task_has_a_domain():
    assert load_tasks().keys() == DOMAINS.keys()


@pytest.mark.parametrize("number", RUNNABLE)
def test_the_correct_solution_passes(number):
    task = load_tasks()[number]
    assert task.trial("canonical", "test").assertions
    assert task.trial("canonical", "test").passed
    assert task.trial("canonical", "example_test").passed
    assert check_format(App.parse(library(task))) == []
    assert passes(task, "canonical", "all")


@pytest.mark.parametrize("number", RUNNABLE)
def test_the_buggy_solution_fails(number):
    task = load_tasks()[number]
    # A Bee's tests compare exactly, so this shows that the bug, and not a rounding error, is what fails them.
    assert not task.trial("buggy", "test").passed
    assert not passes(task, "buggy", "all")


@pytest.mark.parametrize(("number", "reason"), FORBIDDEN.items())
def test_a_forbidden_solution_crashes_for_its_stated_reason(number, reason):
    assert reason in load_tasks()[number].trial("canonical", "test").crash


def test_visible_tests_alone_let_some_bugs_through():
    shown = [load_tasks()[number] for number in RUNNABLE if examples(load_tasks()[number], "visible")]
    assert sorted(set(RUNNABLE) - {task.number for task in shown}) == WITHOUT_VISIBLE_TESTS
    assert [task.number for task in shown if passes(task, "buggy", "visible")] == BUGS_THAT_VISIBLE_TESTS_MISS
