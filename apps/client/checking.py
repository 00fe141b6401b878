"""The local check."""

from typing import NamedTuple

from apps.llm.reader import read_answer


class Checked(NamedTuple):
    text: str
    correction: str


def check_reply(text: str) -> Checked:
    return Checked(text, "\n".join(problem.message for problem in read_answer(text).problems))
