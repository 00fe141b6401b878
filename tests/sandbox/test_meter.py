"""The engine is metered once and cached, so the rewriting is tried here on a module that is small enough to count."""

import pytest
import wasmtime

from apps.sandbox.meter import HEAP_PAGES, MAILBOX_PAGES, meter

MODULE = """(module
  (memory (export "memory") 2)
  (global (mut i32) (i32.const 7))
  (func (export "turn") (param i32) (result i32) (local f64 i64)
    (drop (f32.const 1.5)) (drop (f64.const 3e-300))
    (block (loop (br_table 1 0 (local.tee 0 (i32.sub (local.get 0) (i32.const 1))))))
    (global.get 0))
  (func (export "fill") (param i32) (result i32)
    (memory.fill (i32.const 0) (i32.const 9) (local.get 0))
    (memory.copy (i32.const 1000) (i32.const 0) (local.get 0))
    (i32.load8_u (i32.const 1000)))
  (func (export "grow") (param i32) (result i32 i32) (memory.grow (local.get 0)) (memory.size))
  (func (export "unused")))"""
KEPT = ["memory", "turn", "fill", "grow", "gas", "pages"]


class Metered:
    def __init__(self, gas):
        config = wasmtime.Config()
        # mutmut forks, and a fork would wait for ever on its parent's compiler threads.
        config.parallel_compilation = False
        self.store = wasmtime.Store(wasmtime.Engine(config))
        module = wasmtime.Module(self.store.engine, meter(bytes(wasmtime.wat2wasm(MODULE)), exports=KEPT))
        self.exports = wasmtime.Instance(self.store, module, []).exports(self.store)
        self.exports["gas"].set_value(self.store, gas)

    def call(self, name, argument):
        return self.exports[name](self.store, argument), self.exports["gas"].value(self.store)


def test_an_entry_and_each_turn_cost_one_and_the_last_unit_may_be_spent():
    assert Metered(11).call("turn", 10) == (7, 0)
    with pytest.raises(wasmtime.Trap):
        Metered(10).call("turn", 10)


def test_bulk_work_costs_by_its_length():
    assert Metered(100).call("fill", 640) == (9, 100 - 1 - 10 - 10)


def test_growing_only_counts_and_traps_past_the_heap():
    metered = Metered(100)
    assert metered.call("grow", HEAP_PAGES - 2)[0] == [2, HEAP_PAGES]
    assert metered.exports["memory"].size(metered.store) == HEAP_PAGES + MAILBOX_PAGES
    with pytest.raises(wasmtime.Trap):
        metered.call("grow", 1)


def test_only_the_named_exports_are_kept():
    assert list(Metered(0).exports) == KEPT
