"""Rewrites the QuickJS binary so that its limits travel with it and are the same on every host.

- `gas` falls by one at each function entry and loop turn, and by one for every 64 bytes of a bulk copy. Below
  zero, the module traps.
- The memory never grows. `memory.size` and `memory.grow` work on the `pages` counter instead, which traps past the
  limit, so copying an image back and resetting the counter restores the allocator exactly.
- Only the named exports are kept, because wasmtime wraps every export of every instance.

It knows the opcodes of the pinned build and refuses any other.
"""

from collections.abc import Collection

PAGE = 1 << 16
HEAP_PAGES = 1024
MAILBOX_PAGES = 256

_MEMORY, _GLOBALS, _EXPORTS, _CODE = 5, 6, 7, 10
_LOOP, _BRANCH_TABLE, _MEMORY_SIZE, _MEMORY_GROW, _EXTENDED = 0x03, 0x0E, 0x3F, 0x40, 0xFC
_MEMORY_COPY, _MEMORY_FILL = 10, 11

_OPERANDS = {
    **dict.fromkeys([0x00, 0x01, 0x05, 0x0B, 0x0F, 0x1A, 0x1B, 0xD1, *range(0x45, 0xC5)], 0),
    **dict.fromkeys([0x02, 0x03, 0x04, 0x0C, 0x0D, 0x10, 0x12, 0xD0, 0xD2, *range(0x20, 0x27), *range(0x3F, 0x43)], 1),
    **dict.fromkeys([0x11, 0x13, *range(0x28, 0x3F)], 2),
}
_EXTENDED_OPERANDS = {**dict.fromkeys(range(8), 0), 8: 2, 9: 1, _MEMORY_COPY: 2, _MEMORY_FILL: 1}
_FLOAT_BYTES = {0x43: 4, 0x44: 8}
_TRAP_IF = b"\x04\x40\x00\x0b"


class _Reader:
    def __init__(self, data: bytes) -> None:
        self.data = data
        self.at = 0

    def take(self, count: int) -> bytes:
        self.at += count
        return self.data[self.at - count : self.at]

    def number(self) -> int:
        value = shift = 0
        while True:
            byte = self.data[self.at]
            self.at += 1
            value |= (byte & 0x7F) << shift
            shift += 7
            if byte < 0x80:
                return value

    def sized(self) -> bytes:
        return self.take(self.number())

    def more(self) -> bool:
        return self.at < len(self.data)


def _number(value: int) -> bytes:
    """LEB128 that reads the same signed or unsigned."""
    return bytes([value]) if value < 0x40 else bytes([value & 0x7F | 0x80]) + _number(value >> 7)


def _sized(data: bytes) -> bytes:
    return _number(len(data)) + data


class _Patches:
    """The instructions that are added, given the index of the first new global."""

    def __init__(self, first: int) -> None:
        get_gas, get_pages, get_spare = (b"\x23" + _number(first + n) for n in range(3))
        set_gas, set_pages, set_spare = (b"\x24" + _number(first + n) for n in range(3))
        subtract_and_check = b"\x7d" + set_gas + get_gas + b"\x42\x00\x53" + _TRAP_IF
        self.tick = get_gas + b"\x42\x01" + subtract_and_check
        self.bulk = set_spare + get_gas + get_spare + b"\x41\x06\x76\xad" + subtract_and_check + get_spare
        self.size = get_pages
        add_pages = set_spare + get_pages + get_pages + get_spare + b"\x6a" + set_pages
        self.grow = add_pages + get_pages + b"\x41" + _number(HEAP_PAGES) + b"\x4b" + _TRAP_IF


def _meter_function(body: bytes, patches: _Patches) -> bytes:
    code = _Reader(body)
    for _ in range(code.number()):
        code.number()
        code.take(1)
    out = bytearray(body[: code.at]) + patches.tick
    while code.more():
        start = code.at
        opcode = body[start]
        code.at += 1
        if opcode in _FLOAT_BYTES:
            code.at += _FLOAT_BYTES[opcode]
            operands = 0
        elif opcode == _BRANCH_TABLE:
            operands = code.number() + 1
        elif opcode == _EXTENDED:
            extended = code.number()
            operands = _EXTENDED_OPERANDS[extended]
            if extended in (_MEMORY_COPY, _MEMORY_FILL):
                out += patches.bulk
        else:
            operands = _OPERANDS[opcode]
        for _ in range(operands):
            code.number()
        if opcode == _MEMORY_SIZE:
            out += patches.size
        elif opcode == _MEMORY_GROW:
            out += patches.grow
        else:
            out += body[start : code.at]
        if opcode == _LOOP:
            out += patches.tick
    return bytes(out)


def meter(binary: bytes, *, exports: Collection[str]) -> bytes:
    module = _Reader(binary)
    header = module.take(8)
    sections = {}
    while module.more():
        kind = module.number()
        sections[kind] = _Reader(module.sized())

    _count, _flags, first_pages = (sections[_MEMORY].number() for _ in range(3))
    rewritten = {_MEMORY: b"\x01\x01" + _number(HEAP_PAGES + MAILBOX_PAGES) * 2}

    old = sections[_GLOBALS]
    first = old.number()
    gas, pages, spare = (
        b"\x7e\x01\x42\x00\x0b",
        b"\x7f\x01\x41" + _number(first_pages) + b"\x0b",
        b"\x7f\x01\x41\x00\x0b",
    )
    rewritten[_GLOBALS] = _number(first + 3) + old.data[old.at :] + gas + pages + spare

    old = sections[_EXPORTS]
    entries = [(old.sized(), old.take(1), old.number()) for _ in range(old.number())]
    entries += [(b"gas", b"\x03", first), (b"pages", b"\x03", first + 1)]
    kept = [_sized(name) + kind + _number(index) for name, kind, index in entries if name.decode() in exports]
    rewritten[_EXPORTS] = _number(len(kept)) + b"".join(kept)

    old, patches = sections[_CODE], _Patches(first)
    bodies = [_sized(_meter_function(old.sized(), patches)) for _ in range(old.number())]
    rewritten[_CODE] = _number(len(bodies)) + b"".join(bodies)

    return header + b"".join(bytes([kind]) + _sized(rewritten.get(kind, old.data)) for kind, old in sections.items())
