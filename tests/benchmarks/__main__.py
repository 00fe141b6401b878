"""`python -m tests.benchmarks NAME` runs one benchmark, and prints its figures as JSON on the last line."""

import argparse
import importlib
import json
import pkgutil
import tempfile
from pathlib import Path

names = [each.name for each in pkgutil.iter_modules([str(Path(__file__).parent)]) if not each.name.startswith("_")]
parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("name", choices=names)
benchmark = importlib.import_module(f"tests.benchmarks.{parser.parse_args().name}")
with tempfile.TemporaryDirectory() as scratch:
    print(json.dumps(benchmark.run(Path(scratch))))
