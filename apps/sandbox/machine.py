"""One instance of the engine for each thread. Every call starts from an image, so nothing outlives a call.

The layout of the control block is in glue.wat.
"""

import ctypes
import struct
import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, cast

import wasmtime

from apps.sandbox.engine import engine
from apps.sandbox.meter import HEAP_PAGES, MAILBOX_PAGES, PAGE

CONTROL = HEAP_PAGES * PAGE
MAILBOX = CONTROL + 64
MAILBOX_BYTES = MAILBOX_PAGES * PAGE - 65
# The engine's stack grows down from here and is empty between calls, so an image leaves it out.
STACK_TOP = 1 << 20
# The part of the stack that JavaScript can reach, with room for the C frames under it.
_STACK_BYTES = 192 << 10
# A machine whose heap has passed this is dropped, which gives the memory back to the system.
_KEPT_PAGES = 128
# The engine's clock is 63 bits of nanoseconds, which end in the year 2262.
_LATEST_MS = 2**63 // 1_000_000

Limit = Literal["instructions", "memory", "stack"]

# Deep recursion in the guest overflows the default thread stack of some systems, which would end the process.
threading.stack_size(8 << 20)


@dataclass(frozen=True)
class Image:
    heap: bytes
    entry: int


class Stopped(Exception):
    """The guest passed a limit. Task 0 is the kernel itself."""

    def __init__(self, task: int, limit: Limit) -> None:
        super().__init__(task, limit)
        self.task = task
        self.limit = limit


class Machine:
    def __init__(self) -> None:
        built = engine()
        self._store = store = wasmtime.Store(built.runtime)
        self._answer: Callable[[bytes], bytes] | None = None
        self._fault: BaseException | None = None
        self._dirty_mailbox = 0
        self.pages = 0
        self.busy = False

        shim = wasmtime.Instance(store, built.modules["shim"], []).exports(store)
        wanted = [shim[str(item.name)] for item in built.modules["engine"].imports]
        quickjs = wasmtime.Instance(store, built.modules["engine"], wanted).exports(store)
        host = {"ask": wasmtime.Func(store, wasmtime.FuncType([], []), _on_ask)}
        glue_imports = [
            (host if item.module == "host" else shim if item.module == "shim" else quickjs)[str(item.name)]
            for item in built.modules["glue"].imports
        ]
        self._glue = wasmtime.Instance(store, built.modules["glue"], glue_imports).exports(store)
        self._gas = cast(wasmtime.Global, quickjs["gas"])
        self._pages = cast(wasmtime.Global, quickjs["pages"])
        buffer = cast(wasmtime.Memory, quickjs["memory"]).get_buffer_ptr(store)
        self._address = ctypes.addressof(buffer)
        # Slices of a memoryview are bounds-checked, which matters for addresses that the guest supplies.
        self._memory = memoryview(buffer).cast("B")

    def boot(self, script: bytes) -> bytes:
        self._post(script)
        return self._enter("boot")

    def run(self, image: Image, request: bytes, *, now: int, answer: Callable[[bytes], bytes] | None) -> bytes:
        end = STACK_TOP + len(image.heap)
        self._memory[STACK_TOP:end] = image.heap
        # Whatever the last call left may belong to another tenant.
        ctypes.memset(self._address + STACK_TOP - _STACK_BYTES, 0, _STACK_BYTES)
        ctypes.memset(self._address + end, 0, max(0, self.pages * PAGE - end))
        ctypes.memset(self._address + MAILBOX, 0, self._dirty_mailbox)
        self._dirty_mailbox = 0
        self.pages = end // PAGE
        clock = min(max(now, 0), _LATEST_MS) * 1_000_000
        struct.pack_into("<qIII", self._memory, CONTROL + 8, clock, 0, self.pages, image.entry)
        self._post(request)
        self._answer = answer
        return self._enter("run")

    def image(self) -> Image:
        return Image(bytes(self._memory[STACK_TOP : self.pages * PAGE]), self._word(24))

    def reply(self) -> None:
        """Answer the question that the guest is asking."""
        try:
            assert self._answer is not None
            self._post(self._answer(self._collect()))
        except BaseException as fault:
            # wasmtime passes a callback's exception through a global that all threads share, so keep it here,
            # and stop the guest at its next instruction.
            self._fault = fault
            self._gas.set_value(self._store, 0)

    def _enter(self, name: str) -> bytes:
        self.busy = True
        try:
            cast(wasmtime.Func, self._glue[name])(self._store)
        except (wasmtime.Trap, wasmtime.WasmtimeError):
            self.pages = cast(int, self._pages.value(self._store))
            fault, self._fault = self._fault, None
            raise fault or Stopped(self._word(16), self._limit()) from None
        finally:
            self._answer, self.busy = None, False
        self.pages = min(self._word(20), HEAP_PAGES)
        return self._collect()

    def _limit(self) -> Limit:
        if self.pages > HEAP_PAGES:
            return "memory"
        return "instructions" if cast(int, self._gas.value(self._store)) < 0 else "stack"

    def _word(self, offset: int) -> int:
        return int.from_bytes(self._memory[CONTROL + offset : CONTROL + offset + 4], "little")

    def _post(self, text: bytes) -> None:
        if len(text) > MAILBOX_BYTES:
            raise Stopped(self._word(16), "memory")
        self._memory[MAILBOX : MAILBOX + len(text) + 1] = text + b"\0"
        self._dirty_mailbox = max(self._dirty_mailbox, len(text))
        struct.pack_into("<I", self._memory, CONTROL, len(text))

    def _collect(self) -> bytes:
        length, address = struct.unpack_from("<II", self._memory, CONTROL)
        return bytes(self._memory[address : address + length])


_thread = threading.local()


def _on_ask() -> None:
    _thread.machine.reply()


def machine() -> Machine:
    """This thread's machine."""
    current: Machine | None = getattr(_thread, "machine", None)
    if current is not None and current.busy:
        raise RuntimeError("A host cannot call a guest while it answers one: that would overwrite the first.")
    if current is None or current.pages > _KEPT_PAGES:
        # The old memory is released before the new one is reserved.
        current = _thread.machine = None
        current = _thread.machine = Machine()
    return current
