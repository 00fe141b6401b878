"""An owner edits an example's sentences in Chinese, and Waggle reads them back."""

import pytest

from apps.formats.scripts import NotUnderstood, read_script, script_of
from tests.formats.test_scripts import PLAIN, meaning

pytestmark = pytest.mark.usefixtures("chinese")


def test_every_sample_example_is_read_back_from_its_sentences():
    assert all(line.endswith("。") for each in PLAIN for line in script_of(each)[1:])
    assert [meaning(read_script("\n".join(script_of(each)))) for each in PLAIN] == [meaning(each) for each in PLAIN]


@pytest.mark.parametrize(
    ("line", "step"),
    [
        ("2、小明点击「删除」(在“牛奶”旁边)", {"who": "小明", "press": "删除", "near": "牛奶"}),
        ('Bob看不到"牛奶".', {"who": "Bob", "doesNotSee": "牛奶"}),
        ("小红 点击“走”（在小明页面的副本上）。", {"who": "小红", "press": "走", "on": "小明"}),
        ("小明没有收到通知:“好”", {"who": "小明", "isNotNotified": "好"}),
        ("过了1.5小时", {"wait": 5_400_000}),
        ("过了 2 周。", {"wait": 1_209_600_000}),
        ("Ann presses “Add”.", {"who": "Ann", "press": "Add"}),
    ],
)
def test_a_sentence_is_read_as_people_type_it(line, step):
    assert read_script(f"标题\n小明 看到“甲”。\n{line}")["steps"][1:] == [step]


@pytest.mark.parametrize(
    "line", ["小明不会看到“甲”", "小红没看到“甲”", "然后小明看到“甲”", "大家 看到“甲”", "过了两天"]
)
def test_nothing_is_guessed(line):
    with pytest.raises(NotUnderstood, match=line):
        read_script(f"标题\n小明 看到“甲”。\n{line}")
