"""Runs atheris on each parser, and then looks for text whose cost grows faster than its length."""

import itertools
import os
import re
import subprocess
import sys
import time

from tests.server import ROOT

SECONDS = int(os.environ.get("FUZZ_SECONDS", 45))
SHORT, LONG = 3000, 24_000
# Below this, a ratio is mostly noise.
_LEAST_SECONDS = 0.05


def _bytes(text):
    return text.encode(errors="surrogatepass")


def _fuzz(name, *options):
    import atheris

    with atheris.instrument_imports(include=["apps"]):
        from tests.fuzzing.targets import TARGETS

    atheris.Setup([name, *options], lambda data: TARGETS[name].check(data.decode(errors="replace")))
    atheris.Fuzz()


def _runs(name, target, scratch):
    words = ("".join(f"\\x{byte:02x}" for byte in _bytes(word)) for word in target.words)
    (dictionary := scratch / name).write_text("".join(f'"{word}"\n' for word in words))
    options = [f"-max_total_time={SECONDS}", f"-dict={dictionary}", f"-artifact_prefix={scratch}/", "-timeout=10"]
    line = [sys.executable, "-m", __name__, name, *options]
    done = subprocess.run(line, cwd=ROOT, stderr=subprocess.STDOUT, stdout=subprocess.PIPE, errors="replace")
    assert done.returncode == 0, done.stdout[-3000:]
    return int(re.search(r"Done (\d+) runs", done.stdout)[1])


def _seconds(target, start, unit, length):
    began = time.process_time()
    target.check(start + unit * (length // len(unit)))
    return time.process_time() - began


def steep(target):
    """Each word is repeated after each other word, and with it. Eight times the length should cost eight times more."""
    pairs = list(itertools.product(["", *target.words], target.words))
    for start, unit in pairs + [("", first + second) for first, second in pairs if first]:
        if (short := _seconds(target, start, unit, SHORT)) * (LONG / SHORT) ** 2 < _LEAST_SECONDS:
            continue
        most = max(_LEAST_SECONDS, 3 * short * LONG / SHORT)
        if all(_seconds(target, start, unit, LONG) > most for _try in range(3)):
            yield {"start": start, "unit": unit}


def run(scratch):
    from tests.fuzzing.targets import TARGETS

    return {
        "runs": {name: _runs(name, target, scratch) for name, target in TARGETS.items()},
        # The sandbox's budget bounds a screen.
        "steep": {name: list(steep(target)) for name, target in TARGETS.items() if name != "screen"},
    }


if __name__ == "__main__":
    _fuzz(*sys.argv[1:])
