"""Each person in one app is refused in their own language."""

import pytest

from tests.apps import SAMPLES
from tests.server import Tab


@pytest.mark.slow
def test_waggles_refusals_are_translated_for_each_tab_and_the_apps_own_words_are_not(server):
    slug = server.publish(SAMPLES / "tasks")
    ann, ming = Tab(server, slug), Tab(server, slug, headers={"Accept-Language": "zh-CN,zh;q=0.9"})
    assert ming.do("RemoveTaskHoney", id="none") == "找不到这项内容。它可能已被删除。"
    assert ann.do("RemoveTaskHoney", id="none") == "That could not be found. It may have been removed."
    assert ming.do("TitleHoney", title=5) == "“title”必须是文本。"
    assert ming.do("TitleHoney", title="x" * 70_000) == "内容太大了：上限是 64 KB。"
    assert ming.do("TitleHoney", title=" ") == ann.do("TitleHoney", title=" ") is not None
    assert ming.do("TitleHoney", title="Sign in to do that.") is None
    assert [task["title"] for task in ming.until(lambda: ming.feeds["tasks"])] == ["Sign in to do that."]
