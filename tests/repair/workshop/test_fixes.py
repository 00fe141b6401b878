import pytest

from apps.repair.rules.wants import Branch, Change, Combine, Edit, Inspect, Read, Search, Ship, Survey
from apps.repair.secrets import MASK, masked
from tests.git.forge import belongings, commit, git
from tests.repair.workshop.bench import FILES, MEND, PRICES, Bench

TOKEN = "ghp_" + "a1" * 18
KEY_LINES = [letter * 64 for letter in "ABCDEFGH"]
KEY = "\n".join(["-----BEGIN RSA " + "PRIVATE KEY-----", *KEY_LINES, "-----END RSA PRIVATE KEY-----"])
RELABEL = Change(path=PRICES, edits=(Edit(find="    return 'total'", replace="    return 'sum'"),))


@pytest.fixture
def root(forge):
    return forge.clone(files=FILES)


def branches(*commits):
    names = ["main", *(f"waggle/run/{number}" for number in range(len(commits)))]
    rows = zip(names[1:], commits, names, strict=False)
    return Ship(branches=[Branch(name=name, commit=at, onto=onto, title="T", body="B") for name, at, onto in rows])


def inspected(bench, tip):
    return bench.do(Inspect(base=bench.base, commit=tip, paths=[PRICES]))


def test_a_fix_that_strays_from_its_files_is_refused(root):
    (root / "link").symlink_to("src")
    commit(root, {})
    bench = Bench(root)
    stray = bench.apply(MEND, Change(path="tests/test_prices.py", content=""), allowed=[PRICES])
    assert not stray.commit
    assert "tests/test_prices.py: outside this fix's files" in stray.refused
    for path in ("../x", ".git/hooks/pre-push", "link/x.py", ".env", ".swarm/journal.jsonl"):
        assert bench.apply(Change(path=path, content="x")).refused
    assert git(root, "for-each-ref", "refs/waggle") == ""
    assert list(bench.repository.changes(bench.base, bench.apply(MEND).commit)) == [PRICES]


def test_no_secret_is_read_found_or_shown_in_a_diff(root):
    commit(root, {".env": "A=hunter2\n", "conf.py": f'T = "{TOKEN}"\nK = """{KEY}"""\nN = 1\n', "logo": b"\0\xff"})
    bench = Bench(root)
    texts = bench.do(Read(commit=bench.base, paths=[".env", "conf.py", "logo", "gone"]))
    found = bench.do(Search(commit=bench.base, texts=["hunter2", "ghp_", "HHH", "N = 1", "\0"]))
    applied = bench.apply(Change(path="conf.py", edits=[Edit(find="N = 1", replace="N = 2")]))
    assert ".env" not in bench.do(Survey()).files
    assert set(texts.withheld) == {".env", "logo", "gone"}
    assert [(hit.path, hit.line) for hits in found.hits.values() for hit in hits] == [("conf.py", 12)]
    assert not any(secret in texts.files["conf.py"] + applied.diff for secret in [TOKEN, *KEY_LINES])
    assert TOKEN.encode() in bench.repository.read(applied.commit, "conf.py")
    assert "secret" in bench.apply(Change(path="conf.py", content=texts.files["conf.py"])).refused


def test_ordinary_code_is_not_taken_for_a_secret(monkeypatch):
    code = 'url = "http://user:pass@example.com"\npassword = "correct"\ntoken = next_token(stream)\n'
    monkeypatch.setenv("SOME_API_KEY", "a-value-of-no-known-shape")
    assert masked(f"{code}a-value-of-no-known-shape") == code + MASK


@pytest.mark.slow
class TestHandingOver:
    def test_fixes_are_stacked_and_shipped_once(self, root, forge):
        bench, before = Bench(root, push=True), belongings(root)
        fixes = [bench.apply(change).commit for change in (MEND, RELABEL)]
        combined = bench.do(Combine(base=bench.base, commits=fixes))
        assert combined.commits[0] == fixes[0]
        shipped = [bench.do(branches(*combined.commits)) for _ in range(2)]
        assert shipped[0] == shipped[1]
        assert [pull["baseRefName"] for pull in forge.pulls] == ["main", "waggle/run/0"]
        text = git(forge.bare, "show", f"waggle/run/1:{PRICES}")
        assert "sum(prices)" in text and "'sum'" in text
        assert git(forge.bare, "rev-parse", "main") == bench.base
        assert "pull/1 also changes" in inspected(bench, fixes[0]).collisions[0]
        assert belongings(root) == before

    def test_fixes_of_one_line_conflict(self, root):
        bench = Bench(root)
        rival = Change(path=PRICES, edits=[Edit(find=MEND.edits[0].find, replace="    return 3")])
        fixes = [bench.apply(change).commit for change in (MEND, rival)]
        assert PRICES in bench.do(Combine(base=bench.base, commits=fixes)).conflict

    def test_a_secret_that_a_later_commit_removes_is_still_found(self, root):
        bench = Bench(root)
        leak = bench.apply(Change(path="a.py", content=TOKEN)).commit
        tip = bench.apply(Change(path="a.py", content="clean"), parent=leak).commit
        assert inspected(bench, tip).secrets == ("a.py",)

    @pytest.mark.parametrize(
        ("files", "words", "conflicts"),
        [
            ({"README": "x"}, "the checks pass", ()),
            ({"tests/test_new.py": "import gone"}, "do not pass there: tests", ()),
            ({PRICES: "def total(prices):\n    return 0\n"}, "has moved", (PRICES,)),
        ],
    )
    def test_a_moved_base_is_tried(self, root, forge, files, words, conflicts):
        bench = Bench(root, push=True)
        forge.clone("other", files)
        result = inspected(bench, bench.apply(MEND).commit)
        assert words in result.notes[0]
        assert result.conflicts == conflicts

    @pytest.mark.parametrize(
        ("trouble", "words", "is_pushed"),
        [
            ("not chosen", "as you chose", False),
            ("no remote", "has no remote", False),
            ("remote gone", "could not be used", False),
            ("unpushed base", "commits of main that you have not pushed", False),
            ("no gh", "gh is not installed", True),
        ],
    )
    def test_the_branch_is_kept_whatever_stops_shipping(self, root, forge, trouble, words, is_pushed):
        {
            "not chosen": lambda: None,
            "no remote": lambda: git(root, "remote", "remove", "origin"),
            "remote gone": lambda: git(root, "remote", "set-url", "origin", str(forge.folder / "gone")),
            "unpushed base": lambda: commit(root, {"private": "x"}),
            "no gh": forge.remove_gh,
        }[trouble]()
        bench = Bench(root, push=trouble != "not chosen")
        fix = bench.apply(MEND).commit
        assert not inspected(bench, fix).conflicts
        assert words in bench.do(branches(fix)).notes[0]
        assert bench.repository.branch("waggle/run/0") == fix
        assert ("waggle" in git(forge.bare, "branch")) == is_pushed
        assert forge.pulls == []
