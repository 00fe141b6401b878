"""Asks a subscription, by running its official tool once in a new, empty folder."""

import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import IO

from apps.client.engine.tools import TOOLS, Launch
from apps.client.home import Home
from apps.llm.providers import asking
from apps.llm.providers.errors import without_key
from apps.llm.providers.exchange import Question, Reply, Trouble

LONGEST_SECONDS = 900.0
_MOST_BYTES = 4_000_000
_SIGNS = {
    Trouble.BAD_KEY: r"\b401\b|not logged in|/login|auth method|authoriz|authenticat",
    Trouble.NO_CREDIT: r"usage limit|hit your .*limit|quota|credit",
    Trouble.RATE_LIMITED: r"\b429\b|rate.limit",
    Trouble.TOO_LONG: r"too long|context window",
    Trouble.UNKNOWN_MODEL: r"\b404\b",
    Trouble.OVERLOADED: r"\b5\d\d\b|overloaded",
    # A version that lacks one of the switches must not be run without it.
    Trouble.BAD_REQUEST: r"(unknown|unexpected) (option|argument)",
}


def ask(home: Home, name: str, question: Question, watch: Callable[[Reply], bool]) -> Reply:
    """A model with the tool's own name is whichever the tool picks."""
    if name not in TOOLS or not (program := shutil.which(TOOLS[name].program)):
        return Reply(trouble=Trouble.UNREACHABLE)
    # Not the shared temporary folder: the tools read settings from the folders above their own.
    with home.using(parent := home.folder / "runs"):
        home.make(parent)
        with tempfile.TemporaryDirectory(prefix="waggle-", dir=parent, ignore_cleanup_errors=True) as folder:
            launch = TOOLS[name].launch(question.text, Path(folder))
            model = [] if question.model == name else [f"--model={question.model}"]
            return _run(name, launch._replace(words=[program, *launch.words, *model]), folder, watch)


def _run(name: str, launch: Launch, folder: str, watch: Callable[[Reply], bool]) -> Reply:
    tool = TOOLS[name]
    environment = {key: value for key, value in os.environ.items() if not re.fullmatch(tool.hidden, key)}
    with tempfile.TemporaryFile() as prompt, tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as errors:
        prompt.write(launch.prompt.encode(errors="replace"))
        prompt.seek(0)
        try:
            process = subprocess.Popen(
                launch.words,
                cwd=folder,
                env=environment | launch.environment,
                stdin=prompt,
                stdout=out,
                stderr=errors,
                # Ctrl-C is for the bee, which lets an answer finish.
                start_new_session=True,
            )
        except OSError as error:
            return Reply(trouble=Trouble.UNREACHABLE, detail=error.strerror or "")
        if trouble := _wait(process, watch):
            return Reply(trouble=trouble)
        printed, complaints = _text(out), _text(errors)
    said = tool.read(printed)
    if said.text and not process.returncode:
        return Reply([said.text], len(said.text), began=True, ended=True)
    words = said.error or tool.read(complaints).error or complaints[-400:]
    found = next((kind for kind, sign in _SIGNS.items() if re.search(sign, words, re.IGNORECASE)), Trouble.BROKEN)
    detail = "" if found == Trouble.BAD_KEY else without_key(words, "")
    # One that ended well with nothing to say has still used the subscription.
    return Reply(began=not process.returncode, trouble=found, detail=detail)


def _wait(process: subprocess.Popen[bytes], watch: Callable[[Reply], bool]) -> Trouble | None:
    deadline = time.monotonic() + LONGEST_SECONDS
    try:
        while time.monotonic() < deadline:
            with suppress(subprocess.TimeoutExpired):
                process.wait(asking.WATCH_SECONDS)
                return None
            if not watch(Reply()):
                return Trouble.ABANDONED
        return Trouble.TIMED_OUT
    finally:
        if process.poll() is None:
            if sys.platform == "win32":
                process.kill()
            else:
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()


def _text(file: IO[bytes]) -> str:
    file.seek(0)
    return file.read(_MOST_BYTES).decode(errors="replace")
