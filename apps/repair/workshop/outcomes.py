"""Reads a command's exit code and output. A test that ran and failed is told apart from one that never ran."""

import re

from apps.repair.rules.wants import Ran
from apps.repair.secrets import masked
from apps.repair.workshop.keeper import NOT_STARTED
from apps.repair.workshop.processes import Finished
from apps.wording import english

_FIRST, _LAST = 3000, 9000
_COLOUR = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")


def _lines(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(f"^(?:{each})" for each in patterns), re.M)


_FAILED = _lines(
    r"(?:SUB)?FAIL(?:ED)?(?:[(\[].*?[)\]])? ([^\s:]+::[^\s\[]+(?:\[.*?\])?)(?: - .*)?$",  # pytest
    r"(?:FAIL|ERROR): (\w+ \((?!unittest\.loader)[\w.]+\))",  # unittest
    r" *not ok \d+ (?:- )?(.+)",  # TAP
    r" *✖ (.+) \([\d.]+m?s\)$",  # node --test
    r" *● (?!Test suite failed|Console)(.+)",  # jest
    r" *FAIL +(\S+ > .+)",  # vitest
    r" *--- FAIL: (\S+)",  # go
    r"test (\S+) \.\.\. FAILED",  # cargo
)
_NOT_LOADED = _lines(
    r"ERROR ([^\s:]+\.py(?:::[^\s\[]+(?:\[.*?\])?)?)(?: - .*)?$",
    r"ERROR: (\S+) \(unittest\.loader",
    r"FAIL\s+(\S+) \[(?:build|setup) failed\]",
    r" *FAIL +(\S+) \[ ",
)
# A runner of JavaScript may count a file that did not load as one failed test.
_FILE_AS_TEST = re.compile(r"\S+\.[cm]?[jt]sx?")
_UNNAMED_FAILURE = _lines(r" +[1-9]\d* failing$", r".*\bAssertionError\b")
_NONE_RAN = _lines(
    r"[= ]*(?:no tests ran|(?:\d+ (?:skipped|deselected|xfailed|warnings?),? )+)\s?in [\d.]+s",
    r"Ran 0 tests",
    r"[#ℹ] pass 0$",
    r" +0 passing",
)
_ONLY_COVERAGE = re.compile(r"^(?:FAIL Required test coverage|ERROR: Coverage failure)", re.M)
# The line and column are left out of its name, since they move from one commit to the next.
_FINDING = re.compile(r"^([^\s:(]+\.\w+)(?::\d+(?::\d+)?:|\(\d+,\d+\):) (?!note:)(.+)", re.M)
_NO_TOOL = re.compile(r"\A\S+: No module named \S+\s*\Z")


def of_tests(finished: Finished, seconds: int, *, is_one_file: bool = False) -> Ran:
    text = _COLOUR.sub("", finished.output)
    named = _names(_FAILED, text)
    failed = [name for name in named if not _FILE_AS_TEST.fullmatch(name)]
    unloaded = [*_names(_NOT_LOADED, text), *(name for name in named if name not in failed)]
    if finished.code is None:
        return _timeout(text, seconds)
    if finished.code == 0:
        return _ran("broken" if _NONE_RAN.search(text) else "passed", text)
    if is_one_file and not failed and not unloaded and _ONLY_COVERAGE.search(text) and not _NONE_RAN.search(text):
        return _ran("passed", text)
    has_failed = failed or (not unloaded and _UNNAMED_FAILURE.search(text))
    return _ran("failed" if has_failed else "broken", text, [*failed, *unloaded])


def of_tool(finished: Finished, seconds: int) -> Ran:
    text = _COLOUR.sub("", finished.output)
    if finished.code is None:
        return _timeout(text, seconds)
    if finished.code == NOT_STARTED or _NO_TOOL.match(text):
        return _ran("broken", text)
    if finished.code == 0:
        return _ran("passed", text)
    return _ran("failed", text, [f"{path}: {words.strip()}" for path, words in _FINDING.findall(text)])


def _names(pattern: re.Pattern[str], text: str) -> list[str]:
    return ["".join(groups).strip() for groups in pattern.findall(text)]


def _timeout(text: str, seconds: int) -> Ran:
    line = english("It was ended after %(n)d seconds. If it needs longer, run waggle repair with --timeout.", n=seconds)
    return _ran("timeout", f"{text.rstrip()}\n{line}".lstrip())


def _ran(status: str, text: str, failing: list[str] | None = None) -> Ran:
    text = masked(text)
    short = text if len(text) <= _FIRST + _LAST else f"{text[:_FIRST]}\n[…]\n{text[-_LAST:]}"
    names = masked("\n".join(dict.fromkeys(failing or ()))).splitlines()
    return Ran.model_validate({"status": status, "output": short, "failing": names})
