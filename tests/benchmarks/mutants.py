"""How many of mutmut's changes to the Django-free packages their own tests notice.

- A mutant faces the tests of its own package that reach its function, the fastest first.
- With `--seconds` it faces only those that fit in that time. If it passes them it is `cut_short`, which is no kill.
- A change inside the text of a `_("…")` message is counted as `wording`, and is neither drawn nor scored.
- The score is those killed or timed out, over all that were drawn. Equivalent mutants count against it.
"""

import argparse
import ast
import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
import tomllib
from collections import Counter
from contextlib import chdir, redirect_stdout
from io import StringIO
from pathlib import Path

from mutmut.__main__ import collect_source_file_mutation_data, create_mutants
from mutmut.configuration import reset_config
from mutmut.mutation.diff_apply import get_diff_for_mutant
from mutmut.stats import status_by_exit_code
from mutmut.utils.file_utils import copy_src_dir

ROOT = Path(__file__).parents[2]
PACKAGES = ("formats", "llm", "runtime", "sandbox", "gate")
PLUGIN = "tests/benchmarks/_under_mutation.py"
CONTROL = "tests.benchmarks._under_mutation.x_inert__mutmut_1"
# What the compiler makes can only be judged by running it.
TESTED_ELSEWHERE = {"apps/formats/compiler.py": "runtime"}
# By mutmut's status. Any other, such as a worker's crash, proves nothing and counts as survived.
VERDICTS = {
    "killed": "killed",
    "timeout": "timed_out",
    "survived": "survived",
    "skipped": "cut_short",
    "no tests": "not_covered",
}


def _package_of(name):
    return name.split(".")[1]


def _messages(path):
    """Where each message's text starts and ends, as (line, column)."""
    lines = path.read_bytes().splitlines()
    calls = (node for node in ast.walk(ast.parse(path.read_bytes())) if isinstance(node, ast.Call))
    texts = [call.args[0] for call in calls if getattr(call.func, "id", None) == "_"]

    def place(line, byte):
        return line, len(lines[line - 1][:byte].decode())

    return [(place(text.lineno, text.col_offset), place(text.end_lineno, text.end_col_offset)) for text in texts]


class Copy:
    """A copy of the checkout, in which mutmut changes some files and runs one folder of tests."""

    def __init__(self, folder, files, tests, workers):
        self.folder, self.workers = folder, workers
        for name in ("apps", "docs", "static", "tests"):
            shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
        narrowed = {
            "only_mutate": [*files, PLUGIN],
            "pytest_add_cli_args_test_selection": [f"tests/{tests}"],
            # The control does that run's job, and in a forked worker, as the mutants are run.
            "pytest_add_cli_args_clean_run": ["--collect-only"],
        }
        settings = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["tool"]["mutmut"] | narrowed
        lines = ["[tool.mutmut]", *(f"{key} = {json.dumps(value)}" for key, value in settings.items())]
        lines += ["[tool.pytest.ini_options]", 'pythonpath = ["."]']
        (folder / "pyproject.toml").write_text("\n".join(lines), "utf-8")
        with chdir(folder), redirect_stdout(StringIO()):
            reset_config()
            copy_src_dir()
            create_mutants(workers)

    def _files(self):
        with chdir(self.folder):
            reset_config()
            return collect_source_file_mutation_data(mutant_names=[])[1]

    def mutants(self):
        """Each mutant's name, and whether it changes only a message's wording."""
        for path, data in self._files().items():
            messages = _messages(self.folder / path)
            for name in data.exit_code_by_key if path != PLUGIN else ():
                span = data.source_span_by_key[name]
                place = span.start_line, span.start_column
                yield name, any(start <= place < end for start, end in messages)

    def judge(self, names, seconds):
        """Each mutant's verdict. Those that no test noticed are printed."""
        command = [Path(sys.executable).with_name("mutmut"), "run", f"--max-children={self.workers}", CONTROL, *names]
        # A mutant may write or remove the wrong file, so it gets a cache and a scratch folder of its own.
        (own := self.folder / "own").mkdir()
        environment = os.environ | dict.fromkeys(("XDG_CACHE_HOME", "TMPDIR"), str(own))
        environment |= {"PYTHONHASHSEED": "0", "WAGGLE_MUTANT_SECONDS": str(seconds or "inf")}
        with (log := self.folder / "mutmut.log").open("w") as output:
            ended = subprocess.run(command, cwd=self.folder, env=environment, stdout=output, stderr=output)
        if ended.returncode:
            sys.exit(f"mutmut stopped. Make the tests pass, then try again.\n{log.read_text('utf-8')[-4000:]}")
        found = {
            name: (path, status_by_exit_code[code])
            for path, data in self._files().items()
            for name, code in data.exit_code_by_key.items()
        }
        if found[CONTROL][1] != "survived":
            sys.exit(f"In a worker, unchanged code ended as “{found[CONTROL][1]}”, so no verdict can be trusted.")
        verdicts = {name: VERDICTS.get(found[name][1], "survived") for name in names}
        with chdir(self.folder):
            for name in names:
                if verdicts[name] != "killed":
                    path, status = found[name]
                    diff = get_diff_for_mutant(name, path=path).splitlines()[2:]
                    print(f"# {name}: {status}", *(line for line in diff if line.startswith(("-", "+"))), sep="\n")
        return verdicts


def _score(packages, wording, verdicts):
    counts = Counter(verdict for name, verdict in verdicts.items() if _package_of(name) in packages)
    made = Counter(is_wording for name, is_wording in wording.items() if _package_of(name) in packages)
    total = counts.total()
    return {verdict: counts[verdict] for verdict in VERDICTS.values()} | {
        "total": total,
        "score": round((counts["killed"] + counts["timed_out"]) / total, 3) if total else None,
        "drawn_from": made[False],
        "wording": made[True],
    }


def run(scratch, packages=PACKAGES, sample=None, seed=0, workers=None, seconds=None):
    began, files = time.perf_counter(), {}
    for package in packages:
        for path in sorted((ROOT / "apps" / package).rglob("*.py")):
            name = path.relative_to(ROOT).as_posix()
            files.setdefault(TESTED_ELSEWHERE.get(name, package), []).append(name)
    copies = [Copy(scratch / tests, paths, tests, workers or os.cpu_count()) for tests, paths in files.items()]
    made = {copy: dict(copy.mutants()) for copy in copies}
    wording = {name: is_wording for mutants in made.values() for name, is_wording in mutants.items()}
    drawn = sorted(name for name, is_wording in wording.items() if not is_wording)
    if sample is not None:
        drawn = sorted(random.Random(seed).sample(drawn, min(sample, len(drawn))))
    verdicts = {}
    for copy, mutants in made.items():
        if names := [name for name in drawn if name in mutants]:
            print(f"{len(names)} mutants against tests/{copy.folder.name}", file=sys.stderr, flush=True)
            verdicts |= copy.judge(names, seconds)
    scores = {package: _score([package], wording, verdicts) for package in packages}
    how = {"seed": None if sample is None else seed, "seconds_each": seconds}
    how["took_s"] = round(time.perf_counter() - began)
    return scores | {"all": _score(packages, wording, verdicts)} | how


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("package", nargs="?", choices=PACKAGES, help="default: all five")
    parser.add_argument("--sample", type=int, help="how many mutants to draw, uniformly; default: all")
    parser.add_argument("--seed", type=int, default=0, help="of the draw")
    parser.add_argument("--workers", type=int, help="default: one for each core")
    parser.add_argument("--seconds", type=float, help="of tests for each mutant; default: no limit")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        chosen = [given.package] if given.package else PACKAGES
        print(json.dumps(run(Path(folder), chosen, given.sample, given.seed, given.workers, given.seconds)))
