import pytest
from markdown_it import MarkdownIt

from apps.councils.teams.documents import as_html, as_markdown


@pytest.mark.parametrize(
    "text", ["<script>go()</script>", "a <img src=x>", "![a](http://a.test/b)", "![a]\n\n[a]: http://a.test/b"]
)
def test_the_markdown_file_runs_and_fetches_nothing_in_another_program(text):
    shown = MarkdownIt().render(as_markdown(text))
    assert ("<script" in shown, "<img" in shown) == (False, False)


def test_code_and_comparisons_are_left_as_written():
    text = "1 < 2, and `<b>` is bold.\n\n```html\n<p>![</p>\n```\n"
    assert as_markdown(text) == text


def test_a_little_text_cannot_become_a_huge_page():
    assert "<table" in as_html("|a|b|\n|-|-|\n|1|2|")
    padded = "|a" * 200 + "|\n" + "|-" * 200 + "|\n" + "x\n" * 200
    repeated = "[a] " * 200 + "\n\n[a]: http://a.test/" + "b" * 2000
    assert [len(as_html(text)) < 5 * len(text) for text in (padded, repeated)] == [True, True]
