"""Text that is kept in English, as a Chinese reader gets it."""

import json
import re

import pytest
from django.utils.translation import override
from hypothesis import given, settings
from hypothesis import strategies as st

from apps.formats.files import of_kinds
from apps.gate.report import report_on
from apps.llm.reader import read_answer
from apps.wording import LOCALE, _, in_english, system_language
from apps.wording.stored import translated, translated_if_ours
from tests.apps import sample
from tests.gate.written import check_as_written
from tests.languages.leaks import english_in

STORED = json.loads((LOCALE / "stored.json").read_bytes())


def test_every_stored_sentence_is_shown_as_if_it_had_been_written_in_chinese(chinese):
    wrong = {}
    for message in (each for each in STORED if each.endswith(".") and len(each) > 20):
        values = {name: 71 + at for at, name in enumerate(re.findall(r"%\((\w+)\)", message))}
        with in_english():
            kept = _(message, **values)
        if translated(kept) != _(message, **values):
            wrong[kept] = translated(kept)
    assert wrong == {}


@pytest.mark.parametrize(
    ("kept", "shown"),
    [
        (
            "No example would notice if, during “Pay”, the step “A” were skipped, or if the step “B” paid no "
            "attention to “x” or “y”.",
            "在“Pay”期间，假如步骤“A”被跳过，或者步骤“B”没有理会“x”或“y”，没有示例能发现。",
        ),
        (
            "A stranger who signs in and has another person's id can use “Edit” to change the “a”, “b” and “c” of "
            "other people's “notes”.",
            "已登录的陌生人只要知道别人的 id 都能通过“Edit”修改别人的“notes”的“a”，“b”和“c”。",
        ),
        (
            "“Milk” fails at step 2: Ann presses “Remove” next to “Tea”. “Tea” is not on the page.",
            "“Milk”在第 2 步失败：Ann 点击“Remove”（在“Tea”旁边）。页面上没有“Tea”。",
        ),
        (
            "Random use found that the page stops working (Ann opens the page; Ann presses “Go”).",
            "随机操作发现：页面不再响应（Ann 打开页面；Ann 点击“Go”）。",
        ),
        ("Given a: 1, b: “x”, it gives c: 2, d: 3.", "给它 a: 1, b: “x”，它给出 c: 2, d: 3。"),
        ("It does not fit TaskHoney: “title” must be a number.", "它不符合 TaskHoney：“title”必须是数字。"),
        (
            "plan.json: This file is missing. Write it.\n  Tests passed: 3.",
            "plan.json: 缺少这个文件。请补写。\n  通过的测试：3 项。",
        ),
    ],
)
def test_messages_within_messages_are_translated_too(chinese, kept, shown):
    assert translated(kept) == shown


def test_a_persons_own_words_are_never_translated(chinese):
    assert translated("No example tries “Sign in to do that.”.") == "没有示例试过“Sign in to do that.”。"
    for words in ("Nobody, not even the owner, reads the page", "Add tea and milk", "100%(n)s %s"):
        assert translated(words) == words


def test_an_apps_own_refusal_is_left_alone_even_if_it_holds_one_of_waggles(chinese):
    assert translated_if_ours("Sign in to do that.") == "请先登录再这样做。"
    assert translated_if_ours(own := "Members only. Sign in to do that.") == own


def test_an_english_reader_gets_the_very_text():
    assert translated(kept := "Anyone at all could do it.") == kept


@settings(max_examples=40, deadline=None, derandomize=True, database=None)
@given(st.lists(st.sampled_from([*STORED, "“", "”", '"', "\0", "\ud800", ". ", ", ", " "]), max_size=25))
def test_any_jumble_of_messages_is_shown_with_its_lines(pieces):
    with override("zh-hans"):
        assert translated("\n".join(["".join(pieces)] * 2)).count("\n") == 1


def test_the_gate_and_the_reader_write_english_for_everyone_and_the_report_is_the_readers(chinese):
    files = sample("tasks")
    files |= {path: text.replace(">Remove<", ">Drop<") for path, text in of_kinds(files, "bee").items()}
    checks = check_as_written(files)
    said = " ".join(check.message for check in checks)
    assert "Nothing suitable is labelled" in said and not re.search("[\u4e00-\u9fff]", said)
    assert read_answer("").problems[0].message.startswith("The answer is empty.")
    report = "\n".join(line for heading, lines in report_on(checks).sections() for line in (heading, *lines))
    assert "没有标签为“Remove”的合适控件" in report
    assert english_in(report) == []


def test_english_on_a_page_is_found_but_not_in_a_card():
    page = '<p>Release 3 is live.<b title="Copy the card">Pause</b> 暂停</p><textarea>Read the plan</textarea>'
    assert english_in(f"{page}<p>It did. The project is deleted.</p>", allowed=["Pause"]) == [
        "Copy the card",
        "Release %(number)s is live.",
        "The project is deleted.",
    ]


@pytest.mark.parametrize(
    ("environment", "language"),
    [
        ({}, "en"),
        ({"LANG": "zh_CN.UTF-8"}, "zh-hans"),
        ({"LANG": "zh_CN.UTF-8", "LC_ALL": "C"}, "en"),
        ({"LANG": "zh_TW.UTF-8"}, "en"),
        ({"LANGUAGE": "fr:zh_SG:en", "LANG": "en_GB"}, "zh-hans"),
        ({"LANGUAGE": "en:zh_CN"}, "en"),
    ],
)
def test_commands_speak_the_systems_language(monkeypatch, environment, language):
    for name in ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"):
        monkeypatch.setenv(name, environment.get(name, ""))
    assert system_language() == language


@pytest.mark.parametrize("joint", [" and ", " cannot be read: "])
def test_a_message_nested_in_itself_without_end_is_shown_and_loses_nothing(chinese, joint):
    text = joint.join("Q" * 1000)[:3900]
    assert translated(text).count("Q") == text.count("Q")
    assert translated_if_ours(sentence := f"{text[:290]}.").count("Q") == sentence.count("Q")


def test_only_the_beginning_of_a_very_long_text_is_worked_on(chinese):
    line = "More examples that fail: 3."
    shown = translated("\n".join([line] * 1000)).split("\n")
    assert shown[0] != line and shown[500:] == [line] * 500
