"""The repository as a run has seen it. Each file is read, and each commit checked, only once."""

import re
from collections.abc import Iterable, Sequence

from apps.deliberation.journal import Entry
from apps.deliberation.teams.answers import Refused
from apps.repair.rules.answers import Part, place_in
from apps.repair.rules.excerpts import clipped, lines_of, names_at
from apps.repair.rules.layout import is_test
from apps.repair.rules.run import Run, result_in
from apps.repair.rules.script import Promise
from apps.repair.rules.state import Cause, Evidence, Place
from apps.repair.rules.wants import Check, Checked, Hit, Ran, Read, Reproduce, Search, Surveyed

_MOST_PLACES, _MOST_USES = 12, 60


class Library:
    def __init__(self, run: Run, survey: Surveyed) -> None:
        self.run, self.survey = run, survey
        self.files = dict(survey.files)
        """With those that fixes have added."""
        self.withheld: dict[str, str] = {}
        self._reads: dict[tuple[str, str], Promise[dict[str, str]]] = {}
        self._checks: dict[str, Checked] = {}

    async def read(self, commit: str, paths: Iterable[str]) -> dict[str, str]:
        paths = [path for path in dict.fromkeys(paths) if path in self.files]
        if unread := tuple(path for path in paths if (commit, path) not in self._reads):
            reading = self.run.script.start(self._read(commit, unread))
            self._reads.update({(commit, path): reading for path in unread})
        return {path: texts[path] for path in paths if path in (texts := await self._reads[commit, path])}

    async def _read(self, commit: str, paths: tuple[str, ...]) -> dict[str, str]:
        texts = await self.run.get(Read(commit=commit, paths=paths))
        self.withheld.update(texts.withheld)
        return texts.files

    async def search(self, commit: str, texts: Iterable[str], most: int) -> dict[str, tuple[Hit, ...]]:
        if not (texts := tuple(dict.fromkeys(filter(None, texts)))):
            return {}
        found = await self.run.get(Search(commit=commit, texts=texts, most=most))
        return {text: found.hits.get(text, ()) for text in texts}

    async def callers(self, commit: str, places: Sequence[Place]) -> str:
        texts = await self.read(commit, (place.path for place in places))
        names = (name for place in places if place.path in texts for name in names_at(place, texts[place.path]))
        found = await self.search(commit, list(dict.fromkeys(names))[:5], _MOST_USES)
        rows = []
        for name, each in found.items():
            # Outside tests first, and never as part of a longer name.
            uses = sorted((hit for hit in each if re.search(rf"\b{name}\b", hit.text)), key=lambda h: is_test(h.path))
            rows.append(hits(name, uses[:12], is_all=len(uses) <= 12 and len(each) < _MOST_USES))
        return "\n".join(rows)

    def known(self, path: str) -> str:
        """Chats drop leading folders, and add those of a diff."""
        if path in self.files:
            return path
        alike = [each for each in self.files if each.endswith(f"/{path}") or path in (f"a/{each}", f"b/{each}")]
        return alike[0] if len(alike) == 1 else path

    async def cited(self, commit: str, parts: Iterable[Part], *, lines: bool = True) -> tuple[Place, ...]:
        """Raises `Refused` unless each is real. With `lines`, at least one must name a line."""
        places = [place_in(part.head) for part in parts][:_MOST_PLACES]
        places = [place._replace(path=self.known(place.path)) for place in places]
        texts = await self.read(commit, (place.path for place in places))
        for place in places:
            if place.path not in texts:
                raise Refused(f"`!at {place}` names no file that can be read. Give a path as the card shows it.")
            if place.first > (length := len(lines_of(texts[place.path]))):
                raise Refused(f"`!at {place}` is past the end of that file, which has {length} lines.")
        if lines and not any(place.first for place in places):
            raise Refused("Cite the evidence with a line such as `!at path/to/file.py:120-124`.")
        return tuple(dict.fromkeys(p._replace(last=min(p.last, len(lines_of(texts[p.path])))) for p in places))

    async def check(self, commit: str, ref: str) -> Checked:
        if commit not in self._checks:
            result = await self.run.request(want := Check(commit=commit))
            self._checks[commit] = result_in(result, want)
            for name, ran in self._checks[commit].runs.items():
                self._record(result, name, ref, commit, ran)
        return self._checks[commit]

    async def reproduce(self, commit: str, path: str, test: str, ref: str) -> Ran:
        result = await self.run.request(want := Reproduce(commit=commit, path=path, content=test))
        self._record(result, "reproduction", ref, commit, ran := result_in(result, want))
        return ran

    async def rerun(self, commit: str, cause: Cause, ref: str) -> Ran:
        return await self.reproduce(commit, cause.test_path, cause.test, ref)

    def _record(self, result: Entry, check: str, ref: str, commit: str, ran: Ran) -> None:
        self.run.state.evidence.append(Evidence(result.seq, check, ref, commit, ran))
        name = {"tests": "test", "reproduction": "task"}.get(check, check)
        summary = f"{check} {ran.status} at {commit[:10]}"
        self.run.event("verification.result", ref, summary, check=name, status=ran.status, entry=result.seq)


def hits(text: str, found: Sequence[Hit], *, is_all: bool) -> str:
    rows = (f"  {hit.path}:{hit.line}: {hit.text.strip()[:140]}" for hit in found)
    return "\n".join([f"“{text}”: {len(found)} found" + ("" if is_all else ", and there may be more"), *rows])


def regressions(before: Checked, after: Checked) -> dict[str, str]:
    """What fails now and did not before, by check, with its output."""
    worse = {}
    for name, ran in after.runs.items():
        was = before.runs.get(name, Ran(status="passed"))
        if is_worse(was, ran):
            new = _newly_failing(was, ran)[:20]
            worse[name] = "\n".join([f"The check “{name}”: {ran.status}.", *new, clipped(ran.output, 3500)])
    return worse


def is_worse(was: Ran, ran: Ran) -> bool:
    if ran.status == "passed":
        return False
    return was.status == "passed" or bool(_newly_failing(was, ran)) or was.status == "failed" != ran.status


def _newly_failing(was: Ran, ran: Ran) -> list[str]:
    return [each for each in ran.failing if each not in was.failing] if was.failing else []


def report(survey: Surveyed, checked: Checked, *, output: bool = True) -> str:
    rows = []
    for name, ran in checked.runs.items():
        rows.append(f"{name} ({survey.checks.get(name, '')}): {ran.status}")
        if ran.status != "passed":
            rows += [*ran.failing[:12], clipped(ran.output, 3000) if output else ""]
    return "\n".join(filter(None, rows))
