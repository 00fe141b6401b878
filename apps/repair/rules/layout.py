"""What the names of a repository's files tell: which are source, where a test goes, and what is safe to name."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from itertools import count
from pathlib import PurePosixPath

_CODE = {".py", ".js", ".mjs", ".cjs", ".jsx", ".ts", ".tsx", ".go", ".rs", ".rb", ".java", ".c", ".h", ".cpp", ".sh"}
_TEST = re.compile(r"(^|/)(tests?|testing|specs?|__tests__)/|(^|/)(test_|conftest|tests?\.)|[._](test|spec)\.\w+$")
_ASIDE = re.compile(r"(^|/)(docs?|examples?|benchmarks?|_?vendor|node_modules|dist|migrations|\.[^/]+)/|\.min\.")
_PLAIN_PATH = re.compile(r"(?:\.?\w[\w.@+-]*+/)*+\.?\w[\w.@+-]*+")
_LONGEST_NAME = 56
_DANGLING = re.compile("an?|and|a[st]|by|for|from|i[ns]|its|o[fnr]|tha[nt]|the|to|when|with")


def is_test(path: str) -> bool:
    return bool(_TEST.search(path))


def may_create(path: str) -> bool:
    """The workshop has the last word. This spares a seat from planning what it would refuse."""
    parts = set(path.lower().split("/"))
    return len(path) < 200 and bool(_PLAIN_PATH.fullmatch(path)) and not parts & {".git", ".swarm"}


def sources(files: Mapping[str, int]) -> list[str]:
    filled = [path for path, size in sorted(files.items()) if size]
    code = [path for path in filled if PurePosixPath(path).suffix in _CODE and not is_test(path)]
    return [path for path in code if not _ASIDE.search(path)] or code or filled


def example_test(files: Mapping[str, int], near: str) -> str:
    """The existing test file that a new test of `near` should most resemble, or ""."""
    stem, suffix = PurePosixPath(near).stem.strip("_"), PurePosixPath(near).suffix
    tests = [PurePosixPath(path) for path, size in sorted(files.items()) if size and is_test(path)]
    tests = [path for path in tests if path.suffix in _CODE and path.stem not in ("conftest", "__init__")]
    named = [path for path in tests if _TEST.search(path.name)] or tests
    folders = Counter(path.parent for path in named)
    best = max(named, key=lambda path: (path.suffix == suffix, stem in path.stem, folders[path.parent]), default="")
    return str(best)


def reproduction_path(files: Mapping[str, int], near: str, title: str, taken: Iterable[str] = ()) -> str:
    """Named for its problem, where the repository's own test command will find it."""
    example = PurePosixPath(example_test(files, near) or f"tests/{PurePosixPath(near).name}")
    # pytest refuses two test files of one name, even in different folders.
    used = {path.rpartition("/")[2].lower() for path in (*files, *taken)}
    name = _slug(title) or f"{_slug(PurePosixPath(near).stem)}_regression".lstrip("_")
    paths = (_test_path(example, near, name if n == 1 else f"{name}_{n}") for n in count(1))
    return next(path for path in paths if path.rpartition("/")[2] not in used)


def _slug(title: str) -> str:
    """The first clause, in whole words of plain letters and digits."""
    clause = re.split(r" (?:so|which|but|because) |, and | \(", title.lower())[0]
    words = re.findall(r"[a-z][a-z0-9]{0,29}", clause)
    while words and (len("_".join(words)) > _LONGEST_NAME or _DANGLING.fullmatch(words[-1])):
        words.pop()
    return "_".join(words)


def _test_path(example: PurePosixPath, near: str, name: str) -> str:
    if near.endswith(".go"):
        # Go would take a last word such as `windows` for the only system on which to build it.
        return str(PurePosixPath(near).with_name(f"{name}_regression_test.go"))
    if near.endswith(".rs"):
        return f"tests/{name}.rs"
    if example.suffix == ".py" or example.suffix not in _CODE:
        return str(example.with_name(f"test_{name}.py"))
    return str(example.with_name(f"{name}{'.spec' if '.spec.' in example.name else '.test'}{example.suffix}"))


def listing(files: Collection[str]) -> str:
    """By folder, with those that hold code first."""
    folders: dict[str, list[str]] = {}
    for path in sorted(files, key=lambda path: (bool(_ASIDE.search(path)), is_test(path), path)):
        folder, _, name = path.rpartition("/")
        folders.setdefault(folder, []).append(name)
    rows = [f"{folder or '.'}/: {' '.join(names[:60])}{' …' * (len(names) > 60)}" for folder, names in folders.items()]
    text = "\n".join(rows)
    return text if len(text) <= 2500 else f"{text[:2500]} …"
