"""Runs `waggle` once for each line of JSON arguments, so that many imports into one server load Django only once."""

import json
import sys

from click.testing import CliRunner

from apps.cli.main import main

if __name__ == "__main__":
    for line in sys.stdin:
        result = CliRunner().invoke(main, json.loads(line))
        print(json.dumps([result.exit_code, result.stdout, f"{result.stderr}{result.exception or ''}"]), flush=True)
