"""Adding Bees that are right, and wrong in each way that a job can find."""

from apps.gate.jobs import material_of
from tests.gate.sums import ANY_ORDER, AT_LEAST_EACH, SUM, TESTS, library

RULES = [AT_LEAST_EACH.replace("i.numbers.every", "o.error || i.numbers.every"), ANY_ORDER]


def when_long(statement):
    """No test has so many numbers."""
    return f"if (numbers.length > 2) {{ {statement} }} {SUM}"


def material(body=SUM, tests=TESTS, **options):
    """A library must have a test, although its jobs may be given none."""
    return material_of(library(body, tests or TESTS, **options), "SumBee", tests)


RIGHT = {
    "bare": material(),
    "with rules": material(properties=RULES, reference=SUM),
    "chance": material(
        SUM.replace("return {", "return { note: String(Math.random()),"),
        [{"description": "adds", "input": {"numbers": [1, 2]}, "like": {"total": 3}}],
    ),
    "a vary that crashes": material(properties=["{ description: 'x', vary: (i) => i.no.no, relates: () => true }"]),
}
WRONG = {
    "a test": ("test", material(SUM.replace("a + b", "a - b"))),
    "syntax": ("load", material("return {;")),
    "a crash": ("crash", material(when_long("missing();"))),
    "a misfit": ("crash", material(when_long("return { total: 'many' };"))),
    "an unlisted error": ("crash", material(when_long("refuse('other');"))),
    "an endless loop": ("crash", material(when_long("for (;;) {}"))),
    "a property": ("property", material(when_long("return { total: -1 };"), properties=RULES[:1])),
    "a relation": ("property", material(when_long("return { total: numbers[0] };"), properties=[ANY_ORDER])),
}
