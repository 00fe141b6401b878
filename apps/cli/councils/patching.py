"""`waggle council patch` and `lineage`. A folder's lineage is its `lineage.ndjson`, a record on each line."""

import json
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click
from filelock import FileLock, Timeout
from pydantic import ValidationError

from apps.cli.councils.calling import calling, check_offline
from apps.cli.councils.finding import find_package, refusing
from apps.cli.talking import say
from apps.cli.terminal import UNUSABLE
from apps.deliberation.council import Council
from apps.deliberation.folders import read_folder
from apps.deliberation.judging import Case, read_cases, scores_of, standard_of
from apps.deliberation.lineage import Lineage, Record, design_id
from apps.deliberation.memories import watermarks
from apps.deliberation.package import Package
from apps.deliberation.patches import PatchRefused, apply_patch, read_patch
from apps.deliberation.policies import POLICIES
from apps.deliberation.reading import InvalidPackage, plain_text
from apps.wording import _

LINEAGE = "lineage.ndjson"


def _lineage(folder: Path) -> Lineage:
    path = folder / LINEAGE
    try:
        return Lineage(map(Record.model_validate_json, path.read_bytes().splitlines() if path.exists() else []))
    except (ValidationError, PatchRefused, OSError):
        raise InvalidPackage(LINEAGE, "", _("This is damaged. Restore it from a copy, or remove it.")) from None


def _text(path: Path) -> str:
    return plain_text(path.name, path.read_bytes())


@contextmanager
def _guarded(folder: Path, as_json: bool) -> Iterator[None]:
    try:
        with refusing(str(folder), as_json), FileLock(folder / ".lock", timeout=0):
            yield
    except PatchRefused as refusal:
        if as_json:
            click.echo(json.dumps({"refused": refusal.code, "error": str(refusal)}))
        say(f"{refusal.code}: {refusal}", err=True)
        sys.exit(UNUSABLE)
    except Timeout:
        raise click.UsageError(_("Another run is using that folder. Wait for it, or choose another.")) from None
    except OSError as error:
        raise click.UsageError(_("A file cannot be read or written: %(error)s.", error=error)) from None


def _trials(
    packages: Sequence[Package], cases: Sequence[Case], policy: str, live: bool, how: dict[str, Any]
) -> list[Council]:
    if not live:
        check_offline(how)
    if not cases:
        return []
    if not live:
        raise click.UsageError(_("Only a model can try the cases. Add --live."))
    with calling(packages, **how) as driver:
        opened = [
            Council.open(package, case.question, POLICIES[policy], trial=True) for package in packages for case in cases
        ]
        trials = [driver.run(f"trial-{n}", each) for n, each in enumerate(opened, 1)]
    if driver.is_capped:
        raise click.ClickException(
            _("The trials did not finish, so nothing is recorded. Raise the cap, with the same --keep.")
        )
    return trials


def _put(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    (draft := path.with_name(f".{path.name}.new")).write_text(text, encoding="utf-8")
    draft.replace(path)


def _adopt(folder: Path, base: Package, candidate: Package) -> None:
    if read_folder(folder).files != base.files:
        raise PatchRefused("stale", _("The package changed while it was being judged. Run this again."))
    changed = {name: text for name, text in candidate.files.items() if base.files.get(name) != text}
    if outside := next(
        (name for name in changed if not (folder / name).resolve().is_relative_to(folder.resolve())), None
    ):
        raise InvalidPackage(outside, "", _("This links to a file outside the package. Copy the file in."))
    # Documents come before the manifest that names them, and go after it.
    for name in sorted(changed, key=lambda each: "/" not in each):
        _put(folder / name, changed[name])
    for name in base.files.keys() - candidate.files.keys():
        (folder / name).unlink()


def patch_folder(folder: Path, patch: Path, cases: Path | None, adopt: bool, as_json: bool, **how: Any) -> None:
    with _guarded(folder, as_json):
        base, lineage, edit = read_folder(folder), _lineage(folder), read_patch(_text(patch))
        (candidate, learned), standard = apply_patch(base, edit), standard_of(base)
        if learned:
            raise PatchRefused("bad_learning_target", _("A folder keeps no memories. Have this judged in a project."))
        design = design_id(candidate, watermarks(candidate, []))
        lineage.require_new(design)
        if standard.cases and not (cases or adopt):
            sentence = _("The guard allows this patch. Have it judged with --cases FILE --live.")
            click.echo(json.dumps({"id": design, "verdict": None}) if as_json else sentence)
            return
        held_out = read_cases(_text(cases) if cases else "", candidate, edit)
        trials = _trials([base, candidate], held_out, how.pop("policy"), how.pop("live"), how)
        before = scores_of(base, held_out, trials[: len(held_out)])
        after = scores_of(candidate, held_out, trials[len(held_out) :])
        passes = standard.is_met(before, after)
        lineage.enter_base(base, watermarks(base, []), before)
        refs = [str(how["keep"])] if how["keep"] else []
        record = lineage.enter(candidate, watermarks(candidate, []), after, edit, refs, accepted=passes)
        if passes and adopt:
            _adopt(folder, base, candidate)
        if adopt or not passes:
            _put(folder / LINEAGE, "".join(json.dumps(each.as_json()) + "\n" for each in lineage.records.values()))
    if as_json:
        click.echo(json.dumps(record.as_json() | ({"verdict": "passed"} if passes and not adopt else {})))
    else:
        for name, score in after.items():
            say(f"{name}: {before[name].value:g} → {score.value:g}")
        passed = (
            _("It is adopted.") if adopt else _("It may be adopted. Run this again with --adopt and the same --keep.")
        )
        say(passed if passes else _("It failed the constitution's evaluation, and is recorded as rejected."))
    sys.exit(0 if passes else 1)


def show_lineage(package: str, as_json: bool) -> None:
    with refusing(package, as_json):
        find_package(package)
        lineage = _lineage(Path(package).parent if Path(package).is_file() else Path(package))
    head, frontier = lineage.head and lineage.head.id, [each.id for each in lineage.frontier]
    if as_json:
        click.echo(
            json.dumps(
                {"head": head, "frontier": frontier, "records": [each.as_json() for each in lineage.records.values()]}
            )
        )
        return
    if not lineage.records:
        say(_("No patch of this package has been judged yet. See “waggle council patch --help”."))
    for each in lineage.records.values():
        marks = [each.verdict, *(["head"] if each.id == head else []), *(["frontier"] if each.id in frontier else [])]
        scores = ", ".join(f"{name} {score.value:g}" for name, score in each.scores.items())
        parent = f" ← {each.parent[7:19]}" if each.parent else ""
        say(f"{each.id[7:19]}{parent}  [{', '.join(marks)}]  {scores}  {each.rationale}".rstrip())
