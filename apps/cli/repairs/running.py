"""What `waggle repair` does, for each of its actions."""

import os
import signal
import sys
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from apps.cli.consent import has_terminal
from apps.cli.repairs.approving import settle
from apps.cli.talking import explaining, say
from apps.cli.terminal import UNUSABLE
from apps.client.engine.pool import Pool
from apps.client.home import Home
from apps.git.errors import GitError
from apps.git.repository import Repository
from apps.repair import approvals, narration
from apps.repair.approvals import Approval
from apps.repair.beginning import ROUNDS, begin, discard, repository_at
from apps.repair.driver import Driver
from apps.repair.folder import CannotRun
from apps.repair.rules.repair import Diverged, Refused, Repair
from apps.repair.setup import Limits, setup_of
from apps.repair.tray import Tray
from apps.wording import _
from apps.wording.stored import translated

INTERRUPTED = 130


def carry_out(action: str, options: Mapping[str, Any]) -> None:
    try:
        with explaining():
            if sys.platform == "win32":
                raise CannotRun(_("Repair runs need Linux or macOS. On Windows, use WSL."))
            getattr(_Actions(repository_at(Path.cwd()), Home(), options), action)()
    except (CannotRun, Diverged, GitError, Refused) as error:
        say(translated(str(error)), err=True)
        sys.exit(UNUSABLE)


class _Actions:
    def __init__(self, repository: Repository, home: Home, options: Mapping[str, Any]) -> None:
        self._repository, self._home, self._options = repository, home, options
        self._tray = Tray(repository.root)

    def run(self) -> None:
        is_new = self._begin()
        if (repair := self._existing()).ending:
            self._wind_up()
            self._hand_off(repair)
        setup = setup_of(repair.journal)
        try:
            proposal = settle(self._repository, self._home, setup.base, self._options)
        except BaseException:
            if is_new:
                self._tray.folder.journal_file.unlink()
            raise
        self._tray.resume()
        if self._tray.folder.is_driven:
            say(_("The run is going on in another process. See it with “waggle repair --watch”."))
            return
        say(*map(translated, setup.notes), self._doors())
        with self._page(is_wanted=not self._options["no_page"]):
            repair = self._drive(proposal)
        self._hand_off(repair)

    def status(self) -> None:
        say(*narration.standing(self._existing(), self._tray))

    def watch(self) -> None:
        self._existing()
        with self._page(is_wanted=True), suppress(KeyboardInterrupt):
            say(_("Press Ctrl-C to close the page. The run is not affected."))
            threading.Event().wait()

    def answer(self) -> None:
        _answer(self._tray, self._options["answer"], self._options["goal"] or "")
        say(_("Your answer is kept. If the run is not going on, resume it with “waggle repair”."))

    def pause(self) -> None:
        self._tray.pause()
        say(_("Paused. Work that has begun will finish. Go on with “waggle repair”."))

    def stop(self) -> None:
        self._tray.stop()
        # The process that drives the run may still be closing.
        with suppress(TimeoutError), self._tray.folder.lock().acquire(timeout=15):
            pass
        self._wind_up()
        self.status()

    def discard(self) -> None:
        place = os.path.relpath(discard(self._repository, self._home))
        say(_("The run is put away, in %(place)s. Any branches that it made are still there.", place=place))

    def forget(self) -> None:
        approvals.forget(self._home, self._repository.root)
        say(_("The next run here will ask about its commands again."))

    def _begin(self) -> bool:
        """The goal of an unfinished run resumes it, so that the same command can be given again."""
        options, journal = self._options, self._tray.folder.journal()
        if (goal := options["goal"]) is None:
            if any(options[name] for name in ("sources", "rounds", "max_calls", "max_tokens")):
                raise CannotRun(_("Sources and limits are set when a run begins. Give them together with its goal."))
            return False
        if journal and journal[0].text == goal.strip() and not self._existing().ending:
            say(_("Resuming the unfinished run, with the sources and limits that it began with."))
            return False
        limits = Limits(**{name: most for name in ("calls", "tokens") if (most := options[f"max_{name}"])})
        rounds = options["rounds"] or ROUNDS
        begin(self._repository, self._home, goal, sources=options["sources"], rounds=rounds, limits=limits)
        return True

    def _wind_up(self) -> None:
        """For a run that has ended or been told to, whose driver did not get to the end."""
        if not self._tray.folder.handoff_file.exists():
            Driver(self._repository, self._home, use_engine=False).run()

    def _existing(self) -> Repair:
        if repair := self._tray.repair():
            return repair
        raise CannotRun(_('There is no run here. Begin one with: waggle repair "what is wrong"'))

    def _doors(self) -> str:
        lent = [] if self._options["no_engine"] else sorted({each.source for each in Pool(self._home).lent()})
        if not lent:
            return narration.how_to_paste()
        return _(
            "Cards, which quote your code, go to: %(names)s. To prevent that, add --no-engine.", names=", ".join(lent)
        )

    @contextmanager
    def _page(self, *, is_wanted: bool) -> Iterator[None]:
        if not is_wanted:
            yield
            return
        from apps.stage.control.serving import mission_control

        with mission_control(self._repository.root, self._home, self._options["port"]) as passes:
            say(_("Mission Control: %(link)s", link=passes.link))
            yield

    def _drive(self, proposal: Approval | None) -> Repair:
        use_engine = not self._options["no_engine"]
        driver = Driver(self._repository, self._home, say=_progress, use_engine=use_engine, proposal=proposal)
        numbers = [
            each for each in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP) if signal.getsignal(each) != signal.SIG_IGN
        ]
        before = {number: signal.signal(number, lambda *_signal: driver.interrupt()) for number in numbers}
        if has_terminal() and _is_in_front():
            threading.Thread(target=_listen, args=[self._tray], daemon=True).start()
        try:
            return driver.run()
        finally:
            for number, handler in before.items():
                signal.signal(number, handler)

    def _hand_off(self, repair: Repair) -> None:
        say("", *narration.standing(repair, self._tray))
        if not repair.ending:
            sys.exit(INTERRUPTED)
        is_unsettled = any(each.status == "unresolved" for each in repair.state.problems.values())
        sys.exit(int(is_unsettled or repair.ending.outcome not in ("converged", "idle")))


def _progress(line: str) -> None:
    # A closed terminal must not end the run.
    with suppress(OSError):
        say(line)


def _answer(tray: Tray, option: str, text: str) -> None:
    """The oldest open question, by an option's number or its words."""
    if not (questions := tray.questions()):
        raise Refused(_("The run has no open question."))
    options = questions[oldest := min(questions)].options
    named = {name: each for number, each in enumerate(options, 1) for name in (str(number), each.casefold())}
    tray.decide(oldest, named.get(option.strip().casefold(), option), text)


def _is_in_front() -> bool:
    """A job in the background is stopped if it reads its terminal."""
    try:
        return os.tcgetpgrp(0) == os.getpgrp()
    except OSError:
        return False


def _listen(tray: Tray) -> None:
    """An option that is typed answers the question. `sys.stdin` is avoided, since its lock would outlast the run."""
    with suppress(OSError):
        while typed := os.read(0, 4096):
            if option := typed.decode(errors="replace").strip():
                try:
                    _answer(tray, option, "")
                except Refused as refusal:
                    _progress(translated(str(refusal)))
