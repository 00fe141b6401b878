"""Stands in for `gh pr list` and `gh pr create`. Its pull requests are a file in the bare repository."""

import json
import subprocess
import sys
from pathlib import Path


def main(noun, verb, *flags):
    options = dict(flag.removeprefix("--").split("=", 1) for flag in flags)
    bare = Path(options["repo"])
    store = bare / "pulls.json"
    pulls = json.loads(store.read_text()) if store.exists() else []
    head = options.get("head")
    same = [pull for pull in pulls if head in (None, pull["headRefName"])]
    if (noun, verb) == ("pr", "list"):
        fields = options["json"].split(",")
        chosen = [pull for pull in same if options["state"] in ("all", pull["state"].lower())]
        print(json.dumps([{field: pull[field] for field in fields} for pull in chosen]))
        return
    if (noun, verb) != ("pr", "create"):
        sys.exit(f"unexpected: gh {noun} {verb}")
    if any(pull["state"] == "OPEN" for pull in same):
        sys.exit(f"a pull request for branch {head} already exists")
    diff = ["git", "diff", "--name-only", f"{options['base']}...{head}"]
    changed = subprocess.run(diff, cwd=bare, capture_output=True, text=True, check=False)
    if changed.returncode or not changed.stdout:
        sys.exit(f"No commits between {options['base']} and {head}")
    pull = {
        "number": len(pulls) + 1,
        "url": f"https://github.example/pull/{len(pulls) + 1}",
        "state": "OPEN",
        "title": options["title"],
        "body": sys.stdin.read(),
        "headRefName": head,
        "baseRefName": options["base"],
        "mergeCommit": None,
        "files": [{"path": path} for path in changed.stdout.splitlines()],
        "isCrossRepository": False,
    }
    store.with_suffix(".new").write_text(json.dumps([*pulls, pull]))
    store.with_suffix(".new").replace(store)
    print(pull["url"])


if __name__ == "__main__":
    main(*sys.argv[1:])
