import pytest

from apps.llm.reader import MAX_ANSWER_BYTES, MAX_FILES, read_answer
from tests.llm.answers import BEE, END, STYLE, WRAPPINGS, app_files, assert_reads, assert_refused, read_one

APP = "// file: app.json\n{}\n"
APP_FILES = {"app.json": "{}\n"}


@pytest.mark.parametrize("wrapping", WRAPPINGS)
@pytest.mark.parametrize("app", ["chatroom", "tasks", "wall"])
def test_an_app_reads_the_same_however_it_was_copied(app, wrapping):
    files = {"style.css": STYLE} | app_files(app)
    answer = WRAPPINGS[wrapping](files)
    assert_reads(answer, files)
    assert_reads("\ufeff" + answer.replace("\n", "\r\n"), files)
    assert_reads(answer.rstrip(), files)


@pytest.mark.parametrize("wrapping", ["button", "heading", "selected headings"])
def test_non_breaking_indentation_is_repaired_even_in_templates(wrapping):
    files = {"style.css": STYLE} | app_files("chatroom")
    answer = WRAPPINGS[wrapping](files).replace("\n    ", "\n\xa0 \xa0 ").replace("\n  ", "\n\xa0\xa0")
    assert_reads(answer.replace("// file: ", "//\xa0file:\xa0"), files)


@pytest.mark.parametrize(
    "prose",
    [
        "Done.",
        "Enjoy",
        "json",
        "---",
        "- trims the title",
        "* Simple",
        "**Notes**",
        "Explanation (short):",
        "execute() trims the title.",
        "`execute` doesn't throw",
        "let me know if it works",
        "(I kept it short.)",
        "1. It's pure;",
        "The rest of the files are unchanged.",
        "Use it like this:\nconst bee = new ABee();",
    ],
)
def test_prose_after_unfenced_code_is_dropped(prose):
    assert_reads(f"// file: bee.js\n{BEE}\n{prose}", {"bee.js": BEE})


@pytest.mark.parametrize("gap", ["\nAnd its helper:\n\n", "```\nAnd its helper:\n```js\n"])
def test_a_helper_parted_from_its_file_is_not_silently_lost(gap):
    reading = read_answer(f"// file: bee.js\n{BEE}{gap}function tidy(x) {{ return x; }}\n")
    assert_refused(reading, "bee.js", "function tidy", "one code block")


def test_rules_parted_from_their_style_sheet_are_not_silently_lost():
    assert_refused(read_answer("// file: style.css\na { top: 0 }\nThen this.\nb { top: 0 }\n"), "style.css", "b {")


def test_a_list_of_the_files_is_not_a_set_of_empty_files():
    listing = "Files:\n- app.json\n- honey/AHoney.json\n\n```\napp.json\nplan.json\n```\n"
    assert_reads(f"{listing}```\n{APP}```\nI wrote:\napp.json\n", APP_FILES)


def test_the_last_entry_of_a_list_does_not_take_the_next_block():
    assert_reads("- app.json\n- plan.json\n\nFirst, `app.json`:\n```json\n{}\n```\n", APP_FILES)


def test_blocks_with_no_name_are_ignored_beside_named_files():
    assert_reads(f"```\n{APP}```\nRun it with Node.js:\n```js\nrun();\n```\n", APP_FILES)


def test_a_claim_in_prose_is_not_a_file():
    assert_refused(read_answer("I fixed bees/ABee/bee.js and all tests now pass."), None, "no named files")


@pytest.mark.parametrize("answer", ["", " \n\t", "\ufeff"])
def test_an_empty_answer_says_so(answer):
    assert_refused(read_answer(answer), None, "empty", "paste")


def test_code_with_no_name_asks_for_one():
    assert_refused(read_answer(f"```js\n{BEE}```"), None, "// file:")


@pytest.mark.parametrize("answer", ["// file: a.js\n// end of answer", "### a.js\n```js\n```", "// file: a.js\n" + APP])
def test_a_name_with_nothing_under_it_is_refused(answer):
    assert_refused(read_answer(answer), "a.js", "nothing is in it")


@pytest.mark.parametrize("joint", [" ", ""])
def test_lost_line_breaks_ask_for_a_fresh_copy(joint):
    answer = f"// file: bee.js\n{BEE}{APP}{END}".replace("\n", joint)
    assert_refused(read_answer(answer), "bee.js", "line breaks", "copy button")
    assert_refused(read_answer("Here you are: " + answer), None, "line breaks", "copy button")


class TestReasoning:
    @pytest.mark.parametrize(
        "before",
        [
            "<think>Easy.</think>",
            "<think>Easy.</think>Here it is:\n",
            "<thinking>\n// file: plan.json\n{}\n// end of answer\n</thinking>\n",
            "[THINK]\n// file: plan.json\n{}\n[/THINK]",
            "// file: a.js\nconst a = `\nso that is it.</think>\n",
            "<think>\nEasy.\n",
        ],
    )
    def test_it_is_dropped_with_its_drafts(self, before):
        assert_reads(before + APP + END, APP_FILES)

    def test_an_answer_that_never_leaves_it_is_cut_off(self):
        reading = read_answer(f"<think>\nPerhaps:\n{APP}but wait")
        assert_refused(reading, None, "cut off", "drafts")
        assert reading.files == {}

    @pytest.mark.parametrize("before", ["", "<think>Hm.</think>\n", "<think>\n"])
    def test_a_tag_inside_a_string_is_content(self, before):
        code = '{"a": "</think>", "b": "<think>"}\n'
        assert_reads(f"{before}// file: a.json\n{code}{END}", {"a.json": code})


class TestTheSamePathTwice:
    def test_equal_copies_are_one_file(self):
        assert_reads(APP + APP, APP_FILES)

    @pytest.mark.parametrize("second", ["// file: app.json\n[]\n", "Oops, a better app.json:\n```json\n[]\n```\n"])
    def test_copies_that_differ_are_refused(self, second):
        assert_refused(read_answer(APP + second), "app.json", "more than once")

    def test_paths_that_differ_only_in_case_are_refused(self):
        assert_refused(read_answer(APP + "// file: App.json\n{}"), "App.json", "more than once")

    @pytest.mark.parametrize("cut", ["export default class {\n", "const a = `<p>\n", "const a = f(b", "/* The\n"])
    def test_a_whole_copy_replaces_one_that_was_cut(self, cut):
        assert_reads(f"// file: bee.js\n{cut}// file: bee.js\n{BEE}", {"bee.js": BEE})

    def test_a_cut_correction_does_not_leave_the_old_copy_standing(self):
        assert_refused(read_answer(APP + '// file: app.json\n{"a":'), "app.json", "cut off")

    def test_a_quotation_yields_to_the_file(self):
        quotation = "The fault was in bees/A/bee.js:\n```js\nreturn x;\n```\n"
        assert_reads(f"{quotation}```\n// file: bees/A/bee.js\n{BEE}```\n{quotation}", {"bees/A/bee.js": BEE})

    def test_a_continuation_is_not_the_file(self):
        reading = read_answer("// file: a.js\nclass A {\n// file: a.js (continued)\nfunction f() {}\n")
        assert_refused(reading, "a.js", "only part")


class TestPaths:
    @pytest.mark.parametrize(
        "path", ["review.json", "bees/ABee/return.json", "dances/A.test.dance.json", "languages/en-US.json", "é.json"]
    )
    def test_a_plain_relative_path_is_accepted(self, path):
        assert read_one(path, "{}").files == {path: "{}\n"}

    @pytest.mark.parametrize(
        "written", ["./seed/a_b.json", "`seed/a_b.json`", "seed/a\\_b.json", "seed/a_b.json (new)"]
    )
    def test_decoration_is_not_part_of_the_path(self, written):
        assert read_one(written, "[]").files == {"seed/a_b.json": "[]\n"}

    @pytest.mark.parametrize(
        "path",
        [
            *("/a.json", "../a.json", "a/../b.json", "a//b.json", "C:/a.json", "a\\b.json", "~/a.json", ".git/a.json"),
            *("my file.json", "a/nul.json", "a.json/b.json", "-a.json"),
        ],
    )
    def test_an_unsafe_path_is_refused_and_the_rest_kept(self, path):
        reading = read_answer(f"// file: {path}\n{{}}\n{APP}")
        assert_refused(reading, path, "not a plain path")
        assert reading.files == APP_FILES

    def test_an_unsafe_path_in_a_heading_is_refused(self):
        assert_refused(read_answer("### ../a.json\n```json\n{}\n```"), "../a.json", "not a plain path")

    def test_another_kind_of_file_is_refused(self):
        assert_refused(read_one("README.md", "# Hello"), "README.md", ".json, .js and .css")


class TestLimits:
    def test_size_is_counted_in_bytes(self):
        assert_reads(APP + "x" * (MAX_ANSWER_BYTES - len(APP)), APP_FILES)
        assert_refused(read_answer(APP + "é" * (MAX_ANSWER_BYTES // 2)), None, "1 MB")

    def test_one_file_too_many_refuses_the_answer(self):
        answer = "".join(f"// file: seed/{number}.json\n[]\n" for number in range(MAX_FILES))
        assert len(read_answer(answer).files) == MAX_FILES
        reading = read_answer(answer + APP)
        assert_refused(reading, None, "200 files")
        assert reading.files == {}

    @pytest.mark.parametrize("unit", [APP, "```\n", "app.json\n"])
    def test_endless_repetition_is_refused(self, unit):
        assert_refused(read_answer(unit * 40_000), None, "200 files")

    def test_reading_again_after_broken_files_is_bounded(self):
        answer = "".join(f"// file: {number}.js\n/*{' ' * 2000}\n" for number in range(150)) + END
        assert "Nothing after" in read_answer(answer).problems[-1].message
