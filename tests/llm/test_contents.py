import pytest

from apps.llm.reader import read_answer
from tests.llm.answers import BEE, END, assert_reads, assert_refused, read_one

APP = "// file: app.json\n{}\n"


@pytest.mark.parametrize(
    ("damaged", "repaired"),
    [
        ("{“a”: “b”}", '{"a": "b"}'),
        ('{"a": "say “hi”, then", “b”: [”c”]}', '{"a": "say “hi”, then", "b": ["c"]}'),
        ("[“say “a”, “b” or it’s”]", '["say “a”, “b” or it’s"]'),
        ('[“say "hi" now”, “say \\“hi\\””]', '["say \\"hi\\" now", "say \\"hi\\""]'),
        ('{"a": [1, 2,], "b": ",]",\n}', '{"a": [1, 2], "b": ",]"\n}'),
        ('{\n\xa0\xa0"a":\xa0"b\xa0c"\u200b}', '{\n  "a": "b\xa0c"}'),
        ('{"not\\_found": "\\\\_"}', '{"not_found": "\\\\_"}'),
        ('{[cite_start]"a": "[cite: 1]"[cite: 2, 3]}', '{"a": "[cite: 1]"}'),
        ("// The app\n{} // done", "{}"),
    ],
)
def test_paste_damage_in_json_is_repaired_outside_strings_only(damaged, repaired):
    assert_reads(f"// file: a.json\n{damaged}\n", {"a.json": repaired + "\n"})


@pytest.mark.parametrize(
    ("path", "damaged", "repaired"),
    [
        ("a.js", 'const\xa0a\\_b = "\xa0\\_"; //\xa0x', 'const a_b = "\xa0\\_"; // x'),
        ("a.js", "[cite_start]const a = 1;[cite: 2]", "const a = 1;"),
        ("a.css", 'a\xa0{\n\xa0content: "\xa0" }', 'a {\n content: "\xa0" }'),
    ],
)
def test_paste_damage_in_code_is_repaired_outside_strings_only(path, damaged, repaired):
    assert_reads(f"// file: {path}\n{damaged}\n", {path: repaired + "\n"})


@pytest.mark.parametrize(
    ("path", "code", "words"),
    [
        ("a.json", '{"a": 1, "a": 2}', "“a” twice"),
        ("a.json", "[NaN]", "NaN"),
        ("a.json", "[-Infinity]", "-Infinity"),
        ("a.json", "[1e999]", "1e999"),
        pytest.param("a.json", f"[{'9' * 5000}]", "number", id="long number"),
        pytest.param("a.json", "[" * 50_000 + "]" * 50_000, "too deeply", id="deep JSON"),
        pytest.param("a.js", "a = " + "`${" * 50_000, "too deeply", id="deep templates"),
        ("a.json", '{\n"a": 1\n"b": 2\n}', "not valid JSON at line 3"),
        ("a.json", "{'a': 1}", "double quotes"),
        ("a.json", '{"a": [1}}', "not valid JSON"),
        ("a.json", '{\n"a": 1 // one\n}', "comment at line 2"),
        ("a.json", '{"a": "one\ntwo"\n}', "not closed on line 1"),
        ("a.json", '{"a": {}},\n"b": 2}', "after its end"),
        ("a.json", '{"a": 1}\n{"b": 2}', "after its end"),
        ("a.js", BEE + '{"b": 2}', "after its end"),
        ("a.js", BEE + "}", "bracket that does not match at line 6"),
        ("a.js", "f(() => {\n  g(“a”);\n});", "curly quote"),
        ("a.js", "const a = {\n  b: \\[1\\],\n};", "backslash"),
        ("a.js", 'const a = "\x00";', "character"),
        ("a.css", "a { top: 0 } }", "bracket"),
    ],
)
def test_a_broken_file_is_explained_and_the_next_one_kept(path, code, words):
    reading = read_answer(f"// file: {path}\n{code}\n{APP}")
    assert_refused(reading, path, words)
    assert reading.files == {"app.json": "{}\n"}


class TestCutOff:
    @pytest.mark.parametrize(
        ("path", "code"),
        [
            ("a.json", '{"examples": [{"a": 1},'),
            ("a.json", '{"a": "half a sen'),
            ("a.json", "{“a”: “half"),
            ("a.js", BEE[:-3]),
            ("a.js", "const a = html`<p>${b}"),
            ("a.js", "const a = 'half"),
            ("a.js", "const a = /[half"),
            ("a.js", BEE + "function tidy(a)"),
            ("a.js", BEE + "const a ="),
            ("a.js", BEE + "/* half"),
            ("a.css", "a { top: 0"),
            ("a.css", "a { top: 0 }\nb,"),
        ],
    )
    @pytest.mark.parametrize("shape", ["{}", "```\n{}\n```\nHope it's useful!", "{}\n// file: z.json\n[]\n" + END])
    def test_it_is_never_closed_and_whole_files_are_kept(self, path, code, shape):
        reading = read_answer(shape.format(f"{APP}// file: {path}\n{code}"))
        assert_refused(reading, path, "cut off", "Send the rest")
        assert set(reading.files) == ({"app.json", "z.json"} if "z.json" in shape else {"app.json"})

    def test_an_open_fence_shows_a_cut_between_statements(self):
        assert_refused(read_answer(f"```js\n// file: bee.js\n{BEE}"), "bee.js", "cut off")

    @pytest.mark.parametrize("answer", [f"```\n{APP}", f"{APP}// file: honey/Ta"])
    def test_a_cut_between_files_asks_for_the_rest(self, answer):
        reading = read_answer(answer)
        assert_refused(reading, None, "cut off after app.json")
        assert reading.files == {"app.json": "{}\n"}

    def test_a_marker_in_a_cut_template_is_not_a_file(self):
        assert read_answer(f"// file: a.js\nconst a = `\n{APP}").files == {}

    def test_a_cut_comment_is_not_closed_by_the_next_file(self):
        reading = read_answer(f"// file: a.js\n/** The\n// file: b.js\n/** B */\n{BEE}")
        assert_refused(reading, "a.js", "cut off")
        assert list(reading.files) == ["b.js"]


class TestElision:
    @pytest.mark.parametrize(
        "line",
        [
            "// ...",
            "/* … */",
            "...",
            "// ... existing code ...",
            "// ... (rest of the class)",
            "// rest unchanged",
            "// Rest of the code remains the same",
            "/* existing methods */",
            "// (other helpers unchanged)",
            "// same as before",
            "// execute() stays the same",
            "// validation omitted for brevity",
            "// your code here",
            "[rest of the code]",
        ],
    )
    @pytest.mark.parametrize(
        ("path", "shape"),
        [("a.js", "class A {\n  %s\n}"), ("a.js", "f();\n%s"), ("a.json", "[1,\n%s\n]"), ("a.css", "a {}\n%s")],
    )
    def test_a_stand_in_is_refused_with_its_line(self, path, shape, line):
        assert_refused(read_one(path, shape % line), path, "leaves something out at line 2", line, "whole file")

    def test_a_stand_in_in_markup_is_refused(self):
        assert_refused(read_one("a.js", "f(html`<ul><!-- rest unchanged --></ul>`);"), "a.js", "leaves something out")

    @pytest.mark.parametrize(
        "line",
        [
            "// The rest of the list is unchanged by sorting.",
            "// Leave existing records unchanged",
            "// Keep the rest",
            "// 1, 2, 3, ...",
            "// Wait... the other player moves first",
            "// Other rules apply to owners",
            "// Helpers",
            "f(a); // unchanged",
            'f("...", "// rest unchanged", `\n...\n`);',
            "const { a, ...rest } = f(...args, [... new Set(b)]);",
        ],
    )
    def test_an_ordinary_comment_or_a_spread_is_kept(self, line):
        code = f"function f() {{\n  {line}\n}}"
        assert read_one("a.js", code).files == {"a.js": code + "\n"}

    def test_the_sample_answer_on_a_card_is_refused(self):
        sample = f"```\n// file: honey/TaskHoney.json\n{{ ... }}\n// file: bee.js\nexport default class ...\n{END}```"
        reading = read_answer(sample)
        assert reading.files == {}
        assert ["leaves something out" in problem.message for problem in reading.problems] == [True, True]
