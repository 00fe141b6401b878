"""A pytest plugin for mutmut's runs. It bounds the tests that a mutant faces, and holds the control."""

import math
import os
import resource
import time
from itertools import accumulate
from pathlib import Path

import pytest
from hypothesis import HealthCheck, Phase, is_hypothesis_test, settings
from mutmut.mutation.trampoline import get_mutant_under_test
from mutmut.state import state

import apps

EXAMPLES = 20
_SETUP_SECONDS = 20
_SKIPPED = 34
"""The exit code by which mutmut knows a mutant that was not fully tried."""
_CUT_SHORT = pytest.StashKey[bool]()


def inert():
    """Every test calls this and none can notice a change to it, so its mutant must survive."""
    return True


def _on_a_mutant():
    return "__mutmut_" in get_mutant_under_test()


def _usual_seconds(item):
    return state().duration_by_test[item.nodeid]


def _allow(seconds):
    """Counted in processor time and for each test, so that a loop ends early and a busy machine kills nothing."""
    hard = resource.getrlimit(resource.RLIMIT_CPU)[1]
    resource.setrlimit(resource.RLIMIT_CPU, (min(math.ceil(time.process_time() + seconds), hard), hard))


def pytest_sessionstart(session):
    assert Path(apps.__file__).is_relative_to(session.config.rootpath), "The tests would run on unmutated code."


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(session, items):
    if not _on_a_mutant():
        return
    budget, is_control = float(os.environ.get("WAGGLE_MUTANT_SECONDS", "inf")), __name__ in get_mutant_under_test()
    items.sort(key=_usual_seconds)
    costs = [_usual_seconds(item) for item in items]
    # The control faces every test that any mutant could.
    fitting = sum(cost <= budget for cost in (costs if is_control else accumulate(costs)))
    session.stash[_CUT_SHORT] = fitting < len(items) and not is_control
    del items[fitting:]


def pytest_sessionfinish(session, exitstatus):
    if session.stash.get(_CUT_SHORT, False) and exitstatus in (pytest.ExitCode.OK, pytest.ExitCode.NO_TESTS_COLLECTED):
        session.exitstatus = _SKIPPED


def pytest_runtest_logstart():
    if _on_a_mutant():
        _allow(_SETUP_SECONDS)


def pytest_runtest_call(item):
    inert()
    if _on_a_mutant():
        _allow(3 + 4 * _usual_seconds(item))
    if is_hypothesis_test(item.function):
        # A profile would not do: a test's own `@settings` outranks it.
        item.function._hypothesis_internal_use_settings = settings(
            max_examples=EXAMPLES,
            phases=[Phase.explicit, Phase.generate],
            derandomize=True,
            deadline=None,
            suppress_health_check=list(HealthCheck),
        )
