import json

import pytest

from apps.deliberation import acting
from apps.deliberation.approval import Answer, Request, rule_on
from apps.deliberation.cards import card
from apps.deliberation.council import Council
from apps.deliberation.folders import shipped
from apps.deliberation.lineage import Lineage, Score
from apps.deliberation.manifest import Approval
from apps.deliberation.memories import Note
from apps.deliberation.package import read_package
from apps.deliberation.patches import PatchRefused, apply_patch, read_patch
from apps.deliberation.reading import InvalidPackage
from apps.deliberation.replies import tidied
from tests.deliberation.making import answer, of_kind, opened

POLICY = shipped("incident-response").written["policies"]["approval"]
DEPLOY = Request(9, 0, "fixer-db", "fixers", "deploy", "prod/api", "mutating")
GRANT = Answer(DEPLOY._replace(call=3), approved=True, scope="action", given=0, until=100)
DENY_PROD = {"target": {"kind": "resource", "root": "prod"}, "verdict": "deny"}
LORE = "team:guild/project:lore"


@pytest.mark.parametrize(
    ("policy", "asked", "answers", "ruling"),
    [
        ({}, {}, [], "ask rule release-manager"),
        ({}, {"desk": "triage", "target": "production"}, [], "ask default oncall-manager"),
        ({}, {"effect": "read_only"}, [], "allow rule"),
        ({"enabled": False}, {}, [GRANT], "deny disabled"),
        ({}, {"target": "test/../prod"}, [], "deny malformed_request"),
        ({}, {"actor": "x"}, [], "deny unknown_actor"),
        ({}, {"effect": "unclassified"}, [], "deny unclassified_action"),
        ({"rules": [{"verdict": "allow"}, DENY_PROD]}, {}, [GRANT], "deny policy_denied"),
        ({"rules": [{"verdict": "ask"}, {"verdict": "allow"}]}, {}, [], "allow rule"),
        ({}, {}, [GRANT, GRANT._replace(approved=False)], "deny remembered_refusal"),
        ({}, {"epoch": 1}, [GRANT._replace(approved=False)], "ask rule release-manager"),
        ({}, {}, [GRANT._replace(scope="resource"), GRANT], "allow action_grant"),
        ({}, {"target": "prod/web"}, [GRANT._replace(scope="resource"), GRANT], "allow resource_grant"),
        *(
            ({}, {}, [GRANT._replace(**dead)], "ask rule release-manager")
            for dead in (
                {"until": 50},
                {"until": 10**7},
                {"revoked": True},
                {"scope": "call"},
                {"to": DEPLOY._replace(call=10)},
            )
        ),
        ({"allow_grants": False}, {}, [GRANT], "ask rule release-manager"),
        ({"approver": {"kind": "absent"}}, {}, [], "deny no_approver"),
        ({"approver": {"kind": "person"}}, {}, [], "deny unresolvable_approver"),
        ({"default": "deny", "rules": []}, {}, [], "deny no_rule"),
    ],
)
def test_each_ruling(policy, asked, answers, ruling):
    found = rule_on(Approval.model_validate(POLICY | policy), DEPLOY._replace(**asked), ["fixer-db"], answers, now=50)
    assert " ".join(found).strip() == ruling


@pytest.mark.parametrize(("now", "words", "waiting"), [(1, "", 0), (900_000, "", 1), (1, "Hold on.", 1)])
def test_a_grant_holds_until_it_expires_or_a_person_speaks(now, words, waiting):
    council = Council.open(shipped("incident-response"), "Why?", attended=True)
    answer(council, *[f"!propose #{topic} ^1\n!act deploy prod/api" for topic in "abc"])
    assert not council.step().turns
    for asked in council.step().requests:
        acting.answer(council, asked, "ann", approved=True, scope="action")
    council = Council(council.package, council.journal)
    council.now = now
    if words:
        council.tell("ann", words)
    answer(council, "!act deploy prod/api")
    assert len(council.step().requests) == waiting


def test_a_seat_recalls_only_what_its_binding_reaches_at_its_moments_and_within_its_budget():
    council = opened("memory-guild")
    earlier = [
        Note(LORE, "note", "OLD"),
        Note(LORE, "note", "L" * 1600),
        Note("team:guild/agent:archivist", "note", "OWN"),
    ]

    def seen(turn):
        return {word for word in ("OLD", "LLLL", "OWN", "FORK", "MINE") if word in card(council, turn, earlier=earlier)}

    archivist, scribe, fork, scout = turns = council.step().turns
    council.say(fork, tidied("- !propose #a ^1\n- `!remember observation FORK`\n!remember note FORBIDDEN"))
    assert list(map(seen, turns[:2] + turns[3:])) == [{"OLD", "LLLL", "OWN"}, set(), set()]
    assert [each.data["refused"] for each in of_kind(council, "memory")] == ["", "kind_not_allowed"]
    council.say(scribe, "!propose #b ^1\n!remember note MINE")
    council.say(archivist, "!propose #c ^1")
    council.say(scout, "!propose #d ^1")
    later = {}
    while turns := council.step().turns:
        later[turns[0].seat] = seen(turns[0])
        answer(council, "!question")
    assert later == {
        "archivist": {"OLD", "LLLL", "OWN", "FORK"},
        "scribe": {"MINE"},
        "scout-a": set(),
        "scout-b": {"OLD"},
    }


@pytest.mark.parametrize(
    "read",
    [
        {"at": "team:other"},
        {"at": "team:self", "descendants": True},
        {"at": "team:self/project:heldout/case:one"},
        {"at": "team:self/agent:editor", "inherit": True},
        {"at": "team:self/.."},
    ],
)
def test_no_read_leaves_the_root_or_reaches_what_is_protected(read):
    files = shipped("self-improving").files
    memory = json.loads(files["memory.json"])
    memory["bindings"][0]["reads"] = [read]
    with pytest.raises(InvalidPackage, match=r"memory.json: bindings\[0\].reads\[0\]"):
        read_package(files | {"memory.json": json.dumps(memory)})


def patched(edit_class, *operations, **more):
    files = shipped("self-improving").files
    package = read_package(
        files | {"constitution.json": files["constitution.json"].replace('"goal"', '"goal", "memory", "roster"')}
    )
    patch = read_patch(json.dumps({"class": edit_class, "operations": operations, **more}))
    return apply_patch(package, patch, {"editor": "4", "eval-ledger": "0"})


def at(pointer, before=None, after=None):
    return {"operation": "json", "pointer": pointer, "before": before, "after": after}


ITEM = {"operation": "context", "path": "context/playbook.md", "item": "new", "after": "Count."}
PROMPT = {
    "operation": "prompt",
    "path": "seats/solver.md",
    "before": "You work in small steps, and show each.",
    "after": "Go.",
}
LEARN = {"operation": "learning", "identity": "editor", "entry": "Less is more.", "watermark": "4"}


def test_each_kind_of_operation_applies():
    assert list(patched("context", ITEM).package.documents[ITEM["path"]].items) == [
        "restate",
        "small-case",
        "edges",
        "new",
    ]
    assert patched("prompt", PROMPT).package.prompt("solver") == "Go."
    assert (
        patched("goal", at("/manifest/goals/0/acceptance/-", after="Short.")).package.manifest.goals[0].acceptance[1]
        == "Short."
    )
    assert patched("memory", LEARN).learned == [Note("team:self/agent:editor", "note", "Less is more.")]
    seat = {"id": "new", "role": "solver", "prompt": "seats/new.md", "template": "seat"}
    document = {"operation": "document", "path": "seats/new.md", "after": "Hello."}
    assert patched("roster", document, at("/manifest/seats/-", after=seat)).package.prompt("new") == "Hello."


@pytest.mark.parametrize(
    ("code", "edit_class", "operation", "more"),
    [
        ("class_boundary", "prompt", ITEM, {}),
        ("class_boundary", "goal", at("/manifest/name", "Self-improving", "x"), {}),
        ("class_boundary", "prompt", PROMPT | {"after": '---\n{"id": "solver"}\n---\nx'}, {}),
        ("stale", "prompt", PROMPT | {"before": "Else."}, {}),
        ("stale", "memory", LEARN | {"watermark": "3"}, {}),
        ("bad_pointer", "goal", at("/manifest/goals/7/id", after="x"), {}),
        ("bad_pointer", "roster", {"operation": "document", "path": "seats/../../x.md", "after": "x"}, {}),
        ("bad_item", "context", ITEM | {"after": "<!-- item:edges -->"}, {}),
        ("unknown_field", "context", ITEM | {"pointer": "/"}, {}),
        ("unknown_field", "context", ITEM, {"force": True}),
        ("forbidden_class", "policy", at("/manifest/policies/aside", after={}), {}),
        ("immutable", "goal", at("/constitution/max_turns", 60, 99), {}),
        ("immutable", "roster", at("/manifest/seats/0/config", after={"a": {"acceptance": 1}}), {}),
        ("candidate_mismatch", "context", ITEM, {"candidate": "sha256:0"}),
        ("contamination", "context", ITEM | {"after": "See heldout-7f3a."}, {}),
        ("contamination", "context", ITEM, {"rationale": "HELDOUT-7F3A"}),
        ("read_only_memory", "memory", at("/memory/identities/1/read_only", True, False), {}),
        ("read_only_memory", "memory", LEARN | {"identity": "eval-ledger"}, {}),
        ("bad_learning_target", "memory", LEARN | {"identity": "nobody"}, {}),
        ("invalid_package", "goal", at("/manifest/goals/0/subgoals", after=["answer"]), {}),
        ("no_change", "prompt", PROMPT | {"after": PROMPT["before"]}, {}),
    ],
)
def test_each_refusal_of_a_patch(code, edit_class, operation, more):
    with pytest.raises(PatchRefused) as refusal:
        patched(edit_class, operation, **more)
    assert refusal.value.code == code


def test_a_lineage_keeps_rejected_designs_and_ties_on_its_frontier():
    lineage, package = Lineage(), shipped("self-improving")

    def enter(mark, right, turns, accepted):
        scores = {"right": Score(value=right, direction="maximize"), "turns": Score(value=turns, direction="minimize")}
        return lineage.enter(package, {"editor": mark, "eval-ledger": "0"}, scores, accepted=accepted)

    first, best, tied, cheap = (
        enter("1", 1, 9, True),
        enter("2", 3, 9, True),
        enter("3", 3, 9, False),
        enter("4", 0, 4, False),
    )
    assert (lineage.head, lineage.frontier, cheap.parent) == (best, [best, tied, cheap], best.id)
    with pytest.raises(PatchRefused, match="already"):
        enter("1", 2, 2, True)
    with pytest.raises(PatchRefused, match="parent"):
        Lineage([best, first])
