"""A small package with three faults, a workshop in memory that really runs its tests, and scripted seats."""

import difflib
import hashlib
import re

from apps.repair.rules import wants
from apps.repair.rules.edits import BadEdit, edited
from apps.repair.rules.repair import Repair

GOAL = "Totals, discounts and labels are wrong. Someone says that `rounded` is to blame."
FILES = {
    "till/__init__.py": "",
    "till/sums.py": (
        "def total(prices):\n    return sum(prices[1:])\n\n\n"
        "def discounted(price, percent):\n    return price * percent // 100\n\n\n"
        "def rounded(price):\n    return round(price, 2)\n"
    ),
    "till/labels.py": "def label(name):\n    return name.lower()\n",
    "tests/test_till.py": "from till.sums import total\n\n\ndef test_nothing():\n    assert total([]) == 0\n",
}
# Each function's file and line, what must hold of it, and the edit that makes it hold.
FAULTS = {
    "total": ("sums", 2, "total([1, 2]) == 3", ("    return sum(prices[1:])", "    return sum(prices)")),
    "discounted": (
        "sums",
        6,
        "discounted(200, 10) == 180",
        ("    return price * percent // 100", "    return price * (100 - percent) // 100"),
    ),
    "label": ("labels", 2, "label('tea') == 'TEA'", ("    return name.lower()", "    return name.upper()")),
    "rounded": ("sums", 10, "rounded(1.234) == 1.23", None),
}


class Workshop:
    def __init__(self, files=FILES, checks=("tests",)):
        self.trees, self.parents, self.checks = {"base": dict(files)}, {}, checks
        self.inspected, self.branches = wants.Inspected(), ()

    def __call__(self, want):
        return getattr(self, want.want)(want)

    def survey(self, want):
        files = {path: len(text) for path, text in self.trees["base"].items()}
        checks = {name: name for name in self.checks}
        return wants.Surveyed(base="base", branch="main", files=files, checks=checks, learnings="- Prices are pence.\n")

    def read(self, want):
        return wants.Texts(files={path: text for path, text in self.trees[want.commit].items() if path in want.paths})

    def search(self, want):
        lines = [
            wants.Hit(path=path, line=number, text=line)
            for path, text in self.trees[want.commit].items()
            for number, line in enumerate(text.split("\n"), 1)
        ]
        return wants.Found(hits={text: [hit for hit in lines if text in hit.text][: want.most] for text in want.texts})

    def check(self, want):
        tree = self.trees[want.commit]
        runs = {
            "tests": self.run(tree, [path for path in tree if path.startswith("tests/")]),
            "lint": wants.Ran(status="failed" if any("print(" in text for text in tree.values()) else "passed"),
        }
        return wants.Checked(runs={name: runs[name] for name in self.checks})

    def reproduce(self, want):
        return self.run({**self.trees[want.commit], want.path: want.content}, [want.path])

    def run(self, tree, paths):
        failing = []
        for path in paths:
            names = {}
            try:
                source = "".join(tree.get(f"till/{each}.py", "") for each in ("sums", "labels")) + tree[path]
                exec(re.sub(r"from till.*", "", source), names)
            except (SyntaxError, ImportError) as error:
                return wants.Ran(status="broken", output=str(error))
            for name in [name for name in names if name.startswith("test_")]:
                try:
                    names[name]()
                except Exception:
                    failing.append(f"{path}::{name}")
        return wants.Ran(status="failed" if failing else "passed", output="\n".join(failing), failing=failing)

    def apply(self, want):
        tree = dict(self.trees[want.parent])
        try:
            for change in want.changes:
                if change.delete:
                    del tree[change.path]
                else:
                    tree[change.path] = change.content or edited(change.path, tree[change.path], change.edits)
        except BadEdit as problem:
            return wants.Applied(refused=str(problem))
        commit = self.commit(want.parent, tree)
        return wants.Applied(commit=commit, diff=self.diff(want.parent, commit))

    def combine(self, want):
        commits = [want.base]
        for commit in want.commits:
            before, after = self.trees[self.parents[commit]], self.trees[commit]
            tree = {**self.trees[commits[-1]], **{p: t for p, t in after.items() if before.get(p) != t}}
            commits.append(self.commit(commits[-1], {p: t for p, t in tree.items() if p in after or p not in before}))
        return wants.Combined(commits=commits[1:], diff=self.diff(want.base, commits[-1]))

    def inspect(self, want):
        return self.inspected

    def ship(self, want):
        self.branches = want.branches
        return wants.Shipped(pull_requests={each.name: f"pull/{n}" for n, each in enumerate(want.branches, 1)})

    def commit(self, parent, tree):
        commit = hashlib.sha1(repr((parent, sorted(tree.items()))).encode()).hexdigest()
        self.trees[commit], self.parents[commit] = tree, parent
        return commit

    def diff(self, old, new):
        def lines(commit, path):
            return self.trees[commit].get(path, "").splitlines(keepends=True)

        paths = sorted({*self.trees[old], *self.trees[new]})
        return "".join(x for p in paths for x in difflib.unified_diff(lines(old, p), lines(new, p), f"a/{p}", f"b/{p}"))


def subject(card):
    """The function that a card is about, from its text alone."""
    found = re.search(r"## (?:Your|The) problem\n\n`+\n(\w+) is wrong", card.text)
    return found and found[1]


def problems(*names):
    return "".join(
        f"!problem {n} {name} is wrong\nIt should hold that {FAULTS[name][2]}.\n!at {place(name)}\n"
        for n, name in enumerate(names, 1)
    )


def place(name):
    return f"till/{FAULTS[name][0]}.py:{FAULTS[name][1]}"


def investigation(name, holds=None):
    module, _line, claim, edit = FAULTS[name]
    return (
        f"!verdict {'fault' if edit else 'no-fault'}\n!cause See what {name} returns.\n!at {place(name)}\n"
        f"!title Correct {name}\n!plan Change what {name} returns.\n!file till/{module}.py\n!test\n```python\n"
        f"from till.{module} import {name}\n\n\ndef test_{name}():\n    assert {holds or claim}\n```\n"
    )


def edit(path, old, new):
    return f"!status done\n!why It was wrong.\n!edit {path}\n<<<<<<< SEARCH\n{old}\n=======\n{new}\n>>>>>>> REPLACE\n"


def answer(card):
    """What a good seat would say."""
    name = subject(card)
    match card.role:
        case "scout":
            return f"!finding total skips a price\n!at {place('total')}"
        case "planner":
            return problems(*FAULTS)
        case "investigator":
            return investigation(name)
        case "verifier" | "adjudicator":
            return f"!why I traced it.\n!verdict {'fault' if FAULTS[name][3] else 'no-fault'}"
        case "critic":
            return "!why It is the smallest fix.\n!verdict agree"
        case "fixer":
            return edit(f"till/{FAULTS[name][0]}.py", *FAULTS[name][3])
        case "reviewer":
            return "!why It removes the cause.\n!verdict pass"
        case "sweeper":
            return "!none"
    return "!learn Tests are in tests/."


def drive(repair=None, workshop=None, *, says=None, choose=None, pick=lambda things: things[0]):
    """Until the end, or a question that `choose` does not answer. `says` has replies by seat or role, to use first."""
    repair, workshop = repair or Repair.open(GOAL, "run1"), workshop or Workshop()
    says = {name: list(replies) for name, replies in (says or {}).items()}
    while not (step := repair.step()).ending:
        work = [*step.turns, *(each for each in step.requests if choose or each.seq not in repair.questions)]
        if not work:
            assert repair.questions, "The run waits for nothing."
            break
        if (next_ := pick(work)) in step.turns:
            card = repair.card(next_)
            own = says.get(card.seat) or says.get(f"{card.role} {subject(card)}") or says.get(card.role)
            repair.say(next_, (own and own.pop(0)) or answer(card), model=card.tier)
        elif question := repair.questions.get(next_.seq):
            repair.resolve(next_.seq, wants.Answer(option=question.options[choose.pop(0)]), "owner")
        else:
            repair.resolve(next_.seq, workshop(wants.wanted_by(next_)))
    return repair
