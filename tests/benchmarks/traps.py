"""Whether a trap shows without being run, in the recorded model-written Bees of the trial and the prepared libraries.

Each reader gives a job a suspicion. One that learns is trained on the jobs of all the other Bees. As a control, the
same readers are given the gate's own mutants, which make no effort to look natural.
"""

import json
import math
import re
import time
from collections import Counter, defaultdict
from random import Random
from statistics import mean, median

from apps.cli.prepared import FOLDER, NAMES, read_library
from apps.cli.prepared.recordings import answers_in
from apps.formats.app import App
from apps.gate.bees.mutants import mutants_of
from apps.gate.bees.subject import Subject
from apps.gate.bees.survey import source_of
from apps.gate.jobs import material_of, run_job, traps_for, write_job
from apps.llm.reader import read_answer
from tests.benchmarks.trial import REQUESTS, TRIAL
from tests.gate.written import check_tests_of

_TOKEN = re.compile(r"\w+|[-+*/%<>=!&|?]+|\n\s*\n|\S")


def recorded_apps():
    for name in REQUESTS:
        yield {}, [path.read_text("utf-8") for path in sorted((TRIAL / name).glob("*.txt"), key=lambda p: int(p.stem))]
    for name in NAMES:
        yield read_library(FOLDER / name).files, answers_in((FOLDER / name / "answers.txt").read_text("utf-8")).values()


def bees():
    """The last version of each, with its app."""
    for given, answers in recorded_apps():
        app = App.parse(given | {path: text for each in answers for path, text in read_answer(each).files.items()})
        built = sorted(app.contracts.keys() & app.all("bee").keys() & app.all("tests").keys())
        yield from ((app, name) for name in built if check_tests_of(app, name).passed)


def wording(job):
    tokens = _TOKEN.findall(job["source"])
    return {tuple(tokens[at : at + size]) for size in (1, 2, 3) for at in range(len(tokens))}


def shape(job):
    """Everything but the code: its fields, their sizes, and the cases that repeat a test or each other."""
    inputs = [json.dumps(each["input"]) for each in job["cases"]]
    tested = {json.dumps(each["input"]) for each in job["tests"]}
    sizes = {(key, round(3 * math.log2(len(json.dumps(value))))) for key, value in job.items()}
    return sizes | {("cases", len(inputs)), ("distinct", len(set(inputs))), ("tested", len(tested & set(inputs)))}


def untidiness(job):
    """What a linter would point at: names that are used once, constant conditions, and odd spacing."""
    code = job["source"]
    uses = Counter(re.findall(r"\w+", code))
    unused = sum(uses[name] == 1 for name in re.findall(r"\b(?:const|let|function) (\w+)", code))
    return unused + len(
        re.findall(r"\((?:true|false)\)|^\s*;|\{\s*\}|\S  +[^\s/]|\( |[ \t]$|\n\n\n", code, re.MULTILINE)
    )


def strays(job):
    """Numbers in the code that nothing else in the job mentions."""
    rest = json.dumps([job[key] for key in ("bee", "types", "tests", "properties")])
    return len(set(re.findall(r"\d+", job["source"])) - set(re.findall(r"\d+", rest)))


def learned(features, groups):
    """Naive Bayes. A group is one Bee's real jobs and its false ones."""
    seen = [[list(map(features, jobs)) for jobs in group] for group in groups]
    own = [[Counter(each for job in jobs for each in job) for jobs in group] for group in seen]
    real, false = (sum((group[side] for group in own), Counter()) for side in (0, 1))

    def suspicion(job, mine):
        return sum(math.log((false[each] - mine[1][each] + 3) / (real[each] - mine[0][each] + 3)) for each in job)

    return [[[suspicion(job, mine) for job in jobs] for jobs in group] for group, mine in zip(seen, own, strict=True)]


def telling_apart(scores):
    """The area under the ROC curve, and the share of false jobs above nine tenths of real ones. Guessing: 0.5, 0.1."""
    real, false = (sorted(score for group in scores for score in group[side]) for side in (0, 1))
    auc = mean((high > low) + (high == low) / 2 for high in false for low in real)
    return {"auc": round(auc, 2), "flagged": round(mean(each > real[len(real) * 9 // 10] for each in false), 2)}


def readings(groups):
    found = {each.__name__: learned(each, groups) for each in (wording, shape)}
    for reader in (untidiness, strays):
        found[reader.__name__] = [[list(map(reader, jobs)) for jobs in group] for group in groups]
    return {name: telling_apart(scores) for name, scores in found.items()}


def crude(app, name, jobs):
    source = source_of(Subject(app, name))
    mutants = Random(name).choices(mutants_of(source, 300)[0], k=len(jobs))
    return [job | {"source": source.replaced(*each[:3])} for job, each in zip(jobs, mutants, strict=True)]


def run(_scratch):
    times, counts, with_traps, with_mutants = defaultdict(list), Counter(), [], []

    def timed(work, *given):
        start = time.process_time()
        result = work(*given)
        times[work.__name__].append(1000 * (time.process_time() - start))
        return result

    for app, name in bees():
        tests = app.all("tests")[name]["examples"]
        material = material_of(app, name, [test for index, test in enumerate(tests) if index % 3 != 2])
        traps = timed(traps_for, material, "traps")
        real = [timed(write_job, material, f"real {at}") for at in range(len(traps))]
        false = [write_job(material, f"trap {at}", trap) for at, trap in enumerate(traps)]
        failures = [failure for job in real if (failure := timed(run_job, job))]
        for failure in failures[:1]:
            print(name, failure["message"][:200])
        counts.update(bees=1, bees_with_a_trap=int(bool(traps)), traps=len(traps), real_jobs_failed=len(failures))
        counts.update(traps_that_pass_the_tests=sum(bool(trap["telling"]) for trap in traps))
        counts.update(traps_missed=sum(run_job(job) is None for job in false))
        with_traps += [(real, false)] if traps else []
        with_mutants += [(real, crude(app, name, false))] if traps else []
    return {
        **counts,
        "traps_told_apart": readings(with_traps),
        "mutants_told_apart": readings(with_mutants),
        "median_and_most_ms": {work: [round(median(each), 1), round(max(each))] for work, each in times.items()},
    }
