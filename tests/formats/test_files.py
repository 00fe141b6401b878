import json

import pytest

from apps.formats.files import MAX_FILE_BYTES, MAX_FILES, Unusable, classify, parse_json, read_folder


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return folder


@pytest.mark.parametrize(
    ("path", "found"),
    [
        ("plan.json", ("plan", "plan.json")),
        ("examples/two people é.json", ("example", "two people é")),
        ("dances/AddDance.dance.json", ("dance", "AddDance")),
        ("bees/SumBee/bee.js", ("bee", "SumBee")),
        ("languages/zh-Hans-CN.json", ("language", "zh-Hans-CN")),
        ("plan.json\n", None),
        ("bees/../bee.js", None),
        ("honey/__Opened__.json", None),
        ("examples/..\\..\\plan.json", None),
        ("examples/a\0.json", None),
        ("examples/\udcff.json", None),
    ],
)
def test_only_the_formats_paths_have_a_kind(path, found):
    assert classify(path) == found


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"a": 1, "a": 2}', "“a” appears twice"),
        ("NaN", "not a JSON number"),
        ("1e999", "not a JSON number"),
        pytest.param("9" * 400, "not a JSON number", id="huge integer"),
        ("[1,]", "line 1"),
        (b'"\xff"', "decode"),
        pytest.param("[" * 101 + "]" * 101, "100 levels", id="deep"),
        pytest.param("[" * 100_000, "100 levels", id="very deep"),
    ],
)
def test_loose_json_is_refused_with_its_cause(text, cause):
    with pytest.raises(ValueError, match=cause):
        parse_json(text)


def test_numbers_are_read_as_javascript_writes_them():
    found = parse_json("[2.0, 1e3, -0.0, 0.5, 9007199254740993, 12345678901234567890, 1000000000000000000000]")
    assert json.dumps(found) == "[2, 1000, 0, 0.5, 9007199254740992, 12345678901234567000, 1e+21]"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32-be"])
def test_a_byte_order_mark_utf_16_and_windows_line_ends_make_no_difference(tmp_path, encoding):
    write(tmp_path, {"bees/ABee/bee.js": "// é\r\n`a\r\nb`".encode(encoding)})
    assert read_folder(tmp_path) == {"bees/ABee/bee.js": "// é\n`a\nb`"}


def test_an_older_encoding_is_refused_by_name(tmp_path):
    with pytest.raises(Unusable, match=r"plan\.json is not UTF-8"):
        read_folder(write(tmp_path, {"plan.json": '{"name": "Café"}'.encode("cp1252")}))


def test_stray_files_are_left_alone_and_misnamed_ones_kept(tmp_path):
    stray = [
        "README.md",
        "package.json",
        "notes/a.json",
        "honey/._A.json",
        "honey/A.json~",
        "bees/.idea/a.json",
        "seed",
    ]
    kept = ["plan.json", "bees/ABee/index.js", "examples/first.JSON"]
    write(tmp_path, dict.fromkeys(stray, b"\xff") | dict.fromkeys(kept, b"{}"))
    assert read_folder(tmp_path).keys() == set(kept)


def test_an_app_may_sit_in_a_hidden_or_linked_folder(tmp_path):
    (tmp_path / "link").symlink_to(write(tmp_path / ".apps", {"plan.json": b"{}"}))
    assert read_folder(tmp_path / "link") == read_folder(tmp_path / ".apps") == {"plan.json": "{}"}


def test_a_link_cannot_bring_in_a_file_from_elsewhere(tmp_path):
    write(tmp_path, {"private.txt": b"private", "app/plan.json": b"{}"})
    (tmp_path / "app/style.css").symlink_to(tmp_path / "private.txt")
    with pytest.raises(Unusable, match=r"style\.css is a link"):
        read_folder(tmp_path / "app")


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({}, "not a folder"),
        ({"README.md": b""}, "holds no app"),
        ({"style.css": b" " * (MAX_FILE_BYTES + 1)}, "larger than 1 MB"),
        ({f"honey/A{n}.json": b"" for n in range(MAX_FILES + 1)}, "more than 1000 files"),
    ],
)
def test_what_is_not_an_app_is_unusable(tmp_path, files, cause):
    with pytest.raises(Unusable, match=cause):
        read_folder(write(tmp_path / "app", files))
