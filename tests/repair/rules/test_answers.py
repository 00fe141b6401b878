import contextlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from apps.repair.rules.answers import place_in, read_reply
from apps.repair.rules.edits import BadEdit, edited
from apps.repair.rules.layout import reproduction_path
from apps.repair.rules.repair import Refused
from apps.repair.rules.wants import Edit

TEST = 'def test_it():\n    """\n    ```\n    !verdict unsure\n    """\n\n    assert "a\\_b" != 1\n'
PLAIN = f"!verdict no-fault\n!cause It is right.\n!at a/b.py:3-4\n!test\n```python\n{TEST}```\n"


@pytest.mark.parametrize(
    "answer",
    [
        PLAIN,
        f"Sure! Here it is:\n\n````text\n{PLAIN}````\n\nLet me know!",
        f"```\n{PLAIN}```",
        f"<think>\n!verdict fault\n</think>\n{PLAIN}".replace("\n", "\r\n"),
        PLAIN.replace("!verdict no-fault", "**Verdict:** No fault").replace("!at a/b.py:3-4", "- **!at** `a/b.py:3–4`"),
        PLAIN.replace("!verdict no-fault", "### !verdict\nNO_FAULT, surely").replace("!test", "!test t.py\nHere:\n"),
        PLAIN.replace("```python", "python\nCopy code").removesuffix("```\n"),
    ],
    ids=range(7),
)
def test_chats_write_the_same_answer_in_many_ways(answer):
    reply = read_reply(answer)
    assert reply.choice("verdict", ("fault", "no-fault")) == "no-fault"
    assert reply.need("cause") == "It is right."
    assert place_in(reply.all("at")[0].head) == ("a/b.py", 3, 4)
    assert reply.all("test")[0].body == TEST


@pytest.mark.parametrize("answer", [PLAIN[:-9], "````\n!verdict pass", "!edit a\n<<<<<<< SEARCH\nx\n=======\ny", ""])
def test_an_answer_that_was_cut_short_is_refused(answer):
    with pytest.raises(Refused):
        read_reply(answer)


@pytest.mark.parametrize("verdicts", ["!verdict pass | fail", "!verdict pass\n!verdict fail", "!verdict not pass"])
def test_a_verdict_is_never_guessed(verdicts):
    with pytest.raises(Refused):
        read_reply(verdicts).choice("verdict", ("pass", "fail"))


@pytest.mark.parametrize(
    ("text", "place"),
    [
        ("./a/\\_\\_init\\_\\_.py", ("a/__init__.py", 0, 0)),
        ("a.py:7 (the loop)", ("a.py", 7, 7)),
        ("a.py, lines 9-7", ("a.py", 7, 9)),
        ("a.py#L7-L9", ("a.py", 7, 9)),
        ("a.py - the parser", ("a.py", 0, 0)),
    ],
)
def test_places(text, place):
    assert place_in(text) == place


def test_edits_keep_their_code_and_the_files_line_ends():
    block = "<<<<<<< SEARCH\nx = 1\n=======\n!read(x)\n```\n>>>>>>> REPLACE\n"
    (part,) = read_reply(f"!edit `a.js`\n```js\n{block}```\n").parts
    assert edited("a.js", "max = 1\r\nx = 1", part.edits) == "max = 1\r\n!read(x)\r\n```"
    with pytest.raises(BadEdit, match="several places"):
        edited("a", "x\nx\n", [Edit(find="x\n", replace="")])


@pytest.mark.parametrize(
    ("files", "path"),
    [
        (["src/a.py", "src/tests/conftest.py", "src/tests/test_b.py"], "src/tests/test_sums_are_off.py"),
        (["a.py"], "tests/test_sums_are_off.py"),
        (["a.ts", "spec/a.spec.ts"], "spec/sums_are_off.spec.ts"),
        (["pkg/a.go", "b_test.go"], "pkg/sums_are_off_regression_test.go"),
    ],
)
def test_a_reproduction_goes_where_the_repository_keeps_its_tests(files, path):
    assert reproduction_path(dict.fromkeys(files, 1), files[0], "Sums are off, so bills are") == path


@pytest.mark.parametrize(
    ("title", "name"),
    [
        ("LFUCache.__delitem__ leaves empty links behind (report 3)", "lfucache_delitem_leaves_empty_links_behind"),
        ("typedkey lists keyword types in call order but values by name", "typedkey_lists_keyword_types_in_call_order"),
        ("../../.git/hooks; `rm` $HOME -x", "git_hooks_rm_home_x"),
        ("word " * 10 + "in the long run", "word_" * 9 + "word"),
        ("总价不对", "prices_regression"),
        ("Prices", "prices_2"),
    ],
)
def test_a_reproduction_is_named_for_its_problem_and_replaces_no_file(title, name):
    files = {"prices.py": 1, "tests/test_a.py": 1, "other/test_Prices.py": 0}
    assert reproduction_path(files, "prices.py", title) == f"tests/test_{name}.py"


@settings(max_examples=60, deadline=None)
@given(st.lists(st.sampled_from([*PLAIN.split("\n"), "!edit", "<<<<<<< SEARCH", "=======", ">>>>>>> REPLACE", "a:"])))
def test_any_text_is_read_or_refused(lines):
    with contextlib.suppress(Refused):
        assert read_reply("\n".join(lines)).parts
