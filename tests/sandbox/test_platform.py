"""The guest's built-ins print what Chromium prints, or throw.

`platform_cases.json` maps expressions to their values in Chromium 156, with the locale en-US and the time zone UTC.
"""

import json
import re
from pathlib import Path

import pytest

from tests.sandbox.guest import GuestError, evaluate

CASES = json.loads(Path(__file__).with_name("platform_cases.json").read_text(encoding="utf-8"))


def with_date(expression: str) -> str:
    return f'((date) => {expression})(new Date("2030-09-07T09:05:03Z"))'


@pytest.mark.parametrize("topic", CASES)
def test_results_match_chromium(topic):
    expressions = list(CASES[topic])
    values = evaluate(f"[{', '.join(map(with_date, expressions))}]")
    assert dict(zip(expressions, values, strict=True)) == CASES[topic]


@pytest.mark.parametrize(
    ("expression", "advice"),
    [
        ('date.toLocaleDateString("de-DE")', '"en-US", "en-GB"'),
        ('date.toLocaleString("en", {timeZone: "Asia/Tokyo"})', 'Leave it out or use "UTC"'),
        ('date.toLocaleString("en", {timeZoneName: "short"})', "Use only weekday, year"),
        ('date.toLocaleString("en", {timeStyle: "long"})', '"medium", "short"'),
        ('date.toLocaleDateString("en", {year: "numeric", day: "numeric"})', "neighbouring fields"),
        ('date.toLocaleDateString("sv-SE", {month: "long"})', 'Use "en-US"'),
        ("Intl.DateTimeFormat().resolvedOptions()", "Use format()"),
        ("Intl.DateTimeFormat().format(NaN)", "Pass a valid Date"),
        ('(1).toLocaleString("en-IN")', '"en-US"'),
        ('(1).toLocaleString("en", {style: "unit"})', '"decimal", "percent", "currency"'),
        ('(1).toLocaleString("en", {style: "currency", currency: "KWD"})', '"USD", "EUR"'),
        ('(1).toLocaleString("zh-CN", {notation: "compact"})', 'Use "en-US"'),
        ('"a".localeCompare("b", "sv-SE")', "leave it undefined"),
        ('"i".toLocaleUpperCase("tr")', "leave it undefined"),
        ('new Intl.RelativeTimeFormat("en", {style: "short"})', 'use "long"'),
    ],
)
def test_what_is_not_reproduced_throws_with_advice(expression, advice):
    caught = f"{{ try {{ return {expression}; }} catch (error) {{ return String(error); }} }}"
    message = evaluate(with_date(caught))
    assert message.startswith("RangeError: ")
    assert advice in message


@pytest.mark.parametrize("value", ["{run() {}}", "[Symbol()]", "new WeakMap()"])
def test_only_data_can_be_cloned(value):
    with pytest.raises(GuestError, match="could not be cloned"):
        evaluate(f"structuredClone({value})")


@pytest.mark.parametrize(
    "name",
    ['"item " + n', "String.fromCharCode(0x4e00 + n)", "String.fromCharCode(0x430 + n % 32, 0x430 + (n >> 5))"],
    ids=["numbered", "Chinese", "Cyrillic"],
)
def test_a_thousand_names_sort_within_the_instruction_limit(name):
    names = f"Array.from({{length: 1000}}, (_, i) => i * 7919 % 1000).map((n) => {name})"
    assert evaluate(f'{names}.sort(Intl.Collator("en", {{numeric: true}}).compare).length') == 1000


def test_console_accepts_anything():
    calls = "[console.log(Symbol(), 1n), console.table(), console.assert(false), console.error(new Error())]"
    assert evaluate(f"{calls}.every((result) => result === undefined)") is True


def test_random_uuids_are_version_4_and_differ():
    first, second = evaluate("[crypto.randomUUID(), crypto.randomUUID()]")
    assert re.fullmatch(r"[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}", first)
    assert first != second


def test_timers_and_the_network_are_absent():
    assert evaluate("[typeof setTimeout, typeof setInterval, typeof fetch, typeof require]") == ["undefined"] * 4


def test_everything_that_bees_share_is_frozen():
    shared = """[
        Intl, Intl.NumberFormat, Object.getPrototypeOf(Intl.Collator()), console, console.log, crypto,
        structuredClone, Date, Date.parse, Date.prototype.setDate, Date.prototype.toLocaleString.prototype,
    ]"""
    assert all(evaluate(f"{shared}.map(Object.isFrozen)"))
