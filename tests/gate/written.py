"""A quick part of the gate, for tests that need an app to run and not to be examined."""

from apps.formats.app import App
from apps.gate.bees.cases import check_tests
from apps.gate.bees.subject import Subject
from apps.gate.examples import Production
from apps.gate.results import Check
from apps.gate.scenarios import check_scenario
from apps.gate.stages import check_format
from apps.wording import in_english


def check_tests_of(app, name):
    return check_tests(Subject(app, name), [*app.all("tests")[name]["examples"], *app.calls_to(name)])


@in_english()
def check_as_written(files):
    """Only the format, and the tests, scenarios and examples that the app comes with."""
    app = App.parse(files)
    return check_format(app) or [
        Check("format", "app", True, "The files fit the format and each other."),
        *(check_tests_of(app, name) for name in app.contracts),
        *(check_scenario(app, name, each) for name in app.dances for each in app.scenarios_of(name)),
        *([] if app.is_library else (played.check for played in Production(app).examples.values())),
    ]
