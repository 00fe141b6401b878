"""HumanEvalPack's JavaScript tasks as libraries of one Bee. Their text and code are read only at run time."""

import json
import re
from dataclasses import dataclass
from functools import cache

from apps.runtime.values import token
from tests.apps import shape
from tests.humaneval.domains import DOMAINS, either
from tests.humaneval.trials import run_trial
from tests.outside import outside

_WRAPPER = """
export default class %(bee)s {
  async execute({ payload }) {
    const result = %(function)s(%(arguments)s);
    return { resultHoney: { type: "%(output)s", payload: { result } },
             reportHoney: { type: "ReportHoney", payload: { summary: "Answered" } } };
  }
}
"""


@dataclass(frozen=True)
class Task:
    number: int
    row: dict

    @property
    def bee(self):
        return f"Task{self.number}Bee"

    @property
    def function(self):
        """From the signature, since one task's `entry_point` is misspelt."""
        return self.row["signature"].split()[1]

    @property
    def fields(self):
        """The function's parameters. One task declares a parameter that it never uses, and its domain has none."""
        declared = re.findall(r"\w+", self.row["signature"].partition("(")[2])
        return declared[: len(DOMAINS[self.number].forms[0])]

    def source(self, solution):
        """`solution` is canonical or buggy."""
        return self.row["prompt"] + self.row[f"{solution}_solution"]

    def trial(self, solution, code):
        """`code` is test or example_test."""
        return run_trial(self.source(solution), self.function, self.row[code])


@cache
def load_tasks():
    """The tasks by number. Skips the test where the data is absent."""
    lines = (outside("humanevalpack") / "js-even.jsonl").read_text("utf-8").splitlines()
    tasks = [Task(int(row["task_id"].partition("/")[2]), row) for row in map(json.loads, lines)]
    return {task.number: task for task in tasks}


def examples(task, tests):
    """A test for each distinct call in the task's test code, visible ones first, expecting the canonical result."""
    found = {}
    for code in {"visible": ["example_test"], "all": ["example_test", "test"]}[tests]:
        for call in task.trial("canonical", code).calls:
            payload = dict(zip(task.fields, call["arguments"], strict=True))
            test = {"description": f"Call {len(found) + 1}", "input": payload, "output": {"result": call["result"]}}
            found.setdefault(token(payload), test)
    return list(found.values())


def _contract(task):
    helper, _, comment = task.row["prompt"].rpartition("/*")
    rules = [
        f"The input's fields are the arguments of {task.function}({', '.join(task.fields)}), "
        "and “result” is what it returns.",
        helper.strip() and f"The description relies on this helper:\n{helper.strip()}",
        DOMAINS[task.number].note,
    ]
    return {
        "description": "\n".join(line.strip() for line in comment.partition("*/")[0].strip().splitlines()),
        "input": f"Task{task.number}InputHoney",
        "output": f"Task{task.number}OutputHoney",
        "rules": [rule for rule in rules if rule],
    }


def library(task, solution="canonical", tests="all"):
    """The files of the task's library. A tests.json cannot be empty, so there is none if the task has no such tests."""
    domain, contract = DOMAINS[task.number], _contract(task)
    forms = [shape(*task.fields, **dict(zip(task.fields, form, strict=True))) for form in domain.forms]
    takes, gives = either(*forms) if len(forms) > 1 else forms[0], shape("result", result=domain.result)
    documents = {
        f"honey/{contract['input']}.json": {"description": f"The arguments of {task.function}", "schema": takes},
        f"honey/{contract['output']}.json": {"description": f"What {task.function} returns", "schema": gives},
        f"bees/{task.bee}/contract.json": contract,
    }
    if cases := examples(task, tests):
        documents[f"bees/{task.bee}/tests.json"] = {"examples": cases}
    wrapper = _WRAPPER % {
        "bee": task.bee,
        "function": task.function,
        "arguments": ", ".join(f"payload.{field}" for field in task.fields),
        "output": contract["output"],
    }
    files = {path: json.dumps(document, ensure_ascii=False) for path, document in documents.items()}
    return files | {f"bees/{task.bee}/bee.js": task.source(solution) + wrapper}
