"""A guarded edit of a package. A patch has one class, applies whole or not at all, and leaves the constitution."""

import copy
import json
from collections.abc import Iterator, Mapping
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import Field

from apps.deliberation.bindings import is_protected, read_only
from apps.deliberation.documents import ITEM, is_safe_path, read_document
from apps.deliberation.manifest import EditClass, Shape
from apps.deliberation.memories import LONGEST_NOTE, Note, lasting
from apps.deliberation.package import CONSTITUTION, MANIFEST, MEMORY, SPLITS, TOP_FILES, Package, belongs, read_package
from apps.deliberation.reading import InvalidPackage, json_object, shaped
from apps.wording import _

LONGEST_PATCH = 20_000
_OWNED = {
    "context": "context",
    "roster": "roles seats desks",
    "topology": "topology referrals",
    "policy": "policies coordinator",
    "goal": "goals missions",
    "integration": "runtime providers models mcp skills tools toolpacks permissions profiles hooks session jev "
    "features workflows",
}
OWNERS = {section: owner for owner, sections in _OWNED.items() for section in sections.split()}
_IMMUTABLE = {"constitution", "evaluation", "telemetry", "logging"}
_ADDRESSES = {
    "json": {"pointer"},
    "document": {"path"},
    "prompt": {"path"},
    "context": {"path", "item"},
    "learning": {"identity", "entry", "watermark"},
}


class Operation(Shape):
    operation: Literal["json", "document", "prompt", "context", "learning"]
    before: Any = None
    """What must be there now. None: nothing."""
    after: Any = None
    """None removes it."""
    pointer: str = ""
    path: str = ""
    item: str = ""
    identity: str = ""
    entry: str = ""
    watermark: str | int | None = None


class Patch(Shape):
    edit_class: EditClass = Field(alias="class")
    operations: Annotated[list[Operation], Field(min_length=1, max_length=50)]
    rationale: str = ""
    candidate: str | None = None
    """The content id that its author expects of the result."""

    def as_json(self) -> dict[str, Any]:
        return self.model_dump(by_alias=True, exclude_unset=True)


class PatchRefused(Exception):
    def __init__(self, code: str, problem: str) -> None:
        super().__init__(problem)
        self.code = code


class Patched(NamedTuple):
    package: Package
    learned: list[Note]
    """For the host to keep."""


def read_patch(text: str) -> Patch:
    if len(text) > LONGEST_PATCH:
        raise PatchRefused("malformed", _("A patch holds at most %(n)d characters. Split it.", n=LONGEST_PATCH))
    try:
        patch = shaped(Patch, json_object("", text), "")
    except InvalidPackage as error:
        code = (
            "unknown_field"
            if error.problem == _("There is no such field. Check its spelling, or remove it.")
            else "malformed"
        )
        raise PatchRefused(code, str(error)) from None
    for each in patch.operations:
        if extra := each.model_fields_set - {"operation", "before", "after", *_ADDRESSES[each.operation]}:
            raise PatchRefused(
                "unknown_field", f"{min(extra)}: {_('There is no such field. Check its spelling, or remove it.')}"
            )
        if each.operation != "json" and not all(isinstance(side, str | None) for side in (each.before, each.after)):
            raise PatchRefused("malformed", _("“before” and “after” must be text here, or null."))
    return patch


def apply_patch(package: Package, patch: Patch, watermarks: Mapping[str, str] | None = None) -> Patched:
    """Raises `PatchRefused`. `watermarks` are the host's, where it keeps memories."""
    constitution, files, learned = package.constitution, dict(package.files), list[Note]()
    if patch.edit_class not in constitution.permitted_edits:
        problem = _("The constitution permits no edits of the class “%(name)s”.", name=patch.edit_class)
        raise PatchRefused("forbidden_class", problem)
    tree = {"manifest": copy.deepcopy(package.written), "memory": json.loads(files[MEMORY])}
    try:
        for each in patch.operations:
            if _owner(each) != patch.edit_class:
                raise PatchRefused(
                    "class_boundary", _("An operation is outside the patch's class. Make it a patch of its own.")
                )
            if each.operation == "json":
                _edit_json(tree, each)
            elif each.operation == "learning":
                learned.append(_learned(package, each, watermarks))
            else:
                _edit_text(files, each)
        candidate = read_package(files | _changed_json(package, tree))
    except InvalidPackage as error:
        raise PatchRefused("invalid_package", str(error)) from None
    _check_result(package, candidate, patch)
    if candidate.content_id == package.content_id and not learned:
        raise PatchRefused("no_change", _("This patch changes nothing."))
    return Patched(candidate, learned)


def _check_result(package: Package, candidate: Package, patch: Patch) -> None:
    for name in read_only(package.memory, package.constitution):
        before, after = ([each for each in side.memory.identities if each.id == name] for side in (package, candidate))
        if before != after:
            raise _read_only(name)
    if package.constitution.has_canary(wording_of(candidate, patch)):
        raise PatchRefused("contamination", _("This holds words from the held-out cases. Write it without them."))
    if patch.candidate not in (None, candidate.content_id):
        raise PatchRefused(
            "candidate_mismatch", _("The result is not the package that the patch names. Make it again.")
        )


def wording_of(candidate: Package, patch: Patch) -> str:
    """All the text that a patch has, or leaves."""
    return "\n".join(_strings([candidate.content | {"constitution": None}, patch.as_json()]))


def _strings(value: Any, *, keys_only: bool = False) -> Iterator[str]:
    if isinstance(value, dict):
        yield from value
    if isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _strings(inner, keys_only=keys_only)
    elif isinstance(value, str) and not keys_only:
        yield value


def _read_only(name: str) -> PatchRefused:
    return PatchRefused("read_only_memory", _("The memory “%(name)s” can be read, and never changed.", name=name))


def _bad_pointer(where: str) -> PatchRefused:
    return PatchRefused(
        "bad_pointer", _("“%(where)s” is not a place that this operation can edit. Correct it.", where=where)
    )


def _stale() -> PatchRefused:
    return PatchRefused("stale", _("“before” is not what is there now. Make the patch again from the current version."))


def _steps(pointer: str) -> list[str]:
    return [step.replace("~1", "/").replace("~0", "~") for step in pointer.split("/")[1:]]


def _owner(each: Operation) -> str | None:
    """The class that may make the operation."""
    steps = _steps(each.pointer)
    keys = {*steps, *_strings([each.before, each.after], keys_only=True)}
    if each.path == CONSTITUTION or keys & _IMMUTABLE or ("acceptance" in keys and steps[:2] != ["manifest", "goals"]):
        raise PatchRefused(
            "immutable", _("No patch can change the constitution, or how a council is judged and watched.")
        )
    if each.operation == "learning":
        return "memory"
    if each.operation == "json":
        if not each.pointer.startswith(("/manifest/", "/memory/")):
            raise _bad_pointer(each.pointer)
        return "memory" if steps[0] == "memory" else OWNERS.get(steps[1])
    if not (is_safe_path(each.path) and belongs(each.path)) or each.path in TOP_FILES:
        raise _bad_pointer(each.path)
    if each.path.startswith("context/"):
        return None if each.operation == "prompt" else "context"
    return {"prompt": "prompt", "document": "roster"}.get(each.operation)


def _edit_json(tree: dict[str, Any], each: Operation) -> None:
    def key_in(holder: Any, step: str) -> Any:
        if isinstance(holder, dict):
            return step
        places = {str(at): at for at in range(len(holder) + 1)} | {"-": len(holder)} if isinstance(holder, list) else {}
        if step not in places:
            raise _bad_pointer(each.pointer)
        return places[step]

    def value_at(holder: Any, key: Any) -> Any:
        return holder.get(key) if isinstance(holder, dict) else next(iter(holder[key:]), None)

    *way, last = _steps(each.pointer)
    holder: Any = tree
    for step in way:
        holder = value_at(holder, key_in(holder, step))
    key = key_in(holder, last)
    if value_at(holder, key) != each.before:
        raise _stale()
    after = [] if each.after is None else [copy.deepcopy(each.after)]
    if isinstance(holder, list):
        holder[key : key + 1] = after
    elif after:
        holder[key] = after[0]
    else:
        holder.pop(key, None)


def _changed_json(package: Package, tree: dict[str, Any]) -> dict[str, str]:
    """Each section stays in its file, and a file that has not changed keeps its layout."""
    was = {path: json.loads(package.files[path]) for path in (MANIFEST, MEMORY, *SPLITS) if path in package.files}
    now: dict[str, dict[str, Any]] = {path: {} for path in was} | {MEMORY: tree["memory"]}
    for section, value in tree["manifest"].items():
        now[next((path for path in SPLITS if section in was.get(path, ())), MANIFEST)][section] = value
    return {path: json.dumps(now[path], indent=2, ensure_ascii=False) + "\n" for path in was if now[path] != was[path]}


def _edit_text(files: dict[str, str], each: Operation) -> None:
    def require(current: str | None) -> None:
        if (current and current.strip()) != (each.before and each.before.strip()):
            raise _stale()

    if each.operation == "document":
        if (each.before is None) == (each.after is None):
            raise PatchRefused("class_boundary", _("A “document” operation only creates or retires a file."))
        require(files.pop(each.path, None))
        files.update({} if each.after is None else {each.path: each.after})
        return
    if each.path not in files:
        raise _bad_pointer(each.path)
    document = read_document(each.path, files[each.path])
    if each.operation == "prompt":
        require(document.body)
        if not (each.after or "").strip():
            raise PatchRefused("class_boundary", _("A prompt can be rewritten, and not removed."))
        body = each.after.strip() + "\n"
    else:
        marker = f"<!-- item:{each.item} -->"
        if not each.item.strip() or ITEM.findall(marker) != [each.item] or ITEM.search(each.after or ""):
            raise PatchRefused("bad_item", _("Give one item a plain name, and put no item's marker in its text."))
        require(document.items.get(each.item))
        items = [
            f"<!-- item:{name} -->\n{text.strip()}"
            for name, text in (document.items | {each.item: each.after}).items()
            if text is not None
        ]
        body = "\n\n".join(filter(None, [ITEM.split(document.body)[0].strip(), *items])) + "\n"
    files[each.path] = files[each.path].removesuffix(document.body) + body
    if read_document(each.path, files[each.path]).frontmatter != document.frontmatter:
        raise PatchRefused("class_boundary", _("A patch can change a document's body, and not its frontmatter."))


def _learned(package: Package, each: Operation, watermarks: Mapping[str, str] | None) -> Note:
    if each.identity in read_only(package.memory, package.constitution):
        raise _read_only(each.identity)
    namespace, text = lasting(package).get(each.identity), " ".join((each.after or each.entry).split())
    if (
        not namespace
        or is_protected(package.constitution, namespace)
        or each.before
        or not 0 < len(text) <= LONGEST_NOTE
    ):
        problem = _(
            "Learning adds up to %(n)d characters to an unprotected memory that outlasts a run.", n=LONGEST_NOTE
        )
        raise PatchRefused("bad_learning_target", problem)
    if watermarks and each.watermark is not None and str(each.watermark) != watermarks[each.identity]:
        raise _stale()
    return Note(namespace, "note", text)
