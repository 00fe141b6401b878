;; Everything that QuickJS imports. Nothing here reaches the host: there is no I/O and no entropy.
;; The two calls that need the engine's memory go through a table, which glue.wat fills.
(module
  (table (export "table") 2 funcref)
  (type $clock (func (param i32) (result i32)))
  (type $native (func (param i32) (result i32)))

  (func (export "clock_time_get") (param i32 i64) (param $out i32) (result i32)
    (call_indirect (type $clock) (local.get $out) (i32.const 0)))
  (func (export "host_call") (param i32 i32 i32 i32) (param $argv i32) (result i32)
    (call_indirect (type $native) (local.get $argv) (i32.const 1)))

  ;; UTC. A browser supplies the viewer's zone instead.
  (func (export "host_get_timezone_offset") (param i32 i32) (result i32) (i32.const 0))
  (func (export "host_interrupt") (result i32) (i32.const 0))
  (func (export "host_promise_rejection") (param i32 i32 i32))
  ;; No module name resolves, so a Bee can import neither the kernel nor another Bee.
  (func (export "host_module_normalize") (param i32 i32) (result i32) (i32.const 0))
  (func (export "host_module_load") (param i32 i32) (result i32) (i32.const 0))

  ;; 8 is WASI's "bad file descriptor".
  (func (export "fd_close") (param i32) (result i32) (i32.const 8))
  (func (export "fd_fdstat_get") (param i32 i32) (result i32) (i32.const 8))
  (func (export "fd_seek") (param i32 i64 i32 i32) (result i32) (i32.const 8))
  (func (export "fd_write") (param i32 i32 i32 i32) (result i32) (i32.const 8))
  (func (export "random_get") (param i32 i32) (result i32) (i32.const 0)))
