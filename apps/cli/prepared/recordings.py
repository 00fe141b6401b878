"""Model-written answers to a prepared library's cells, by their labels. The demo's scripts hand them in."""

import json
import re
from dataclasses import replace

from apps.cli.prepared import FOLDER, Library, read_library

_HEADING = re.compile(r"^// cell: (.+)\n", re.MULTILINE)
_REVIEW = {"summary": "A script handed in this review. It read nothing, and tried no case of its own."}


def answers_in(text: str) -> dict[str, str]:
    _before, *pieces = _HEADING.split(text)
    return {label: f"{files}// end of answer\n" for label, files in zip(pieces[::2], pieces[1::2], strict=True)}


class Recording:
    def __init__(self, name: str) -> None:
        self._folder = FOLDER / name
        self._answers = answers_in((self._folder / "answers.txt").read_text("utf-8"))
        # For some cells, a piece of the answer and a mistake to put in its place.
        self._slips: dict[str, list[str]] = json.loads((self._folder / "slips.json").read_text("utf-8"))

    def tries(self, label: str) -> list[str]:
        """What to hand in for a cell, in order. Only the last is right, and there may be none."""
        if label.partition(" ")[0] == "review":
            return [f"// file: review.json\n{json.dumps(_REVIEW)}\n// end of answer\n"]
        if not (right := self._answers.get(label)):
            return []
        if slip := self._slips.get(label):
            return [right.replace(slip[0], slip[1]), right]
        return [right]

    def library(self) -> Library:
        """As much of it as these answers finish, which is all but its open-ended feature."""
        whole = read_library(self._folder)
        calls = {path: json.loads(text) for path, text in whole.files.items() if path.startswith("calls/")}
        left = {path for path, call in calls.items() if f"bee {call['bee']}" not in self._answers}
        return replace(
            whole,
            features=[
                feature
                for feature in whole.features
                if not any(f"calls/{name}.json" in left for name in feature.get("examples", []))
            ],
            files={path: text for path, text in whole.files.items() if path not in left},
        )
