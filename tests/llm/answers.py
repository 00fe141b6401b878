"""Sample files, and the ways in which chats and clipboards wrap them."""

import re
from pathlib import Path

from apps.llm.reader import read_answer

APPS = Path(__file__).parents[1] / "fixtures" / "apps"
LANGUAGES = {"json": "json", "js": "javascript", "css": "css"}

BEE = "export default class ABee {\n  async execute({ payload }) {\n    return tidy(payload);\n  }\n}\n"
STYLE = """\
@import url(theme.css);
/* The page's frame */
main,
.card > p:not(.quiet)
{
  background: url(data:image/png;base64,AA//AA==);
}
@media (max-width: 40em) {
  h1::after { content: "} ... /*"; }
}
"""


def app_files(name):
    root = APPS / name
    paths = sorted(path for path in root.rglob("*") if path.suffix in (".json", ".js", ".css"))
    return {path.relative_to(root).as_posix(): path.read_text(encoding="utf-8").rstrip() + "\n" for path in paths}


def each(template, before="", after=""):
    def wrap(files):
        parts = (
            template.format(path=path, code=code, language=LANGUAGES[path.rpartition(".")[2]], number=number)
            for number, (path, code) in enumerate(files.items(), 1)
        )
        return before + "".join(parts) + after

    return wrap


def indented(wrap):
    return lambda files: "".join("   " + line if line != "\n" else line for line in _lines(wrap(files)))


def _lines(text):
    return [line + "\n" for line in text.split("\n")]


MARKED = "// file: {path}\n{code}"
END = "// end of answer\n"
INTRO = "Sure! Here's the app (it's small):\n\n"
OUTRO = "\nThat's all. Let me know if you'd like {more} changes!\n"
DRAFT = 'A first try:\n```json\n// file: app.json\n{"draft": true}\n// file: bees/X/bee.js\nclass {\n```\nNo, again.\n'

WRAPPINGS = {
    "button": each(MARKED, after=END),
    "button, no end line": each(MARKED),
    "one block": each(MARKED + "\n", INTRO + "```js\n", END + "```\n" + OUTRO),
    "one block, no end line": each(MARKED, "```\n", "```"),
    "tildes": each(MARKED, "~~~\n", END + "~~~\n"),
    "long fence": each(MARKED, "````text\n", END + "````\n"),
    "opening fence not selected": each(MARKED, after="```\n" + OUTRO),
    "closing fence not selected": each(MARKED, "```\n", END),
    "many blocks": each("Next:\n\n```{language}\n" + MARKED + "```\n\n", INTRO, OUTRO),
    "marker above the fence": each("// file: {path}\n```{language}\n{code}```\n"),
    "block comment marker": each("/* file: {path} */\n{code}"),
    "hash marker": each("# File: {path}\n{code}"),
    "path in a comment": each("```{language}\n// {path}\n{code}```\n"),
    "path on the fence": each("```{language} {path}\n{code}```\n"),
    "path after a colon": each("```{language}:{path}\n{code}```\n"),
    "path as a title": each('```{language} title="{path}"\n{code}```\n'),
    "path for a language": each("```{path}\n{code}```\n"),
    "heading": each("### {path}\n\n```{language}\n{code}```\n\n", INTRO, OUTRO),
    "heading and marker": each("## `{path}`\n```\n" + MARKED + "```\n"),
    "heading and prose": each("### {number}. `{path}` (new)\nIt's what you asked for.\n```{language}\n{code}```\n"),
    "bold": each("**{path}**\n```{language}\n{code}```\n"),
    "file label": each("**File {number}:** `{path}`\n```{language}\n{code}```\n"),
    "sentence": each("Here is `{path}`:\n\n```{language}\n{code}```\n\n"),
    "list item": indented(each("{path}\n```{language}\n{code}```\n")),
    "selected": each(MARKED, INTRO + "javascript\nCopy code\n", OUTRO),
    "selected blocks": each("{language}\nCopy\nEdit\n" + MARKED + "\nThis one's done.\n\n", INTRO, OUTRO),
    "selected headings": each("{path}\n{language}\nCopy code\n{code}", INTRO, OUTRO),
    "selected headings and prose": each("File: {path}\nIt's short.\n\n{language}\n{code}Use code with caution.\n"),
    "glued label": each("{path}\n{language}Copy code{code}\n"),
    "glued label and marker": each("{language}CopyEdit" + MARKED),
    "reasoning": each(MARKED, f"<think>\n{DRAFT}</think>\n", END),
    "reasoning, close only": each(MARKED, f"{DRAFT}</think>\n\n```\n", "```\n"),
    "end-of-turn token": each(MARKED, "```\n", "```<|im_end|>"),
}


def read_one(path, code):
    return read_answer(f"// file: {path}\n{code}\n// end of answer\n")


def assert_reads(answer, files):
    reading = read_answer(answer)
    assert reading.problems == []
    assert reading.files == files


def assert_refused(reading, path, *words):
    [problem] = reading.problems
    assert problem.path == path
    assert path not in reading.files
    for word in (path or "", *words):
        assert word in problem.message
    assert not re.search(r"None|%\(", problem.message), "The message has lost one of its values."
