"""The three WebAssembly modules that make up the engine, built once and cached on disk."""

import hashlib
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from pathlib import Path

import platformdirs
import wasmtime

from apps.disk import replacing
from apps.sandbox.meter import meter

HERE = Path(__file__).parent
QUICKJS_SHA256 = "620dec23ff7e306113f6c5512f7db94aa1539700a4c5e6e8fe6c2290457d33e8"


@dataclass(frozen=True)
class Engine:
    runtime: wasmtime.Engine
    binaries: dict[str, bytes]
    modules: dict[str, wasmtime.Module]


def _digest(paths: list[Path]) -> str:
    return hashlib.sha256(b"".join(path.read_bytes() for path in paths)).hexdigest()


_BUILD_INPUTS = [HERE / "vendor/quickjs.wasm", HERE / "meter.py", HERE / "glue.wat", HERE / "shim.wat"]


@cache
def engine_hash() -> str:
    """Names the engine and the kernel together: a verdict holds only for the pair that gave it."""
    return _digest(_BUILD_INPUTS + sorted(HERE.rglob("*.js")))


def _cached(name: str, build: Callable[[], bytes | bytearray]) -> Path:
    folder = platformdirs.user_cache_path("waggle", ensure_exists=True)
    path = folder / f"{_digest(_BUILD_INPUTS)[:24]}-{name}"
    if not path.exists():
        content = build()
        with replacing(path) as file:
            file.write(content)
    return path


def _metered(glue: str) -> bytes:
    original = (HERE / "vendor/quickjs.wasm").read_bytes()
    if hashlib.sha256(original).hexdigest() != QUICKJS_SHA256:
        raise RuntimeError("quickjs.wasm is not the pinned build. Install Waggle again.")
    return meter(original, exports=re.findall(r'\(import "engine" "(\w+)"', glue))


@cache
def engine() -> Engine:
    config = wasmtime.Config()
    # Enough for the engine's own stack check to fire first, as a catchable error.
    config.max_wasm_stack = 2_000_000
    runtime = wasmtime.Engine(config)
    glue = (HERE / "glue.wat").read_text("utf-8")
    binaries = {
        "shim": bytes(wasmtime.wat2wasm((HERE / "shim.wat").read_text("utf-8"))),
        "engine": _cached("engine.wasm", lambda: _metered(glue)).read_bytes(),
        "glue": bytes(wasmtime.wat2wasm(glue)),
    }
    native = _cached(
        f"wasmtime-{version('wasmtime')}", lambda: wasmtime.Module(runtime, binaries["engine"]).serialize()
    )
    try:
        quickjs = wasmtime.Module.deserialize_file(runtime, str(native))
    except wasmtime.WasmtimeError:
        # The cache was written on another kind of processor.
        quickjs = wasmtime.Module(runtime, binaries["engine"])
    small = {name: wasmtime.Module(runtime, binaries[name]) for name in ("shim", "glue")}
    return Engine(runtime, binaries, {"engine": quickjs, **small})
