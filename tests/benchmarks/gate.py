"""The tests and mutants of a 30-line Bee, beside StrykerJS on the same code and tests; and whole apps, warm.

Needs Node 20 or later. Stryker is installed into the scratch folder, before anything is timed.
"""

import json
import os
import statistics
import subprocess
import sys
import time

from apps.formats.app import App
from apps.gate.bees.examiner import Examiner
from apps.gate.bees.mutants import mutants_of
from apps.gate.bees.mutation import MOST_MUTANTS, Mutation
from apps.gate.bees.properties import Properties
from apps.gate.bees.subject import Subject
from apps.gate.bees.survey import Survey, source_of
from apps.gate.memory import Memory
from apps.gate.whole import check_app
from tests.apps import SAMPLES, TEXT, sample, shape
from tests.server import ROOT, write_app

REPEATS = 11
PACKAGES = ["@stryker-mutator/core@9.6.1", "@stryker-mutator/mocha-runner@9.6.1", "mocha@11.7.5"]

BEE = """export default class PriceBee {
  async execute({ payload: { items, coupon, member } }) {
    if (items.length === 0) throw this.refusal("empty", "The basket is empty.");
    let subtotal = 0;
    for (const { price, count } of items) {
      const free = count >= 3 ? Math.floor(count / 3) : 0;
      subtotal += price * (count - free);
    }
    const code = coupon.trim().toUpperCase();
    let discount = 0;
    if (code === "TEN") {
      discount = Math.round(subtotal / 10);
    } else if (code === "FIVE" && subtotal >= 2000) {
      discount = 500;
    } else if (code !== "" && code !== "FIVE") {
      throw this.refusal("coupon", "That coupon is not known.");
    }
    if (member) discount = Math.max(discount, Math.floor(subtotal / 20));
    const goods = subtotal - discount;
    const shipping = goods > 5000 || (member && goods > 2500) ? 0 : 499;
    return {
      resultHoney: { type: "PriceHoney", payload: { discount, shipping, total: goods + shipping } },
      reportHoney: { type: "ReportHoney", payload: { summary: "Priced the basket" } },
    };
  }

  refusal(code, message) {
    return { errorHoney: { type: "ErrorHoney", payload: { code, message } } };
  }
}
"""
# Price, count, coupon and membership; and then the discount, shipping and total, or an error.
CASES = [
    (1000, 1, "", False, (0, 499, 1499)),
    (1000, 2, "", False, (0, 499, 2499)),
    (1000, 3, "", False, (0, 499, 2499)),
    (1000, 7, "", False, (0, 499, 5499)),
    (5001, 1, "", False, (0, 0, 5001)),
    (1005, 1, "TEN", False, (101, 499, 1403)),
    (1004, 1, " ten ", False, (100, 499, 1403)),
    (2000, 1, "FIVE", False, (500, 499, 1999)),
    (1999, 1, "five", False, (0, 499, 2498)),
    (5400, 1, "FIVE", False, (500, 499, 5399)),
    (1019, 1, "", True, (50, 499, 1468)),
    (2631, 1, "", True, (131, 499, 2999)),
    (2632, 1, "", True, (131, 0, 2501)),
    (3000, 1, "", False, (0, 499, 3499)),
    (1000, 1, "TEN", True, (100, 499, 1399)),
    (20000, 1, "FIVE", True, (1000, 0, 19000)),
    (0, 1, "", False, (0, 499, 499)),
    (1000, 1, "SIX", False, "coupon"),
    (3000, 1, "FIVER", True, "coupon"),
    (0, 0, "", False, "empty"),
]
MOCHA = """import assert from "node:assert";
import { readFileSync } from "node:fs";
import Bee from "./bees/PriceBee/bee.js";

for (const test of JSON.parse(readFileSync("bees/PriceBee/tests.json")).examples) {
  it(test.description, async () => {
    const outcome = await new Bee().execute({ payload: test.input }).then(
      (answer) => answer.resultHoney.payload,
      (thrown) => thrown.errorHoney.payload.code,
    );
    assert.deepStrictEqual(outcome, test.output ?? test.error);
  });
}
"""


def library():
    whole = {"type": "integer"}
    item = shape(
        "price", "count", price=whole | {"minimum": 0, "maximum": 10**6}, count=whole | {"minimum": 1, "maximum": 99}
    )
    basket = {"items": {"type": "array", "items": item}, "coupon": TEXT, "member": {"type": "boolean"}}
    fields = ("discount", "shipping", "total")
    tests = [
        {
            "description": f"Case {number}",
            "input": {"items": [{"price": price, "count": count}] if count else [], "coupon": coupon, "member": member},
            **({"error": result} if isinstance(result, str) else {"output": dict(zip(fields, result, strict=True))}),
        }
        for number, (price, count, coupon, member, result) in enumerate(CASES, 1)
    ]
    contract = {"description": "Prices a basket", "input": "BasketHoney", "output": "PriceHoney"}
    documents = {
        "honey/BasketHoney.json": {"description": "A basket", "schema": shape(*basket, **basket)},
        "honey/PriceHoney.json": {"description": "A price", "schema": shape(*fields, **dict.fromkeys(fields, whole))},
        "bees/PriceBee/contract.json": contract | {"errors": {"empty": "No items.", "coupon": "An unknown coupon."}},
        "bees/PriceBee/tests.json": {"examples": tests},
    }
    return {path: json.dumps(each) for path, each in documents.items()} | {"bees/PriceBee/bee.js": BEE}


def timed(work):
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


def stryker(folder):
    """Seconds for the whole command, seconds after its first run of the tests, and its mutants' statuses."""
    start, warm = time.perf_counter(), None
    command = ["node", "node_modules/@stryker-mutator/core/bin/stryker.js", "run"]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as process:
        for line in process.stdout:
            warm = time.perf_counter() if "Initial test run succeeded" in line else warm
            done = time.perf_counter()
    assert process.returncode == 0
    report = json.loads((folder / "reports/mutation/mutation.json").read_text())
    return (
        time.perf_counter() - start,
        done - warm,
        [each["status"] for each in report["files"]["bees/PriceBee/bee.js"]["mutants"]],
    )


def waggle(folder):
    """With no verdict remembered. The engine's machine code is cached, as it is after any first command."""
    command = [sys.executable, "-m", "apps.cli", "check", folder, "--fresh"]
    return timed(lambda: subprocess.run(command, cwd=ROOT, capture_output=True, check=True))[0]


def warm_mutants(app):
    """Seconds to mutate and run the tests on each mutant, as Stryker does; and with the search among survivors."""
    subject, tests = Subject(app, "PriceBee"), app.all("tests")["PriceBee"]["examples"]
    properties = Properties(Survey(subject, source_of(subject), tests), Examiner(None))

    def tests_only():
        mutation, (mutants, _whole) = Mutation(properties, tests), mutants_of(source_of(subject), MOST_MUTANTS)
        return [mutation.fails_a_test(each) for each in mutants]

    (alone, verdicts), (searched, check) = timed(tests_only), timed(lambda: Mutation(properties, tests).check())
    return alone, searched, verdicts, check


def run(scratch):
    folder = write_app(scratch, library() | {"test.js": MOCHA, "package.json": '{"type": "module"}'})
    config = {"testRunner": "mocha", "mochaOptions": {"spec": ["test.js"]}, "mutate": ["bees/PriceBee/bee.js"]}
    config |= {"coverageAnalysis": "perTest", "concurrency": os.cpu_count(), "reporters": ["json"]}
    (folder / "stryker.config.json").write_text(json.dumps(config))
    subprocess.run(["npm", "install", "--silent", *PACKAGES], cwd=folder, check=True)
    app = App.parse(library())
    rounds = [(stryker(folder), waggle(folder), warm_mutants(app)) for _repeat in range(REPEATS + 1)][1:]
    theirs, cold, ours = zip(*rounds, strict=True)
    statuses, (_alone, _searched, verdicts, check) = theirs[0][2], ours[0]

    def ms_each(runs, column, mutants):
        return statistics.median(each[column] for each in runs) * 1000 / len(mutants)

    per_mutant = {
        "stryker": ms_each(theirs, 1, statuses),
        "waggle": ms_each(ours, 0, verdicts),
        "with_search": ms_each(ours, 1, verdicts),
    }
    commands = {"stryker": statistics.median(each[0] for each in theirs), "waggle": statistics.median(cold)}
    apps, again = {}, {}
    for name in sorted(each.name for each in SAMPLES.iterdir()):
        files, memory = sample(name), Memory()
        assert all(each.passed for each in check_app(files, memory=memory))
        apps[name] = round(statistics.median(timed(lambda files=files: check_app(files))[0] for _repeat in range(3)), 2)
        again[name] = timed(lambda files=files, memory=memory: check_app(files, memory=memory))[0]
    return {
        "vs_stryker": round(per_mutant["stryker"] / per_mutant["waggle"], 1),
        "vs_stryker_with_search": round(per_mutant["stryker"] / per_mutant["with_search"], 1),
        "vs_stryker_cold": round(commands["stryker"] / commands["waggle"], 1),
        "ms_a_mutant": {name: round(each, 2) for name, each in per_mutant.items()},
        "command_s": {name: round(each, 2) for name, each in commands.items()},
        "stryker_killed": f"{sum(each in ('Killed', 'Timeout') for each in statuses)}/{len(statuses)}",
        "waggle_killed": f"{sum(verdicts)}/{len(verdicts)}",
        "waggle_counted": f"{check.facts['noticed']}/{check.facts['mutants']}",
        "app_warm_s": apps,
        "app_unchanged_ms": round(max(again.values()) * 1000),
    }
