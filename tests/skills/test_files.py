from codecs import BOM_UTF16_BE
from zipfile import ZIP_BZIP2

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from apps.formats.files import Unusable
from apps.skills.documents import MOST_CHARACTERS, MOST_TOKENS, read_skill, write_skill
from apps.skills.fitting import tokens_in
from apps.skills.library import added, format_sections, shipped, site_skills
from apps.skills.uploads import read_upload
from tests.skills.samples import DARTS, RULE, zipped

FROM_FINDER = {"darts/": "", "darts/SKILL.md": DARTS, "darts/.DS_Store": "\0", "__MACOSX/darts/._SKILL.md": "\0\5"}
SAVED = {
    "plain": DARTS.encode(),
    "by Notepad": DARTS.replace("\n", "\r\n").encode("utf-8-sig"),
    "by PowerShell": DARTS.replace("\n", "\r\n").encode("utf-16"),
    "big-endian": BOM_UTF16_BE + DARTS.encode("utf-16-be"),
    "UTF-16 unmarked": DARTS.encode("utf-16-le"),
    "after blank lines": f"\n\n{DARTS}".encode(),
    "with a chat's fence": f"```markdown\n{DARTS}```\n".encode(),
    "zipped alone": zipped({"SKILL.md": DARTS}),
    "zipped by Finder": zipped(FROM_FINDER),
    "zipped on Windows": zipped({"darts\\skill.md.txt": DARTS, "darts\\Thumbs.db": "\0"}),
}
UNUSABLE = {
    "empty": (b"", "must begin with"),
    "no header": (b"# Darts\nRules", "must begin with"),
    "a legacy encoding": (DARTS.encode("gbk"), "in UTF-8"),
    "by TextEdit": (b"{\\rtf1\\ansi ---\\\nname: darts}", "as plain text"),
    "a name with spaces": (DARTS.replace("darts-scoring", "Darts scoring").encode(), "needs a name"),
    "a path for a name": (DARTS.replace("darts-scoring", "../scout").encode(), "needs a name"),
    "no description": (DARTS.replace("description", "about").encode(), "needs a “description:”"),
    "a tab": (DARTS.replace("  keywords", "\tkeywords").encode(), "Line 6 of"),
    "deep nesting": (DARTS.replace('"1.10"', "[" * 600).encode(), "cannot be read"),
    "an unknown role": (DARTS.replace("keywords", "roles").encode(), "can list only"),
    "a version that reads as two Skills": (DARTS.replace("1.10", "1, scout 9").encode(), "no spaces"),
    "no instructions": (DARTS.replace(f"- {RULE}", "").encode(), "no instructions"),
    "too large": (b"x" * 2_000_001, "2 MB"),
    "large when unpacked": (zipped({"SKILL.md": DARTS + " " * 5_000_000}), "50 kB"),
    "no Skill in the zip": (zipped({"word/document.xml": DARTS}), "holds no SKILL.md"),
    "an empty zip": (zipped({}), "holds no SKILL.md"),
    "two Skills": (zipped({"a/SKILL.md": DARTS, "b/SKILL.md": DARTS}), "one at a time"),
    "half a zip": (zipped({"SKILL.md": DARTS})[:90], "damaged"),
    "an unusual zip": (zipped({"SKILL.md": DARTS}, ZIP_BZIP2), "unusual"),
}


@pytest.mark.parametrize("way", SAVED)
def test_a_skill_is_read_however_it_was_saved(way):
    skill, left_out = read_upload(SAVED[way])
    assert (str(skill), skill.instructions, left_out) == ("darts-scoring 1.10", f"- {RULE}", 0)
    assert skill.keywords == ("darts", "飞镖")


@pytest.mark.parametrize("way", UNUSABLE)
def test_a_file_that_cannot_be_used_says_what_to_do(way):
    content, advice = UNUSABLE[way]
    with pytest.raises(Unusable, match=advice):
        read_upload(content)


@pytest.mark.parametrize(
    ("more", "end"),
    [
        ("- Throw a dart.\n" * 700, "- Throw a dart."),
        ("- 飞镖飞镖。\n" * 400, "- 飞镖飞镖。"),
        ("\n## Sample\n\n```js\n" + "score(dart);\n" * 700 + "```", RULE),
    ],
    ids=["characters", "tokens", "code"],
)
def test_a_long_skill_is_kept_whole_and_cards_carry_its_beginning(more, end):
    skill = read_skill(DARTS + more)
    assert skill.instructions.endswith(end) and skill.instructions + skill.rest == f"- {RULE}\n{more}".strip()
    assert len(skill.instructions) <= MOST_CHARACTERS and tokens_in(skill.instructions) <= MOST_TOKENS
    assert (skill.text, "only the first" in skill.shortening, read_skill(DARTS).shortening) == (DARTS + more, True, "")


def test_the_other_files_of_a_folder_are_counted_and_not_read():
    files = FROM_FINDER | {"darts/scripts/score.py": "1/0", "darts/assets/SKILL.md": "A template"}
    assert read_upload(zipped(files)) == (read_skill(DARTS), 2)


@pytest.mark.parametrize("written", ["Use when: scoring", ">\n  Use when:\n  scoring", '"Use when: scoring"'])
def test_a_skill_for_another_client_needs_none_of_waggles_settings(written):
    skill = read_skill(f"---\nname: darts\ndescription: {written}\nallowed-tools: Bash(git:*)\n---\nA\n---\nB")
    assert (skill.description, skill.instructions, len(skill.roles)) == ("Use when: scoring", "A\n---\nB", 5)


@settings(max_examples=25, deadline=None)
@given(st.text(" :#-'\"\\\n[{&*!|>a飞", max_size=200))
def test_whatever_a_model_describes_is_written_as_a_skill_that_can_be_read(words):
    skill = read_skill(write_skill("darts", f"{words}.", RULE))
    assert (skill.description, skill.instructions) == (" ".join(f"{words}.".split()), RULE)


def test_every_shipped_skill_has_a_version_and_cites_only_what_the_format_has():
    assert all(
        skill.version and not skill.rest and {*skill.sections} <= format_sections().keys()
        for skill in shipped().values()
    )


def test_a_folder_adds_a_skill_at_once_and_a_broken_one_stops_no_other(settings, tmp_path):
    settings.DATA_DIR = tmp_path
    folders = {"darts-scoring": DARTS, "darts": DARTS, "money": shipped()["money"].text, "empty": None}
    for name, text in folders.items():
        (folder := tmp_path / "skills" / name).mkdir(parents=True)
        if text:
            (folder / "SKILL.md").write_text(text)
    first = site_skills()
    assert first.keys() - shipped().keys() == {"darts-scoring"}
    assert [folder for folder, _why in added().faults] == ["darts", "empty", "money"]
    (tmp_path / "skills/darts-scoring/SKILL.md").write_text(f"{DARTS}- A bull is 50.")
    assert site_skills()["darts-scoring"].version != first["darts-scoring"].version
