"""A small package with a fault, and a workshop on a clone of it."""

import sys
import threading
import time
from pathlib import Path

from apps.client.home import Home
from apps.git.repository import Repository
from apps.repair.approvals import Approval
from apps.repair.rules.wants import Apply, Change, Edit
from apps.repair.setup import Setup
from apps.repair.workshop.checkouts import Checkouts
from apps.repair.workshop.workshop import Workshop

FILES = {
    ".gitignore": "__pycache__\n.venv\nnode_modules\n_version.py\n",
    "src/shop/__init__.py": "",
    "src/shop/prices.py": "def total(prices):\n    return sum(prices[1:])\n\n\n\n\ndef label():\n    return 'total'\n",
    "tests/__init__.py": "",
    "tests/test_prices.py": (
        "import unittest\nfrom shop.prices import total\n\n\nclass Prices(unittest.TestCase):\n"
        "    def test_nothing(self):\n        self.assertEqual(total([]), 0)\n"
    ),
}
PRICES = "src/shop/prices.py"
REPRODUCTION = FILES["tests/test_prices.py"].replace("total([]), 0", "total([1, 2]), 3")
UNITTEST = (sys.executable, "-S", "-m", "unittest")
COMMANDS = {"tests": UNITTEST, "one-test": (*UNITTEST, "{file}")}
MEND = Change(path=PRICES, edits=(Edit(find="    return sum(prices[1:])", replace="    return sum(prices)"),))


class Bench:
    def __init__(self, root, commands=COMMANDS, **approval):
        self.root, self.repository = root, Repository.at(root)
        self.base, self.stopping = self.repository.resolve(), threading.Event()
        self.checkouts = Checkouts(self.repository, Home(root.parent / "home"))
        setup = Setup(base=self.base, branch="main")
        self.do = Workshop(
            self.checkouts, "run", setup, Approval(commands=commands, **approval), self.stopping
        ).carry_out

    def apply(self, *changes, allowed=None, parent=None):
        allowed = allowed or [change.path for change in changes]
        return self.do(Apply(fix="fix-1", parent=parent or self.base, allowed=allowed, changes=changes, message="Mend"))


def until(condition):
    deadline = time.monotonic() + 120
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return result


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False
