import pytest

from tests.capabilities.playground import CONFIG, playground
from tests.gate.test_examples import ann, bob
from tests.gate.written import check_as_written


def failures(*steps, **parts):
    return " ".join(check.message for check in check_as_written(playground(*steps, **parts)) if not check.passed)


@pytest.mark.parametrize(
    ("steps", "text"),
    [
        ([ann(key="ArrowLeft")], "Last: left"),
        ([ann(holdsKey="W")], "Last: down"),
        ([ann(holdsKey="w"), ann(releasesKey="w")], "Last: up"),
        ([ann(fill="Name", with_="A"), ann(key="ArrowLeft")], "Last: nothing"),
        ([ann(swipes="right")], "Last: swipe"),
        ([ann(taps="Field", at="30% 80%")], "At 3 8"),
        ([ann(drag="Card", onto="Bin")], "Last: drop"),
        ([ann(sees="Win"), {"wait": 500}, ann(key="Space"), {"wait": 299}], "Ticks: 2"),
    ],
    ids=["key", "hold", "release", "typing", "swipe", "tap", "drag", "ticks"],
)
def test_an_example_plays(steps, text):
    assert failures(*steps, ann(sees=text)) == ""


def test_a_tone_is_heard_once():
    assert "No tone" in failures(ann(hearsNoTone=True), ann(press="Win"), ann(hearsTone=True), ann(hearsTone=True))


def test_each_browser_keeps_only_the_listed_fields():
    after = [ann(sees="Best: gold"), ann(sees="Last: nothing"), bob(sees="Best: none")]
    assert failures(ann(key="ArrowLeft"), ann(press="Win"), ann(reloads=True), *after) == ""


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        ({"tick": {"every": 100, "while": {"running": "yes"}}}, "while.running"),
        ({"tick": {"every": 5}}, "16"),
        ({"keep": ["worst"]}, "worst"),
    ],
)
def test_a_wrong_setting_is_named(config, cause):
    assert cause in failures(config=CONFIG | config)


@pytest.mark.parametrize(
    "parts",
    [
        {"config": {"tick": CONFIG["tick"]}},
        {"config": {"keep": ["best"]}, "dances": {}, "view": "Hello"},
        {"config": {}, "dances": {}},
        {"config": {}, "dances": {}, "view": "<p drag=${{ id: 1 }}>Card</p>"},
    ],
    ids=["tick", "keep", "keys", "drag"],
)
def test_each_part_needs_its_permission(parts):
    assert "needs the permission" in failures(permissions=[], **parts)
