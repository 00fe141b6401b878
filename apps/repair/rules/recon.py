"""Reconnaissance and sweeps: scouts read the code by area, and a planner makes ranked problems of what they find."""

import re
from collections.abc import Collection, Sequence
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

from apps.deliberation.teams.answers import Refused
from apps.repair.rules import briefs, layout
from apps.repair.rules.answers import Part, Reply
from apps.repair.rules.excerpts import clipped, cost, lines_of
from apps.repair.rules.library import Library, report
from apps.repair.rules.seats import Sitting
from apps.repair.rules.state import Place, Problem, Sweep
from apps.wording import english

MOST_SCOUTS, MOST_SWEEPERS, MOST_PROBLEMS = 6, 3, 8
_AREA, _PIECE = 40_000, 13_000
_MOST_READ = 500_000
_NAME = re.compile(r"`([\w.]{3,60})|\b(\w{3,60})\(|\b([A-Za-z]\w{0,30}(?:_|[a-z][A-Z])\w{1,30})")


class Finding(NamedTuple):
    text: str
    places: tuple[Place, ...]


def named_sources(library: Library) -> dict[str, str]:
    texts = (f"# {name}\n{text}" for name, text in library.survey.sources.items())
    return {"Sources that the owner named": clipped("\n\n".join(texts), 16_000)}


async def background(library: Library, commit: str) -> dict[str, str]:
    """What the person and earlier runs have said, and how the checks stand."""
    survey = library.survey
    return {
        **named_sources(library),
        "Learnings from earlier runs, which may be out of date": survey.learnings[-3000:],
        "The repository's checks, as Waggle ran them": report(survey, await library.check(commit, "base")),
        "The repository's files": layout.listing(library.files),
    }


async def reconnoitre(library: Library) -> None:
    base = library.survey.base
    context = await background(library, base)
    areas, unread = await _areas(library, base, MOST_SCOUTS)
    if unread:
        note = english("The scouts read the code nearest to the goal. Source files not read whole: %(n)s.", n=unread)
        library.run.state.notes.append(note)
    await _plan(library, base, context, await _scout(library, briefs.SCOUT, base, context, areas))


async def sweep(library: Library, commit: str, diff: str, changed: Collection[str]) -> None:
    run = library.run
    examined = "\n".join(f"{each.title}: {each.status}" for each in run.state.problems.values())
    context = {**await background(library, commit), "Examined already": examined, "The fixes": diff}
    areas, _unread = await _areas(library, commit, MOST_SWEEPERS, changed)
    findings = await _scout(library, briefs.SWEEPER, commit, context, areas)
    found = await _plan(library, commit, context, findings) if findings else ()
    run.state.sweeps.append(Sweep(run.state.round, found))
    run.event("sweep.result", summary=f"new problems: {len(found)}", found=len(found), refs=list(found))


async def _areas(
    library: Library, commit: str, most: int, first: Collection[str] = ()
) -> tuple[list[list[Place]], int]:
    """The source that is nearest to the goal, in cardfuls, and how many files are not wholly in them."""
    checked = await library.check(commit, "base")
    said = [library.run.goal, *library.survey.sources.values(), *(ran.output for ran in checked.runs.values())]
    words = clipped("\n".join(said), 50_000)
    names = list(dict.fromkeys("".join(found).strip(".").rpartition(".")[2] for found in _NAME.findall(words)))[:16]
    paths = layout.sources(library.files)
    is_large = sum(library.files[path] for path in paths) > _MOST_READ
    found = await library.search(commit, names if is_large else (), 20)
    spoken = set(re.findall(r"\w+", words.lower()))

    def nearness(path: str) -> float:
        stem = path.rpartition("/")[2].partition(".")[0].strip("_").lower()
        named = sum(1 / len(each) for each in found.values() for hit in each if hit.path == path)
        return 9 * (path in first) + 3 * (path in words) + (stem in spoken) + named

    chosen: list[str] = []
    room = _MOST_READ
    for path in sorted(paths, key=nearness, reverse=True):
        if library.files[path] <= room and len(chosen) < 200:
            chosen.append(path)
            room -= library.files[path]
    pieces = []
    for path, text in (await library.read(commit, chosen)).items():
        for place, piece, size in _pieces(path, text):
            pieces.append((nearness(path) + sum(name in piece for name in names), place, size))
    areas: list[list[Place]] = [[] for _ in range(most)]
    rooms = [_AREA] * most
    unread = set(paths) - {place.path for _near, place, _size in pieces}
    # Where it all fits, it stays in order, so that a scout has whole files.
    fits = sum(size for *_, size in pieces) <= most * (_AREA - _PIECE // 2)
    for _near, place, size in sorted(pieces, key=lambda each: (0 if fits else -each[0], each[1])):
        if (at := next((at for at, left in enumerate(rooms) if size <= left), None)) is None:
            unread.add(place.path)
        else:
            areas[at].append(place)
            rooms[at] -= size
    return [sorted(area) for area in areas if area], len(unread)


def _pieces(path: str, text: str) -> list[tuple[Place, str, int]]:
    """Cut before a definition where it can be, so that few functions are split between two scouts."""
    lines, pieces, start, size = lines_of(text), [], 0, 0
    for at, line in enumerate(lines):
        is_seam = at and not lines[at - 1].strip() and re.match(r"\S|\s{1,4}(def |@)", line)
        if size > _PIECE * 1.4 or (is_seam and size > _PIECE):
            pieces.append((start, at, size))
            start, size = at, 0
        size += cost(line)
    pieces.append((start, len(lines), size))
    return [(Place(path, a + 1, b), "\n".join(lines[a:b]), size + len(path) + 90) for a, b, size in pieces]


def _grouped(reply: Reply, word: str) -> list[tuple[Part, Reply]]:
    """Each part of that word, with those that follow it."""
    groups: list[tuple[Part, Reply]] = []
    for part in reply.parts:
        if part.word == word:
            groups.append((part, Reply([])))
        elif groups:
            groups[-1][1].parts.append(part)
    if not groups and not reply.all("none"):
        raise Refused(f"The answer needs `!{word}` lines, or else `!none`.")
    return groups


def _told(part: Part, rest: Reply) -> str:
    """Chats also explain after the citation."""
    return "\n".join(filter(None, [part.body, *(each.body for each in rest.all("at", "after")), rest.text("why")]))


async def _scout(
    library: Library, brief: briefs.Brief, commit: str, context: dict[str, str], areas: Sequence[Sequence[Place]]
) -> list[Finding]:
    async def read(reply: Reply) -> list[Finding]:
        return [
            Finding(clipped(f"{part.head}\n{_told(part, rest)}", 1500), await library.cited(commit, rest.all("at")))
            for part, rest in _grouped(reply, "finding")[:5]
        ]

    sittings = [Sitting(library, brief, area[0].path, commit, context, area, is_area=True, lookups=1) for area in areas]
    return [each for found in await library.run.script.each(s.insist(read) for s in sittings) for each in found]


async def _plan(library: Library, commit: str, context: dict[str, str], findings: Sequence[Finding]) -> tuple[str, ...]:
    run, known = library.run, library.run.state.problems

    async def read(reply: Reply) -> list[Problem]:
        groups = _grouped(reply, "problem")
        if len(groups) > MOST_PROBLEMS:
            raise Refused(f"Give at most {MOST_PROBLEMS} problems. Merge some, or drop the least important.")
        heads = [re.fullmatch(r"(?:[*#pP]{0,3}(\d{1,3})\b[\s.:)*–—-]*)?(.*)", part.head) for part, _rest in groups]
        numbers = [int(head[1]) if head and head[1] else at for at, head in enumerate(heads, 1)]
        ids = {number: f"p{len(known) + at}" for at, number in enumerate(numbers, 1)}
        problems = []
        for number, head, (part, rest) in zip(numbers, heads, groups, strict=True):
            after = [int(each) for line in rest.all("after") for each in re.findall(r"\d{1,3}", line.head)]
            if len(ids) < len(groups) or not set(after) <= ids.keys():
                raise Refused("Give each problem its own number, and use only those numbers in `!after`.")
            title = ((head and head[2]) or part.body.partition("\n")[0]).strip("* ")[:160]
            if not title or not (places := await library.cited(commit, rest.all("at"), lines=False)):
                raise Refused(f"Problem {number} needs a title, and an `!at` line that says where to look.")
            text, needs = clipped(_told(part, rest), 3000), tuple(dict.fromkeys(ids[each] for each in after))
            problems.append(Problem(ids[number], title, text, places, needs, run.state.round))
        try:
            TopologicalSorter({each.id: each.after for each in problems}).prepare()
        except CycleError:
            raise Refused("The `!after` lines make a circle. Merge those problems, or remove a line.") from None
        return problems

    listed = "\n\n".join(f"{each.text.strip()}\nAt: {', '.join(map(str, each.places))}" for each in findings)
    context = {**context, "Findings, which nobody has checked": listed or "None."}
    places = [place for each in findings for place in each.places]
    problems = await Sitting(library, briefs.PLANNER, "", commit, context, places).insist(read)
    for problem in problems:
        known[problem.id] = problem
        run.event("thread.open", problem.id, problem.title)
    nodes = [{"id": each.id, "title": each.title} for each in known.values()]
    edges = [[before, each.id] for each in known.values() for before in each.after]
    run.event("dag.updated", summary=", ".join(" → ".join(edge) for edge in edges), nodes=nodes, edges=edges)
    return tuple(each.id for each in problems)
