"""One project is built in English and another in Chinese. People read their own language, and models the same words."""

import os
import subprocess
import sys

import pytest
from django.conf import settings
from django.utils.translation import override

from apps.cells.models import Answer
from apps.review.models import Inspection
from tests.apps import SAMPLES
from tests.languages.leaks import english_in
from tests.server import ROOT
from tests.swarm.building import ANSWERS, DISPUTE, MISLABELLED_SCREEN, TESTS, UNTRIMMED_BEE, Build

# Each fails in another place: the reader, the format, a statement, a test, and an example.
STUMBLES = [
    ("scout", ANSWERS["scout"] | {"plan.json": '{"name": "Cut off'}),
    ("scout", ANSWERS["scout"] | {"plan.json": {"name": "Tasks"}, "stray.json": {}}),
    ("architect", {"dispute.json": {"why": "No reason"}}),
    ("tester", {TESTS.replace("tests.json", "properties.js"): "export default [];"}),
    ("builder", ANSWERS["builder"] | UNTRIMMED_BEE),
    ("builder", ANSWERS["builder"] | MISLABELLED_SCREEN),
]


def build_in(language):
    build = Build(owner=f"owner-{language}")
    build.client.cookies[settings.LANGUAGE_COOKIE_NAME] = language
    return build


def words_for_models(build, language):
    words = []
    with override(language):
        for role, answer in STUMBLES:
            build.until(role).paste(answer)
            boxes = build.page(build.bee_url).boxes
            words.append((boxes["card"], boxes.get("correction"), build.card.text))
    kept = [each.results for each in build.rows(Inspection)], [each.problems for each in build.rows(Answer)]
    return words, kept


@pytest.mark.slow
def test_cards_corrections_and_verdicts_are_the_same_in_every_language(quick_gate):
    english, chinese = (words_for_models(build_in(language), language) for language in ("en", "zh-hans"))
    assert sum(bool(correction) for _card, correction, _text in english[0]) >= 4
    assert chinese == english


def test_a_correction_that_is_pasted_back_is_recognised(quick_gate):
    build = build_in("zh-hans")
    build.paste(STUMBLES[1][1])
    assert "这是修正意见本身" in build.hand_in(build.page(build.bee_url).boxes["correction"]).text
    assert "回答里没有带名称的文件" in build.hand_in("Hello").text


def test_what_the_gate_stored_is_read_in_either_language(quick_gate):
    build = build_in("en").until("builder")
    for _try in range(3):
        build.paste(ANSWERS["builder"] | UNTRIMMED_BEE)
    assert "but the Bee gives" in build.page(build.admin_url).text
    build.client.cookies[settings.LANGUAGE_COOKIE_NAME] = "zh-hans"
    stuck = build.client.get(build.admin_url).text
    assert "但 Bee 给出了" in stuck and english_in(stuck) == []
    build.press(act="send_back", to="bee")
    build.paste(DISPUTE)
    disputed = build.client.get(build.admin_url).text
    assert "它给出" in disputed and english_in(disputed) == []


@pytest.mark.slow
def test_commands_follow_the_system_and_what_they_remember_does_not(tmp_path):
    def run(language, *words):
        environment = os.environ | {"LANGUAGE": language, "XDG_CACHE_HOME": str(tmp_path), "PYTHONUTF8": "1"}
        line = [sys.executable, "-m", "apps.cli", *words]
        done = subprocess.run(line, cwd=ROOT, env=environment, capture_output=True, encoding="utf-8")
        return done.stdout + done.stderr

    chinese, english = (run(language, "check", SAMPLES / "tasks") for language in ("zh_CN", "en"))
    assert "通过的测试" in chinese and english_in(chinese) == []
    assert "Tests passed" in english and "测试" not in english
    assert "这里没有名叫“zoe”的用户" in run("zh_CN", "password", "zoe", "--data", tmp_path / "data")
