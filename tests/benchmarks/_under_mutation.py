"""A pytest plugin for mutmut's runs. It keeps Hypothesis short and repeatable, and holds the control."""

from pathlib import Path

from hypothesis import HealthCheck, Phase, is_hypothesis_test, settings

import apps

EXAMPLES = 20


def inert():
    """Every test calls this and none can notice a change to it, so its mutant must survive."""
    return True


def pytest_sessionstart(session):
    assert Path(apps.__file__).is_relative_to(session.config.rootpath), "The tests would run on unmutated code."


def pytest_runtest_call(item):
    inert()
    if is_hypothesis_test(item.function):
        # A profile would not do: a test's own `@settings` outranks it.
        item.function._hypothesis_internal_use_settings = settings(
            max_examples=EXAMPLES,
            phases=[Phase.explicit, Phase.generate],
            derandomize=True,
            deadline=None,
            suppress_health_check=list(HealthCheck),
        )
