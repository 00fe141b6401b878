import json

import pytest

from apps.deliberation.folders import read_folder, shipped, shipped_names
from apps.deliberation.package import read_package
from apps.deliberation.reading import InvalidPackage
from tests.deliberation.making import edited

BOARD = shipped("review-board").files


def refusal(files):
    with pytest.raises(InvalidPackage) as caught:
        read_package(files)
    return caught.value.file, caught.value.field


def test_seven_packages_ship():
    assert {name: (len(shipped(name).seats), len(shipped(name).desks)) for name in shipped_names()} == {
        "incident-response": (6, 2),
        "math-panel": (5, 1),
        "math-swarm": (50, 5),
        "memory-guild": (4, 1),
        "research-debate": (4, 1),
        "review-board": (3, 1),
        "self-improving": (3, 1),
    }


@pytest.mark.parametrize(("name", "shares"), [("incident-response", {(2, 9)}), ("math-swarm", {(6, 30)})])
def test_each_desk_takes_its_share_of_quorum_and_budget(name, shares):
    assert {(desk.quorum, desk.budget) for desk in shipped(name).desks.values()} == shares


def test_spare_turns_go_to_the_largest_remainder():
    def uneven(manifest):
        manifest["desks"][1]["members"].append(manifest["desks"][0]["members"].pop())
        manifest["policies"]["episode"]["turn_budget"] = 10

    assert [desk.budget for desk in read_package(edited("incident-response", uneven)).desks.values()] == [3, 7]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_package_saved_on_windows_is_the_same_package(encoding):
    package = shipped("memory-guild")
    saved = {path: text.replace("\n", "\r\n").encode(encoding) for path, text in package.files.items()}
    litter = {"Thumbs.db": b"\xff\0", "seats/._scribe.md": b"\0\5"}
    assert read_package(saved | litter).content_id == package.content_id


def test_splitting_keeps_the_content_id_and_editing_does_not():
    swarm = shipped("math-swarm")
    whole = {path: text for path, text in swarm.files.items() if path not in ("agents.json", "desks.json")}
    assert read_package(whole | {"hive.json": json.dumps(swarm.written)}).content_id == swarm.content_id
    assert read_package(swarm.files | {"seats/edges.md": "Other."}).content_id != swarm.content_id


def test_a_fault_in_a_split_names_that_file():
    files = shipped("math-swarm").files
    broken = files["agents.json"].replace('"role": "prover"', '"role": "poet"')
    assert refusal(files | {"agents.json": broken}) == ("agents.json", "seats[20].role")


@pytest.mark.parametrize(
    ("path", "value", "field"),
    [
        ("colour", 1, "colour"),
        ("version", True, "version"),
        ("policies", [], "policies"),
        ("runtime", 5, "runtime"),
        ("seats", [], "seats"),
        ("seats/1/id", "moderator", "seats[1].id"),
        ("seats/1/id", "", "seats[1].id"),
        ("seats/1/role", "poet", "seats[1].role"),
        ("seats/1/config", {"reliability": "high"}, "seats[1].config.reliability"),
        *(
            ("seats/0/prompt", path, "seats[0].prompt")
            for path in ("/seats/a.md", "seats/../README.md", "seats\\skeptic.md", "roles/skeptic.md", "seats/no.md")
        ),
        ("desks/0/members/2", "nobody", "desks[0].members[2]"),
        ("missions/0/goals", ["fame"], "missions[0].goals[0]"),
        ("goals/1/subgoals", ["verdict"], "goals[0].subgoals"),
        ("topology", [{"from": "debate", "to": "pub"}], "topology[0].to"),
        ("policies/episode/turn_budget", 0, "policies.episode.turn_budget"),
        ("policies/episode/turn_budget", 61, "policies.episode.turn_budget"),
        ("policies/episode/revealed_width", 9, "policies.episode.revealed_width"),
        ("policies/episode/revealed_width", 1, "policies.episode.round_width"),
    ],
)
def test_an_invalid_manifest_is_refused_with_its_field(path, value, field):
    def change(place):
        *parents, last = (int(part) if part.isdigit() else part for part in path.split("/"))
        for part in parents:
            place = place[part]
        place[last] = value

    assert refusal(edited("research-debate", change)) == ("hive.json", field)


@pytest.mark.parametrize(
    ("file", "content", "field"),
    [
        ("hive.json", "{,}", ""),
        ("hive.json", "[]", ""),
        ("hive.json", '{"id": 1, "id": 2}', "id"),
        ("hive.json", '{"id": NaN}', ""),
        ("hive.json", '{"id": "\\ud800"}', ""),
        pytest.param("hive.json", "[" * 100_000, "", id="deep"),
        ("memory.json", "{}", "root"),
        ("constitution.json", '{"max_turns": "many"}', "max_turns"),
        ("agents.json", '{"seats": []}', "seats"),
        ("agents.json", '{"goals": []}', "goals"),
        ("seats/author.md", b"caf\xe9", ""),
        pytest.param("seats/author.md", "x" * 2_000_001, "", id="large"),
        ("seats/author.md", "---\nid: author\n---\nHello", "frontmatter"),
        ("seats/author.md", '---\n{"role": "reviewer"}\n---\nHello', "frontmatter.role"),
    ],
)
def test_an_invalid_file_is_named(file, content, field):
    assert refusal(BOARD | {file: content}) == (file, field)


def test_a_link_out_of_the_folder_is_refused(tmp_path):
    (tmp_path / "diary.md").write_text("Private.")
    (tmp_path / "package/seats").mkdir(parents=True)
    (tmp_path / "package/seats/author.md").symlink_to(tmp_path / "diary.md")
    with pytest.raises(InvalidPackage, match="outside the package"):
        read_folder(tmp_path / "package")


def test_a_flood_of_values_is_refused_before_each_is_checked():
    assert refusal(edited("review-board", lambda manifest: manifest.update(missions=[{}] * 20_001))) == (
        "hive.json",
        "",
    )
