import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from apps.llm.reader import read_answer
from tests.llm.answers import BEE, STYLE, WRAPPINGS, assert_reads

STATEMENTS = [
    BEE.strip(),
    "function tidy(text)\n{\n  return text.replace(/[/'\"`{(]+\\//g, '').length / 2 / 1;\n}",
    "const ESCAPES = { '<': \"&lt;\", '&': '&amp;', q: '“”', gap: '\xa0', url: 'http://a/*' };",
    "const page = html`<p>it's ${a.map((b) => html`<i>${{ b }.b}</i>`)} \\` $ } </p>`;",
    "const help = `\n// file: x.json\n\\`\\`\\`\n~~~\n### y.js\n</think>\n// end of answer\n\xa0...\n`;",
    "const total = items\n  .map((item) => item.price)\n  .reduce((a, b) => a + b, 0);",
    "const mode = fast\n  ? 'one way'\n  : 'the other way';",
    "if (ready) /[)]/.test(a);",
    "let n = 1; n++ / 2;",
    "Object.freeze(ESCAPES);",
    "const names = [];\nnames\n  .forEach((a) => f(a));",
    "/**\n * Don't {\n```js\nf(\n```\n */\nfunction f(...rest) {\n  // file: a.json\n  return /}/;\n}",
    "// It's a helper (see below\nconst half = (a) => a / 2;",
    "for (const a of b) {\n  c(a);\n}",
]
RULES = [STYLE.strip(), ":root { --a: 'it\\'s {'; }", "/* } */\n* { margin: 0 }", "#a,\n[b='c'] {\n  top: 0;\n}"]

texts = st.text() | st.sampled_from(["```", "...", "// file: a.js", "</think>", "“a”,", "\xa0", ",]", "\\_", "\u2028"])
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | texts,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(texts, inner, max_size=3),
    max_leaves=8,
)
json_files = st.builds(
    lambda value, indent: json.dumps(value, indent=indent, ensure_ascii=False) + "\n",
    st.lists(values, max_size=3) | st.dictionaries(texts, values, max_size=3),
    st.sampled_from([None, 0, 2]),
)


def joined(pieces):
    return st.lists(st.sampled_from(pieces), min_size=1, max_size=4).map(lambda chosen: "\n\n".join(chosen) + "\n")


file_sets = (
    st.fixed_dictionaries(
        {"seed/a.json": json_files, "bees/ABee/bee.js": joined(STATEMENTS), "style.css": joined(RULES)}
    )
    .flatmap(lambda files: st.permutations(list(files.items())))
    .map(dict)
)


@settings(max_examples=250, deadline=None)
@given(file_sets, st.sampled_from(list(WRAPPINGS)), st.sampled_from(["\n", "\r\n"]))
def test_valid_content_comes_out_unchanged(files, wrapping, line_end):
    assert_reads(WRAPPINGS[wrapping](files).replace("\n", line_end), files)


def assert_no_altered_file(answer, files, *, fenced):
    for path, content in read_answer(answer).files.items():
        if content != files[path]:
            assert not fenced
            assert not path.endswith(".json")
            assert files[path].startswith(content.rstrip())
            without_semicolons = ";\n" not in content and answer.rstrip(" ").endswith("\n")
            assert without_semicolons or content.rstrip().endswith((";", "}", "*/", "(see below"))
            assert answer.rstrip().endswith(content.rstrip())


CUT_WRAPPINGS = {"button": False, "selected headings": False, "one block": True, "heading": True}


@settings(max_examples=150, deadline=None)
@given(file_sets, st.sampled_from(list(CUT_WRAPPINGS)), st.data())
def test_a_cut_answer_never_gives_an_altered_file(files, wrapping, data):
    answer = WRAPPINGS[wrapping](files)
    cut = data.draw(st.integers(0, len(answer)))
    assert_no_altered_file(answer[:cut], files, fenced=CUT_WRAPPINGS[wrapping])


@pytest.mark.parametrize("wrapping", CUT_WRAPPINGS)
def test_no_cut_in_awkward_code_gives_an_altered_file(wrapping):
    files = {"bees/ABee/bee.js": "\n".join(STATEMENTS) + "\n", "style.css": "\n".join(RULES) + "\n", "app.json": "{}\n"}
    answer = WRAPPINGS[wrapping](files)
    for cut in range(len(answer)):
        assert_no_altered_file(answer[:cut], files, fenced=CUT_WRAPPINGS[wrapping])


fragments = st.sampled_from(
    [
        *("// file: a.js\n", "// file: a.json\n", "// file: a.css\n", "### b/c.js\n", "// end of answer", "\n", "```"),
        *("<think>", "</think>", "json", "Copy code", "${", "/*", "*/", "//", "...", "[cite: 1]", "const a = "),
        *"{}[]()\"'`/\\,:;“”\xa0\u200b\r\x00\ud800 a1%",
    ]
)


@settings(max_examples=400, deadline=None)
@given(st.lists(fragments | st.text(max_size=3), max_size=30).map("".join))
def test_any_text_gives_files_or_a_reason(text):
    reading = read_answer(text)
    assert reading.files or reading.problems
    for path, content in reading.files.items():
        assert content == content.rstrip() + "\n"
        assert "\r" not in content
        content.encode()
        if path.endswith(".json"):
            json.loads(content)
    for problem in reading.problems:
        assert problem.path not in reading.files
        assert (problem.path or "") in problem.message
        problem.message.encode()
