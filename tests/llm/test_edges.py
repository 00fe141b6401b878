"""Where a file ends, and where a fault is said to be: the cases on either side of each line that the reader draws."""

import pytest

from apps.llm.answer.paths import MAX_PATH
from apps.llm.answer.scanner import MAX_DEPTH
from apps.llm.reader import read_answer
from tests.llm.answers import BEE, END, assert_reads, assert_refused, read_one

APP = "// file: app.json\n{}\n"


@pytest.mark.parametrize(
    ("path", "code", "words"),
    [
        ("a.js", "f();\nconst a = 'one;\ng(() => {\n});", "not closed on line 2 (“const a = 'one;”)"),
        ("a.js", "f();\nconst a = /one;\ng(() => {\n});", "not closed on line 2"),
        ("a.js", "f();\ng([1);", "does not match at line 2 (“g([1);”)"),
        ("a.js", "f();\ng('\x00');", "at line 2 (“g('?');”)"),
        ("a.js", "f(html`\n<!-- rest unchanged -->`);", "leaves something out at line 2"),
        ("a.js", "f({ // unchanged\n});", "leaves something out at line 1"),
        ("a.js", 'f();\n{"a": 1}', "after its end, at line 2"),
        ("a.js", "// Only a comment", "nothing is in it"),
        ("a.js", "f();\ng(\n1,\n\n", "stops at line 3"),
        ("a.css", "a {}\nb { top: 0 } }\nc {}", "does not match at line 2"),
        ("a.css", "a {}\nb { content: 'x;\n}", "not closed on line 2"),
        ("a.css", "a {}\nb { content: “x”;\n}", "stray backslash, at line 2"),
        ("a.json", "// Only a comment", "nothing is in it"),
        ("a.json", "// The app\n...", "leaves something out at line 2"),
        ("a.json", "// The app\nnull", "not valid JSON at line 2"),
        ("a.json", "{}\n...", "leaves something out at line 2"),
        ("a.json", "{}\n\n[[]]", "after its end, at line 3"),
        ("a.json", "[\n1,\n2 3,\n4\n]", "not valid JSON at line 3 (“2 3,”)"),
        ("a.json", "[\n“one\n]", "not closed on line 2"),
        ("a.json", "// A note\n" * 20 + "{}", "has a comment"),
    ],
)
def test_a_fault_is_placed_on_its_line(path, code, words):
    assert_refused(read_one(path, code), path, words)


@pytest.mark.parametrize(
    ("path", "nested"),
    [
        ("a.json", lambda depth: "[" * depth + "]" * depth),
        ("a.js", lambda depth: "a = " + "[" * depth + "]" * depth + ";"),
        ("a.js", lambda depth: "a = " + "`${" * depth + "1" + "}`" * depth + ";"),
    ],
    ids=["JSON", "brackets", "templates"],
)
def test_nesting_stops_exactly_at_its_limit(path, nested):
    assert list(read_one(path, nested(MAX_DEPTH)).files) == [path]
    assert_refused(read_one(path, nested(MAX_DEPTH + 1)), path, "too deeply at line 1")


def test_a_path_stops_exactly_at_its_limit_and_is_quoted_short():
    longest = "a" * (MAX_PATH - 5) + ".json"
    assert list(read_one(longest, "{}").files) == [longest]
    assert_refused(read_one("a" + longest, "{}"), "a" + longest[:-1] + "…", "not a plain path")


@pytest.mark.parametrize(
    "code",
    [
        "const a = b[0] / 2, c = '/';",
        "const a = '4' / 2, c = '/';",
        "const a = b$ / 2, c = '/';",
        "const a = b-- / 2, c = '/';",
        "const a = /b/ / 2, c = '/';",
        "const a = b /* half */ / 2, c = '/';",
        "const a = b.return / 2, c = '/';",
        "function f() {\n  return /'/;\n}",
        "function f() {}\n/'/.test(a);",
        "const a = `<!-- rest unchanged -->`;",
        "const a = html`${`<!-- rest unchanged -->`}`;",
        "const a = 1;// profile: a.js",
        "const a = f(\n  // file: b.js\n);",
        "/**/\nconst a = 1;",
        "class A\n{\n}",
        "if (a)\n  b;",
        "const a = b\n  + c;",
        "!function () {}();",
    ],
)
def test_awkward_code_is_read_whole(code):
    assert_reads(f"// file: a.js\n{code}\n{END}", {"a.js": code + "\n"})


@pytest.mark.parametrize("start", ["/", "(", "[", '"', "'", "con", "Obj", "hel", "const", "export default"])
def test_an_answer_that_stops_where_a_statement_may_begin_is_cut_off(start):
    assert_refused(read_answer(f"// file: a.js\nconst helper = 1;\n{start}"), "a.js", "cut off")


@pytest.mark.parametrize("start", [".", "?", ":", "+", "&", "&&", "|", "||"])
def test_an_answer_that_stops_where_an_expression_may_go_on_is_cut_off(start):
    assert_refused(read_answer(f"// file: a.js\nconst a = b\n  {start}"), "a.js", "cut off")


@pytest.mark.parametrize(
    ("code", "whole"),
    [
        ("const a = 1;", True),
        ("class A {}", True),
        ("const a = 1\n", True),
        ("f();\nconst a = [1]\n", True),
        ("f(); /* done */", True),
        ("const a = 1", False),
        ("const a = {}", False),
        ("f();\nconst a = 1\n", False),
        ("f(); // The ne", False),
        ("class A\n", False),
    ],
)
def test_with_no_end_line_the_last_statement_must_be_plainly_finished(code, whole):
    assert bool(read_answer(f"// file: a.js\n{code}").files) == whole


@pytest.mark.parametrize(
    "name",
    [
        "<!-- file: seed/a.json -->",
        "// ==== file: seed/a.json ====",
        "// fi\u200ble: seed/a.json",
        "/* == seed/a.json == */",
        "“seed/a.json”",
        "`seed/a.json`: the first records",
        "### The records in `seed/a.json` to start with",
        "**Records, in seed/a.json, to start with**",
        "And then `seed/a.json`",
    ],
)
def test_a_file_may_be_named_in_many_ways(name):
    assert_reads(f"{name}\n```json\n[]\n```\n", {"seed/a.json": "[]\n"})


@pytest.mark.parametrize(
    "before",
    [
        "// See seed/a.json",
        "// seed/a.json is next",
        "Unlike seed/a.json and seed/b.json:",
        "I left seed/a.json as it was.",
        "### seed/a.json\n## Something else",
        "### seed/a.json\n" + "More words.\n" * 6,
        "### seed/a.json\n```bash\nls\n```",
    ],
)
def test_a_name_that_introduces_nothing_takes_no_block(before):
    assert_refused(read_answer(f"{before}\n```json\n[]\n```\n"), None, "no named files")


def test_a_heading_waits_through_five_lines_of_prose():
    assert_reads("### seed/a.json\n" + "More words.\n" * 5 + "```json\n[]\n```\n", {"seed/a.json": "[]\n"})


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        ("// file: a.js\n(unchanged)\n" + END, "leaves something out at line 1 (“(unchanged)”)"),
        ("// file: a.js (part 2)\nf();\n" + END, "(“part 2”)"),
        ("// file: a.js\n" + "More words.\n" * 6, "nothing is in it"),
        ("// file: a.js\n", "cut off"),
        ("### app.json\n```json\n{}\n```\n### a.js\n", "cut off"),
        ("```js\n// file: a.js\nf();\n```js\n", "cut off"),
        (f"// file: a.js\nconst a = 1;\nAnd the class:\n{BEE}{APP}", "seems to go on"),
        (f"// file: a.js\nconst a = 1;\nAnd the class:\n{BEE}{END}", "(“export default class ABee {”)"),
    ],
)
def test_a_name_without_its_whole_file_is_refused(answer, words):
    assert_refused(read_answer(answer), "a.js", words)


@pytest.mark.parametrize("after", ["For example, seed/a.json:\n```json\n[]\n```\n", "### seed/a.json\n", "// file"])
def test_what_is_only_mentioned_after_the_end_line_is_no_file(after):
    assert_reads(APP + END + after, {"app.json": "{}\n"})


def test_a_script_that_exports_something_else_is_a_rival_and_not_a_quotation():
    answer = f"// file: bees/A/bee.js\n{BEE}Or, for bees/A/bee.js:\n```js\nexport default class {{}}\n```\n"
    assert_refused(read_answer(answer), "bees/A/bee.js", "more than once")


def test_a_lone_carriage_return_ends_a_line():
    assert_reads(APP.replace("\n", "\r"), {"app.json": "{}\n"})
