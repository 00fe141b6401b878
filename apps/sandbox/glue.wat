;; The one doorway between a host and the guest, shared by wasmtime and browsers. A call crosses once.
;;
;; The control block starts where the heap ends, at 64 MiB:
;;    0  length of the text being passed, in either direction
;;    4  address of the text from the guest
;;    8  the clock, in nanoseconds (i64)
;;   16  the task being run, or 0 for the kernel
;;   20  pages of heap in use
;;   24  handle of the kernel's entry function
;;   28  scratch
;;   32  the name "native"
;;   64  the text from the host
(module
  (import "host" "ask" (func $ask))
  (import "shim" "table" (table 2 funcref))
  (import "engine" "memory" (memory 0))
  (import "engine" "gas" (global $gas (mut i64)))
  (import "engine" "pages" (global $pages (mut i32)))
  (import "engine" "__stack_pointer" (global $stack (mut i32)))
  (import "engine" "_initialize" (func $initialize))
  (import "engine" "qjs_init" (func $init (result i32)))
  (import "engine" "qjs_set_max_stack_size" (func $set_stack_size (param i32)))
  (import "engine" "qjs_set_gc_threshold" (func $set_gc_threshold (param i32)))
  (import "engine" "qjs_set_module_loader" (func $set_module_loader (param i32)))
  (import "engine" "qjs_get_global" (func $global (result i32)))
  (import "engine" "qjs_get_undefined" (func $undefined (result i32)))
  (import "engine" "qjs_new_host_function" (func $new_function (param i32 i32 i32) (result i32)))
  (import "engine" "qjs_set_prop_string" (func $set_property (param i32 i32 i32) (result i32)))
  (import "engine" "qjs_new_string" (func $new_string (param i32 i32) (result i32)))
  (import "engine" "qjs_get_string" (func $c_string (param i32) (result i32)))
  (import "engine" "qjs_get_string_len" (func $sized_string (param i32 i32) (result i32)))
  (import "engine" "qjs_free_cstring" (func $free_string (param i32)))
  (import "engine" "qjs_new_number" (func $new_number (param f64) (result i32)))
  (import "engine" "qjs_get_float64" (func $number (param i32) (result f64)))
  (import "engine" "qjs_new_array_buffer" (func $new_buffer (param i32 i32) (result i32)))
  (import "engine" "qjs_get_array_buffer" (func $buffer (param i32 i32) (result i32)))
  (import "engine" "qjs_eval" (func $eval (param i32 i32 i32 i32) (result i32)))
  (import "engine" "qjs_compile" (func $compile (param i32 i32 i32 i32 i32 i32) (result i32)))
  (import "engine" "qjs_eval_bytecode" (func $eval_bytecode (param i32 i32) (result i32)))
  (import "engine" "qjs_call" (func $call (param i32 i32 i32 i32) (result i32)))
  (import "engine" "qjs_execute_pending_job" (func $run_job (result i32)))
  (import "engine" "qjs_is_promise" (func $is_promise (param i32) (result i32)))
  (import "engine" "qjs_promise_state" (func $promise_state (param i32) (result i32)))
  (import "engine" "qjs_promise_result" (func $promise_result (param i32) (result i32)))
  (import "engine" "qjs_is_exception" (func $is_exception (param i32) (result i32)))
  (import "engine" "qjs_get_exception" (func $exception (result i32)))
  (import "engine" "qjs_throw" (func $throw (param i32) (result i32)))
  (import "engine" "qjs_dup_value" (func $share (param i32) (result i32)))

  (global $control i32 (i32.const 0x4000000))
  (global $scratch i32 (i32.const 0x400001c))
  (global $name i32 (i32.const 0x4000020))
  (global $mailbox i32 (i32.const 0x4000040))
  (global $kernel_gas i64 (i64.const 1_000_000_000))
  (data (i32.const 0x4000020) "native")
  (elem (i32.const 0) $clock $native)

  (func $clock (param $out i32) (result i32)
    (i64.store (local.get $out) (i64.load offset=8 (global.get $control)))
    (i32.const 0))

  (func $receive (result i32)
    (call $new_string (global.get $mailbox) (i32.load (global.get $control))))

  (func $offer (param $value i32)
    (i32.store offset=4 (global.get $control) (call $sized_string (local.get $value) (global.get $control))))

  (func $refuel (param $task i32) (param $budget i64)
    (i32.store offset=16 (global.get $control) (local.get $task))
    (global.set $gas (local.get $budget)))

  ;; native(operation, first, second), as guest/native.js describes it. Returning 0 throws the pending exception.
  (func $native (param $argv i32) (result i32)
    (local $first i32) (local $second i32) (local $value i32)
    (local.set $first (i32.load offset=4 (local.get $argv)))
    (local.set $second (i32.load offset=8 (local.get $argv)))
    (block $clock (block $source (block $compile (block $evaluate (block $settle (block $task (block $ask
      (br_table $ask $task $settle $evaluate $compile $source $clock
        (i32.trunc_f64_u (call $number (i32.load (local.get $argv))))))
      ;; ask
      (call $offer (local.get $first))
      (local.set $value (i32.load offset=4 (global.get $control)))
      (call $ask)
      (call $free_string (local.get $value))
      (return (call $receive)))
      ;; task
      (local.set $value (call $new_number (f64.convert_i64_s (global.get $gas))))
      (call $refuel
        (i32.trunc_f64_u (call $number (local.get $first))) (i64.trunc_sat_f64_s (call $number (local.get $second))))
      (return (local.get $value)))
      ;; settle
      (loop $jobs (br_if $jobs (call $run_job)))
      (if (i32.eqz (call $is_promise (local.get $first))) (then (return (call $share (local.get $first)))))
      (local.set $value (call $promise_state (local.get $first)))
      (if (i32.eqz (local.get $value)) (then (return (call $share (local.get $second)))))
      (if (i32.eq (local.get $value) (i32.const 1)) (then (return (call $promise_result (local.get $first)))))
      (drop (call $throw (call $promise_result (local.get $first))))
      (return (i32.const 0)))
      ;; evaluate
      (return (call $eval_bytecode
        (call $buffer (local.get $first) (global.get $scratch)) (i32.load (global.get $scratch)))))
      ;; compile
      (local.set $value (call $compile
        (call $sized_string (local.get $first) (global.get $scratch)) (i32.load (global.get $scratch))
        (call $c_string (local.get $second)) (i32.const 1) (i32.const 0) (global.get $scratch)))
      (if (i32.eqz (local.get $value)) (then (return (i32.const 0))))
      (return (call $new_buffer (local.get $value) (i32.load (global.get $scratch)))))
      ;; source
      (return (call $eval
        (call $sized_string (local.get $first) (global.get $scratch)) (i32.load (global.get $scratch))
        (call $c_string (local.get $second)) (i32.const 1))))
    ;; clock
    (i64.store offset=8 (global.get $control)
      (i64.mul (i64.trunc_sat_f64_s (call $number (local.get $first))) (i64.const 1_000_000)))
    (call $undefined))

  ;; Offers the value, or the exception that stands in its place, as text.
  (func $finish (param $value i32)
    (if (call $is_exception (local.get $value)) (then
      ;; Only a refused allocation unwinds past the end of a task. Report it as the memory limit does.
      (if (i32.load offset=16 (global.get $control)) (then (global.set $pages (i32.const 1025)) (unreachable)))
      (local.set $value (call $exception))))
    (call $offer (local.get $value))
    (i32.store offset=20 (global.get $control) (global.get $pages)))

  ;; Starts the engine and runs the script in the mailbox, whose value is the kernel's entry function.
  (func (export "boot") (local $entry i32)
    (call $refuel (i32.const 0) (global.get $kernel_gas))
    (call $initialize)
    (drop (call $init))
    ;; Any more, and a browser's own stack may overflow first.
    (call $set_stack_size (i32.const 131072))
    (drop (call $set_property (call $global) (global.get $name)
      (call $new_function (global.get $name) (i32.const 6) (i32.const 3))))
    (local.set $entry
      (call $eval (global.get $mailbox) (i32.load (global.get $control)) (global.get $name) (i32.const 0)))
    (i32.store offset=24 (global.get $control) (local.get $entry))
    (call $set_module_loader (i32.const 1))
    ;; An image that is close to its next collection would make every call walk the whole kernel.
    (call $set_gc_threshold (i32.const 0x400000))
    (call $finish (local.get $entry)))

  ;; Passes the mailbox to the kernel. The host has just copied an image into the memory.
  (func (export "run")
    (global.set $stack (i32.const 0x100000))
    (global.set $pages (i32.load offset=20 (global.get $control)))
    (call $refuel (i32.const 0) (global.get $kernel_gas))
    (i32.store (global.get $scratch) (call $receive))
    (call $finish (call $call
      (i32.load offset=24 (global.get $control)) (call $undefined) (i32.const 1) (global.get $scratch)))))
